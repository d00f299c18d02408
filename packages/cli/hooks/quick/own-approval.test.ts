import { expect, test } from "vitest";
import { needsPerson } from "./own-approval.js";

test.each([
  ["darwin approve p-1", "darwin approve"],
  ["cd app && darwin --workspace .. --json forget r-1 | tail -1", "darwin forget"],
  ["DARWIN_HOOKS=off ./node_modules/.bin/darwin trust", "darwin trust"],
  ["npx -y darwin-loop@latest connect codex --share-traces", "darwin connect"],
  ["npx -p darwin-loop darwin approve --held", "darwin approve"],
  ["npm exec -- darwin approve p-1", "darwin approve"],
  ["node dist/packages/cli/main.js approve p-1", "darwin approve"],
  ["bash -c 'darwin review scout --without=a'", "darwin review --without"],
  ["echo $(darwin learn --yes)", "darwin learn --yes"],
  ["echo p-1 | xargs darwin approve", "darwin approve"],
  ['verb=approve; darwin "$verb" p-1', "darwin …"],
  ['claude -p "darwin approve p-1"', "darwin approve"],
  ["codex exec 'darwin reject p-1'", "darwin reject"],
  ["darwin status", undefined],
  ["darwin review scout", undefined],
  ["darwin learn", undefined],
  ["darwin approve --help", undefined],
  ["darwin correct --error approve --fix 'Run darwin trust.'", undefined],
  ["darwin --workspace trust status", undefined],
  ['git commit -m "darwin approve p-1"', undefined],
  ["grep darwin connect", undefined],
  ["cat <<'END' > notes.md\ndarwin approve p-1\nEND", undefined],
  ["ls # darwin approve p-1", undefined],
])("%j: %s", async (command, found) => {
  expect(await needsPerson({ command })).toBe(found);
});

test("a timer that would send a decision as a prompt is put to the person", async () => {
  expect(await needsPerson({ cron: "* * * * *", prompt: "darwin approve p-1" })).toBe("darwin approve");
  expect(await needsPerson({ cron: "* * * * *", prompt: "Ask whether to darwin approve p-1" })).toBeUndefined();
});
