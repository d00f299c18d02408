import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Conversation } from "./conversation.js";
import { conversationOf } from "./conversation-of.js";
import { evaluationsIn, refusedEvaluationsIn } from "./evaluations.js";
import { sessionKeyOf } from "./labels.js";
import { Part } from "./part.js";
import { partOf } from "./part-of.js";
import { withoutRepeatedCalls } from "./repeats.js";

const TRACE = "ab".repeat(16);
const SYSTEM = "You are a support agent.";
const ASKED = "Where are A1 and B2?";
const REPLY = "A1 has shipped, and I can't find B2.";
const json = JSON.stringify;

/** Spans start in the order of their ids. The root is 1. */
function span(id, attributes, { parent = id === 1 ? "" : 1, events = [], ...rest } = {}) {
  const start = 1_774_861_200_000_000_000n + BigInt(id) * 1_000_000n;
  return {
    ...{ kind: "span", traceId: TRACE, spanId: `${id}`, parentId: `${parent}`, name: "", start, end: start + 500_000n },
    ...{ isError: false, attributes, droppedAttributes: 0, resource: { "service.name": "shop" }, ...rest },
    events: events.map(([name, fields]) => ({ name, time: start, attributes: fields })),
  };
}
function log(id, place, name, attributes, body?) {
  const time = span(id, {}).start + BigInt(place) * 1000n;
  return span(id, attributes, { kind: "log", parent: "", name, body, start: time, end: time });
}
/** As they come back from the store. */
const partsOf = (spans) =>
  spans.flatMap((each) => partOf(each) ?? []).map((part) => Part.parse(JSON.parse(json(part))));
const read = (...spans) => Conversation.parse(conversationOf(partsOf(spans)));
const linesOf = ({ trace }) =>
  trace.steps.map(({ type, text, outcome, result }) =>
    type === "tool" ? `${text} ${outcome} ${result}` : `${type} ${text}`,
  );

