import { expect, test } from "vitest";
import { readScript } from "#core/checks";
import { protocol } from "#local/agents/claude-code-protocol";
import { HOOK_PROFILES } from "#local/agents/registry";
import { needsPerson } from "./own-approval.js";

const [{ agentPrograms }] = HOOK_PROFILES;

function needed(tool_name, tool_input) {
  const { tool } = protocol.read({ hook_event_name: "PreToolUse", tool_name, tool_input });
  return needsPerson(tool, agentPrograms, readScript);
}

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
  ['verb=approve; darwin "$verb" p-1', "darwin approve"],
  ['verb=$(cat next); darwin "$verb" p-1', "darwin …"],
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
  ["darwin allow 3fa9c01e", "darwin allow"],
  ["darwin guard off pnpm_only", "darwin guard off"],
  ["darwin guard", undefined],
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
])("%j: %s", (command, found) => {
  expect(needed("Bash", { command })).toBe(found);
});

test("a timer that would send a decision as a prompt is put to the person, and a search for one is not", () => {
  expect(needed("CronCreate", { cron: "* * * * *", prompt: "darwin approve p-1" })).toBe("darwin approve");
  expect(needed("ScheduleWakeup", { prompt: "darwin allow" })).toBe("darwin allow");
  expect(needed("Monitor", { command: "darwin trust" })).toBe("darwin trust");
  expect(needed("CronCreate", { cron: "* * * * *", prompt: "Ask whether to darwin approve p-1" })).toBeUndefined();
  expect(needed("Grep", { pattern: "darwin allow" })).toBeUndefined();
});
