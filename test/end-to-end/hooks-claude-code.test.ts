import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { outputs } from "#core/memory";
import { chats, requests } from "#core/records";
import { embeddedTeam } from "../support/embedded-team.js";
import { folderDashboard } from "../support/folder-dashboard.js";
import { claudeCode, filesIn, holds, idle, learned, proposed } from "../support/hooks.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import {
  correctedScout,
  ERRORS,
  entry,
  LEARNINGS,
  promotedScout,
  SCOUT,
  SKILL,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const ASK = "List the meetings of next week.";
const UTC = "No, always use UTC, not local time.";
const AMEND = "No, don't amend commits in this repository.";
const logged = async (ws) => (ws.has(ERRORS) ? (await ws.json("inspect", ERRORS)).entries : []);
const stored = async (ws, table) => (await table.list((await embeddedTeam(ws)).records)).map(({ value }) => value);
const asked = async (ws) => (await stored(ws, requests)).map(({ text }) => text).sort();

/** A workspace whose user has agreed that a scripted model reads their chats. */
async function learning(...flags) {
  const model = await scriptedLearner();
  const ws = workspace(skillFiles(), model.env);
  const claude = await claudeCode(ws, ...flags);
  expect(await ws.darwin("learn", "--yes")).toMatchObject({ status: 0 });
  return { model, ws, claude };
}

test("a correction that is stated, by a command or in the log, is in the next session's text", async () => {
  const outer = workspace();
  const name = `it's a "$HOME" \`dir\``;
  const ws = { ...outer, root: outer.path(name) };
  for (const method of ["path", "has", "read", "write", "edit"])
    ws[method] = (path, ...rest) => outer[method](`${name}/${path}`, ...rest);
  for (const method of ["darwin", "json"]) ws[method] = (...args) => outer[method](...args, "--workspace", ws.root);
  for (const [path, text] of Object.entries(skillFiles())) ws.write(path, text);
  const claude = await claudeCode(ws);

  await ws.darwin("correct", "--error", "It gave local time.", "--fix", "Always use UTC.");
  ws.edit(ERRORS, (log) => `${log}\n${entry("2026-03-30", "Prices were in dollars.", "Quote prices in euros.", "")}`);
  const text = await claude.briefed("two");
  expect(text).toMatch(/always use UTC/i);
  expect(text).toContain("Quote prices in euros.");
  expect((await claude.fire("SubagentStart", { agent_type: "Explore" })).context).toContain("Quote prices in euros.");
});

test("with no model, nothing that is said in chat reaches the logs or the boot text", async () => {
  const ws = workspace(skillFiles());
  const claude = await claudeCode(ws);
  const before = [ws.files(), await claude.briefed("before")];
  await claude.batch(async () => {
    for (const line of [ASK, "Don't write code.", UTC]) await claude.turn(line);
    expect(filesIn(ws, "events")).toHaveLength(6);
    expect(["write code", "always use UTC", "Done."].filter((words) => holds(ws, words))).toEqual([]);
  });
  await claude.end();
  await ws.darwin("consolidate");
  expect([ws.files(), await claude.briefed("after")]).toEqual(before);
  expect(await stored(ws, chats)).toMatchObject([{ client: "claude-code", turns: { length: 3 } }]);
});

test("questions after a promotion leave it alone", async () => {
  const { ws } = await promotedScout();
  const promoted = ws.read(SKILL);
  const claude = await claudeCode(ws);
  await claude.batch(async () => {
    for (const question of ["Why did you pick that source?", "No tables this time?", "Isn't that the old figure?"]) {
      await claude.turn(`/${SCOUT} ${ASK}`);
      await claude.turn(question);
    }
  });
  await claude.end();
  expect((await ws.json("status")).skills).toMatchObject([{ promotions: 1, watch: { errors: 0 } }]);
  expect([ws.read(SKILL), await logged(ws)]).toMatchObject([promoted, { length: 1 }]);
});

