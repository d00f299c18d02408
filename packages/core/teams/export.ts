import { z } from "zod";
import { InputError, type Records } from "#core/base";
import { COLLECTIONS, type Collection } from "#core/store";

const PAGE_SIZE = 500;
const CREDENTIALS: readonly Collection[] = ["keyring", "session", "webhook-secret", "webhook-destination"];
const EXPORTED: readonly string[] = COLLECTIONS.filter((collection) => !CREDENTIALS.includes(collection));

export const ExportedRecord = z.object({
  collection: z.string(),
  id: z.string(),
  body: z.string().describe("JSON, with its format version."),
});
export type ExportedRecord = z.infer<typeof ExportedRecord>;

export function cursorAfter({ collection, id }: ExportedRecord): string {
  return `${collection}/${id}`;
}

/** The next of all the team's records but its credentials. There are no more when there are none. */
export async function exportRecords(records: Records, after: string | undefined): Promise<ExportedRecord[]> {
  const [, first, last] = /^([^/]+)\/(.+)$/s.exec(after ?? "") ?? [];
  const start = after === undefined ? 0 : EXPORTED.indexOf(first ?? "");
  if (start < 0) throw new InputError("cursor is not one that this list gave.");
  for (const collection of EXPORTED.slice(start)) {
    let cursor = collection === first ? last : undefined;
    do {
      const page = await records.query(collection, { limit: PAGE_SIZE, cursor });
      if (page.items.length > 0) return page.items.map(({ id, body }) => ({ collection, id, body }));
      cursor = page.cursor;
    } while (cursor !== undefined);
  }
  return [];
}
