import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { wordsOf } from "#cli/doctor/shell";
import { runCli } from "#cli/program";
import { AMENDS, CORRECTED, haveChat } from "../support/chats.js";
import { hookOf } from "../support/command-hooks.js";
import { hostedService } from "../support/hosted.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { workspace } from "../support/workspace.js";

const FILES = { "CLAUDE.md": "# Shop\n" };
const BRIEF = { when: /be brief/, rule: "Keep replies brief." };

/** The rule that nothing can check is asked for more often, and so ranks first. */
function withChats(ws) {
  ws.git("init");
  haveChat(ws, "one", "2026-03-01T09:00:00Z", [...AMENDS, { user: "be brief" }]);
  haveChat(ws, "two", "2026-03-02T09:00:00Z", [...CORRECTED, { user: "be brief" }]);
  return ws;
}

const nextIn = (printed) => wordsOf(/\nNext: darwin (.*)\n$/.exec(printed)[1]);

/** Runs a command and each that a last line gives, up to "status". Gives their names. */
async function follow(ws, ...args) {
  if (args[0] === "status") return [];
  const { status, stdout, stderr } = await ws.darwin(...args);
  expect(status, stderr).toBe(0);
  return [args[0], ...(await follow(ws, ...nextIn(stdout)))];
}

async function decisionsOn(ws, ...commands) {
  const hook = await hookOf(ws, "claude-code", ".claude/settings.local.json");
  const decisions = [];
  for (const command of commands) {
    const call = { session_id: "new", cwd: ws.root, tool_name: "Bash", tool_input: { command } };
    decisions.push((await hook("PreToolUse", call))?.hookSpecificOutput?.permissionDecision);
  }
  return decisions;
}

test.each(["a folder", "a folder that is logged in"])(
  "in %s, three commands lead from chats to a guard",
  async (kind) => {
    const { env } = await scriptedLearner([BRIEF, NO_AMEND]);
    const ws = kind === "a folder" ? workspace(FILES) : (await (await hostedService()).addTeam()).folder(FILES);
    Object.assign(withChats(ws).env, env);
    const unasked = await ws.darwin("learn", "--max-calls", "20");
    expect(nextIn(unasked.stderr)).toEqual(["learn", "--max-calls", "20", "--yes"]);
    expect(await follow(ws, "learn", "--yes")).toEqual(["learn", "approve", "connect"]);
    expect(await decisionsOn(ws, "git commit --amend", "git commit -m x")).toEqual(["deny", undefined]);
    expect(ws.read("CLAUDE.md")).toContain(NO_AMEND.rule);
  },
);

test("on a terminal, the first rule that is asked about can be a guard, so it takes two", async () => {
  const ws = withChats(workspace(FILES, (await scriptedLearner([BRIEF, NO_AMEND])).env));
  const answers = ["y", "k", "y", "q"];
  let printed = "";
  const stream = { isTTY: true, columns: 80, write: (text) => (printed += text) };
  await runCli(["learn"], {
    ...{
      env: { ...ws.env, NO_COLOR: "1" },
      cwd: ws.root,
      stdout: stream,
      stderr: stream,
      signal: new AbortController().signal,
    },
    get stdin() {
      const typed = new Readable({ read: () => typed.push(`${answers.shift()}\n`) && typed.push(null) });
      return Object.assign(typed, { isTTY: true });
    },
  });
  expect([answers, await follow(ws, ...nextIn(printed))]).toEqual([[], ["connect"]]);
  expect(await decisionsOn(ws, "git commit --amend")).toEqual(["deny"]);
});

test("with no model, a person names the command, and an agent can't do that for them", async () => {
  const ws = withChats(workspace(FILES));
  expect(await follow(ws, "learn")).toEqual(["learn", "connect", "guard"]);
  expect(await decisionsOn(ws, "git push origin --force", "git push", "darwin guard add ls")).toEqual([
    "deny",
    undefined,
    "ask",
  ]);
  const before = ws.files();
  expect([(await ws.darwin("guard", "add", "git push --force")).stdout, ws.files()]).toEqual([
    expect.stringContaining("stays on"),
    before,
  ]);
  await ws.darwin("guard", "add", "git push force", "--ask");
  expect((await ws.json("guard")).guards.map(({ enforce }) => enforce).sort()).toEqual(["ask", "block"]);
  expect(await ws.darwin("guard", "add", " ")).toMatchObject({ status: 2 });
});

test("a proposal with no check is not kept by --guard", async () => {
  const ws = withChats(workspace(FILES, (await scriptedLearner([BRIEF])).env));
  const [{ id }] = (await ws.json("learn", "--yes")).proposals;
  expect(await ws.darwin("approve", id, "--guard")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no check"),
  });
  expect((await ws.json("status")).waiting).toMatchObject([{ id }]);
});