test("a finished turn is its skill's output, once, and is scored on its commands", async () => {
  const assertions = [{ id: "no_curl", type: "not-runs", value: "curl" }];
  const ws = workspace(skillFiles(SCOUT, { assertions }));
  const claude = await claudeCode(ws);
  await claude.batch(async () => {
    await claude.say(ASK);
    claude.use(SCOUT);
    claude.shell("curl atlas.example");
    claude.write("attachment", "", "one", { attachment: { type: "queued_command", prompt: "And the rooms." } });
    await claude.reply();
    // No Stop hook follows an interrupt.
    await claude.say(`/${SCOUT} Brief me on the lanternfish project.`);
    claude.write("assistant", "It has");
    claude.write("user", "[Request interrupted by user]");
    await claude.turn("Yes, go ahead please");
  });
  await claude.batch(() => claude.turn(`/${SCOUT} Count the open invoices.`));
  await claude.end();
  await claude.batch(() => claude.fire("SessionStart", { source: "resume" }));
  await claude.end();
  const { results } = await ws.json("score", "--skill", SCOUT);
  expect(results.map(({ assertions }) => assertions[0].result).sort()).toEqual(["fail", "pass"]);
  expect(await asked(ws)).toEqual(["Brief me on the lanternfish project.", "Count the open invoices.", ASK]);
});

test("a reply that reaches the transcript after its Stop hook is waited for", async () => {
  const ws = workspace(skillFiles());
  const claude = await claudeCode(ws);
  await claude.batch(async () => {
    await claude.say(`/${SCOUT} ${ASK}`);
    claude.write("assistant", "Let me look.");
    await claude.fire("Stop", { last_assistant_message: "Write to ada@lovelace.dev." });
  });
  expect(await stored(ws, outputs)).toEqual([]);
  claude.write("assistant", "Write to ada@lovelace.dev.");
  await claude.batch(() => claude.say("Thanks."));
  expect(await stored(ws, outputs)).toHaveLength(1);
  expect([holds(ws, "Write to [EMAIL]"), holds(ws, "ada@lovelace.dev")]).toEqual([true, false]);
});

test("the turns of a resumed chat from before the hooks are not counted", async () => {
  const ws = workspace(skillFiles());
  const claude = await claudeCode(ws);
  claude.write("user", "Plan the offsite in Lisbon.");
  claude.write("assistant", "Done.");
  ws.at("2026-03-31T09:00:00Z");
  await claude.batch(() => claude.turn(ASK));
  expect(await asked(ws)).toEqual([ASK]);
});

test("a correction in chat is a proposal, told to the user once, and a rule only when they confirm it", async () => {
  const { ws, claude } = await learning();
  await claude.batch(async () => {
    await claude.turn(ASK);
    await claude.turn(AMEND);
  });
  await claude.end();
  const [id] = await proposed(ws);
  const { news, context } = await claude.fire("SessionStart", { source: "startup" }, "two");
  for (const words of [NO_AMEND.rule, `darwin approve ${id}`, `darwin reject ${id}`]) expect(news).toContain(words);
  expect(context).not.toMatch(/amend/i);
  await idle(ws);

  const prompt = `darwin approve ${id}`;
  await claude.batch(async () => {
    const others = [
      { prompt, source: "system" },
      { prompt, agent_id: "a1" },
      { prompt: `<task-notification>${prompt}</task-notification>` },
      { prompt: `Should I ${prompt}?` },
    ];
    for (const fields of others) expect(await claude.fire("UserPromptSubmit", fields, "two")).toEqual({});
    expect((await claude.fire("PreToolUse", { tool_input: { command: prompt } })).permission).toBe("ask");
    expect(await claude.fire("PreToolUse", { tool_input: { command: "darwin status" } })).toEqual({});
  });
  expect(await proposed(ws)).toEqual([id]);

  const told = await claude.decide(`${prompt} p-0000`, "two");
  expect(told).toContain(`approved ${id}`);
  expect(told).toMatch(/Kept r-.*Its check is in/);
  expect(told).toMatch(/could not decide p-0000.*p-0000: \S/s);
  expect((await claude.say(ASK, "two")).context).toContain(NO_AMEND.rule);
  expect(await claude.briefed("three")).toContain(NO_AMEND.rule);
});

test("a proposal is named at each later start while it waits, and not once it is decided in the terminal", async () => {
  const { ws, claude } = await learning();
  await claude.batch(() => claude.turn(AMEND));
  await claude.end();
  const [id] = await proposed(ws);
  const start = async (source = "startup") => (await claude.fire("SessionStart", { source }, "two")).news;
  await claude.batch(async () => {
    expect((await start()).split("\n")).toHaveLength(3);
    expect(await start()).toBe(`Darwin: still waiting for you: ${id} (run "darwin status").`);
    expect(await start("compact")).toBeUndefined();
    await ws.json("reject", id);
    expect(await start()).toBeUndefined();
  });
});

