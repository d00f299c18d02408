import { describe, expect, test } from "vitest";
import { DarwinError, InputError, InterruptedError, SearchFailedError } from "#core/base";
import { NEVER_ABORTED, testLibrary } from "../support/library.js";
import { deadAddress, serve } from "../support/server.js";

const KEY = "BSA-made-up-key";
const FAST_PLAN = { "x-ratelimit-limit": "1000, 0" };

const parameter = (url, name) => new URL(url, "http://x").searchParams.get(name);
const results = (from, count) => Array.from({ length: count }, (_, at) => ({ url: `https://a.test/${from + at}` }));
const found = (list, more = false) => ({
  headers: FAST_PLAN,
  body: { query: { more_results_available: more }, web: { results: list } },
});

async function engine(answer, envFor) {
  const server = await serve(answer);
  const web = testLibrary({ env: envFor(server.url), braveUrl: server.url }).web();
  return {
    ...server,
    search: (query = "tides", limit = 5, signal = NEVER_ABORTED) => web.search(query, limit, signal),
  };
}
const brave = (answer, key = KEY) => engine(answer, () => ({ DARWIN_SEARCH: "brave", BRAVE_API_KEY: key }));
const searxng = (answer) => engine(answer, (url) => ({ DARWIN_SEARCH: `searxng:${url}/` }));

test.each([undefined, "bing", "searxng:", "searxng:localhost:8080"])("DARWIN_SEARCH=%s says what to set", (value) => {
  expect(() => testLibrary({ env: { DARWIN_SEARCH: value } }).web()).toThrow(/Set DARWIN_SEARCH/);
});

describe("Brave", () => {
  test("is chosen by its key alone, and pages until it has enough", async () => {
    const answer = ({ url }) => found(results(Number(parameter(url, "offset")) * 18, 20), true);
    const { search, requests } = await engine(answer, () => ({ BRAVE_API_KEY: `${KEY}\n` }));
    expect((await search("tides", 30)).map(({ url }) => url)).toEqual(results(0, 30).map(({ url }) => url));
    expect(requests.map(({ url }) => parameter(url, "offset"))).toEqual(["0", "1"]);
    expect(requests[0].headers["x-subscription-token"]).toBe(KEY);
  });

  test("gives each web page once, with a plain title", async () => {
    const { search } = await brave(() =>
      found([
        { url: "https://a.test/x#part", title: "<strong>Tides</strong> &amp; Array<T> &#x27;26" },
        { url: "http://www.a.test/x/", title: "Again" },
        { url: "ftp://a.test/y" },
        { url: "https://me:pw@a.test/z" },
        { title: "No address" },
        { url: "https://b.test/", title: null },
      ]),
    );
    expect(await search()).toEqual([
      { url: "https://a.test/x", title: "Tides & Array<T> '26" },
      { url: "https://b.test/", title: "b.test" },
    ]);
  });

  test("keeps a query to 50 words and 400 characters, and finds nothing where `web` is left out", async () => {
    const { search, requests } = await brave(() => ({ headers: FAST_PLAN, body: { type: "search", query: {} } }));
    for (const query of ["ab ".repeat(80), "barometric ".repeat(45), " "]) expect(await search(query)).toEqual([]);
    expect(requests.map(({ url }) => parameter(url, "q"))).toEqual([
      "ab ".repeat(50).trim(),
      "barometric ".repeat(36).trim(),
    ]);
  });

  test("lets searches made side by side take turns, and one that waits can be interrupted", async () => {
    const stop = new AbortController();
    const { search, requests } = await brave(() => {
      stop.abort();
      return { ...found(results(0, 1)), headers: { "x-ratelimit-limit": "1, 2000" } };
    });
    const [, waiting, last] = await Promise.allSettled([search("a"), search("b", 5, stop.signal), search("c")]);
    expect(waiting.reason).toBeInstanceOf(InterruptedError);
    expect(last.value).toHaveLength(1);
    expect(requests.map(({ url }) => parameter(url, "q"))).toEqual(["a", "c"]);
  });

  test("tries again when throttled, but not for ever", async () => {
    const headers = { ...FAST_PLAN, "x-ratelimit-remaining": "0, 0", "x-ratelimit-reset": "0, 99999" };
    const throttled = { status: 429, headers, body: { error: { code: "RATE_LIMITED" } } };
    const answers = [throttled, found(results(0, 1))];
    const { search, requests } = await brave(() => answers.shift() ?? throttled);
    expect(await search()).toHaveLength(1);
    await expect(search()).rejects.toThrow(SearchFailedError);
    expect(requests).toHaveLength(10);
  });

  const spent = { "x-ratelimit-limit": "1, 2000", "x-ratelimit-remaining": "1, 0", "x-ratelimit-reset": "1, 99999" };
  test.each([
    [{ status: 422, body: { error: { code: "SUBSCRIPTION_TOKEN_INVALID", detail: KEY } } }, /refused the key/],
    [{ status: 429, body: { error: { code: "QUOTA_LIMITED" } } }, /quota is used up/],
    [{ status: 429, headers: spent }, /quota is used up/],
    [{ status: 402 }, /quota is used up/],
  ])("names what no other search would mend: %j", async (answer, message) => {
    const error = await (await brave(() => answer)).search().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DarwinError);
    expect(error).not.toBeInstanceOf(SearchFailedError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(KEY);
  });

  test.each([
    { status: 302, headers: { location: "/elsewhere" } },
    { status: 429, headers: { "retry-after": "3600" } },
    { status: 422, body: { error: { code: "VALIDATION" } } },
    { body: "<html>" },
    { body: {} },
  ])("fails one search, after one request, on %j", async (answer) => {
    const { search, requests } = await brave(() => answer);
    await expect(search()).rejects.toThrow(SearchFailedError);
    expect(requests).toHaveLength(1);
  });

  test.each(["", "two\nlines"])("sends nothing with the key %j", async (key) => {
    const { search, requests } = await brave(() => ({}), key);
    await expect(search()).rejects.toThrow(InputError);
    expect(requests).toEqual([]);
  });
});

