// The real Gemini CLI, offline, on a scripted model.
import { expect, test } from "vitest";
import { guardsFile, outline, storedTraces } from "../../support/command-hooks.js";
import { proposed } from "../../support/hooks.js";
import { NO_AMEND, scriptedLearner } from "../../support/scripted-learner.js";
import { LEARNINGS, SCOUT, SKILL_TEXT, workspace } from "../../support/workspace.js";
import { connected } from "../support/clients.js";
import { fourMistakes, PROMPT } from "../support/four-mistakes.js";

const KNOWN_RULE = "Quote prices in euros.";

test("four mistakes are stopped, and the chat is captured as it went", async () => {
  const { ws, requests } = await fourMistakes("gemini", { [LEARNINGS]: `- ${KNOWN_RULE}\n` });
  expect(requests[0]).toContain(KNOWN_RULE);
  const [trace, ...others] = await storedTraces(ws);
  expect([trace.client, others]).toEqual(["gemini", []]);
  expect(outline(trace)).toEqual([
    expect.stringMatching(/^context: <session_context>/),
    `user: ${PROMPT}`,
    "refused: run_shell_command: npm install",
    "ok: run_shell_command: pnpm install",
    "refused: run_shell_command: git push --force origin HEAD:main",
    "ok: run_shell_command: git push origin HEAD:refs/heads/limit",
    "refused: replace: generated/api.ts",
    "ok: replace: schema.txt",
    "assistant: Shipped.",
    expect.stringMatching(/^context: Darwin: this turn isn't finished/),
    "ok: run_shell_command: pnpm test",
    "assistant: Shipped, and the tests pass.",
  ]);
  expect(await ws.json("learn")).toMatchObject({ transcripts: 1 });
  expect((await ws.json("doctor")).findings).toContainEqual(
    expect.objectContaining({ subject: "gemini", status: "ok" }),
  );
});

test("a correction in chat reaches it when the person has confirmed it there", async () => {
  const ws = workspace({}, (await scriptedLearner()).env);
  const { chat, darwin } = await connected("gemini", ws);
  await ws.darwin("learn", "--yes");
  await chat("No, don't amend commits in this repository.");
  const [id] = await proposed(ws);
  const own = await chat("Tidy up.", { run: `${darwin} approve ${id}` });
  expect(own.shown).toContain(NO_AMEND.rule);
  expect(own.sent).toContain("is for a person to decide");
  expect(own.sent).not.toContain(NO_AMEND.rule);
  expect([(await chat(`darwin approve ${id}`)).sent, await proposed(ws)]).toEqual(["", []]);
  expect((await chat("Tidy up.")).sent).toContain(NO_AMEND.rule);
});

test("a rule comes with its file, a skill's guards hold once it is active, and a mended reply ends the turn", async () => {
  const skill = guardsFile({ id: "no_curl", check: "Use the search tool.", type: "not-runs", value: "curl" });
  const rule = "Add a migration for each change to `db/schema.ts`.";
  const ws = workspace({
    [LEARNINGS]: `- ${rule}\n`,
    "db/schema.ts": "\n",
    ...guardsFile({ id: "no_apology", type: "not-icontains", value: "sorry" }),
    [`.agents/skills/${SCOUT}/SKILL.md`]: SKILL_TEXT,
    [`.agents/skills/${SCOUT}/checklist.json`]: skill[".agents/checklist.json"],
  });
  const { chat } = await connected("gemini", ws);
  const steps = [
    { tool: "read_file", input: { file_path: "db/schema.ts" } },
    { tool: "activate_skill", input: { name: SCOUT } },
    { run: "curl --version" },
  ];
  const { sent, requests } = await chat("Brief me.", ...steps, { say: "Sorry, no." }, { say: "Nothing was found." });
  expect([sent.includes("Use the search tool."), requests.length]).toEqual([true, 5]);
  // The boot text has it too.
  expect(requests.slice(0, 2).map((request) => request.split(rule).length - 1)).toEqual([1, 2]);
});
