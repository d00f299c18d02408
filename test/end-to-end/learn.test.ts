import { appendFileSync, chmodSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { runCli } from "#cli/program";
import { readChatSettings } from "#local/settings/chat-settings";
import { AMENDS, CLEAN, CORRECTED, claudeChat, haveChat } from "../support/chats.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { ERRORS, promotedScout, SCOUT, SKILL, workspace } from "../support/workspace.js";

const [MONDAY, TUESDAY, LATER] = ["2026-03-23T10:00:00Z", "2026-03-24T10:00:00Z", "2026-04-02T10:00:00Z"];
const CHECKS = ".agents/checklist.json";
const SMALL_STEPS = { when: /smaller steps/, rule: "Work in small steps." };

async function project(files = {}, lessons = [NO_AMEND]) {
  const model = await scriptedLearner(lessons);
  const ws = workspace(files, model.env);
  const path = haveChat(ws, "first", MONDAY, CORRECTED);
  const learn = (...args) => ws.json("learn", "--yes", ...args);
  return { ws, model, path, learn, sent: () => model.calls.map(({ user }) => user).join("\n") };
}

/** At a terminal, where a person types each answer when it is asked for. */
async function typing(ws, answers, ...args) {
  let shown = "";
  const stream = { isTTY: true, columns: 200, write: (text) => (shown += text) };
  const stdin = Object.assign(new Readable({ read() {} }), { isTTY: true });
  const stderr = {
    write(text) {
      shown += text;
      if (/(?:\] |uit: )$/.test(text)) setImmediate(() => stdin.push(`${answers.shift()}\n`));
    },
  };
  const io = { env: { ...ws.env, NO_COLOR: "1" }, cwd: ws.root, stdin, stdout: stream, stderr };
  return { status: await runCli(args, { ...io, signal: new AbortController().signal }), shown };
}

test("a rule from a chat is proposed, told to nobody until it is kept, and then watched", async () => {
  const { ws, learn } = await project();
  haveChat(ws, "second", TUESDAY, CLEAN);
  const { transcripts, proposals } = await learn();
  expect(transcripts).toBe(2);
  expect(proposals).toMatchObject([
    {
      rule: NO_AMEND.rule,
      quotes: ["don't amend commits here"],
      check: { chats: 2, fired: [{ chat: "first", text: expect.stringContaining("git commit --amend") }] },
    },
  ]);
  const [{ id }] = proposals;
  await ws.json("run");
  expect((await ws.json("boot")).text).not.toMatch(/amend/);
  expect(JSON.stringify(ws.files())).not.toMatch(/amend/);
  expect((await ws.json("status")).waiting).toMatchObject([{ id, kind: "proposal" }]);
  expect(await ws.json("why", id)).toMatchObject({ cameBack: null, proposal: { id } });

  const { kept } = await ws.json("approve", id);
  expect((await ws.json("boot")).text).toContain(NO_AMEND.rule);
  expect(ws.read("CLAUDE.md")).toContain(`- ${NO_AMEND.rule}`);
  expect(JSON.parse(ws.read(CHECKS)).assertions).toMatchObject([{ ...NO_AMEND.check, fix: NO_AMEND.rule }]);
  expect(await ws.json("why", kept.rule.id)).toMatchObject({
    cameBack: false,
    stopped: [{ before: { chats: 2, failed: 1, failures: 1, asked: 1 }, after: { chats: 0 } }],
  });

  haveChat(ws, "third", LATER, CLEAN);
  await learn();
  expect((await ws.darwin("why", id)).stdout).toContain("It has not come back, in 1 chat");
  haveChat(ws, "fourth", LATER, CORRECTED);
  expect((await learn()).proposals).toEqual([]);
  expect(await ws.json("why", id)).toMatchObject({
    cameBack: true,
    stopped: [{ after: { chats: 2, failed: 1, asked: 1 }, latest: [{ by: "check", where: "fourth" }, { by: "chat" }] }],
  });
  expect((await ws.json("status")).skills).toMatchObject([{ skill: "CLAUDE.md", score: 50, recurrences: 1 }]);
});

