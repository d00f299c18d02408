import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { buffer } from "node:stream/consumers";
import pLimit from "p-limit";
import { readCall } from "./permissions.js";

/** A loopback server that stands between the SDK and AWS. `answer(call, forward)` gives `{ status, headers, body }`. */
export async function startGateway(answer, { http2 = false } = {}) {
  // moto's transactions, and its lists of versions, are not isolated from its other threads.
  const inTurn = pLimit(1);
  const server = (http2 ? createHttp2Server : createServer)(async (request, response) => {
    const body = await buffer(request);
    const call = { ...readCall(request, body), body };
    const forward = (target) => relay(target, request, body);
    const takesTurns = call.service === "dynamodb" || call.service === "s3";
    const reply = await answer(call, takesTurns ? (target) => inTurn(forward, target) : forward);
    response.writeHead(reply.status ?? 200, reply.headers ?? { "content-type": "application/json" });
    response.end(Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.closeAllConnections?.();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

/** The SDK closes its connection after a large upload. Passed on, that would close one which the next call takes up. */
async function relay(target, { method, url, headers: { expect: _, connection: __, ...headers } }, body) {
  const [response] = await once(send(target + url, { method, headers }).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}

/** An error that no SDK retries. */
export function refusal({ service }, code, message) {
  const xml = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  if (service === "s3") return { status: 400, headers: {}, body: Buffer.from(xml) };
  if (service === "sns")
    return { status: 400, headers: {}, body: Buffer.from(`<ErrorResponse>${xml}</ErrorResponse>`) };
  return { status: 400, body: { __type: code, message } };
}