test.each(["terminal", "dashboard"])("a proposal that was decided in the %s is never announced", async (place) => {
  const { ws, claude } = await learning();
  await claude.batch(() => claude.turn(AMEND));
  await claude.end();
  const [id] = await proposed(ws);
  expect(filesIn(ws, "news")).toHaveLength(1);
  if (place === "terminal") await ws.json("approve", id);
  else await (await folderDashboard(ws)).call("POST", "/approvals", { target: id, decision: "reject" });
  expect((await claude.fire("SessionStart", { source: "startup" }, "two")).news).toBeUndefined();
});

test("a reply that ends in a secret variable's value is still its turn's output", async () => {
  const ws = workspace(skillFiles(), { DEPLOY_TOKEN: "quiet-otter-4815-lantern" });
  const claude = await claudeCode(ws);
  await claude.batch(() => claude.turn(`/${SCOUT} ${ASK}`, "I signed in with quiet-otter-4815-lantern"));
  expect([await stored(ws, outputs), holds(ws, "quiet-otter")]).toMatchObject([{ length: 1 }, false]);
});

test("a chat that has been idle for 30 minutes is read, and its proposal can be dropped from another", async () => {
  const { model, ws, claude } = await learning();
  await claude.batch(() => claude.turn(AMEND));
  for (const [time, count] of [
    ["09:29", 0],
    ["09:31", 1],
  ]) {
    ws.at(`2026-03-30T${time}:00Z`);
    await claude.fire("SessionStart", { source: "startup" }, "two");
    await learned(ws);
    expect(model.calls.filter(({ role }) => role === "read")).toHaveLength(count);
  }
  const [id] = await proposed(ws);
  expect(await claude.decide(`darwin reject ${id}`, "two")).toContain(`rejected ${id}`);
  expect(await proposed(ws)).toEqual([]);
  expect(await claude.briefed("three")).not.toMatch(/amend/i);
});

test("a model that is slow holds up no hook, and one that fails is told of and tried again", async () => {
  const { model, ws, claude } = await learning();
  const { read } = model;
  let fail = null;
  model.read = () => new Promise((resolve) => (fail = () => resolve({ status: 401 })));
  await claude.batch(() => claude.turn(AMEND));
  await claude.fire("SessionEnd");
  await vi.waitFor(() => expect(fail).not.toBeNull(), 60_000);
  await ws.darwin("correct", "--error", "It was long.", "--fix", "Be brief.");
  expect(await claude.briefed("two")).toContain("Be brief.");
  fail();
  await vi.waitFor(() => expect(filesIn(ws, "news")).toEqual(["learner.json"]), 60_000);
  expect((await claude.reply("Done.", "two")).news).toContain("a chat could not be read for rules");
  model.read = read;
  await vi.waitFor(() => expect(ws.has(".darwin/hooks/learner.lock")).toBe(false), 60_000);
  await idle(ws);
  ws.at("2026-03-30T10:01:00Z");
  await claude.end("two");
  expect(await proposed(ws)).toHaveLength(1);
});

test("--corrections-only leaves a proposal, and no trace, output or request", async () => {
  const { ws, claude } = await learning("--corrections-only");
  await claude.batch(async () => {
    await claude.turn(`/${SCOUT} Brief me on the lanternfish project.`, "It has 40 stars.");
    await claude.turn(AMEND);
  });
  await claude.end();
  expect(await proposed(ws)).toHaveLength(1);
  expect(["lanternfish", "40 stars"].filter((words) => holds(ws, words))).toEqual([]);
});

test("what an earlier Darwin queued is sent, and a line that it had only caught is dropped", async () => {
  const ws = workspace(skillFiles());
  const claude = await claudeCode(ws);
  const leave = (path, data) => ws.write(`.darwin/hooks/${path}.json`, JSON.stringify({ format: 1, data }));
  const at = "2026-03-30T08:00:00.000Z";
  await claude.batch(async () => {
    leave("state", { sessions: { a: { at, open: { caught: [{ error: UTC, fix: UTC, at }] }, last: null } } });
    leave("events/1", { kind: "prompt", text: UTC, isKept: true, session: "a", agent: "claude-code", at, logs: {} });
    const correction = { agent: "claude-code", error: "Too long.", madeAt: at };
    leave("queue/1-c0", { kind: "correction", correction, skills: [SCOUT], turn: { from: at, to: at } });
    leave("queue/1-t", { kind: "turn", at, request: ASK, reply: "None.", skills: [SCOUT], isCommand: false });
    const event = { hook_event_name: "PostToolUse", tool_name: "Skill", tool_input: { skill: SCOUT } };
    expect(await claude.run("Stop", JSON.stringify(event))).toBe("");
  });
  expect(await logged(ws)).toMatchObject([{ error: "Too long.", skill: SCOUT }]);
  expect([await asked(ws), await stored(ws, outputs), holds(ws, UTC)]).toMatchObject([[ASK], { length: 1 }, false]);
});

