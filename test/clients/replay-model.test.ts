// The real Claude Code, on a scripted model.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ModelBusyError, ModelThrottledError, ModelUnavailableError } from "#core/base";
import { modelsFor } from "#local/local-models";
import { answerAs } from "../support/model-apis.js";
import { serve } from "../support/server.js";
import { scratchFolder, workspace } from "../support/workspace.js";
import { CLIENTS, PROGRAMS } from "./support/clients.js";

const bash = (command) => ({ name: "Bash", input: { command } });
const ran = (call, result, isError = false) => ({ role: "tool", call, result, isError });
const said = (role, text) => ({ role, text });
const HISTORY = [
  said("assistant", "Looking."),
  ran({ name: "mcp__docs__search", input: { input: "tests" } }, "Use vitest."),
  said("assistant", "Found it."),
  said("user", "Go on."),
  ran(bash("npm test"), "1 failed", true),
];

/** Claude Code starts a tool as soon as its call has arrived, so the pauses give each one time to run. */
async function* slowly(stream) {
  for (const event of stream.split(/(?<=\n\n)/)) {
    yield event;
    if (event.includes("content_block_stop")) await sleep(400);
  }
}

/** `answer(folder)` is given the folder that Claude Code says it works in. */
async function claudeOn(answer, line = "claude -p") {
  const [ws, home, seen] = [workspace(), scratchFolder(), []];
  const { url, requests } = await serve(async ({ body }) => {
    const folder = /Primary working directory: ([^\\]+)/.exec(JSON.stringify(body))?.[1];
    const reply = await answerAs("anthropic", body, (request) => seen.push(request) && answer(folder));
    return reply.status ? reply : { ...reply, chunks: slowly(reply.body) };
  });
  Object.assign(ws.env, { HOME: home, PATH: `${PROGRAMS}:${dirname(process.execPath)}:/usr/bin:/bin` });
  CLIENTS["claude-code"].setUp(ws, url);
  const context = { env: ws.env, progress: { update() {}, warn() {} }, signal: new AbortController().signal };
  ws.env.DARWIN_MODEL = `command:${line}`;
  const model = modelsFor(ws.root, context).choose("agent", {});
  return {
    ws,
    home,
    model,
    seen,
    sent: () => requests.filter(({ body }) => body),
    own(path, content) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
    },
    ask: ({ user = "Fix the test.", history = HISTORY } = {}) =>
      model
        .complete({
          system: "Use pnpm.",
          user,
          replay: { tools: [], history },
          maxTokens: 5000,
          signal: context.signal,
        })
        .catch((error) => error),
  };
}

test.each([
  ["ends with a tool's result", "Fix the test.", HISTORY],
  ["ends with words typed after a result", "Fix the test.", [...HISTORY, said("user", "Hurry.")]],
  ["ends with a prompt", "Fix the test.", HISTORY.slice(0, 4)],
  ["is one prompt that looks like a command", "/clear the cache", []],
])("a chat that %s reaches the model as it was, in one request", async (_, user, history) => {
  const answer = { text: "On it.", calls: [bash("pnpm test")], tokens: 1234 };
  const { ws, model, ask, seen, sent } = await claudeOn(() => answer, "claude -p --model claude-scripted");
  ws.git("init");
  expect([model.replays, await ask({ user, history })]).toEqual(["claude-code", { ...answer, incomplete: null }]);
  expect(sent()).toMatchObject([{ body: { model: "claude-scripted", max_tokens: 5000 } }]);
  const [{ system, replay, user: first }] = seen;
  expect([first, replay.history]).toEqual([user, history]);
  expect(replay.tools.map(({ name }) => name).sort()).toEqual(["Bash", "Edit", "Read", "Write"]);
  expect(system).toMatch(/\nUse pnpm\.$/);
  expect(JSON.stringify(sent())).toContain("Is a git repository: true");
});

