import { expect, test } from "vitest";
import { haveChats, installer, PNPM, PNPM_LESSON } from "../support/replays.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { fileOf } from "../support/team-files.js";
import { workspace } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { SWEEPS_ONLY, WEDNESDAY } from "./support/teams.js";

const cloud = emulatedCloud();

test("a rule from shared chats is proved by replay on Bedrock, and offered for CLAUDE.md with its evidence", async () => {
  cloud.agent = installer;
  const [team, learner] = [await cloud.addTeam("acme", {}), await scriptedLearner([PNPM_LESSON])];
  const ws = workspace({ "CLAUDE.md": "# Shop\n", "darwin.yaml": SWEEPS_ONLY }, { ...team.login, ...learner.env });
  await ws.darwin("sync");
  haveChats(ws, 6);
  const { proposals, shared } = await ws.json("learn", "--yes", "--share-traces");
  expect(shared).toBe(6);
  await ws.json("approve", proposals[0].id, "--without", "instructions");
  await cloud.settle();

  cloud.invoked.length = 0;
  await cloud.tick(WEDNESDAY);
  expect(cloud.invoked.join(" ")).toContain("sweep Load Replay Replay");
  expect(cloud.asked.filter((system) => system.startsWith("You are a coding agent"))).toHaveLength(12);
  expect(await ws.json("diff", "CLAUDE.md")).toMatchObject({
    verdict: "awaiting-approval",
    reason: expect.stringContaining("Proved by replay of 6 chats"),
    model: expect.stringMatching(/^bedrock:/),
    proofs: [{ decision: { before: 0, after: 100 }, examples: { 0: { after: { text: "Bash: pnpm add lodash" } } } }],
  });
  expect(await fileOf(team, "CLAUDE.md")).toBe("# Shop\n");

  await cloud.whileDelivering(ws.darwin("approve", "CLAUDE.md"));
  await cloud.settle();
  expect(await fileOf(team, "CLAUDE.md")).toContain(PNPM);
  expect(cloud.log.filter(({ level }) => level === "WARN" || level === "ERROR")).toEqual([]);
});