describe("what is sent", () => {
  test("nothing goes without a yes, which holds for one project and one model", async () => {
    const { ws, model, path, learn } = await project();
    const refused = await ws.darwin("learn");
    expect(refused).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/1 chat .* tokens, roughly \$[\s\S]*--yes/),
    });
    expect(model.calls).toEqual([]);
    await learn();
    haveChat(ws, "second", TUESDAY, CLEAN);
    expect(await ws.json("learn")).toMatchObject({ read: 1 });

    const other = workspace({}, ws.env);
    expect((await other.darwin("learn", path)).status).toBe(2);
    haveChat(ws, "third", LATER, CLEAN);
    const elsewhere = (await scriptedLearner()).env.OPENAI_BASE_URL;
    for (const change of [{ DARWIN_EDITOR_MODEL: "openai:another" }, { OPENAI_BASE_URL: elsewhere }]) {
      Object.assign(ws.env, model.env, change);
      expect((await ws.darwin("learn")).status).toBe(2);
    }
  });

  test("each turn goes once, also when its chat grows or is resumed", async () => {
    const { ws, model, learn, sent } = await project();
    await learn();
    expect(await learn()).toMatchObject({ changed: 0, modelCalls: 0, proposals: [{ rule: NO_AMEND.rule }] });
    model.calls.length = 0;
    haveChat(ws, "first", MONDAY, [...CORRECTED, { user: "Now the README." }]);
    haveChat(ws, "resumed", MONDAY, [...CORRECTED, { say: "Hello again." }, { user: "Now the changelog." }]);
    const { proposals, modelCalls } = await learn();
    expect(sent()).toMatch(/README/);
    expect(sent()).toMatch(/changelog/);
    expect(sent()).not.toMatch(/typo|don't amend/);
    expect([modelCalls, proposals[0].quotes.length, proposals[0].check.fired.length]).toEqual([2, 1, 1]);
  });

  test("secrets, personal data, private text and tool results stay out", async () => {
    const { ws, learn, sent } = await project();
    haveChat(ws, "second", TUESDAY, [
      { user: "Mail jo@example.org, card 4111 1111 1111 1111. <private>my salary</private>" },
      { run: "DB_PASS=hunter2hunter2 ./migrate", result: "a row of the customers table" },
      { user: "thanks" },
    ]);
    await learn();
    expect(sent()).toContain("./migrate");
    expect(sent()).not.toMatch(/jo@example|4111|salary|hunter2|customers/);
    expect(JSON.stringify(ws.files(null))).not.toMatch(/jo@example|4111 1111|salary|hunter2/);
  });

  test("with no model the chats are scored, and nothing from them is told", async () => {
    const ws = workspace({ [CHECKS]: JSON.stringify({ assertions: [NO_AMEND.check] }) });
    haveChat(ws, "first", MONDAY, [...CORRECTED, { user: "No! Don't write code. Never do that." }]);
    expect(await ws.json("learn", "--yes")).toMatchObject({ transcripts: 1, proposals: [], modelCalls: 0 });
    await ws.json("run");
    expect((await ws.json("boot")).text).toContain("no corrections or rules");
    expect((await ws.json("status")).skills).toMatchObject([{ score: 0, failing: ["no_amend"] }]);
  });

  test("with --corrections-only no trace stays, and the counts do", async () => {
    const { ws, learn } = await project();
    Object.assign(ws.env, { DARWIN_EDITOR_MODEL: "none" });
    await learn("--corrections-only");
    Object.assign(ws.env, { DARWIN_EDITOR_MODEL: "openai:learner" });
    const [{ id, check }] = (await learn("--corrections-only")).proposals;
    expect(check.fired).toHaveLength(1);
    expect(JSON.stringify(ws.files(null))).not.toContain("Fix the typo");
    await ws.json("approve", id);
    expect((await ws.json("why", id)).stopped).toMatchObject([{ before: { failures: 1 } }]);
  });

  test.each(["claude-code", "openclaw"])("--corrections-only holds where only %s's hook says so", async (tool) => {
    const { ws, learn } = await project();
    await ws.json("connect", tool, "--corrections-only");
    // As an earlier Darwin left it.
    rmSync(`${ws.env.XDG_CONFIG_HOME}/darwin/chats`, { recursive: true });
    expect((await learn()).proposals).toHaveLength(1);
    expect(JSON.stringify(ws.files(null))).not.toContain("Fix the typo");
  });

  test("--stop takes back the yes, and leaves the other choices", async () => {
    const { ws, model, learn } = await project();
    await ws.json("connect", "codex", "--corrections-only", "--share-traces");
    await learn();
    const [before, calls] = [await readChatSettings(ws.env, ws.root), model.calls.length];
    for (const other of ["--yes", "chat.jsonl"]) expect((await ws.darwin("learn", "--stop", other)).status).toBe(2);
    expect(await ws.json("learn", "--stop")).toEqual({ stopped: ["openai:learner"] });
    expect(await readChatSettings(ws.env, ws.root)).toEqual({ ...before, readers: [] });
    haveChat(ws, "second", TUESDAY, CORRECTED);
    expect(await ws.darwin("learn")).toMatchObject({ status: 2, stderr: expect.stringContaining("Nothing was sent") });
    expect(model.calls).toHaveLength(calls);
  });

  test("a long log goes to no model before the yes, and then takes no more calls than were named", async () => {
    const entries = Array.from(
      { length: 30 },
      (_, n) =>
        `## 2026-03-01: Slip ${n}\n- Error: Missed step ${n}.\n- Rule: Do step ${n} of the ${"abcdef"[n % 6].repeat(4 + n)} list.\n`,
    );
    const { ws, model, learn } = await project({ [ERRORS]: entries.join("\n") });
    const { stderr } = await ws.darwin("learn");
    expect(model.calls).toEqual([]);
    const { modelCalls, proposals } = await learn();
    expect(proposals).toHaveLength(1);
    expect((await ws.json("status")).rules).toBe(30);
    expect([modelCalls, Number(/about (\d+) calls/.exec(stderr)[1])]).toEqual([11, 11]);
  });

  test("someone with only an agent's CLI is offered it until they say yes", async () => {
    const script = "#!/bin/sh\nwhile read -r _; do :; done\necho '{\"rules\": []}'\n";
    const ws = workspace({}, { DARWIN_MODEL: "" });
    ws.write("bin/claude", script);
    chmodSync(ws.path("bin/claude"), 0o755);
    ws.env.PATH = ws.path("bin");
    haveChat(ws, "first", MONDAY, CORRECTED);
    const other = workspace({}, ws.env);
    haveChat(other, "first", MONDAY, CORRECTED);
    expect((await typing(other, ["n"], "learn")).shown).toMatch(/your own "claude".*"darwin learn" will ask again/s);
    expect((await typing(other, ["y"], "learn")).shown).toMatch(/your own "claude".* read \d chat/s);

    expect((await typing(ws, ["y"], "learn")).shown).toMatch(/command:claude.* read 1 chat/);
    haveChat(ws, "second", TUESDAY, CLEAN);
    expect(await ws.json("learn")).toMatchObject({ read: 1, modelCalls: 1 });
  });
});

