import { z } from "zod";
import { type Hit, SearchFailedError, type Sources } from "#core/base";
import { oneLine, shorten } from "#core/text";
import { stopIfAborted } from "../content/interruption.js";
import { MAX_TITLE_LENGTH } from "../reading/title.js";
import { webUrl } from "./guarded-request.js";

// Brave's limits. SearXNG states none, but hands the query to engines that have their own.
const MAX_QUERY_LENGTH = 400;
const MAX_QUERY_WORDS = 50;
const MAX_PAGES = 10;

const Result = z.object({ url: z.string(), title: z.string().nullish() });
/** One odd result doesn't spoil the others. */
export const Results = z
  .array(z.unknown())
  .transform((all) => all.flatMap((each) => Result.safeParse(each).data ?? []));

export interface ResultPage {
  results: z.infer<typeof Results>;
  hasMore: boolean;
}

/** Gives one page of results. Pages count from 0. */
export type Engine = (query: string, page: number, signal: AbortSignal) => Promise<ResultPage>;

export function searchWith(engine: Engine): Sources["search"] {
  return async (wanted, limit, signal) => {
    stopIfAborted(signal);
    const query = withinLimits(wanted);
    const hits = new Map<string, Hit>();
    for (let page = 0; query !== "" && page < MAX_PAGES && hits.size < limit; page++) {
      const before = hits.size;
      const { results, hasMore } = await engine(query, page, signal).catch((error: unknown) => {
        if (before > 0 && error instanceof SearchFailedError) return { results: [], hasMore: false };
        throw error;
      });
      for (const result of results) {
        const url = webUrl(result.url.replace(/#.*/s, ""));
        if (url && !hits.has(identityOf(url)))
          hits.set(identityOf(url), { url: url.href, title: (await plainTitle(result.title ?? "")) || url.host });
      }
      if (!hasMore || hits.size === before) break;
    }
    return [...hits.values()].slice(0, limit);
  };
}

function withinLimits(query: string): string {
  const words = oneLine(query).split(" ").slice(0, MAX_QUERY_WORDS).join(" ");
  if (words.length <= MAX_QUERY_LENGTH) return words;
  const lastSpace = words.lastIndexOf(" ", MAX_QUERY_LENGTH);
  return words.slice(0, lastSpace > 0 ? lastSpace : MAX_QUERY_LENGTH);
}

/** Engines list one page under both schemes, and with and without "www." or a last slash. */
function identityOf({ host, pathname, search }: URL): string {
  return `${host.replace(/^www\./, "")}${pathname.replace(/\/$/, "")}${search}`;
}

/** Only the tags that mark a match are taken out, because a title may well speak of `Array<T>`. */
async function plainTitle(title: string): Promise<string> {
  const { parseVisible } = await import("../reading/dom.js");
  const untagged = title.slice(0, 2000).replace(/<\/?(?:strong|b|em|i|mark|span)(?:\s[^<>]*)?>/gi, "");
  const text = parseVisible(`<p>${untagged.replaceAll("<", "&lt;")}</p>`).document.querySelector("p")?.textContent;
  return shorten(oneLine(text ?? ""), MAX_TITLE_LENGTH);
}