describe("SearXNG", () => {
  test("pages until a page adds nothing, and sends no commands", async () => {
    const { search, requests } = await searxng(({ url }) => ({
      body: { results: results(parameter(url, "pageno") === "1" ? 0 : 2, 2), unresponsive_engines: [["a", "timeout"]] },
    }));
    expect(await search("!!g css !important :fr", 10)).toHaveLength(4);
    expect(requests.map(({ url }) => url)).toEqual(
      [1, 2, 3].map((page) => `/search?q=g+css+important+fr&format=json&pageno=${page}`),
    );
  });

  test("tells nothing found from engines that failed, and keeps the pages it has", async () => {
    const failed = { results: [], unresponsive_engines: [["google", "CAPTCHA"]] };
    const bodies = [{ results: [] }, failed, { results: results(0, 1) }, failed];
    const { search } = await searxng(() => ({ body: bodies.shift() }));
    expect(await search()).toEqual([]);
    await expect(search()).rejects.toThrow(
      new SearchFailedError("SearXNG found nothing, and some of its engines failed (google: CAPTCHA)."),
    );
    expect(await search()).toHaveLength(1);
  });

  test("says how to turn JSON on, and keeps the password out of the message", async () => {
    const envFor = (url) => ({ DARWIN_SEARCH: `searxng:${url.replace("//", "//me:p%40ss@")}/sx` });
    const { search, requests, url } = await engine(() => ({ status: 403 }), envFor);
    await expect(search()).rejects.toThrow(
      new InputError(`SearXNG at ${url}/sx/search answered 403. Add json to search.formats in its settings.yml.`),
    );
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  });

  test("fails one search when it is down", async () => {
    const web = testLibrary({ env: { DARWIN_SEARCH: `searxng:${await deadAddress()}` } }).web();
    await expect(web.search("tides", 5, NEVER_ABORTED)).rejects.toThrow(/can't be reached.*ECONNREFUSED/);
  });
});
