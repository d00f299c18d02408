/**
 * One object of a transcript. Rows are read field by field, without a schema: a field that a client has changed must
 * not cost the rest of its row, and there are millions of them.
 */
export type Row = Readonly<Record<string, unknown>>;

const NO_FIELDS: Row = {};
const DEEPEST_CONTENT = 4;
const ISO_IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const WITHOUT_ZONE = /^\d{4}-\d\d-\d\d[T ][\d:.]+$/;

export function isRow(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function rowOf(value: unknown): Row {
  return isRow(value) ? value : NO_FIELDS;
}

export function rowsOf(value: unknown): Row[] {
  return Array.isArray(value) ? value.filter(isRow) : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The texts of a message's content, which is a string or a list of blocks. Images and thinking have none. */
export function textsIn(content: unknown, depth = 0): string[] {
  if (typeof content === "string") return [content];
  if (Array.isArray(content)) return depth < DEEPEST_CONTENT ? content.flatMap((each) => textsIn(each, depth + 1)) : [];
  const { type, text, refusal } = rowOf(content);
  const words = stringOf(text) ?? stringOf(refusal);
  return words === undefined || type === "reasoning" || type === "thinking" ? [] : [words];
}

export function textIn(content: unknown): string {
  return typeof content === "string" ? content : textsIn(content).join("\n");
}

/** One line for each value, without JSON's escapes, so that a passage can be quoted and a secret recognised. */
export function fieldLines(fields: object): string {
  const lines: string[] = [];
  const pending: [string, unknown][] = Object.entries(fields).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [name, value] = next;
    if (typeof value !== "object" || value === null) lines.push(`${name}: ${value}`);
    else
      for (const [inner, each] of Object.entries(value).reverse())
        pending.push([Array.isArray(value) ? name : inner, each]);
  }
  return lines.join("\n");
}

/** From an ISO time, or from seconds or milliseconds since 1970. A time without a zone is taken as UTC. */
export function timeOf(value: unknown): string | null {
  if (typeof value === "number") return new Date(value < 1e11 ? value * 1000 : value).toJSON();
  if (typeof value !== "string") return null;
  return ISO_IN_UTC.test(value) ? value : new Date(WITHOUT_ZONE.test(value) ? `${value}Z` : value).toJSON();
}
