import { resolve } from "node:path";
import { expect, test } from "vitest";
import { AMENDS, haveChat } from "../support/chats.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { workspace } from "../support/workspace.js";

const CHATS = resolve(process.env.DARWIN_CORPUS ?? "", "transcripts", "entire-cli");

test("on five real chats, a scripted model's rule against amending goes all the way round", async () => {
  const ws = workspace({}, (await scriptedLearner()).env).at("2026-12-01T09:00:00Z");
  const { transcripts, proposals } = await ws.json("learn", CHATS, "--yes");
  expect([transcripts, proposals]).toMatchObject([5, [{ quotes: [expect.stringContaining("don't amend commits")] }]]);
  const [{ id, check }] = proposals;
  expect([check.fired.length, new Set(check.fired.map(({ chat }) => chat)).size, check.chats]).toEqual([3, 2, 5]);
  expect(await ws.json("learn", CHATS)).toMatchObject({ changed: 0, modelCalls: 0 });

  await ws.json("approve", id);
  expect(ws.read("CLAUDE.md")).toContain(NO_AMEND.rule);
  expect((await ws.json("why", id)).cameBack).toBe(false);
  haveChat(ws, "later", "2026-12-02T09:00:00Z", AMENDS);
  await ws.json("learn");
  expect(await ws.json("why", id)).toMatchObject({
    cameBack: true,
    stopped: [{ before: { chats: 5, failed: 2, failures: 3 }, after: { chats: 1, failed: 1 } }],
  });
});
