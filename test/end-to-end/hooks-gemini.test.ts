// The hooks on invented events, in the shapes of Gemini CLI 0.72.0. test/clients/gemini runs the real one.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { guardsFile, hookOf, outline, storedTraces } from "../support/command-hooks.js";
import { atSecond, gemini, geminiChat } from "../support/transcripts.js";
import { LEARNINGS, SCOUT, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const SETTINGS = ".gemini/settings.json";
const { user, says, calls, put } = gemini;

async function connected(ws) {
  const hook = await hookOf(ws, "gemini", SETTINGS);
  const path = join(ws.env.HOME, "chat.jsonl");
  const fire = (event, fields) => hook(event, { session_id: "s1", transcript_path: path, cwd: ws.root, ...fields });
  return {
    fire,
    run: (command) => fire("BeforeTool", { tool_name: "run_shell_command", tool_input: { command } }),
    write: (...rows) => writeFileSync(path, geminiChat(rows, ws.root)),
  };
}

test("it is briefed, and a call that would be put to the person is refused until they allow it", async () => {
  const ws = workspace({
    [LEARNINGS]: "- Quote prices in euros.\n",
    ...guardsFile({ id: "ask_push", type: "not-runs", value: "git push", enforce: "ask" }),
  });
  const { fire, run } = await connected(ws);
  expect((await fire("SessionStart")).hookSpecificOutput.additionalContext).toContain("Quote prices in euros.");
  expect(await run("git status")).toBeUndefined();
  expect(await run("git push")).toMatchObject({ decision: "deny", reason: expect.stringContaining("ask_push") });
  await fire("BeforeAgent", { prompt: "<hook_context>- A rule.</hook_context>\n\ndarwin allow" });
  expect(await run("git push")).toBeUndefined();
  expect((await run('gemini -p "darwin approve p-1"')).reason).toContain("is for a person to decide");
});

test("a rule about a file comes with the result of the call that first reads it", async () => {
  const rule = "Add a migration for each change to `db/schema.ts`.";
  const { fire } = await connected(workspace({ [LEARNINGS]: `- ${rule}\n` }));
  const read = { tool_name: "read_file", tool_input: { file_path: "db/schema.ts" } };
  expect(await fire("BeforeTool", read)).toBeUndefined();
  expect((await fire("AfterTool", read)).hookSpecificOutput.additionalContext).toContain(rule);
  expect(await fire("AfterTool", read)).toBeUndefined();
});

test("a skill that a slash command loaded guards the turn, and only the last reply is judged", async () => {
  const checks = guardsFile({ id: "no_apology", type: "not-icontains", value: "sorry" })[".agents/checklist.json"];
  const ws = workspace({ [SKILL]: SKILL_TEXT, [`skills/${SCOUT}/checklist.json`]: checks });
  const { fire, write } = await connected(ws);
  write(put("user", { functionResponse: { response: { output: `<activated_skill name="${SCOUT}">` } } }));
  await fire("BeforeAgent", { prompt: "on ferries" });
  write(user(["on ferries"]), says("Sorry."));
  const { decision, reason } = await fire("AfterAgent", { prompt_response: "Sorry." });
  expect([decision, reason]).toEqual(["deny", expect.stringContaining("no_apology")]);
  write(user(["on ferries"]), says("Sorry."), user([reason]), says("Two sail daily."));
  expect(await fire("AfterAgent", { prompt_response: "Sorry.\nTwo sail daily." })).toBeUndefined();
});

test("learn finds this project's chats, with the calls of their subagents", async () => {
  const [ws, home] = [workspace(), workspace()];
  ws.env.GEMINI_CLI_HOME = ws.env.HOME = home.root;
  const listed = { ...calls("c1", "run_shell_command", { command: "ls" }, "success"), timestamp: atSecond(2) };
  for (const [name, folder] of [
    ["web", ws.path("web")],
    ["other", `${ws.root}-other`],
  ]) {
    home.write(`.gemini/tmp/${name}/.project_root`, folder);
    const rows = [user([name]), says("Done.", { timestamp: atSecond(9) })];
    home.write(`.gemini/tmp/${name}/chats/session-1.jsonl`, geminiChat(rows, folder));
    home.write(
      `.gemini/tmp/${name}/chats/s1/a.jsonl`,
      geminiChat([user(["Look"]), listed], folder, { kind: "subagent" }),
    );
  }
  expect(await ws.json("learn")).toMatchObject({ transcripts: 1 });
  expect((await storedTraces(ws)).map((trace) => outline(trace).slice(1))).toEqual([
    ["user: web", "ok: run_shell_command: ls", "assistant: Done."],
  ]);
});

test("its settings come back exactly, and doctor says what keeps the hooks or the rules from it", async () => {
  const before = '// ours\n{ "ui": { "theme": "GitHub" } }\n';
  const [ws, home] = [workspace({ [SETTINGS]: before, "AGENTS.md": "# House\n" }), workspace()];
  ws.env.HOME = home.root;
  const finding = async () => (await ws.json("doctor")).findings.find(({ subject }) => subject === "gemini");
  await ws.darwin("connect", "gemini");
  expect(ws.read(SETTINGS)).toMatch(/"timeout": ?10000\b/);
  expect((await finding()).message).toContain("The folder is not trusted.");
  home.write(".gemini/trustedFolders.json", JSON.stringify({ [ws.path("web")]: "TRUST_PARENT" }));
  expect((await finding()).message).toContain("doesn't read AGENTS.md");
  ws.write("GEMINI.md", "@./AGENTS.md\n");
  expect(await finding()).toMatchObject({ status: "ok" });
  home.write(".gemini/settings.json", JSON.stringify({ hooksConfig: { disabled: ["darwin"] } }));
  expect((await finding()).message).toContain("They are turned off.");
  expect(await ws.darwin("connect", "gemini", "--project", home.root)).toMatchObject({ status: 2 });
  await ws.darwin("connect", "gemini", "--remove");
  expect(ws.read(SETTINGS)).toBe(before);
});