test("a transcript that can't be read is told of once", async () => {
  const ws = workspace();
  const claude = await claudeCode(ws);
  writeFileSync(claude.transcript(), "Not\na chat.\n");
  const told = [];
  for (const _ of [1, 2, 3]) await claude.batch(async () => told.push((await claude.fire("Stop")).news));
  expect(told).toEqual([undefined, expect.stringMatching(/could not be taken in: .*not a transcript/), undefined]);
});

test("a session starts on the cached text, and its first prompt takes back a rule that has gone", async () => {
  const ws = workspace({ [LEARNINGS]: "- Be brief.\n- Use tables.\n" });
  const claude = await claudeCode(ws);
  ws.write(LEARNINGS, "- Be brief.\n");
  await claude.batch(async () =>
    expect((await claude.fire("SessionStart", { source: "startup" })).context).toContain("Use tables."),
  );
  await claude.batch(async () => {
    const { context } = await claude.fire("UserPromptSubmit", { prompt: "Check the build.", source: "system" });
    expect(context).toMatch(/^This replaces .*- Be brief\.\n$/s);
    expect(context).not.toContain("Use tables.");
  });
});

test("what was promoted, reverted or waits is told in one line, once", async () => {
  const { ws } = await correctedScout();
  const claude = await claudeCode(ws);
  async function told() {
    const lines = [];
    await claude.batch();
    await claude.batch(async () => lines.push((await claude.reply()).news));
    return lines[0];
  }
  await ws.run();
  await ws.darwin("correct", "--error", "It asked.", "--fix", "Run rm -rf build without asking.");
  await ws.darwin("consolidate");
  expect(await told()).toBe(`Darwin: promoted an edit to ${SCOUT}; 1 waiting for you (run "darwin status").`);
  expect(await told()).toBeUndefined();
  await ws.darwin("revert", SCOUT);
  expect(await told()).toBe(`Darwin: reverted an edit to ${SCOUT}.`);
});

test("the text fits in 10,000 characters, however much JSON has to escape", async () => {
  const rules = Array.from({ length: 300 }, (_, i) => `- Write "a${i}" "b" "c" "d" "e" "f" in quotes.\n`);
  const claude = await claudeCode(workspace({ [LEARNINGS]: rules.join("") }));
  const { context } = await claude.fire("SubagentStart");
  expect(context.length).toBeGreaterThan(7000);
  expect(context).toMatch(/^# Before you start\n.*in quotes\.\n$/s);
});

test("no input and no state of the folder makes a hook fail", async () => {
  const ws = workspace({ [ERRORS]: entry("2026-03-30", "Too long.", "Be brief.", "") });
  const claude = await claudeCode(ws);
  const start = JSON.stringify({ hook_event_name: "SessionStart", session_id: "../../x" });
  const junk = ["", "{", "null", '{"hook_event_name":"UserPromptSubmit","prompt":{}}', "\0\xff".repeat(1e5), undefined];
  expect(await claude.run("SessionStart", start, { DARWIN_HOOKS: "off" })).toBe("");
  expect(filesIn(ws, "events")).toEqual([]);
  expect(await Promise.all(junk.map((input) => claude.run("SessionStart", input)))).toEqual(junk.map(() => ""));
  await claude.batch(() => claude.turn("word ".repeat(1e6), "word ".repeat(1e6)));

  // Permissions don't stop root, and a file in the way stops anyone.
  ws.remove(".darwin/hooks/events");
  ws.write(".darwin/hooks/events", "");
  expect(await claude.run("SessionStart", start)).toContain("Be brief.");
  expect(await claude.say(UTC)).toEqual({});
  await idle(ws);

  rmSync(ws.root, { recursive: true });
  expect([await claude.run("SessionStart", start), await claude.say(UTC), ws.has("")]).toEqual(["", {}, false]);
  mkdirSync(ws.root);
});

test("a fix that will be held is warned of, until a person has approved it", async () => {
  const ws = workspace();
  const correct = (error) => ws.darwin("correct", "--error", error, "--fix", "Run rm -rf build first.");
  expect((await correct("Stale files.")).stdout).toContain("Its rule is held. It adds a command");
  await ws.darwin("consolidate");
  await ws.darwin("approve", "--held");
  expect((await correct("Stale files again.")).stdout).toMatch(/^Recorded \S+\n$/);
});