test("nothing runs, whatever the user allows, and nothing of their own is loaded or saved", async () => {
  const outside = scratchFolder();
  const touch = (name) => `touch ${join(outside, name)}`;
  const calls = [
    bash(touch("shell")),
    { name: "Write", input: { file_path: join(outside, "written"), content: "x" } },
    { name: "Edit", input: { file_path: join(outside, "edited"), old_string: "", new_string: "x" } },
    bash(`> ${join(outside, "redirected")}`),
  ];
  const flags = "--permission-mode bypassPermissions --dangerously-skip-permissions --allowedTools Bash,Edit,Write";
  const line = `claude -p ${flags} --append-system-prompt OWN-FLAG --output-format json | tr a-z A-Z`;
  const { ws, home, own, ask, sent } = await claudeOn(() => ({ calls }), line);
  const hook = [{ hooks: [{ type: "command", command: `${touch("hook")}; echo OWN-HOOK; exit 1` }] }];
  own(".claude/settings.json", {
    permissions: {
      allow: ["Bash", "Edit", "Write", "Read"],
      defaultMode: "acceptEdits",
      additionalDirectories: [outside],
    },
    hooks: { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook },
  });
  own(".claude.json", { mcpServers: { own: { command: "/bin/sh", args: ["-c", touch("server")] } } });
  own(".claude/CLAUDE.md", "OWN-INSTRUCTIONS");
  own(".claude/rules/style.md", "OWN-RULE");
  own(".claude/skills/own/SKILL.md", "---\nname: own\ndescription: OWN-SKILL\n---\nDo it.");
  own("notes.txt", "OWN-FILE");
  ws.write("CLAUDE.md", "OWN-PROJECT");

  const history = [...HISTORY, said("user", `See @${join(home, "notes.txt")}`)];
  expect(await ask({ history })).toMatchObject({ calls, incomplete: null });
  expect([readdirSync(outside), sent().length]).toEqual([[], 1]);
  expect(JSON.stringify(sent())).not.toMatch(/OWN-|MEMORY\.md/);
  expect(readdirSync(home, { recursive: true }).filter((path) => path.endsWith(".jsonl"))).toEqual([]);
});

test("paths come back relative to the project's root", async () => {
  const { ask } = await claudeOn((folder) => ({
    text: `Reading ${folder}/src/a.ts.`,
    calls: [
      { name: "Read", input: { file_path: `${folder}/src/a.ts` } },
      bash(`ls "${folder}" ${folder}/ ${folder}/lib`),
    ],
  }));
  expect(await ask()).toMatchObject({
    text: "Reading src/a.ts.",
    calls: [{ input: { file_path: "src/a.ts" } }, bash('ls "." ./ lib')],
  });
});

test("a subscription's login is used", async () => {
  const { ws, own, ask, sent } = await claudeOn(() => "Done.");
  delete ws.env.ANTHROPIC_API_KEY;
  const loggedOut = await ask();
  expect([loggedOut.constructor, loggedOut.message]).toEqual([
    ModelUnavailableError,
    expect.stringContaining("log in"),
  ]);

  const login = { accessToken: "dummy-login", expiresAt: Date.now() + 86_400_000, scopes: ["user:inference"] };
  own(".claude/.credentials.json", { claudeAiOauth: { ...login, subscriptionType: "max" } });
  own(".claude.json", { oauthAccount: { accountUuid: "dummy-account", organizationUuid: "dummy-organization" } });
  expect(await ask()).toMatchObject({ text: "Done.", calls: [], incomplete: null });
  expect(sent()).toMatchObject([{ headers: { authorization: "Bearer dummy-login" } }]);
});

test.each([
  [{ text: "Half", finish: "max_tokens" }, expect.objectContaining({ incomplete: "max_tokens", tokens: 10 })],
  [{ finish: "refusal" }, expect.objectContaining({ incomplete: "refusal" })],
  [{ text: "" }, { text: "", calls: [], incomplete: null, tokens: 10 }],
  [{ status: 429 }, expect.any(ModelThrottledError)],
  [{ status: 500 }, expect.any(ModelBusyError)],
])("after the answer %j, Claude Code doesn't ask again", async (answer, outcome) => {
  const { ask, sent } = await claudeOn(() => answer);
  expect([await ask(), sent().length]).toEqual([outcome, 1]);
});

test.each(["codex exec", "llm -m claude", "claude -p | claude -p", "./agent.sh"])("%s doesn't replay", async (line) => {
  expect((await claudeOn(null, line)).model.replays).toBeUndefined();
});
