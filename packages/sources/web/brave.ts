import { z } from "zod";
import { DarwinError, InputError, SearchFailedError, type Secrets } from "#core/base";
import { type Answer, EngineClient, MAX_WAIT_MS } from "./engine-client.js";
import { type Engine, Results } from "./search.js";

const BRAVE = "https://api.search.brave.com";
/** The most that Brave allows. A smaller page costs the same. */
const PAGE_SIZE = 20;
/** A second and a margin, as requests don't arrive as evenly as they leave. */
const SECOND_MS = 1100;

const Reply = z
  .object({
    query: z.object({ more_results_available: z.boolean().nullish() }).nullish(),
    // Left out when nothing was found.
    web: z.object({ results: Results }).nullish(),
  })
  .refine(({ query, web }) => query || web);
const Failure = z.object({ error: z.object({ code: z.string() }) });

export function braveEngine(secrets: Secrets, baseUrl = BRAVE): Engine {
  // The slowest plan is assumed until an answer says otherwise.
  const client = new EngineClient("Brave Search", SECOND_MS);

  function inspect(answer: Answer): void {
    const [perSecond = 0] = perWindow(answer, "limit");
    if (perSecond > 0) client.spacingMs = SECOND_MS / perSecond;
    if (answer.status !== 200) refuseIfHopeless(answer);
  }

  return async (query, page, signal) => {
    const url = new URL("/res/v1/web/search", baseUrl);
    url.search = new URLSearchParams({
      q: query,
      count: String(PAGE_SIZE),
      offset: String(page),
      result_filter: "web",
      text_decorations: "false",
    }).toString();
    const reply = Reply.safeParse(
      await client.get(url, { "x-subscription-token": await keyIn(secrets) }, inspect, signal),
    );
    if (!reply.success) throw new SearchFailedError("Brave Search did not answer with search results.");
    const results = reply.data.web?.results ?? [];
    return { results, hasMore: reply.data.query?.more_results_available ?? results.length >= PAGE_SIZE };
  };
}

async function keyIn(secrets: Secrets): Promise<string> {
  const key = (await secrets.get("BRAVE_API_KEY"))?.trim();
  if (!key) throw new InputError("Brave Search needs a key. Set BRAVE_API_KEY.");
  if (/[^!-~]/.test(key)) throw new InputError("BRAVE_API_KEY holds characters that no key has. Copy it again.");
  return key;
}

/** Nothing of the body is quoted, so no echo of the key can reach a message. */
function refuseIfHopeless(answer: Answer): void {
  const { status } = answer;
  const code = Failure.safeParse(answer.json).data?.error.code ?? "";
  if (status === 402 || /QUOTA|USAGE_LIMIT/.test(code) || (status === 429 && isQuotaSpent(answer)))
    throw new DarwinError("The Brave Search quota is used up. Wait for it to renew, or raise the plan's limit.");
  // A wrong key gets 422, as a wrong parameter does.
  if (status === 401 || status === 403 || /TOKEN|SUBSCRIPTION|NOT_IN_PLAN|NOT_ALLOWED/.test(code))
    throw new InputError(
      `Brave Search refused the key (${status}). Check BRAVE_API_KEY, and that its plan has web search.`,
    );
}

/** A limit of 0 means that the window has none. */
function isQuotaSpent(answer: Answer): boolean {
  const [remaining, reset] = [perWindow(answer, "remaining"), perWindow(answer, "reset")];
  return perWindow(answer, "limit").some(
    (limit, window) => limit > 0 && remaining[window] === 0 && (reset[window] ?? 0) * 1000 > MAX_WAIT_MS,
  );
}

/** Each of these headers has a number for the second, then one for the month. */
function perWindow({ headers }: Answer, name: "limit" | "remaining" | "reset"): number[] {
  return headers.get(`x-ratelimit-${name}`)?.split(",").map(Number.parseFloat) ?? [];
}
