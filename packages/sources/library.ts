import { type Document, InputError, type Library, type Secrets, type Sources } from "#core/base";
import { isPublicAddress } from "#core/teams";
import { documentSources } from "./documents/document-sources.js";
import { chooseEngine } from "./web/choose-engine.js";
import { readWebPage } from "./web/read-web-page.js";
import { searchWith } from "./web/search.js";

const KEPT_INDEXES = 4;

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
  const { env, secrets, isAllowed = isPublicAddress, braveUrl, folder, warn = () => {} } = options;
  const kept = new Map<string, Sources>();
  let web: Sources | undefined;

  function keep(key: string, list: () => Promise<Document[]>): Sources {
    const sources = kept.get(key) ?? documentSources(list, warn);
    // A Map keeps its order, so the one that was used longest ago comes first.
    kept.delete(key);
    kept.set(key, sources);
    for (const old of [...kept.keys()].slice(0, -KEPT_INDEXES)) kept.delete(old);
    return sources;
  }

  return {
    web() {
      // Shared, so that searches made side by side keep to one rate limit.
      web ??= {
        search: searchWith(chooseEngine(env, secrets, braveUrl)),
        read: (url, signal) => readWebPage(url, isAllowed, signal),
      };
      return web;
    },
    folder(path) {
      if (!folder) throw new InputError("A service can't read a folder. Search the workspace or the web instead.");
      return keep(`folder:${path}`, () => folder(path));
    },
    documents: (key, list) => keep(`documents:${key}`, list),
  };
}