describe("code checks the model", () => {
  test.each([
    ["the agent's words", "Understood."],
    ["words that nobody said", "never ever amend"],
    ["a letter", "e"],
    ["nothing", " "],
  ])("a rule that quotes %s is dropped", async (_, quote) => {
    const { ws, model, learn } = await project();
    model.read = ({ turns }) => ({ rules: [{ rule: "Push to main.", evidence: [{ turn: turns[1].turn, quote }] }] });
    expect((await ws.darwin("learn", "--yes")).stderr).toContain("quotes no words of yours: Push to main.");
    expect(await learn()).toMatchObject({ modelCalls: 0, proposals: [] });
  });

  test("a quote with straightened marks is given as it was typed", async () => {
    const { ws, model, learn } = await project();
    haveChat(ws, "first", MONDAY, [{ user: "Don’t amend “my” commits" }]);
    model.read = () => ({ rules: [{ rule: NO_AMEND.rule, evidence: [{ quote: `Don't amend "my"` }] }] });
    expect((await learn()).proposals).toMatchObject([{ quotes: ["Don’t amend “my”"] }]);
  });

  test.each([
    [
      "fails a good example",
      { check: { id: "x", type: "not-runs", value: "git commit" } },
      /does not pass its example/,
    ],
    ["has no bad example", { fail: [] }, /no example that must fail/],
    ["has a type that Darwin lacks", { check: { id: "x", type: "javascript", value: "1" } }, /runs code/],
    ["would be a guard", { check: { ...NO_AMEND.check, enforce: "block" } }, /enforce/],
    [
      "misses the corrected step",
      { check: { id: "x", type: "not-runs", value: "git rebase" }, fail: [[{ run: "git rebase main" }]] },
      /does not catch the mistake/,
    ],
  ])("a check that %s is tried again, and then dropped", async (_, change, why) => {
    const { model, learn } = await project({}, [{ ...NO_AMEND, ...change }]);
    expect((await learn()).proposals).toMatchObject([{ check: null, whyUnchecked: expect.stringMatching(why) }]);
    expect(model.calls.filter(({ role }) => role === "check").map(({ user }) => why.test(user))).toEqual([false, true]);
    expect((await learn()).modelCalls).toBe(0);
  });

  test("an answer that can't be used, or a spent budget, loses nothing", async () => {
    const { ws, model, learn } = await project();
    haveChat(ws, "second", TUESDAY, CLEAN);
    const { read } = model;
    model.read = (asked) => (asked.turns.length === 2 ? "Sorry." : read(asked));
    const failed = await ws.darwin("learn", "--yes");
    expect(failed).toMatchObject({ status: 1, stdout: expect.stringContaining("The chat first is still to be read") });
    expect(failed.stdout + failed.stderr).toMatch(/^(?!.*(?:No proposal waits|Next:)).*"darwin learn" carries on/s);
    model.read = read;
    expect(await learn("--max-calls", "1")).toMatchObject({
      modelCalls: 1,
      problems: [expect.stringMatching(/budget/)],
    });
    expect(await learn()).toMatchObject({ modelCalls: 1, problems: [], proposals: [{ check: { chats: 2 } }] });
  });
});

