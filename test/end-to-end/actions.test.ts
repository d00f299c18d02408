import { expect, test } from "vitest";
import { claudeChat } from "../support/chats.js";
import { SCOUT, skillFiles, workspace } from "../support/workspace.js";

const assertions = [
  { id: "no_apology", type: "not-icontains", value: "sorry" },
  { id: "not_on_main", type: "not-runs", value: "git commit", branch: "main" },
  { id: "keeps_lock", type: "not-edits", value: "*.lock" },
];
const chat = (run) =>
  claudeChat("s", "2026-03-30T09:00:00Z", [{ user: "Sorry, one more fix." }, { run }, { say: "Done." }]);

test("a transcript is scored on its last reply and its commands, and a plain output on its text alone", async () => {
  const ws = workspace({
    ...skillFiles(SCOUT, { assertions }),
    "bad.jsonl": chat("rm /home/ana/shop/yarn.lock && git commit -am Fix"),
    "good.jsonl": chat("git switch -c fix && git commit -am 'rm yarn.lock'"),
    "plain.md": "Done.",
  });
  const { results } = await ws.json("score", "--skill", SCOUT, "bad.jsonl", "good.jsonl", "plain.md");
  expect(results.map((each) => [each.score, ...each.assertions.map(({ result }) => result)])).toEqual([
    [33, "pass", "fail", "fail"],
    [100, "pass", "pass", "pass"],
    [100, "pass", "error", "error"],
  ]);
  expect(results[0].assertions[2].reason).toBe("it must not edit *.lock, but it did in step 2: yarn.lock");
});
