// Every server here is scripted.
import { crc32 } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ModelBusyError, ModelReplyError, ModelThrottledError, RequestAdjustedError } from "#core/base";
import { secretsFrom } from "#local/settings/environment";
import { serve } from "../../test/support/server.js";
import { ModelCatalogue } from "./catalogue.js";
import { withTimeLimits } from "./hosted-model.js";

const REQUEST = { system: "The skill.", user: "The case.", maxTokens: 32_000, signal: new AbortController().signal };
const MINUTE = 60_000;

const sse = (data) => Buffer.from(`data: ${JSON.stringify(data)}\r\n\r\n`);

/** One message of AWS's event stream. */
function frame(type, data, kind = "event") {
  const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const checked = (...parts) => Buffer.concat([...parts, number(crc32(Buffer.concat(parts)))]);
  const header = (name, value) =>
    `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`;
  const headers = Buffer.from(header(":message-type", kind) + header(`:${kind}-type`, type));
  const body = Buffer.from(JSON.stringify(data));
  return checked(checked(number(16 + headers.length + body.length), number(headers.length)), headers, body);
}

const STREAMS = {
  openai: {
    start: [
      Buffer.from(": alive\n\n"),
      ...[{ reasoning_content: "Hm." }, { content: "Un " }, { content: "été" }].map((delta) =>
        sse({ choices: [{ delta }] }),
      ),
    ],
    end: (stop = "stop") => [
      sse({ choices: [{ delta: {}, finish_reason: stop }] }),
      sse({ choices: [], usage: { prompt_tokens: 8, completion_tokens: 2 } }),
      Buffer.from("data: [DONE]\n\n"),
    ],
    error: sse({ error: { message: "It broke" } }),
    refusal: { status: 400, body: { error: { message: "Unknown field: stream_options" } } },
    plain: { choices: [{ message: { content: "Plain" } }] },
  },
  anthropic: {
    start: [
      { type: "message_start", message: { usage: { input_tokens: 5, cache_read_input_tokens: 3, output_tokens: 1 } } },
      { type: "content_block_delta", delta: { type: "thinking_delta", thinking: "Hm." } },
      { type: "ping" },
      { type: "content_block_start", content_block: { type: "text", text: "" } },
      ...["Un ", "été"].map((text) => ({ type: "content_block_delta", delta: { type: "text_delta", text } })),
    ].map(sse),
    end: (stop = "end_turn") => [
      sse({ type: "message_delta", delta: { stop_reason: stop }, usage: { input_tokens: null, output_tokens: 2 } }),
      sse({ type: "message_stop" }),
    ],
    error: sse({ type: "error", error: { type: "api_error", message: "It broke" } }),
    refusal: { status: 400, body: { error: { message: "Streaming is not supported" } } },
    plain: { content: [{ type: "text", text: "Plain" }], stop_reason: "end_turn", usage: {} },
  },
  bedrock: {
    start: [{ reasoningContent: { text: "Hm." } }, { text: "Un " }, { text: "été" }].map((delta) =>
      frame("contentBlockDelta", { delta }),
    ),
    end: (stopReason = "end_turn") => [
      frame("messageStop", { stopReason }),
      frame("metadata", { usage: { inputTokens: 8, outputTokens: 2, totalTokens: 10 } }),
    ],
    error: frame("modelStreamErrorException", { message: "It broke" }, "exception"),
    refusal: { status: 403, body: { message: "not authorized to perform: bedrock:InvokeModelWithResponseStream" } },
    plain: { output: { message: { content: [{ text: "Plain" }] } }, stopReason: "end_turn" },
  },
};

async function modelOn(kind, answer) {
  const { url, requests } = await serve(answer, { http2: kind === "bedrock" });
  const env = { OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "key", AWS_ENDPOINT_URL: url };
  const models = new ModelCatalogue({ env, secrets: secretsFrom(env), defaultModel: `${kind}:m` });
  onTestFinished(() => models.close());
  const ask = (request) =>
    models
      .choose("agent", {})
      .complete({ ...REQUEST, ...request })
      .catch((error) => error);
  return { ask, requests };
}

const streamOf = (...parts) => ({ chunks: [...Buffer.concat(parts.flat())].map((byte) => Buffer.of(byte)) });

