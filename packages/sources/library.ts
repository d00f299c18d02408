import { LRUCache } from "lru-cache";
import { type Document, InputError, type Library, type Secrets, type Sources } from "#core/base";
import { isPublicAddress } from "#core/teams";
import { documentSources } from "./documents/document-sources.js";
import { braveEngine } from "./web/brave.js";
import { readWebPage } from "./web/read-web-page.js";
import { type Engine, searchWith } from "./web/search.js";
import { searxngEngine } from "./web/searxng.js";

const KEPT_INDEXES = 4;
const SEARXNG = "searxng:";
const CHOICES =
  'Set DARWIN_SEARCH to "brave", with the key in BRAVE_API_KEY, or to "searxng:<base URL>". On AWS, the operator sets webSearch.';

export interface LibraryOptions {
  env: Readonly<Record<string, string | undefined>>;
  secrets: Secrets;
  /** For tests: the addresses that pages may be fetched from. */
  isAllowed?: (address: string) => boolean;
  /** For tests: stands for https://api.search.brave.com. */
  braveUrl?: string;
  /** Only a home with a file system has this. */
  folder?: (path: string) => Promise<Document[]>;
  warn?: (message: string) => void;
}

export function createLibrary(options: LibraryOptions): Library {
  const { isAllowed = isPublicAddress, folder, warn = () => {} } = options;
  const kept = new LRUCache<string, Sources>({ max: KEPT_INDEXES });
  let web: Sources | undefined;

  function keep(key: string, list: () => Promise<Document[]>): Sources {
    const sources = kept.get(key) ?? documentSources(list, warn);
    kept.set(key, sources);
    return sources;
  }

  return {
    web() {
      // Shared, so that searches made side by side keep to one rate limit.
      web ??= {
        search: searchWith(chooseEngine(options)),
        read: (url, signal) => readWebPage(url, isAllowed, signal),
      };
      return web;
    },
    folder(path, also) {
      if (!folder) throw new InputError("A service can't read a folder. Search the workspace or the web instead.");
      return keep(`folder:${also?.key}:${path}`, async () => [
        ...(await folder(path)),
        ...((await also?.list()) ?? []),
      ]);
    },
    documents: (key, list) => keep(`documents:${key}`, list),
  };
}

function chooseEngine({ env, secrets, braveUrl }: LibraryOptions): Engine {
  const choice = env.DARWIN_SEARCH?.trim() || (env.BRAVE_API_KEY?.trim() ? "brave" : "");
  if (choice === "") throw new InputError(`No web search is set up. ${CHOICES}`);
  if (choice.toLowerCase() === "brave") return braveEngine(secrets, braveUrl);
  const base = choice.toLowerCase().startsWith(SEARXNG) ? URL.parse(choice.slice(SEARXNG.length)) : null;
  if (base && /^https?:$/.test(base.protocol)) return searxngEngine(base);
  // The value isn't repeated, as it may be a key or hold a password.
  throw new InputError(`DARWIN_SEARCH names no search engine at an http or https address. ${CHOICES}`);
}
