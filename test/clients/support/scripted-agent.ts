import { serve } from "../../support/server.js";

const TOOL_RESULT = /"type":"(?:tool_result|\w+_call_output)"/g;
let made = 0;

/** A step is `{ say }`, `{ run }` for a shell command, or `{ tool, input }`. For Codex it may be `{ patch }`. */
function anthropicEvents({ say, run, tool = "Bash", input = { command: run } }, id) {
  const [block, delta] = say
    ? [
        { type: "text", text: "" },
        { type: "text_delta", text: say },
      ]
    : [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: say ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ];
}

function responsesEvents({ say, run, patch, tool = "exec_command", input = { cmd: run }, namespace }, id) {
  const call = patch
    ? { type: "custom_tool_call", name: "apply_patch", input: patch }
    : { type: "function_call", name: tool, namespace, arguments: JSON.stringify(input) };
  const item = say
    ? { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text: say }] }
    : { ...call, call_id: `call_${id}` };
  const response = { id: `resp_${id}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
  return [
    { type: "response.created", response },
    { type: "response.output_item.done", item },
    { type: "response.completed", response },
  ];
}

function geminiEvents({ say, run, tool = "run_shell_command", input = { command: run } }) {
  const parts = [say ? { text: say } : { functionCall: { name: tool, args: input } }];
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }];
}

const APIS = {
  "/v1/messages": anthropicEvents,
  "/v1/responses": responsesEvents,
  "/v1beta/models/scripted:streamGenerateContent": geminiEvents,
};

/**
 * A scripted model behind the streamed APIs of Anthropic, OpenAI and Google. It takes its `steps` in order, then says "Done."
 * For several chats at once, `plan` gives all the steps of the chat that a request belongs to.
 */
export async function scriptedAgent() {
  const agent = { steps: [], requests: [] };
  const { url } = await serve(({ url, body }) => {
    const eventsOf = APIS[url.split("?")[0]];
    if (!eventsOf || !body) return { status: 404 };
    agent.requests.push(JSON.stringify(body));
    // A call with no tools is the client's own, as for a title.
    const next = () => {
      const sent = JSON.stringify(body);
      return agent.plan ? agent.plan(sent)[sent.match(TOOL_RESULT)?.length ?? 0] : agent.steps.shift();
    };
    const step = (body.tools?.length > 0 && next()) || { say: "Done." };
    const stream = eventsOf(step, ++made).map(
      (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
    );
    return { headers: { "content-type": "text/event-stream" }, body: stream.join("") };
  });
  return Object.assign(agent, { url });
}
