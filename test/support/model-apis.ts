// Scripted stand-ins for the providers' APIs. They refuse the chats with tools that the real ones refuse.

const NAME = /^[\w-]{1,64}$/;

class Refused extends Error {}

function need(condition, message) {
  if (!condition) throw new Refused(message);
}

let made = 0;

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) =>
  blocksOf(content)
    .map(({ text }) => text)
    .join("\n");

/** `read` gives each message as `{ role, parts }`. A part is `{ text }`, `{ id, call }` or `{ id, result, isError }`. */
export const MODEL_APIS = {
  openai: {
    env: (url) => ({ OPENAI_BASE_URL: `${url}/v1` }),
    read({ messages: [system, ...messages], tools, max_tokens: maxTokens }) {
      need(tools?.length !== 0, "tools: empty array");
      const partsOf = ({ role, content, tool_calls: calls = [], tool_call_id: id }) => {
        if (role === "tool") return [{ id, result: content, isError: content.startsWith("Error: ") }];
        need(content !== null || calls.length > 0, "content: expected a string, got null");
        const callOf = ({ name, arguments: json }) => ({ name, input: JSON.parse(json) });
        return [
          ...(content === null ? [] : [{ text: content }]),
          ...calls.map((call) => ({ id: call.id, call: callOf(call.function) })),
        ];
      };
      return {
        system: system.content,
        messages: messages.map((message) => ({ role: message.role, parts: partsOf(message) })),
        tools: tools?.map((tool) => tool.function),
        maxTokens,
      };
    },
    write({ text, calls, finish = calls.length > 0 ? "tool_calls" : "stop", tokens }) {
      const toolCalls = calls.map(({ name, input }) => ({
        id: `call_${++made}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }));
      const message = { content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) };
      const usage = { prompt_tokens: tokens - 3, completion_tokens: 3 };
      return { body: { choices: [{ message, finish_reason: finish }], usage } };
    },
  },

  anthropic: {
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy" }),
    read({ system, messages, tools, max_tokens: maxTokens }) {
      const isReminder = ({ text }) => text?.startsWith("<system-reminder>");
      const partOf = ({ type, text, id, name, input, tool_use_id: answered, content, is_error: isError = false }) => {
        if (type === "tool_use") return { id, call: { name, input } };
        if (type !== "tool_result") return { text };
        need(!isError || textOf(content), "tool_result: content cannot be empty if is_error is true");
        return { id: answered, result: textOf(content).split("\n\n<system-reminder>")[0], isError };
      };
      return {
        system: textOf(system),
        // Claude Code's own notes are left out: reminders, and messages of the role "system".
        messages: messages
          .filter(({ role }) => role !== "system")
          .map(({ role, content }) => ({
            role,
            parts: blocksOf(content)
              .filter((block) => !isReminder(block))
              .map(partOf),
          })),
        tools: tools?.map(({ name, description, input_schema: parameters }) => ({ name, description, parameters })),
        maxTokens,
      };
    },
    /** As a stream, which Claude Code needs. */
    write({ text, calls, finish = calls.length > 0 ? "tool_use" : "end_turn", tokens }) {
      const blocks = calls.map(({ name, input }) => [
        { type: "tool_use", id: `toolu_${++made}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]);
      if (text)
        blocks.unshift([
          { type: "text", text: "" },
          { type: "text_delta", text },
        ]);
      const usage = { input_tokens: tokens - 3, output_tokens: 1 };
      const message = {
        id: `msg_${++made}`,
        type: "message",
        role: "assistant",
        model: "scripted",
        content: [],
        usage,
      };
      const events = [
        { type: "message_start", message },
        ...blocks.flatMap(([block, delta], index) => [
          { type: "content_block_start", index, content_block: block },
          { type: "content_block_delta", index, delta },
          { type: "content_block_stop", index },
        ]),
        { type: "message_delta", delta: { stop_reason: finish }, usage: { output_tokens: 3 } },
        { type: "message_stop" },
      ];
      const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
      return { headers: { "content-type": "text/event-stream" }, body };
    },
  },

  bedrock: {
    http2: true,
    env: (url) => ({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url }),
    read({ system = [], messages, toolConfig, inferenceConfig: { maxTokens } }) {
      const specs = toolConfig?.tools.map(({ toolSpec }) => toolSpec);
      need(
        system.every(({ text }) => text.trim()),
        "system: the text field is blank",
      );
      need(specs?.length !== 0, "toolConfig.tools: must have length greater than or equal to 1");
      need(!specs?.some(({ description }) => description === ""), "description: must not be empty");
      need(
        messages.every(({ role }, index) => role === (index % 2 ? "assistant" : "user")),
        "roles must alternate",
      );
      const partOf = ({ text, toolUse, toolResult }) => {
        if (text !== undefined) return { text };
        need(specs, "toolConfig must be defined when using toolUse and toolResult content blocks");
        if (toolUse) return { id: toolUse.toolUseId, call: { name: toolUse.name, input: toolUse.input } };
        const result = textOf(toolResult.content);
        need(result.trim(), "toolResult: the text field is blank");
        return { id: toolResult.toolUseId, result, isError: result.startsWith("Error: ") };
      };
      return {
        system: textOf(system),
        messages: messages.map(({ role, content }) => ({ role, parts: content.map(partOf) })),
        tools: specs?.map(({ name, description, inputSchema }) => ({
          name,
          description,
          parameters: inputSchema.json,
        })),
        maxTokens,
      };
    },
    write({ text, calls, finish = calls.length > 0 ? "tool_use" : "end_turn", tokens }) {
      const content = [{ text }, ...calls.map((call) => ({ toolUse: { toolUseId: `tooluse_${++made}`, ...call } }))];
      const usage = { inputTokens: tokens - 3, outputTokens: 3 };
      return { body: { output: { message: { role: "assistant", content } }, stopReason: finish, usage } };
    },
  },
};

/** What follows the first text, as `Replay` has it. */
function historyIn(messages, tools) {
  for (const { name, parameters } of tools) {
    need(NAME.test(name), `tools: "${name}" does not match ${NAME}`);
    need(parameters.type === "object", `tools: the schema of ${name} must be of type object`);
  }
  need(new Set(tools.map(({ name }) => name)).size === tools.length, "tools: names must be unique");
  need(messages[0].role === "user" && messages.at(-1).role !== "assistant", "the user must open and end a chat");
  const [history, ids] = [[], new Set()];
  let open = null;
  for (const { role, parts } of messages) {
    need(parts.length > 0, "messages: content must not be empty");
    for (const { id, text, call, ...result } of parts) {
      need(open ? id === open.id && role !== "assistant" : !("result" in result), "a result must follow its call");
      if (open) history.push({ role: "tool", call: open.call, ...result });
      else if (call)
        need(NAME.test(call.name) && NAME.test(id) && !ids.has(id), "a call needs a valid name and a new id");
      else {
        need(text.trim(), "messages: text must not be blank");
        history.push({ role, text });
      }
      open = call && { id, call };
      ids.add(id);
    }
  }
  return history.slice(1);
}

/**
 * Answers a request's body in a provider's format. `respond({ system, user, replay, maxTokens })` gives the reply's text,
 * or `{ text, calls, finish, tokens }`, or `{ status }`.
 */
export async function answerAs(provider, body, respond) {
  const failure = (status, message) => ({
    status,
    body: provider === "bedrock" ? { message } : { error: { message } },
  });
  const { read, write } = MODEL_APIS[provider];
  // Claude Code first checks that the server is there.
  if (!body) return { status: 404 };
  try {
    const { system, messages, tools, maxTokens } = read(body);
    const replay = tools?.length > 0 ? { tools, history: historyIn(messages, tools) } : undefined;
    const answer = await respond({ system, user: messages[0].parts[0].text, replay, maxTokens });
    if (answer.status) return failure(answer.status, "scripted failure");
    return write({ text: "", calls: [], tokens: 10, ...(typeof answer === "string" ? { text: answer } : answer) });
  } catch (error) {
    if (error instanceof Refused) return failure(400, error.message);
    throw error;
  }
}
