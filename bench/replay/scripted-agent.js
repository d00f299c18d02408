// A scripted model behind Anthropic's streamed API. It acts alike for the real Claude Code and in a replay.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { leadUp } from "./corrections.js";

/** @param {import("./corrections.js").Correction} correction @param {string} seed */
export async function serveAgent(correction, seed) {
  const agent = { calls: 0 };
  const draws = new Map();

  function nextCall(sent, { messages }) {
    const task = Number(/Do task (\d+)/.exec(sent)?.[1]);
    const made = messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_use").length;
    const steps = leadUp(correction, task);
    if (made !== steps.length) return steps[made];
    const isTold = sent.includes(correction.check.fix);
    const key = `${seed} ${task} ${isTold}`;
    draws.set(key, (draws.get(key) ?? 0) + 1);
    const chance =
      createHash("sha256")
        .update(`${key} ${draws.get(key)}`)
        .digest()
        .readUInt32BE() /
      2 ** 32;
    return chance < correction.mistakes[Number(isTold)] ? correction.wrong : correction.right;
  }

  const server = createServer(async (request, response) => {
    const sent = await text(request);
    if (!/^\/v1\/messages(?:\?|$)/.test(request.url)) return void response.writeHead(404).end();
    const body = JSON.parse(sent);
    // A call with no tools is the client's own, as for a title, and is not counted.
    const hasTools = body.tools?.length > 0;
    agent.calls += Number(hasTools);
    const events = eventsOf(hasTools && nextCall(sent, body));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(agent, { server, url: `http://127.0.0.1:${server.address().port}` });
}

function eventsOf(call) {
  const [id, usage] = [randomUUID(), { input_tokens: 1, output_tokens: 1 }];
  const block = call ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
