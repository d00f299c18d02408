import { type Document, type Sources, UnreadableError } from "#core/base";
import { stopIfAborted } from "../content/interruption.js";
import { isReadableName } from "../reading/kinds.js";
import { readDocument } from "../reading/page.js";

/** Nothing is listed before the first call, and only a search builds the index. */
export function documentSources(list: () => Promise<Document[]>, warn: (message: string) => void): Sources {
  const documents = keptOnSuccess(async () => (await list()).filter(({ name }) => isReadableName(name)));
  const index = keptOnSuccess(async () => {
    const { DocumentIndex } = await import("./document-index.js");
    return new DocumentIndex(await documents(), warn);
  });
  return {
    async search(query, limit, signal) {
      stopIfAborted(signal);
      return (await index()).search(query, limit, signal);
    },
    async read(url, signal) {
      stopIfAborted(signal);
      const document = (await documents()).find((each) => each.url === url);
      if (!document) throw new UnreadableError("it is not one of the documents");
      return readDocument(document, signal);
    },
  };
}

function keptOnSuccess<T>(make: () => Promise<T>): () => Promise<T> {
  let kept: Promise<T> | undefined;
  return () => {
    kept ??= make().catch((error: unknown) => {
      kept = undefined;
      throw error;
    });
    return kept;
  };
}