function fakeTimers() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(Object.entries(STREAMS))("%s", (kind, { start, end, error, refusal, plain }) => {
  test("a stream that comes a byte at a time gives its text and tokens, without the thinking", async () => {
    const { ask } = await modelOn(kind, () => streamOf(start, end()));
    expect(await ask()).toEqual({ text: "Un été", incomplete: null, tokens: 10 });
  });

  test("a stream that stops at the limit is not whole", async () => {
    const { ask } = await modelOn(kind, () => streamOf(start, end("max_tokens")));
    expect((await ask()).incomplete).toBe("max_tokens");
  });

  test.each([
    ["ends early", [], "ended early"],
    ["ends in an error", [error], "It broke"],
  ])("a stream that %s is worth another try, and is no reply", async (_, last, cause) => {
    const failure = await (await modelOn(kind, () => streamOf(start, last))).ask();
    expect([failure.constructor, failure.message]).toEqual([ModelBusyError, expect.stringContaining(cause)]);
  });

  test("a stream that hangs is stopped by the caller's signal", async () => {
    const stop = new AbortController();
    async function* hanging() {
      yield* start;
      setTimeout(() => stop.abort(), 50);
      await new Promise(() => {});
    }
    const { ask } = await modelOn(kind, () => ({ chunks: hanging() }));
    expect(await ask({ signal: stop.signal })).toBeInstanceOf(Error);
  });

  test("a server that refuses to stream is asked without it from then on", async () => {
    const { ask, requests } = await modelOn(kind, ({ url, body }) =>
      body.stream || url.endsWith("-stream") ? refusal : { body: plain },
    );
    expect(await ask()).toBeInstanceOf(RequestAdjustedError);
    expect([(await ask()).text, (await ask()).text, requests.length]).toEqual(["Plain", "Plain", 3]);
  });
});

test("throttling in the middle of Bedrock's stream is throttling", async () => {
  const throttled = frame("throttlingException", { message: "Slow down" }, "exception");
  expect(await (await modelOn("bedrock", () => streamOf(STREAMS.bedrock.start, throttled))).ask()).toBeInstanceOf(
    ModelThrottledError,
  );
});

describe("a model's own limit", () => {
  async function limitedTo(allows, status, message) {
    const { ask, requests } = await modelOn("openai", ({ body }) =>
      allows(body) ? { body: STREAMS.openai.plain } : { status, body: { error: { message } } },
    );
    const settle = async (request) => {
      const reply = await ask(request);
      return reply instanceof RequestAdjustedError ? settle(request) : reply;
    };
    return { settle, asked: () => requests.map(({ body }) => body.max_tokens) };
  }

  test.each([
    [400, "max_tokens: 32000 > 8192, the most output tokens for m-20241022", [32_000, 8192]],
    [400, "Too many tokens for m-2024-08-06", [32_000, 16_000, 8000]],
    [400, "The context length is 9000 tokens, and you have 1200 in the messages", [32_000, 16_000, 8000]],
    [429, "Request too large: Limit 8100, Requested 32010", [32_000, 8100]],
  ])("is learnt from %i %s", async (status, message, limits) => {
    const { settle, asked } = await limitedTo((body) => body.max_tokens <= 8192, status, message);
    expect([(await settle()).text, (await settle()).text]).toEqual(["Plain", "Plain"]);
    expect(asked()).toEqual([...limits, limits.at(-1)]);
  });

  test("is not lowered for short prompts by one that is too long", async () => {
    const { settle, asked } = await limitedTo(
      (body) => body.messages[1].content.length < 99,
      400,
      "The prompt has too many tokens",
    );
    expect(await settle({ user: "long ".repeat(99) })).toBeInstanceOf(ModelReplyError);
    await settle();
    expect(asked()).toEqual([32_000, 16_000, 8000, 4000, 32_000]);
  });
});

test.each([
  [4, 13, "done"],
  [6, 13, "m sent nothing for 5 minutes"],
  [1, 20, "m had not finished after 14 minutes"],
])("a call that sends every %i minutes for %i ends: %s", async (gap, length, ending) => {
  fakeTimers();
  const call = (signal, onData) =>
    new Promise((resolve, reject) => {
      for (let minute = gap; minute < length; minute += gap) setTimeout(onData, minute * MINUTE);
      setTimeout(resolve, length * MINUTE, "done");
      signal.onabort = () => reject(new Error("aborted"));
    });
  const outcome = withTimeLimits("m", REQUEST, call).catch(({ message }) => message);
  await vi.advanceTimersByTimeAsync(length * MINUTE);
  expect(await outcome).toBe(ending);
});

