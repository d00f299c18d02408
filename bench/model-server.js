import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * Serves a simulated model on loopback, as OpenAI's chat completions. `answer` is called as soon as a request arrives.
 * @param {(prompts: Promise<[system: string, user: string]>) => Promise<string>} answer
 */
export async function serveModel(answer) {
  const server = createServer(async (request, response) => {
    const content = await answer(json(request).then(({ messages }) => messages.map((each) => each.content)));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/v1` };
}
