import { sha256 } from "#core/base";
import { serve } from "./server.js";

/** A loopback stand-in for Hugging Face that serves these files under any repository's name. */
export function serveHub(files, tamper = (content) => content) {
  return serve(({ method, url, headers }) => {
    if (url.startsWith("/api/models/"))
      return { body: { siblings: Object.keys(files).map((rfilename) => ({ rfilename })) } };
    const content = files[url.split("/").at(-1)];
    if (content === undefined) return { status: 404 };
    if (method === "HEAD") return { status: 302, headers: { "x-linked-etag": `"${sha256(content)}"`, location: url } };
    const from = Number(/\d+/.exec(headers.range ?? "0"));
    return { status: from > 0 ? 206 : 200, body: tamper(content).subarray(from) };
  });
}
