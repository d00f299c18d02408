import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { InterruptedError, UnreadableError } from "#core/base";
import { MAX_BYTES } from "#sources/reading/kinds";
import { NEVER_ABORTED, testLibrary } from "../support/library.js";
import { startWeb } from "../support/loopback-web.js";
import { serve } from "../support/server.js";
import { smallPdf } from "../support/small-pdf.js";

const HTML = "<title>Tides</title><p>Twice a day.</p>";
const redirect = (location) => ({ status: 302, body: "", headers: { location } });
const packed = (encoding, body) => ({ body, headers: { "content-encoding": encoding } });

async function webOf(pages, options = {}) {
  const web = await startWeb({ pages, search: () => Object.keys(pages) });
  onTestFinished(web.close);
  const sources = testLibrary({ env: { DARWIN_SEARCH: `searxng:${web.url}` }, ...options }).web();
  const read = (path, signal = NEVER_ABORTED) => sources.read(new URL(path, web.url).href, signal);
  return { ...web, sources, read };
}

test("a hit is read where it redirects to", async () => {
  const { sources, url, searches, fetched } = await webOf({ "/old": redirect("/new"), "/new": { body: HTML } });
  const [hit] = await sources.search("tides", 5, NEVER_ABORTED);
  expect(await sources.read(hit.url, NEVER_ABORTED)).toEqual({
    url: `${url}/new`,
    title: "Tides",
    text: "Twice a day.",
  });
  expect([searches, fetched]).toEqual([["tides"], ["/old", "/new"]]);
});

test("by default the search engine may be private, and a page may not, by address or by name", async () => {
  const { sources, read, url, fetched } = await webOf({ "/a": { body: HTML } }, { isAllowed: undefined });
  expect(await sources.search("tides", 1, NEVER_ABORTED)).toHaveLength(1);
  await expect(read("/a")).rejects.toThrow(new UnreadableError("127.0.0.1 is not a public address"));
  await expect(read(`${url.replace("127.0.0.1", "localhost")}/a`)).rejects.toThrow("localhost is not a public address");
  expect(fetched).toEqual([]);
});

test.each([
  ["it answered 404", undefined],
  ["127.0.0.2 is not a public address", redirect("http://127.0.0.2/")],
  ["not an http or https address", redirect("file:///shelf/a.md")],
  ["user name or password", redirect("http://me:pw@127.0.0.2/")],
  ["it redirects more than 5 times", redirect("/a")],
  ["it is image/png, not a document", { type: "image/png", body: "x" }],
  ["it is not text", { type: "application/octet-stream", body: "PK\x03\x04\0\0\0" }],
  ["it holds no text", { body: "<script>render()</script>" }],
  ["it is larger than 20 MB", { body: Buffer.alloc(MAX_BYTES + 1) }],
  ["it is larger than 20 MB", packed("gzip", gzipSync(Buffer.alloc(MAX_BYTES + 1)))],
  ["its compression is broken", packed("gzip", "plain")],
])("unreadable: %s", async (reason, page) => {
  const error = await (await webOf({ "/a": page })).read("/a").catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UnreadableError);
  expect(error.message).toContain(reason);
});

test.each([
  ["gzip", packed("gzip", gzipSync("Café")), "Café"],
  ["brotli", packed("br", brotliCompressSync("Café")), "Café"],
  ["deflate", packed("deflate", deflateSync("Café")), "Café"],
  ["bare deflate", packed("deflate", deflateRawSync("Café")), "Café"],
  ["Latin-1", { type: "text/html; charset=ISO-8859-1", body: Buffer.from("Caf\xe9 \x805", "latin1") }, "Café €5"],
  ["a charset in the header", { type: 'text/plain; charset="koi8-r"', body: Buffer.from([0xc4, 0xc1]) }, "да"],
  ["a charset in the page", { body: Buffer.from("<meta charset=shift_jis>\x93\xfa", "latin1") }, "日"],
  ["an unknown charset", { type: "text/html; charset=none", body: "Café" }, "Café"],
  ["UTF-8 with a stray byte", { body: Buffer.concat([Buffer.from("Café é "), Buffer.from([0xff])]) }, "Café é \ufffd"],
  ["Markdown sent as text", { type: "text/plain", body: "**Café**" }, "Café"],
  ["a PDF sent as bytes", { type: "application/octet-stream", body: smallPdf([[{ text: "Tide", y: 700 }]]) }, "Tide"],
])("reads %s", async (_, page, text) => {
  expect((await (await webOf({ "/a.md": page })).read("/a.md")).text).toBe(text);
});

test("a page that never answers ends at the time limit, or at an interruption", async () => {
  let stop = new AbortController();
  const { url } = await serve(() => new Promise(() => stop.abort()));
  const { read } = await webOf({});
  await expect(read(url, stop.signal)).rejects.toThrow(InterruptedError);

  stop = new AbortController();
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(stop.signal);
  onTestFinished(() => timeout.mockRestore());
  await expect(read(url)).rejects.toThrow(new UnreadableError("it took more than 20 s"));
});