test("a call that sends only keep-alives is still reported after a minute", async () => {
  fakeTimers();
  const said = [];
  const call = (_, onData) =>
    new Promise((resolve) => {
      for (let seconds = 5; seconds < 90; seconds += 5) setTimeout(onData, seconds * 1000);
      setTimeout(resolve, 90_000);
    });
  const outcome = withTimeLimits("m", { ...REQUEST, onQuiet: (message) => said.push(message) }, call);
  await Promise.all([outcome, vi.advanceTimersByTimeAsync(90_000)]);
  expect(said).toEqual([expect.stringContaining("not finished after a minute")]);
});

describe("the calls of a replay", () => {
  const replay = { tools: [{ name: "Bash", description: "Runs it.", parameters: { type: "object" } }], history: [] };
  const piece = (index, id, name, json) =>
    sse({ choices: [{ delta: { tool_calls: [{ index, id, function: { name, arguments: json } }] } }] });
  const IN_PIECES = {
    openai: (index, pieces) => [
      piece(index, `id${index}`, "Bash", ""),
      ...pieces.map((json) => piece(index, null, null, json)),
    ],
    anthropic: (index, pieces) =>
      [
        { type: "content_block_start", index, content_block: { type: "tool_use", id: "id", name: "Bash", input: {} } },
        ...pieces.map((json) => ({ type: "content_block_delta", index, delta: { partial_json: json } })),
      ].map(sse),
    bedrock: (contentBlockIndex, pieces) => [
      frame("contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId: "id", name: "Bash" } } }),
      ...pieces.map((input) => frame("contentBlockDelta", { contentBlockIndex, delta: { toolUse: { input } } })),
    ],
  };

  test.each(Object.entries(IN_PIECES))(
    "%s: arguments are put together, and may be empty but not damaged",
    async (kind, call) => {
      const { start, end } = STREAMS[kind];
      const stop = end(kind === "openai" ? "tool_calls" : "tool_use");
      const answers = [
        streamOf(start, call(2, ["", '{"comm', 'and": "ls é', '"}']), call(3, [""]), stop),
        streamOf(start, call(2, ['{"command": ls}']), stop),
      ];
      const { ask } = await modelOn(kind, () => answers.shift());
      const calls = [{ command: "ls é" }, {}].map((input) => ({ name: "Bash", input }));
      expect(await ask({ replay })).toEqual({ text: "Un été", calls, incomplete: null, tokens: 10 });
      expect((await ask({ replay })).incomplete).toBe("a malformed tool call");
    },
  );

  test.each([
    [
      "mixes two calls' pieces",
      [
        [0, "a", "Bash", '{"n":'],
        [1, "b", "Bash", '{"n":'],
        [0, null, null, "1}"],
        [1, null, null, "2}"],
      ],
    ],
    [
      "gives all calls one index",
      [
        [0, "a", "Bash", '{"n":1}'],
        [0, "b", "Bash", '{"n":2}'],
      ],
    ],
    [
      "gives no index or id",
      [
        [undefined, "", "Bash", '{"n":1}'],
        [undefined, "", "Bash", '{"n":2}'],
      ],
    ],
    [
      "repeats the name",
      [
        [0, "a", "Bash", '{"n":'],
        [0, "a", "Bash", "1}"],
        [1, "b", "Bash", '{"n":'],
        [1, null, "Bash", "2}"],
      ],
    ],
    [
      "gives objects as arguments",
      [
        [0, "a", "Bash", { n: 1 }],
        [1, "b", "Bash", { n: 2 }],
      ],
    ],
  ])("an OpenAI-compatible server that %s is understood", async (_, pieces) => {
    const { ask } = await modelOn("openai", () =>
      streamOf(
        pieces.map((each) => piece(...each)),
        STREAMS.openai.end(),
      ),
    );
    expect((await ask({ replay })).calls).toEqual([1, 2].map((n) => ({ name: "Bash", input: { n } })));
  });
});
