import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server for the length of one test. `answer` returns `{ status, headers, body }`, or `chunks` to stream in place of a body. */
export async function serve(answer, { http2 = false } = {}) {
  const requests = [];
  const server = (http2 ? createHttp2Server : createServer)(async (request, response) => {
    const text = (await buffer(request).catch(() => "")).toString();
    const seen = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      body: text.startsWith("<") ? text : text && JSON.parse(text),
    };
    requests.push(seen);
    const { status = 200, headers = {}, body = "", chunks } = await answer(seen);
    if (chunks) {
      response.writeHead(status, headers);
      for await (const chunk of chunks) response.write(chunk);
      return response.end();
    }
    const payload = Buffer.isBuffer(body) || typeof body === "string" ? body : JSON.stringify(body);
    response.writeHead(status, {
      "content-type": "application/json",
      "content-length": Buffer.byteLength(payload),
      ...headers,
    });
    response.end(payload);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections?.();
    server.close();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** An address on this machine where nothing listens. */
export async function deadAddress() {
  const { url, close } = await serve(() => ({}));
  close();
  return url;
}