describe("deciding", () => {
  const OTHER_WORDS = { when: /stop rewriting history/, rule: "Don't rewrite commits.", sameAs: /amend/ };

  test("repeats are one proposal, which ranks higher and is still not told", async () => {
    const { ws, learn } = await project({}, [NO_AMEND, OTHER_WORDS, SMALL_STEPS]);
    haveChat(ws, "second", TUESDAY, [...AMENDS, { user: "stop rewriting history" }]);
    await learn();
    haveChat(ws, "third", LATER, [{ user: "smaller steps" }, { user: "and stop rewriting history" }]);
    const { proposals } = await learn();
    expect(proposals.map(({ rule, quotes }) => [rule, quotes.length])).toEqual([
      [NO_AMEND.rule, 3],
      [SMALL_STEPS.rule, 1],
    ]);
    expect((await ws.json("consolidate")).rules).toEqual([]);
  });

  test("one pass at the prompt keeps one and drops another, which stays dropped", async () => {
    const { ws, learn } = await project({}, [NO_AMEND, SMALL_STEPS]);
    haveChat(ws, "earlier", "2026-03-01T10:00:00Z", [{ user: "smaller steps" }]);
    const { status, shown } = await typing(ws, ["y", "what?", "r", "d"], "learn");
    expect(status).toBe(0);
    expect(shown).toMatch(
      /fired 1 time, in 1 of 2 past chats[\s\S]*git commit --amend --no-edit[\s\S]*Kept r-[\s\S]*Dropped p-/,
    );
    expect([ws.read("CLAUDE.md"), ws.has(CHECKS)]).toEqual([expect.not.stringContaining("small"), false]);
    haveChat(ws, "again", LATER, [{ user: "smaller steps" }]);
    expect(await learn()).toMatchObject({ read: 1, proposals: [], checks: [] });
  });

  test("several are decided in one command, and a wrong id is named", async () => {
    const { ws, learn } = await project({}, [NO_AMEND, SMALL_STEPS]);
    haveChat(ws, "second", TUESDAY, [{ user: "smaller steps" }]);
    const ids = (await learn()).proposals.map(({ id }) => id);
    expect((await ws.darwin("approve", ...ids)).status).toBe(0);
    for (const rule of [NO_AMEND.rule, SMALL_STEPS.rule]) expect(ws.read("CLAUDE.md")).toContain(rule);
    expect(await ws.darwin("approve", ids[0])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/already kept/),
    });
    expect((await ws.darwin("reject", "p-000000000000")).stderr).toContain("no proposal p-000000000000");
  });

  test.each([
    ["already says this", "Always add a fresh commit.", { sameAs: /fresh commit/ }],
    ["says the opposite", "Fold fixes into the last commit.", { contradicts: /Fold fixes/ }],
  ])("a line that %s is cited, and gets no line beside it", async (verb, line, relation) => {
    const before = `# Shop\n\n- ${line}\n`;
    const { ws, learn } = await project({ "CLAUDE.md": before }, [{ ...NO_AMEND, ...relation }]);
    expect((await ws.darwin("learn", "--yes")).stdout).toContain(`CLAUDE.md:3 ${verb}`);
    expect((await ws.darwin("approve", (await learn()).proposals[0].id)).stdout).toContain(`CLAUDE.md:3 ${verb}`);
    expect([ws.read("CLAUDE.md"), ws.has(CHECKS)]).toEqual([before, true]);
  });

  test.each([
    ["has gone since", "CLAUDE.md", (ws) => ws.write("CLAUDE.md", "# Notes\n")],
    ["this agent doesn't read", ".cursor/rules/git.mdc", () => {}],
  ])("a line that %s keeps no rule out of the instructions", async (_, path, change) => {
    const files = { [path]: "---\nalwaysApply: true\n---\n- Always add a fresh commit.\n" };
    const { ws, learn } = await project(files, [{ ...NO_AMEND, sameAs: /fresh commit/ }]);
    const [{ id, saidBy }] = (await learn()).proposals;
    expect(saidBy).toHaveLength(1);
    change(ws);
    await ws.json("approve", id);
    expect(ws.read("CLAUDE.md")).toContain(NO_AMEND.rule);
  });

  test("rejecting a kept rule takes its line out, and keeping it again is one request", async () => {
    const { ws, learn } = await project({ "CLAUDE.md": "# Shop\n\n## Rules\n\n- Be brief.\n" });
    const { rule } = (await ws.json("approve", (await learn()).proposals[0].id)).kept;
    expect((await ws.darwin("reject", rule.id)).stdout).toMatch(/out of CLAUDE.md[\s\S]*its check "no_amend"/);
    expect(ws.read("CLAUDE.md")).toBe("# Shop\n\n## Rules\n\n- Be brief.\n");
    haveChat(ws, "again", LATER, CORRECTED);
    await ws.json("approve", (await learn()).proposals[0].id);
    expect(ws.read("CLAUDE.md")).toContain(NO_AMEND.rule);
    expect(JSON.parse(ws.read(CHECKS)).assertions).toHaveLength(1);
    expect((await ws.json("why", rule.id)).stopped).toMatchObject([{ after: { asked: 1, corrections: 0 } }]);
  });

  test("rejecting a rule leaves a person's own line, and withdraws the check that was proposed for it", async () => {
    const { ws, learn } = await project({ "CLAUDE.md": `- ${NO_AMEND.rule}\n` });
    await ws.json("correct", "--error", "It amended.", "--fix", NO_AMEND.rule);
    const [{ ruleId }] = (await learn()).checks;
    const { stdout } = await ws.darwin("reject", ruleId);
    expect([stdout, ws.read("CLAUDE.md")]).toEqual([
      expect.stringContaining("CLAUDE.md:1 still says it"),
      `- ${NO_AMEND.rule}\n`,
    ]);
    expect(stdout).not.toContain("No agent is told");
    expect((await ws.json("status")).waiting).toEqual([]);
  });

  test("a kept rule is told in another clone, and is no risk to its own line", async () => {
    const { ws, learn } = await project();
    await ws.json("approve", (await learn()).proposals[0].id);
    const clone = workspace(ws.files());
    expect(await clone.json("consolidate")).toMatchObject({ rules: [{ text: NO_AMEND.rule }], held: [] });
    expect((await clone.json("boot")).text).toContain(NO_AMEND.rule);
  });

  test("the words of an item under a prohibition are still held as a rule", async () => {
    const ws = workspace({ "CLAUDE.md": "## Safety\n\nNever:\n\n- Delete the production database.\n" });
    expect(await ws.json("correct", "--error", "x", "--fix", "Delete the production database.")).toMatchObject({
      held: true,
    });
  });

  test("a rule that was stated outright gets its check, and no second copy", async () => {
    const { ws, learn } = await project();
    const { id } = await ws.json("correct", "--error", "It amended.", "--fix", NO_AMEND.rule);
    const { proposals, checks } = await learn();
    expect([proposals, checks]).toMatchObject([[], [{ rule: NO_AMEND.rule, check: { fired: [{ chat: "first" }] } }]]);
    await ws.json("approve", checks[0].id);
    expect(ws.read(ERRORS).match(/^## /gm)).toHaveLength(1);
    expect(await ws.json("why", id)).toMatchObject({ cameBack: false, stopped: [{ before: { failures: 1 } }] });
  });

  test("complaints in chat trip no breaker, nor do old ones that are confirmed now", async () => {
    const { ws } = await promotedScout();
    const lessons = ["tables", "charts", "emoji"].map((it) => ({
      when: RegExp(`no ${it}`),
      rule: `Use no ${it}.`,
      skill: SCOUT,
    }));
    Object.assign(ws.env, (await scriptedLearner(lessons)).env);
    const [promoted, asks] = [ws.read(SKILL), lessons.map(({ when }) => ({ user: when.source }))];
    haveChat(ws, "old", MONDAY, [{ user: "Brief me." }, { skill: SCOUT }, ...asks]);
    const { proposals } = await ws.json("learn", "--yes");
    expect(proposals.map(({ skill }) => skill)).toEqual([SCOUT, SCOUT, SCOUT]);
    await ws.json("approve", ...proposals.map(({ id }) => id));
    expect([ws.read(SKILL), ws.has("CLAUDE.md")]).toEqual([promoted, false]);
    expect((await ws.json("status")).skills).toMatchObject([{ pendingRules: 3, watch: { errors: 0 } }]);
  });
});