const said = (role, content) => ({ role, parts: [{ type: "text", content }] });
const details = (input, output, system = SYSTEM) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.system_instructions": json(said("system", system).parts),
  "gen_ai.input.messages": json(input),
  ...(output && { "gen_ai.output.messages": json([typeof output === "string" ? said("assistant", output) : output]) }),
});
const chat = (id, system, asked, reply, rest?) => span(id, details([said("user", asked)], reply, system), rest);
const ORDERS = ["A1", "B2"];
const RESULTS = ['{"status": "shipped"}', "No such order"];
const asking = {
  role: "assistant",
  parts: ORDERS.map((id) => ({ type: "tool_call", id, name: "get_order", arguments: { id } })),
};
// Parallel calls may finish in any order.
const answers = {
  role: "tool",
  parts: [1, 0].map((n) => ({ type: "tool_call_response", id: ORDERS[n], response: RESULTS[n] })),
};
const HISTORY = [said("user", ASKED), asking, answers];
const failure = span(4, { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.call.id": "B2" }, { isError: true });
const openAi = [
  { role: "system", content: SYSTEM },
  { role: "user", content: ASKED },
  {
    role: "assistant",
    tool_calls: ORDERS.map((id) => ({ id, function: { name: "get_order", arguments: json({ id }) } })),
  },
  ...ORDERS.map((id, n) => ({ role: "tool", tool_call_id: id, content: RESULTS[n] })),
];
const flat = (name, value) =>
  typeof value === "object"
    ? Object.assign({}, ...Object.entries(value).map(([key, each]) => flat(`${name}.${key}`, each)))
    : { [name]: value };
const pieces = [
  ...openAi.map(({ role, tool_call_id: id, ...body }, n) => log(5, n, `gen_ai.${role}.message`, {}, { id, ...body })),
  log(5, 8, "gen_ai.choice", {}, { index: 0, message: { content: REPLY } }),
  log(5, 9, "gen_ai.choice", {}, { index: 1, message: { content: "Another choice." } }),
];
const empty = span(5, { "gen_ai.operation.name": "chat" });
const DETAILS = "gen_ai.client.inference.operation.details";

const LIBRARIES = {
  attributes: [
    span(1, { ...details([said("user", ASKED)], REPLY), "gen_ai.operation.name": "invoke_agent" }),
    chat(2, SYSTEM, ASKED, asking),
    failure,
    span(
      5,
      details(HISTORY, {
        role: "assistant",
        parts: [
          { type: "reasoning", content: "Hm." },
          { type: "text", content: REPLY },
        ],
      }),
    ),
  ],
  "a span and its log record": [
    failure,
    span(5, details(HISTORY, REPLY)),
    log(5, 1, DETAILS, { ...details([], REPLY), "gen_ai.input.messages": HISTORY }),
  ],
  "a log record for each try": [
    failure,
    empty,
    log(5, 1, DETAILS, details(HISTORY)),
    log(5, 2, DETAILS, details(HISTORY, REPLY)),
  ],
  "a log record for each message": [failure, empty, ...pieces],
  "one event for each attribute": [
    failure,
    span(5, empty.attributes, {
      events: Object.entries(details(HISTORY, REPLY)).map(([name, value]) => [DETAILS, { [name]: value }]),
    }),
  ],
  "flattened attributes": [
    failure,
    span(5, {
      ...flat("gen_ai.prompt", openAi),
      ...flat("gen_ai.completion", [{ role: "assistant", content: REPLY }]),
    }),
  ],
  Strands: [
    span(5, empty.attributes, {
      events: [
        ["gen_ai.system.message", { content: json([{ text: SYSTEM }, { cachePoint: {} }]) }],
        ["gen_ai.user.message", { content: json([{ text: ASKED }]) }],
        [
          "gen_ai.assistant.message",
          { content: json(ORDERS.map((id) => ({ toolUse: { toolUseId: id, name: "get_order", input: { id } } }))) },
        ],
        [
          "gen_ai.tool.message",
          {
            content: json([
              { toolResult: { toolUseId: "A1", status: "success", content: [{ json: { status: "shipped" } }] } },
              { toolResult: { toolUseId: "B2", status: "error", content: [{ text: RESULTS[1] }] } },
            ]),
          },
        ],
        ["gen_ai.choice", { message: json([{ reasoningContent: {} }, { text: REPLY }]) }],
      ],
    }),
  ],
  OpenInference: [
    span(3, { "openinference.span.kind": "TOOL", "tool.name": "get_order" }),
    span(4, { "openinference.span.kind": "TOOL", "tool.name": "get_order" }, { isError: true }),
    span(5, {
      "openinference.span.kind": "LLM",
      ...flat(
        "llm.input_messages",
        openAi.map(({ tool_calls: calls = [], ...rest }) => ({
          message: { ...rest, tool_calls: calls.map((call) => ({ tool_call: call })) },
        })),
      ),
      ...flat("llm.output_messages.0.message", {
        role: "assistant",
        contents: [{ message_content: { type: "text", text: REPLY } }],
      }),
    }),
  ],
  Langfuse: [
    span(3, { "langfuse.observation.type": "tool" }, { name: "get_order" }),
    span(4, { "langfuse.observation.type": "tool" }, { name: "get_order", isError: true }),
    span(5, {
      "langfuse.observation.type": "generation",
      "langfuse.observation.input": json({ messages: openAi }),
      "langfuse.observation.output": json({ role: "assistant", content: REPLY }),
    }),
  ],
  "Langfuse, where the provider keeps the chat": [
    failure,
    ...[
      [
        2,
        ASKED,
        json(ORDERS.map((id) => ({ type: "function_call", call_id: id, name: "get_order", arguments: json({ id }) }))),
      ],
      [5, json(ORDERS.map((id, n) => ({ type: "function_call_output", call_id: id, output: RESULTS[n] }))), REPLY],
    ].map(([id, input, output]) =>
      span(id, flat("langfuse.observation", { type: "generation", input, output, metadata: { instructions: SYSTEM } })),
    ),
  ],
};
const STEPS = [
  `context ${SYSTEM}`,
  `user ${ASKED}`,
  'get_order: id: A1 ok {"status":"shipped"}',
  "get_order: id: B2 failed No such order",
  `assistant ${REPLY}`,
];
const OTHERS = [
  chat(
    6,
    "Name the department.",
    ASKED,
    json({ department: "orders", why: "The customer asks where two orders are." }),
  ),
  chat(7, "Write a title.", ASKED, "Two orders"),
  span(8, { "http.request.method": "GET" }),
];

test.each(Object.entries(LIBRARIES))(
  "gives the same steps in any order, with repeats and other calls: %s",
  (_, spans) => {
    const parts = partsOf([...spans, ...OTHERS]);
    const whole = conversationOf(parts);
    expect([linesOf(whole), whole.isWhole, whole.turnStart, whole.system]).toEqual([STEPS, true, 1, SYSTEM]);
    const again = partsOf([...spans, ...OTHERS]);
    const sent = fc
      .subarray(again)
      .chain((repeats) => fc.shuffledSubarray([...parts, ...repeats], { minLength: parts.length + repeats.length }));
    fc.assert(
      fc.property(sent, fc.nat(parts.length), (order, split) => {
        expect(conversationOf(order)).toEqual(whole);
        let stored = [];
        for (const part of order) stored = withoutRepeatedCalls([...stored, part]);
        expect(conversationOf(stored)).toEqual(whole);
        const first = order.slice(0, split);
        expect(conversationOf(first)).toEqual(conversationOf(first.toReversed()));
      }),
      { seed: 21, numRuns: 40 },
    );
  },
);

test("messages that later calls repeat are kept once", () => {
  const kept = withoutRepeatedCalls(
    partsOf([chat(2, SYSTEM, ASKED, asking), span(3, details(HISTORY)), span(5, details(HISTORY, REPLY))]),
  );
  expect([kept.length, json(kept).split(ASKED).length - 1]).toEqual([3, 1]);
});

test("a call's tools stay when its log record repeats its messages", () => {
  const asked = details([said("user", ASKED)], REPLY);
  const parts = partsOf([
    span(2, { ...asked, "gen_ai.tool.definitions": [{ name: "get_order" }] }),
    log(2, 1, DETAILS, asked),
  ]);
  expect(conversationOf(withoutRepeatedCalls(parts)).tools).toMatchObject([{ name: "get_order" }]);
});

test("equal messages of one instant all count, and a batch that is sent again adds none", () => {
  const turns = ["Yes.", "Are you sure?", "Yes."];
  const batch = (resource = {}) =>
    turns.map((content, n) => ({
      ...log(5, 1, `gen_ai.${n % 2 ? "assistant" : "user"}.message`, {}, { content }),
      resource,
    }));
  const first = batch();
  expect(read(...first, ...first, ...batch()).messages.map(({ text }) => text)).toEqual(turns);
});

describe("the chat among a trace's calls", () => {
  const main = chat(3, SYSTEM, ASKED, REPLY);
  const long = "A long report. ".repeat(20);
  const review = [said("user", ASKED), said("assistant", REPLY), said("user", "Is that safe?")];

  test.each([
    ["a router and a title", OTHERS],
    [
      "a router that calls a tool",
      [span(2, { ...chat(2, "Route.", ASKED, asking).attributes, "gen_ai.tool.definitions": [{ name: "get_order" }] })],
    ],
    ["a guardrail that is sent the whole chat", [span(4, details(review, "Yes", "Check the reply."))]],
    [
      "a sub-agent",
      [failure, span(5, { ...details(HISTORY, long, "Research."), "darwin.skill": "research" }, { parent: 4 })],
    ],
    [
      "a call that failed, and a draft",
      [chat(2, SYSTEM, ASKED, long), chat(4, SYSTEM, ASKED, undefined, { isError: true })],
    ],
  ])("is not %s", (_, others) => {
    expect(read(main, ...others)).toMatchObject({
      messages: [{ text: ASKED }, { text: REPLY }],
      stated: { skill: null },
    });
  });

  test("is the one that states its skill", () => {
    const stated = span(3, { ...main.attributes, "darwin.skill": "support" });
    expect(read(stated, chat(4, "Summarise.", ASKED, long)).system).toBe(SYSTEM);
  });

  test("is the agent's own span, where its calls are not traced", () => {
    expect(linesOf(read(LIBRARIES.attributes[0]))).toEqual([STEPS[0], STEPS[1], STEPS[4]]);
  });

  test("keeps its tools' results when the call after them fails", () => {
    expect(
      linesOf(read(chat(2, SYSTEM, ASKED, asking), failure, span(5, details(HISTORY), { isError: true }))),
    ).toEqual(STEPS.slice(0, 4));
  });

  test("has its turn after the earlier ones", () => {
    const { turnStart, trace } = read(span(2, details([...review, said("user", "Hello?")], "It is.")));
    expect(trace.steps.slice(turnStart).map(({ text }) => text)).toEqual(["Is that safe?", "Hello?", "It is."]);
  });
});

describe("what is missing", () => {
  const cut = {
    ...details([], REPLY),
    "gen_ai.input.messages": json([said("user", ASKED), said("assistant", REPLY)]).slice(0, -20),
  };
  const picture = {
    role: "user",
    parts: [
      { type: "text", content: ASKED },
      { type: "blob", modality: "image", content: "AAAA" },
    ],
  };

  test.each([
    ["JSON that is cut short", span(2, cut), [ASKED, REPLY]],
    ["dropped attributes", chat(2, SYSTEM, ASKED, REPLY, { droppedAttributes: 3 }), [ASKED, REPLY]],
    ["an image", span(2, details([picture], REPLY)), [`${ASKED}\n[image]`, REPLY]],
    ["a call that failed", chat(2, SYSTEM, ASKED, undefined), [ASKED]],
  ])("makes a trace not whole, and the rest is read: %s", (_, sent, texts) => {
    expect(read(sent)).toMatchObject({ isWhole: false, system: SYSTEM, messages: texts.map((text) => ({ text })) });
  });

  test("in a span is taken from its log record", () => {
    expect(read(span(5, cut), log(5, 1, DETAILS, details(HISTORY, REPLY)))).toMatchObject({
      isWhole: true,
      messages: { length: 4 },
    });
  });

  test.each([
    [[empty]],
    [
      [
        empty,
        log(5, 1, "gen_ai.choice", {}, { message: { tool_calls: [{ id: "A1", function: { name: "get_order" } }] } }),
      ],
    ],
    [[span(5, { "openinference.span.kind": "LLM", "llm.input_messages.0.message.content": "__REDACTED__" })]],
  ])("with content capture off is explained (%#)", (spans) => {
    const steps = [{ type: "context", text: expect.stringContaining("Turn on content capture") }];
    expect(read(...spans)).toMatchObject({ trace: { steps }, turnStart: 1, messages: [], isWhole: false });
  });

  test("from a part that is too large is its oldest messages", () => {
    const turns = Array.from({ length: 99 }, (_, n) =>
      said(n % 2 ? "assistant" : "user", `${n} ${"注文 ".repeat(2000)}`),
    );
    const sent = span(2, details(turns, REPLY));
    const { messages, system, isWhole } = read(sent);
    expect([system, isWhole, messages.at(-2).text, messages.at(-1).text]).toEqual([
      SYSTEM,
      false,
      turns[98].parts[0].content,
      REPLY,
    ]);
    expect(Buffer.byteLength(json(partOf(sent)))).toBeLessThan(250_000);
  });

  test.each([json(Array.from({ length: 30_000 }, (_, id) => ({ id }))), `${"[".repeat(9000)}${"]".repeat(9000)}`])(
    "from a result that is too large or deep leaves valid JSON (%#)",
    (response) => {
      const result = { role: "tool", parts: [{ type: "tool_call_response", id: "A1", response }] };
      const { messages, isWhole } = read(span(2, details([said("user", ASKED), asking, result], REPLY)));
      expect([messages[0].text, Array.isArray(JSON.parse(messages[1].result)), isWhole]).toEqual([ASKED, true, false]);
    },
  );
});

test("other spans and log records are ignored, and a session alone is no conversation", () => {
  const others = [
    OTHERS[2],
    span(2, { "gen_ai.operation.name": "embeddings" }),
    span(3, { "ai.operationId": "ai.embed" }),
    log(2, 1, "", { "session.id": "s" }, "Started"),
  ];
  expect(partsOf(others.map((each) => ({ ...each, resource: { "darwin.skill": "support" } })))).toEqual([]);
  expect(conversationOf(partsOf([span(1, { "session.id": "s" })]))).toBeUndefined();
});

const LABELS = {
  "darwin.skill": "support",
  "darwin.version": "3f".repeat(32),
  "darwin.variables": json({ tier: "gold", seats: 2 }),
};
test.each([
  ["a span around it", { ...LABELS, "gen_ai.conversation.id": "s1" }, {}],
  ["the resource", { "session.id": "s1" }, LABELS],
  ["a span, over the resource", { ...LABELS, "session.id": "s1" }, { "darwin.skill": "other", "darwin.version": "1" }],
  ["Vercel's metadata", flat("ai.telemetry.metadata", { ...LABELS, sessionId: "s1" }), {}],
  ["OpenInference's metadata", { metadata: json(LABELS), "session.id": "s1" }, {}],
  ["Langfuse's metadata", { ...flat("langfuse.trace.metadata", LABELS), "langfuse.session.id": "s1" }, {}],
  [
    "Langfuse's metadata in Python",
    {
      ...Object.fromEntries(
        Object.entries(LABELS).map(([name, value]) => [`langfuse.observation.metadata.${name}`, json(value)]),
      ),
      "session.id": "s1",
    },
    {},
  ],
])("the skill and the session are read from %s", (_, attributes, resource) => {
  expect(read(span(1, attributes), chat(2, SYSTEM, ASKED, REPLY, { resource }))).toMatchObject({
    trace: { session: "s1" },
    sessionKey: sessionKeyOf("s1"),
    stated: { skill: "support", version: LABELS["darwin.version"], variables: { tier: "gold", seats: "2" } },
  });
});

test("personal data and secrets are in no string of a part, and JSON stays JSON", () => {
  const mail = "ann@example.com";
  const fields = {
    [mail]: [`To\n${mail}`],
    card: 4111111111111111,
    phone: "5550109999",
    password: "swordfish",
    seats: 2,
  };
  const call = { role: "assistant", parts: [{ type: "tool_call", id: mail, name: mail, arguments: json(fields) }] };
  const result = { role: "tool", parts: [{ type: "tool_call_response", id: mail, response: json(fields) }] };
  const labels = { "session.id": mail, "darwin.skill": mail, "darwin.version": mail, "darwin.variables": json(fields) };
  const attributes = {
    ...details([said("user", mail), call, result], mail, mail),
    ...labels,
    "gen_ai.agent.name": mail,
    "gen_ai.tool.definitions": [{ name: mail, description: mail, parameters: fields }],
  };
  const sent = span(2, attributes, { resource: { ...labels, "service.name": mail } });
  expect(json(partOf(sent))).not.toMatch(/ann@|4111|5550109999|swordfish/);
  const { messages, sessionKey } = read(sent);
  const masked = { "[EMAIL]": ["To\n[EMAIL]"], card: "[CARD]", phone: "[PHONE]", password: "[REDACTED]", seats: 2 };
  expect([messages[1].call.input, JSON.parse(messages[1].result), sessionKey]).toEqual([
    masked,
    masked,
    sessionKeyOf(mail),
  ]);
});

test("any value in any attribute that is read gives a valid part and conversation", () => {
  const spans = Object.values(LIBRARIES)
    .flat()
    .concat(span(2, { "ai.operationId": "ai.generateText.doGenerate" }));
  const names = [
    ...new Set(spans.flatMap(({ attributes }) => Object.keys(attributes))),
    ...Object.keys(LABELS),
    "ai.prompt.messages",
    "ai.prompt.tools",
    "ai.response.toolCalls",
    "gen_ai.tool.definitions",
  ];
  const key = fc.constantFrom(
    ..."role parts content type text id name function tool_calls toolUse output toString __proto__".split(" "),
  );
  const word = fc.constantFrom(..."user assistant tool text tool_call tool-result tool_call_response image".split(" "));
  const value = fc.anything({ key, values: [word, fc.integer(), fc.boolean(), fc.constant(null)], maxDepth: 4 });
  const change = fc.dictionary(
    fc.constantFrom(...names),
    fc.oneof(
      value,
      value.map((each) => json(each)),
    ),
  );
  fc.assert(
    fc.property(fc.constantFrom(...spans), change, value, (sent, attributes, body) => {
      const conversation = conversationOf(
        partsOf([{ ...sent, body, attributes: { ...sent.attributes, ...attributes } }]),
      );
      expect(Conversation.optional().safeParse(conversation).error).toBeUndefined();
    }),
    { seed: 21, numRuns: 500 },
  );
});

describe("an evaluation", () => {
  const NAME = "gen_ai.evaluation.result";
  const rated = (fields) => flat("gen_ai.evaluation", { name: "thumbs", ...fields });

  test("is read from a log record or a span's event, masked", () => {
    const fields = rated({ "score.value": 0, "score.label": "down", explanation: "Mail ann@example.com" });
    for (const sent of [log(2, 1, NAME, fields), span(2, {}, { events: [[NAME, fields]] })]) {
      expect(evaluationsIn(sent)).toEqual([{ trace: TRACE, score: 0, comment: "Mail [EMAIL]", name: "thumbs" }]);
      expect([refusedEvaluationsIn(sent), partOf(sent)]).toEqual([[], undefined]);
    }
  });

  test.each([
    [log(2, 1, NAME, rated({ "score.value": 4 })), "from 0 (bad) to 1 (good)"],
    [log(2, 1, NAME, rated({ "score.value": -1 })), "from 0 (bad) to 1 (good)"],
    [log(2, 1, NAME, rated({ "score.label": "pass" })), "A label"],
    [log(2, 1, NAME, { ...rated({ "score.value": 0 }), "error.type": "timeout" }), "an error"],
    [
      { ...log(2, 1, NAME, { ...rated({ "score.value": 1 }), "gen_ai.response.id": "r1" }), traceId: "" },
      "id of its trace",
    ],
  ])("that would need a guess is refused with the reason (%#)", (sent, why) => {
    expect([evaluationsIn(sent), refusedEvaluationsIn(sent)]).toEqual([[], [expect.stringContaining(why)]]);
  });
});
