import { expect, test } from "vitest";
import { HOOK_PROFILES } from "#local/agents/registry";
import { needsPerson } from "./own-approval.js";

const [{ agentPrograms }] = HOOK_PROFILES;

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
  ["darwin learn --share-traces", "darwin learn --share-traces"],
  ["darwin sync --yes", "darwin sync --yes"],
  ["darwin conflict r-1 r-2", "darwin conflict"],
  ["darwin reject r-1", "darwin reject"],
  ["darwin revert scout --reason slow", "darwin revert"],
  ["$(which darwin) approve p-1", "darwin approve"],
  ['d=`command -v darwin`; "$d" approve p-1', "darwin approve"],
  ["mise exec -- darwin approve p-1", "darwin approve"],
  ["direnv exec . $(which darwin) trust", "darwin trust"],
  ["volta run --node 20 darwin approve p-1", "darwin approve"],
  ['mise exec -- darwin "$verb" p-1', "darwin …"],
  ["nix-shell --run 'cd app && darwin approve p-1'", "darwin approve"],
  ["uv run bash -lc 'darwin approve p-1'", "darwin approve"],
  ["sudo -u git darwin approve p-1", "darwin approve"],
  ['echo "darwin approve p-1" | claude -p', "darwin approve"],
  ['timeout 60 claude -p <<< "darwin approve p-1"', "darwin approve"],
  ["codex exec - <<END\ndarwin reject p-1\nEND", "darwin reject"],
  ['npx @anthropic-ai/claude-code -p "darwin approve p-1"', "darwin approve"],
  ['bunx @openai/codex@latest exec "darwin approve $id"', "darwin approve"],
  ["darwin status", undefined],
  ["darwin learn --stop", undefined],
  ['echo "Explain darwin approve p-1" | claude -p', undefined],
  ['echo "darwin approve p-1" | tee notes.md', undefined],
  ["echo Run darwin approve p-1", undefined],
  ['ls | xargs grep -c "darwin approve p-1"', undefined],
  ["mise exec -- rg darwin revert", undefined],
  ['gh pr create --title claude --body "Run darwin approve p-1"', undefined],
  ['cp build/darwin "$out" && $CC $FLAGS darwin.c', undefined],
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
  expect(await needsPerson({ command }, agentPrograms)).toBe(found);
});

test("a timer that would send a decision as a prompt is put to the person", async () => {
  expect(await needsPerson({ cron: "* * * * *", prompt: "darwin approve p-1" }, agentPrograms)).toBe("darwin approve");
  expect(
    await needsPerson({ cron: "* * * * *", prompt: "Ask whether to darwin approve p-1" }, agentPrograms),
  ).toBeUndefined();
});
