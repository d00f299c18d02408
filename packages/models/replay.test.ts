// Every server here is scripted.
import { describe, expect, onTestFinished, test } from "vitest";
import { ModelReplyError, RequestAdjustedError } from "#core/base";
import { secretsFrom } from "#local/settings/environment";
import { answerAs, MODEL_APIS } from "../../test/support/model-apis.js";
import { serve } from "../../test/support/server.js";
import { ModelCatalogue } from "./catalogue.js";

const tool = (name, description = "Does it.") => ({
  name,
  description,
  parameters: { type: "object", properties: {} },
});
const bash = (command) => ({ name: "Bash", input: { command } });
const ran = (call, result, isError = false) => ({ role: "tool", call, result, isError });
const said = (role, text) => ({ role, text });
const HISTORY = [said("assistant", "Looking."), ran(bash("ls"), "a.ts"), said("user", "Hurry.")];

/** `refuse(body)` may give the server's complaint about a request. */
async function modelOn(kind, answer, refuse = () => undefined) {
  const { env, http2 } = MODEL_APIS[kind];
  const seen = [];
  const { url, requests } = await serve(
    ({ body }) => {
      const [status, message] = refuse(body) ?? [];
      if (status) return { status, body: { message, error: { message } } };
      return answerAs(kind, body, (request) => seen.push(request) && answer(request));
    },
    { http2 },
  );
  const models = new ModelCatalogue({ env: env(url), secrets: secretsFrom(env(url)), defaultModel: `${kind}:m` });
  onTestFinished(() => models.close());
  const model = models.choose("agent", {});
  const ask = ({ system = "The rules.", user = "Fix it.", tools = [tool("Bash")], history = HISTORY } = {}) =>
    model
      .complete({ system, user, replay: { tools, history }, maxTokens: 99, signal: new AbortController().signal })
      .catch((error) => error);
  return { model, ask, seen, requests };
}

describe.each(Object.keys(MODEL_APIS))("%s", (kind) => {
  test("gets the chat and the tools, and gives back parallel calls as a whole reply", async () => {
    const calls = [bash("pnpm test"), bash("git status")];
    const { model, ask, seen } = await modelOn(kind, () => ({ text: "On it.", calls }));
    expect([model.replays, await ask()]).toEqual([true, { text: "On it.", calls, incomplete: null, tokens: 10 }]);
    const replay = { tools: [tool("Bash")], history: HISTORY };
    expect(seen).toEqual([{ system: "The rules.", user: "Fix it.", replay, maxTokens: 99 }]);
  });

  test("takes blank texts, neighbours of one role, and results that are empty or errors", async () => {
    const { ask, seen } = await modelOn(kind, () => "Done.");
    const history = [
      ...["One.", " ", "Two."].map((text) => said("assistant", text)),
      ran(bash("true"), "\n"),
      ran(bash("false"), "", true),
      said("user", "Three."),
      said("assistant", ""),
      said("user", "Four."),
      said("assistant", "Five."),
      said("user", ""),
    ];
    expect(await ask({ system: "", user: "", tools: [tool("Bash", "")], history })).toMatchObject({ calls: [] });
    expect(seen[0].replay.history).toEqual([
      said("assistant", "One.\n\nTwo."),
      ran(bash("true"), "(no output)"),
      ran(bash("false"), expect.stringContaining("(no output)"), true),
      said("user", "Three.\n\nFour."),
      said("assistant", "Five."),
      said("user", "(no text)"),
    ]);
  });

  test("names that it would refuse are sent in a safe form, and come back as they were", async () => {
    const long = `mcp__${"server".repeat(12)}__`;
    const names = ["git.commit", "git/commit", "git_commit", `a${long}list`, `b${long}list`, "9lives", "検索"];
    const { ask, seen } = await modelOn(kind, ({ replay }) => ({
      calls: replay.tools.map(({ name }) => ({ name, input: {} })),
    }));
    const history = [ran({ name: names[0], input: {} }, "ok")];
    const { calls } = await ask({ tools: names.map((name) => tool(name)), history });
    expect(calls.map(({ name }) => name)).toEqual(names);
    expect(seen[0].replay.history[0].call.name).toBe(seen[0].replay.tools[0].name);
  });

  test("a chat with no tools is sent without an empty list of them", async () => {
    const { ask } = await modelOn(kind, () => "Done.");
    expect(await ask({ tools: [], history: [] })).toMatchObject({ text: "Done.", calls: [] });
  });

  test.each([
    [{ calls: [bash("rm -rf bui")], finish: "max_tokens" }, "max_tokens"],
    [{ finish: "tool_use" }, "tool_use"],
    [{ calls: [bash("ls"), { name: "Bash", input: ["ls"] }] }, "a malformed tool call"],
  ])("the reply %j is not whole, and its tokens count", async (answer, incomplete) => {
    const { ask } = await modelOn(kind, () => answer);
    expect(await ask()).toEqual({ text: "", incomplete, tokens: 10 });
  });
});

test.each([
  ["openai", 400, "registry.ollama.ai/library/gemma:2b does not support tools"],
  ["openai", 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  ["openai", 500, "tools param requires --jinja flag"],
  ["openai", 404, "No endpoints found that support tool use."],
  ["openai", 400, "`tool calling` is not supported with this model"],
  ["openai", 400, "Function tools with reasoning_effort are not supported for m in /v1/chat/completions."],
  ["bedrock", 400, "This model doesn't support tool use."],
])("%s answers %i %s: the error says that a replay needs tools", async (kind, status, message) => {
  const error = await (await modelOn(kind, null, () => [status, message])).ask();
  expect(error.constructor).toBe(ModelReplyError);
  expect(error.message).toContain(`${kind}:m can't call tools, which a replay needs`);
  expect(error.message).toContain(message.replace(/\.$/, ""));
});

const ofAssistant = ({ messages }) => messages.filter(({ role }) => role === "assistant");

test.each([
  [
    "openai",
    "The `reasoning_content` in the thinking mode must be passed back to the API.",
    (body) => ofAssistant(body).some((message) => !message.reasoning_content),
  ],
  [
    "openai",
    "Function call is missing a thought_signature in functionCall parts.",
    (body) => ofAssistant(body).some(({ tool_calls: [call] }) => !call.extra_content?.google.thought_signature),
  ],
  [
    "openai",
    "Unexpected role 'user' after role 'tool'",
    ({ messages }) => /tool,user/.test(messages.map(({ role }) => role).join()),
  ],
  [
    "bedrock",
    "messages.2.content: Conversation blocks and tool result blocks cannot be provided in the same turn.",
    ({ messages }) => messages.some(({ content }) => content.length > 1),
  ],
])("%s answers %s: it is asked as it wants from then on", async (kind, message, isRefused) => {
  const answer = () => ({ calls: [bash("ls")] });
  const { ask, seen } = await modelOn(kind, answer, (body) => (isRefused(body) ? [400, message] : undefined));
  expect(await ask()).toBeInstanceOf(RequestAdjustedError);
  expect(await ask()).toMatchObject(answer());
  expect(seen[0].replay.history).toEqual(expect.arrayContaining(HISTORY.slice(1)));

  const stubborn = await modelOn(kind, answer, () => [400, message]);
  await stubborn.ask();
  expect((await stubborn.ask()).constructor).toBe(ModelReplyError);
});