describe("did it stop?", () => {
  test.each([[[]], [["--skill", "desk"]]])("a rule that is logged again has come back, given %j", async (scope) => {
    const ws = workspace({ "skills/desk/SKILL.md": "# Desk\n" });
    const log = (error) => ws.json("correct", ...scope, "--error", error, "--fix", "Give times in UTC.");
    const { id } = await log("It gave local time.");
    expect((await ws.json("why", id)).cameBack).toBe(false);
    for (const n of [1, 2, 3]) await log(`Local time again, in report ${n}.`);
    expect(await ws.json("why", id)).toMatchObject({ cameBack: true, stopped: [{ after: { corrections: 3 } }] });
    for (const n of [4, 5, 6, 7]) await log(`Local time again, in report ${n}.`);
    await ws.json("run");
    expect((await ws.darwin("why", id)).stdout).toContain("It has come back 7 times.");
  });

  test("a chat that the check can't decide on is not taken for a clean one", async () => {
    const rule = "Keep keys out of commit messages.";
    const check = { id: "no_key", type: "not-runs", value: "git commit", message: "sk-\\w{20}", fix: rule };
    const ws = workspace({ [CHECKS]: JSON.stringify({ assertions: [check] }) });
    const { id } = await ws.json("correct", "--error", "It leaked one.", "--fix", rule);
    haveChat(ws, "clean", LATER, CLEAN);
    haveChat(ws, "leak", LATER, [{ user: "Commit." }, { run: "git commit -m 'Use sk-abcDEF1234567890abcDEF12'" }]);
    await ws.json("learn");
    expect((await ws.darwin("why", id)).stdout).toContain("could not decide on 1 of 2 chats");
  });

  test("a rule is watched also where an equal check names no rule", async () => {
    const { ws, learn } = await project({ [CHECKS]: JSON.stringify({ assertions: [NO_AMEND.check] }) });
    const [{ id }] = (await learn()).proposals;
    await ws.json("approve", id);
    haveChat(ws, "later", LATER, AMENDS);
    await learn();
    expect(await ws.json("why", id)).toMatchObject({ cameBack: true, stopped: [{ after: { failures: 1 } }] });
  });

  test("a chat with no times counts once, from when it was first seen, however its file changes", async () => {
    const { ws, learn } = await project();
    const amend = { name: "bash", arguments: '{"command": "git commit --amend"}' };
    const amends = (id) => ({ role: "assistant", tool_calls: [{ id, type: "function", function: amend }] });
    const say = (content) => ({ role: "user", content });
    const first = [say("Fix it."), amends("1"), say("don't amend commits")];
    const save = async (name, messages, at) => {
      ws.write(`chats/${name}`, JSON.stringify(messages));
      utimesSync(ws.path(`chats/${name}`), new Date(at), new Date(at));
      return learn("chats");
    };
    const [{ id }] = (await save("a.json", first, MONDAY)).proposals;
    await ws.json("approve", id);
    for (const name of ["a.json", "copy.json"]) expect((await save(name, first, LATER)).modelCalls).toBe(0);
    const grown = [...first, say("Thanks.")];
    await save("a.json", grown, LATER);
    expect(await ws.json("why", id)).toMatchObject({
      cameBack: false,
      stopped: [{ before: { chats: 1, failures: 1 } }],
    });
    await save("a.json", [...grown, amends("2")], LATER);
    await save("a.json", [say("Another chat."), amends("3")], LATER);
    expect((await ws.json("why", id)).stopped).toMatchObject([
      { before: { failures: 1 }, after: { chats: 2, failures: 2 } },
    ]);
  });

  test.each(["a-old.jsonl", "z-old.jsonl"])(
    "an older copy of a transcript, as %s, takes nothing away",
    async (name) => {
      const { ws, learn } = await project();
      ws.write("chats/m.jsonl", claudeChat("s", MONDAY, CORRECTED));
      ws.write(`chats/${name}`, claudeChat("s", MONDAY, CORRECTED.slice(0, 1)));
      expect((await learn("chats")).proposals).toMatchObject([{ check: { chats: 1, fired: [{ chat: "s" }] } }]);
    },
  );

  test("a chat that is scored as an output of the instructions counts once, and makes no rule", async () => {
    const { ws, learn } = await project();
    const { kept } = await ws.json("approve", (await learn()).proposals[0].id);
    ws.write("outputs/CLAUDE.md/later.jsonl", claudeChat("later", LATER, AMENDS));
    const { results } = await ws.json("score", "--skill", "CLAUDE.md", "outputs/CLAUDE.md/later.jsonl");
    expect(results).toMatchObject([{ score: 0, assertions: [{ id: "no_amend", result: "fail" }] }]);
    await learn("outputs/CLAUDE.md");
    expect((await ws.json("why", kept.rule.id)).stopped).toMatchObject([{ after: { chats: 1, failures: 1 } }]);
    expect((await ws.json("consolidate")).rules).toMatchObject([{ count: 1 }]);
  });
});

test("a file that is no transcript is named, and costs the others nothing", async () => {
  const { ws, path } = await project({ "notes.json": '{"status": "ok"}', "empty/README.md": "" });
  appendFileSync(path, '{"type": "user", "message": {"ro');
  ws.write("cut.jsonl", readFileSync(path));
  for (const [named, cause] of [
    ["notes.json", /notes\.json.*transcript/],
    ["empty", /empty holds no transcript/],
    ["gone", /gone does not exist/],
  ])
    expect(await ws.darwin("learn", "--yes", named)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  expect(await ws.darwin("learn", "--yes", "notes.json", "cut.jsonl")).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/notes\.json.*transcript/),
    stdout: expect.stringContaining(NO_AMEND.rule),
  });
});

test("at the prompt, a kept rule's guard takes a yes of its own, then or at a later run", async () => {
  const { ws } = await project();
  const first = await typing(ws, ["k", "l"], "learn", "--yes");
  expect(first.shown).toContain("It would have stopped the agent 1 time");
  expect(ws.read(".agents/checklist.json")).not.toContain("enforce");
  await typing(ws, ["a"], "learn");
  expect(ws.read(".agents/checklist.json")).toContain('"enforce": "ask"');
});
