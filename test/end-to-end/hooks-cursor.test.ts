// The hooks on invented events, in the shapes that Cursor's documentation gives. Cursor itself is not run.
import { expect, test } from "vitest";
import { guardsFile, hookOf, outline, storedTraces } from "../support/command-hooks.js";
import { claudeCode, filesIn, holds, idle, learned, proposed } from "../support/hooks.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { LEARNINGS, workspace } from "../support/workspace.js";

const SETTINGS = ".cursor/hooks.json";
const TOKEN = `ghp_${"aB3dE6gH9".repeat(4)}`;
const NO_NPM = { id: "pnpm_only", check: "Use pnpm, not npm.", type: "not-runs", value: "npm" };

async function connected(ws, ...flags) {
  const hook = await hookOf(ws, "cursor", SETTINGS, ...flags);
  const fire = (event, fields) => hook(event, { conversation_id: "c1", workspace_roots: [ws.root], ...fields });
  let calls = 0;
  /** Gives the refusal, or else what is added after the call. */
  async function call(tool_name, tool_input, exitCode = 0) {
    const use = { tool_name, tool_input, tool_use_id: `t${++calls}`, cwd: "" };
    const refusal = await fire("preToolUse", use);
    return refusal ?? fire("postToolUse", { ...use, tool_output: JSON.stringify({ exitCode, stdout: TOKEN }) });
  }
  return {
    fire,
    call,
    run: (command, exitCode) => call("Shell", { command }, exitCode),
    say: (prompt) => fire("beforeSubmitPrompt", { prompt }),
    async reply(text) {
      await fire("afterAgentResponse", { text });
      return fire("stop", { status: "completed", loop_count: 0 });
    },
    end: () => fire("sessionEnd").then(() => learned(ws)),
  };
}

test("mistakes are stopped, and the chat is captured, redacted, with how each call ended", async () => {
  const ws = workspace({
    [LEARNINGS]: "- Quote prices in euros.\n",
    "cart.ts": "// TODO: tax\n",
    ...guardsFile(
      NO_NPM,
      { id: "generated", type: "not-edits", value: "generated/**" },
      { id: "no_todo", type: "not-writes", value: "TODO" },
      { id: "tested", type: "runs-after-edits", value: "pnpm test" },
    ),
  });
  const { fire, call, run, say, reply, end } = await connected(ws);
  const refusedBy = (id) => ({ permission: "deny", agent_message: expect.stringContaining(id) });
  expect((await fire("sessionStart")).additional_context).toContain("Quote prices in euros.");
  expect(await say(`Ship it with ${TOKEN}`)).toEqual({ continue: true });
  expect(await run("npm install")).toMatchObject(refusedBy("Use pnpm, not npm."));
  await fire("postToolUseFailure", { tool_name: "Shell", tool_use_id: "t1", failure_type: "error" });
  expect(await call("Delete", { file_path: ws.path("generated/api.ts") })).toMatchObject(refusedBy("generated"));
  const write = (content) => call("Write", { file_path: ws.path("cart.ts"), content });
  expect(await write("// TODO: tax\n// TODO: round\n")).toMatchObject(refusedBy("no_todo"));
  expect(await write(`// TODO: tax\nround("${TOKEN}");\n`)).toBeUndefined();
  expect(await run("pnpm test", 1)).toBeUndefined();
  expect(await fire("stop", { status: "aborted" })).toBeUndefined();
  const { followup_message } = await reply("Shipped.");
  await say(followup_message);
  await run("pnpm test");
  expect(await reply("Shipped, and tested.")).toBeUndefined();
  await idle(ws);
  expect([filesIn(ws, "chats").length, holds(ws, TOKEN)]).toEqual([1, false]);

  await end();
  const [trace, ...others] = await storedTraces(ws);
  expect([trace.client, others, filesIn(ws, "chats")]).toEqual(["cursor", [], []]);
  expect(outline(trace)).toEqual([
    expect.stringMatching(/^user: Ship it with /),
    "refused: Shell: npm install",
    "refused: Delete: generated/api.ts",
    "refused: Write: cart.ts",
    "ok: Write: cart.ts",
    "failed: Shell: pnpm test",
    "assistant: Shipped.",
    expect.stringMatching(/^context: Darwin: this turn isn't finished.*\(tested\)/s),
    "ok: Shell: pnpm test",
    "assistant: Shipped, and tested.",
  ]);
});

test("the model passes on a proposal's id, the person confirms it, and the rule comes with the next call", async () => {
  const ws = workspace({}, (await scriptedLearner()).env);
  const { fire, run, say, reply, end } = await connected(ws, "--corrections-only");
  await ws.darwin("learn", "--yes");
  await say("No, don't amend commits in this repository.");
  await reply("Understood, Halden.");
  await end();
  expect([await storedTraces(ws), holds(ws, "Halden")]).toEqual([[undefined], false]);

  const [[id], { additional_context: news }] = [await proposed(ws), await fire("sessionStart")];
  expect([news.includes(id), news.includes(NO_AMEND.rule)]).toEqual([true, false]);
  expect((await run(`darwin approve ${id}`)).agent_message).toContain("is for a person to decide");
  expect(await say(`darwin approve ${id}`)).toMatchObject({ continue: false });
  await learned(ws);
  expect((await run("git status")).additional_context).toContain(NO_AMEND.rule);
});

test("a rule about a file, and word of a guard that is off, reach the model after a call", async () => {
  const rule = "Add a migration for each change to `db/schema.ts`.";
  const ws = workspace({ [LEARNINGS]: `- ${rule}\n` });
  const { call, run } = await connected(ws);
  expect((await call("Read", { file_path: ws.path("db/schema.ts") })).additional_context).toContain(rule);
  ws.write(".agents/checklist.json", '{ "assertions": [{ "enforce": "block"');
  expect((await run("npm install")).additional_context).toContain("any guard that can't be read is off");
});

test("the hooks of Claude Code, which Cursor may run too, do nothing on its events", async () => {
  const ws = workspace(guardsFile(NO_NPM));
  const claude = await claudeCode(ws);
  const event = { hook_event_name: "preToolUse", tool_name: "Shell", tool_input: { command: "npm install" } };
  expect([await claude.run("PreToolUse", JSON.stringify(event)), filesIn(ws, "queue")]).toEqual(["", []]);
});

test("its settings get a version, keep the user's hooks, and lose Darwin's, with its open chats", async () => {
  const own = { command: "./audit.sh" };
  const ws = workspace({ [SETTINGS]: JSON.stringify({ hooks: { stop: [own] } }) });
  const { say } = await connected(ws);
  const { version, hooks } = JSON.parse(ws.read(SETTINGS));
  expect([version, hooks.stop]).toMatchObject([1, [own, { loop_limit: null }]]);
  expect((await ws.darwin("connect", "cursor")).stdout).toMatch(/already connected.*not been run under Cursor/s);
  await say("Hello");
  await idle(ws);
  ws.write(SETTINGS, JSON.stringify({ version, hooks }, null, 4));
  await ws.darwin("connect", "cursor", "--remove");
  expect([JSON.parse(ws.read(SETTINGS)), filesIn(ws, "chats")]).toEqual([{ version, hooks: { stop: [own] } }, []]);
});
