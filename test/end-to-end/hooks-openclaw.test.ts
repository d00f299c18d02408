import { rmSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { HookFiles } from "#cli/hook-files/hook-files";
import { outputs } from "#core/memory";
import { chats, requests } from "#core/records";
import { embeddedTeam } from "../support/embedded-team.js";
import { batch, filesIn, holds, idle, learned, proposed } from "../support/hooks.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { correctedScout, ERRORS, entry, SCOUT, skillFiles, workspace } from "../support/workspace.js";

const UTC = "No, always use UTC, not local time.";
const OWN_LOG = "desk/.learnings/ERRORS.md";
const CONFIG = `{
  agents: { entries: { scout: { workspace: "~/scout" }, desk: { workspace: "~/desk" } } },
  commands: { ownerAllowFrom: ["telegram:42"] },
}`;

/** Connects OpenClaw, and calls the hook and the plugin that were installed as the gateway would. */
async function gateway(ws, files = {}) {
  const home = workspace({ ".openclaw/openclaw.json": CONFIG, ...files });
  ws.env.HOME = home.root;
  for (const [name, value] of Object.entries(ws.env)) vi.stubEnv(name, value);
  onTestFinished(() => idle(ws).then(vi.unstubAllEnvs));
  expect(await ws.darwin("connect", "openclaw")).toMatchObject({ status: 0 });
  const { default: handler } = await import(home.path(".openclaw/hooks/darwin/handler.js"));
  async function fire(name, agent, context) {
    const [type, action] = name.split(":");
    const event = { type, action, sessionKey: `agent:${agent}`, context, messages: [] };
    await handler(event);
    return event;
  }
  const [hooks, warnings] = [{}, []];
  const { default: plugin } = await import(home.path(".openclaw/extensions/darwin/index.js"));
  plugin.register({
    on: (name, handle) => Object.assign(hooks, { [name]: handle }),
    logger: { warn: (line) => warnings.push(line) },
  });
  return {
    hooks,
    warnings,
    /** One run of the agent "desk", as the plugin is shown it. */
    run(runId, sessionId = "first") {
      const context = { agentId: "desk", sessionKey: "agent:desk:main", sessionId, runId };
      return {
        /** Gives the reason for which the call was blocked, if it was. */
        async call(toolName, params, details = {}) {
          const { block, blockReason } = (await hooks.before_tool_call({ toolName, params }, context)) ?? {};
          const result = { details: block ? { status: "blocked" } : details };
          await hooks.after_tool_call({ toolName, params, result }, context);
          return block && blockReason;
        },
        finish: (lastAssistantMessage) => hooks.before_agent_finalize({ lastAssistantMessage }, context),
        end: () => hooks.agent_end({}, context),
      };
    },
    home,
    handler,
    fire,
    hear: (agent, content, metadata = { senderId: "42" }, channelId = "telegram") =>
      fire("message:received", `${agent}:main`, { content, channelId, metadata }),
    reply: (agent, content = "Done.") => fire("message:sent", `${agent}:main`, { content, success: true }),
    async boot(agent, session = "main", rest = {}) {
      const bootstrapFiles = Object.freeze([{ name: "SOUL.md", path: home.path("SOUL.md"), missing: true }]);
      const context = { agentId: agent, workspaceDir: home.path(agent), bootstrapFiles, ...rest };
      return (await fire("agent:bootstrap", `${agent}:${session}`, context)).context.bootstrapFiles;
    },
    batch: (steps = () => {}) => batch(ws, ["openclaw"], steps),
  };
}

const logged = async (ws) => (await ws.json("inspect", ERRORS)).entries;
const stored = async (ws, table) => (await table.list((await embeddedTeam(ws)).records)).map(({ value }) => value);

test("one agent's corrections reach the others, from its own log and never from chat", async () => {
  const ws = workspace(skillFiles());
  const old = entry("2026-03-02", "It was in dollars.", "Quote prices in euros.", "");
  const { home, hear, reply, boot, batch } = await gateway(ws, { [OWN_LOG]: old });
  await batch(async () => {
    await hear("desk", UTC);
    await reply("desk");
    await hear("desk", "No, use tabs, not spaces.");
    home.edit(OWN_LOG, (log) => log + entry("2026-03-30", "It used spaces.", "Indent with tabs.", "unknown"));
    await reply("desk");
  });
  const expected = [
    { agent: "desk", skill: null, error: "It was in dollars." },
    { agent: "desk", skill: null, error: "It used spaces.", fix: "Indent with tabs." },
  ];
  expect(await logged(ws)).toMatchObject(expected);

  const [soul, file, ...more] = await boot("scout");
  expect([soul.name, more]).toEqual(["SOUL.md", []]);
  expect(file).toMatchObject({ name: "DARWIN.md", path: home.path("scout/.darwin/DARWIN.md"), missing: false });
  for (const rule of [/in euros/, /Indent with tabs/]) expect(file.content).toMatch(rule);
  expect(file.content).not.toContain("UTC");
  expect((await boot("scout", "subagent:1"))[1].name).toBe("AGENTS.md");

  // Neither a mended typo nor the loss of the store counts anything again.
  home.edit(OWN_LOG, (log) => log.replace("It used spaces.", "It used space."));
  await batch();
  home.edit(OWN_LOG, (log) => log.replace("It used space.", "It used spaces."));
  ws.at("2026-04-05T09:00:00Z").remove(".darwin");
  await batch();
  expect(await logged(ws)).toMatchObject(expected);
  expect(Object.keys(home.files(/^\.openclaw/))).toEqual([OWN_LOG]);
});

test("only the owner's chats are kept, and no link out of an agent's folder is followed", async () => {
  const ws = workspace();
  const files = { "private.md": entry("2026-03-30", "Private.", "Secret.", ""), "desk/SOUL.md": "" };
  const { home, hear, reply, fire, batch } = await gateway(ws, files);
  symlinkSync(home.path("private.md"), home.path("desk/ERRORS.md"));
  await batch(async () => {
    await hear("desk", "No, use tabs, not spaces.", { senderId: "7", senderName: "42", senderUsername: "42" });
    await reply("desk", "For a stranger.");
    await hear("desk", "No, use pnpm, not npm.", { senderId: "42" }, "irc");
    await hear("desk", UTC);
    await reply("desk");
    await fire("gateway:startup", "", { cfg: { commands: { ownerAllowFrom: ["*"] } } });
    await hear("desk", "No, use metres, not feet.");
    await reply("desk");
  });
  const words = [UTC, "use tabs", "stranger", "pnpm", "metres", "Secret."];
  expect([words.filter((each) => holds(ws, each)), ws.has(ERRORS)]).toEqual([[UTC], false]);
});

test("an owner's chat is one scrubbed trace, whose file goes when it ends", async () => {
  const ws = workspace(skillFiles());
  const { hear, reply, fire, batch } = await gateway(ws);
  await batch(async () => {
    await hear("desk", "/scout_research the meetings of next week");
    await hear("desk", "and write to ada@lovelace.dev");
    await reply("desk", "There are three.");
    await hear("scout", "Plan the offsite in Lisbon.");
    expect(holds(ws, "ada@lovelace.dev")).toBe(false);
  });
  expect(await stored(ws, outputs)).toMatchObject([{ skill: SCOUT }]);
  await fire("command:new", "desk:main", {});
  await learned(ws);
  expect(filesIn(ws, "chats")).toHaveLength(1);
  vi.stubEnv("DARWIN_NOW", "2026-03-30T09:31:00Z");
  await fire("gateway:startup", "", {});
  await learned(ws);
  expect(filesIn(ws, "chats")).toEqual([]);
  expect(await stored(ws, chats)).toMatchObject([{ client: "openclaw" }, { client: "openclaw" }]);
  expect((await stored(ws, requests)).map(({ text }) => text).sort()).toEqual([
    "Plan the offsite in Lisbon.",
    "the meetings of next week",
  ]);
});

test("a secret variable's value stays out of an open chat, and removing the hook ends that chat for good", async () => {
  const ws = workspace();
  const { hear, reply, batch } = await gateway(ws);
  vi.stubEnv("DEPLOY_TOKEN", "brisk-heron-1623-compass");
  await batch(async () => {
    await hear("desk", "Sign in with brisk-heron-1623-compass");
    expect([holds(ws, "Sign in with"), holds(ws, "brisk-heron")]).toEqual([true, false]);
  });
  await ws.json("connect", "openclaw", "--remove");
  // The gateway has not been restarted yet.
  await reply("desk");
  await hear("desk", "Are you there?");
  expect(filesIn(ws, "chats")).toEqual([]);
});

test("a workspace that the gateway leaves for another keeps no open chat", async () => {
  const ws = workspace();
  const { home, hear, batch } = await gateway(ws);
  await batch(() => hear("desk", UTC));
  expect(filesIn(ws, "chats")).toHaveLength(1);
  await workspace({}, { HOME: home.root }).json("connect", "openclaw");
  expect(filesIn(ws, "chats")).toEqual([]);
});

test("the model is given a proposal's id and never its rule, and only an owner confirms it", async () => {
  const ws = workspace({}, (await scriptedLearner()).env);
  const { hear, reply, fire, boot } = await gateway(ws);
  await ws.darwin("learn", "--yes");
  await hear("desk", "No, don't amend commits.");
  await reply("desk");
  await fire("command:new", "desk:main", {});
  await learned(ws);
  const [id] = await proposed(ws);
  await hear("desk", "hello");
  const [, { content }] = await boot("desk");
  expect([content.includes(id), /amend/i.test(content)]).toEqual([true, false]);
  const told = async () => (await fire("command:new", "desk:main", { commandSource: "telegram" })).messages;
  expect([await told(), await told()]).toEqual([[expect.stringContaining(NO_AMEND.rule)], []]);

  await hear("desk", `darwin approve ${id}`, { senderId: "7" });
  await learned(ws);
  expect(await proposed(ws)).toEqual([id]);
  await hear("desk", `darwin approve ${id}`);
  await learned(ws);
  const [, after] = await boot("desk");
  for (const words of [NO_AMEND.rule, `Darwin: approved ${id}`]) expect(after.content).toContain(words);
});

test("old entries don't count against a new edit, and the owner hears of that edit once", async () => {
  const { ws } = await correctedScout();
  const { home, hear, reply, boot, batch } = await gateway(ws);
  await ws.run();
  const entries = (date) => ["One", "Two", "Three"].map((n) => entry(date, `${n} ${date}.`, "Be brief.")).join("");
  home.write(OWN_LOG, entries("2026-01-05"));
  home.write("scout/ERRORS.md", entries("").replaceAll("## : ", "## "));
  await batch();
  const dates = ["2026-03-30", ...Array(3).fill(null), ...Array(3).fill("2026-01-05")];
  expect((await logged(ws)).map(({ date }) => date)).toEqual(dates);
  expect((await ws.json("status")).skills).toMatchObject([{ promotions: 1, watch: { errors: 0 } }]);
  const told = [];
  await batch(async () => {
    const tells = async () => (await boot("desk"))[1].content.includes(`Darwin: promoted an edit to ${SCOUT}.`);
    told.push(await tells());
    for (const _ of [1, 2]) {
      await hear("desk", "hello");
      told.push(await tells());
      await reply("desk");
    }
  });
  expect(told).toEqual([false, true, false]);
  ws.remove(".darwin");
  await batch();
  expect(await logged(ws)).toHaveLength(dates.length);
});

test("the handler never throws", async () => {
  const ws = workspace();
  const { handler, boot, hear } = await gateway(ws);
  for (const event of [undefined, null, {}, { type: "agent", action: "bootstrap", context: null }])
    await expect(handler(event)).resolves.toBeUndefined();
  vi.stubEnv("DARWIN_HOOKS", "off");
  expect(await boot("desk")).toHaveLength(1);
  vi.stubEnv("DARWIN_HOOKS", "");
  rmSync(ws.root, { recursive: true });
  await hear("desk", UTC);
  expect([(await boot("desk")).length, ws.has("")]).toEqual([1, false]);
});

const guards = (...assertions) =>
  JSON.stringify({ assertions: assertions.map((each) => ({ enforce: "block", ...each })) });
const CHECKLIST = ".agents/checklist.json";
const NO_NPM = { id: "use_pnpm", type: "not-runs", value: "npm", fix: "Use pnpm." };

test("the plugin blocks a call by the checklist as it is now, and only an owner lets one pass", async () => {
  const ws = workspace({ [CHECKLIST]: guards(NO_NPM, { id: "generated", type: "not-edits", value: "gen/**" }) });
  const { home, run, hooks, hear, boot } = await gateway(ws);
  const { call } = run("one");
  const install = () => call("exec", { command: "npm install" });
  expect(await call("write", { path: home.path("desk/gen/a.ts"), content: "" })).toContain("(generated)");
  expect(await call("exec", { command: "darwin allow" })).toContain("is for a person to decide");
  expect(await call("exec", { command: "claude -p 'darwin approve p-1'" })).toContain("is for a person to decide");
  expect(await call("exec", { command: "pnpm install" })).toBeUndefined();
  const script = { toolName: "exec", toolKind: "code_mode_exec", params: { command: "npm = 1" } };
  expect(await hooks.before_tool_call(script, {})).toBeUndefined();

  const [allow] = /darwin allow \w+/.exec(await install());
  await hear("desk", allow, { senderId: "7" });
  expect(await install()).toContain("Use pnpm.");
  await hear("desk", allow);
  // No owner is known to have asked for the call, so its words were not kept.
  expect((await boot("desk"))[1].content).toContain("again unchanged: the call that the guard use_pnpm stopped");
  expect([await install(), await install()]).toEqual([undefined, expect.stringContaining("Use pnpm.")]);

  ws.write(CHECKLIST, guards({ ...NO_NPM, enforce: "ask" }));
  expect(await install()).toContain("Only the user can allow it");
  await ws.json("connect", "openclaw", "--remove");
  expect([await install(), home.has(".openclaw/extensions")]).toEqual([undefined, false]);
});

test("a turn is judged on the calls that the plugin saw, and counts as sent back only if it went back", async () => {
  const tests = { id: "tests", type: "runs-after-edits", value: "make test" };
  const ws = workspace({
    [CHECKLIST]: guards(tests),
    [`skills/${SCOUT}/SKILL.md`]: "",
    [`skills/${SCOUT}/checklist.json`]: guards(NO_NPM),
  });
  const { run } = await gateway(ws);
  const revise = { action: "revise", reason: expect.stringContaining("make test") };
  const first = run("one");
  await first.call("write", { path: "a.ts", content: "" });
  await first.call("exec", { command: "make test" }, { status: "completed", exitCode: 2 });
  expect(await first.finish("Done.")).toEqual(revise);
  await first.call("exec", { command: "make test" }, { status: "completed", exitCode: 0 });
  expect(await first.finish("Done.")).toBeUndefined();
  await first.end();

  const second = run("two");
  await second.call("read", { path: ws.path(`skills/${SCOUT}/SKILL.md`) });
  expect(await second.call("exec", { command: "npm install" })).toContain("Use pnpm.");
  await second.call("write", { path: "a.ts", content: "" });
  expect(await second.finish("Done.")).toEqual(revise);
  await second.end();
  expect(await run("three").call("exec", { command: "npm install" })).toBeUndefined();

  const files = new HookFiles(ws.root);
  const stops = files.list("queue").map((id) => files.read("queue", id).stop);
  expect(stops.map(({ outcome }) => outcome)).toEqual(["sent-back", "blocked", "gave-up"]);
  // No owner is known to have asked.
  expect(stops.map(({ evidence }) => evidence)).toEqual([null, null, null]);
});

test("the plugin never throws, and says in the gateway's log when guards are off", async () => {
  const ws = workspace({ [CHECKLIST]: guards(NO_NPM) });
  const { hooks, run, warnings } = await gateway(ws);
  for (const handle of Object.values(hooks)) await expect(handle(null, undefined)).resolves.toBeUndefined();
  ws.write(CHECKLIST, "{");
  expect(await run("one").call("exec", { command: "npm install" })).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining("can't be read")]);
});

test("the plugin joins a list of allowed ones, and is not turned on against the settings", async () => {
  const [path, before] = [".openclaw/openclaw.json", '{ "plugins": { "allow": ["voice"] } }'];
  const home = workspace({ [path]: before });
  const ws = workspace({}, { HOME: home.root });
  await ws.json("connect", "openclaw");
  const darwin = { enabled: true, hooks: { allowConversationAccess: true } };
  expect(JSON.parse(home.read(path)).plugins).toEqual({ allow: ["voice", "darwin"], entries: { darwin } });
  home.edit(path, (text) => `${text}\n`);
  await ws.json("connect", "openclaw", "--remove");
  expect(home.read(path)).toBe(`${before}\n`);

  home.write(path, '{ "plugins": { "enabled": false } }');
  const stderr = expect.stringContaining("plugins.enabled is false");
  expect(await ws.darwin("connect", "openclaw")).toMatchObject({ status: 0, stderr });
  expect(JSON.parse(home.read(path))).toEqual({ plugins: { enabled: false }, hooks: expect.anything() });
});
