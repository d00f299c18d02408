import { z } from "zod";
import type { Records } from "#core/base";
import { isStorableId, type Row, type Table } from "#core/store";
import { MAX_UPLOAD_BYTES } from "./route.js";

const CURSOR_PREFIX = "1:";

const Cursor = z
  .string()
  .describe("From the page before. Leave it out, or empty, for the first.")
  .transform((cursor, context) => {
    const text = Buffer.from(cursor, "base64url").toString();
    const position = text.slice(CURSOR_PREFIX.length);
    if (cursor !== "" && !(text.startsWith(CURSOR_PREFIX) && isStorableId(position)))
      context.addIssue("is not one that this list gave");
    return position || undefined;
  });

export const CursorQuery = z.object({ cursor: Cursor.optional() });

export const PageQuery = CursorQuery.extend({
  limit: z.coerce.number<number>().int().min(1).max(1000, "may be at most 1000").default(100),
});
export type PageQuery = z.output<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  cursor: string | null;
}

export function pageSchema<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; cursor: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), cursor: z.string().nullable().describe("Null on the last page.") });
}

/** Ends the page early where it would be too large to send. `positionOf` says where to go on from after an item. */
export function pageOf<Item>(
  items: readonly Item[],
  hasMore: boolean,
  positionOf: (index: number) => string | undefined,
): Page<Item> {
  let bytes = 0;
  const fitting = items.filter((item, index) => {
    bytes += Buffer.byteLength(JSON.stringify(item));
    return index === 0 || bytes <= MAX_UPLOAD_BYTES;
  });
  const position =
    fitting.length > 0 && (hasMore || fitting.length < items.length) ? positionOf(fitting.length - 1) : undefined;
  return { items: fitting, cursor: cursorAt(position) };
}

export function cursorAt(position: string | undefined): string | null {
  return position === undefined ? null : Buffer.from(CURSOR_PREFIX + position).toString("base64url");
}

/** A page of a table whose ids sort by time. */
export async function newestFirst<Value, Item>(
  records: Records,
  table: Table<Value>,
  query: PageQuery,
  itemsOf: (rows: Row<Value>[]) => Item[] | Promise<Item[]>,
): Promise<Page<Item>> {
  const { rows, hasMore } = await table.page(records, { limit: query.limit, cursor: query.cursor, descending: true });
  return pageOf(await itemsOf(rows), hasMore, (index) => rows[index]?.id);
}

export function valuesOf<Value>(rows: readonly Row<Value>[]): Value[] {
  return rows.map(({ value }) => value);
}

/** A page of a list that is worked out whole, in the order of its keys. */
export function byKey<Item>(
  all: readonly Item[],
  { cursor = "", limit }: PageQuery,
  keyOf: (item: Item) => string,
): Page<Item> {
  const rest = all
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => key > cursor)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return pageOf(
    rest.slice(0, limit).map(({ item }) => item),
    rest.length > limit,
    (index) => rest[index]?.key,
  );
}
