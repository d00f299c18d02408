import { beforeTheCut, parseJson } from "#core/text";
import type { Part } from "./part.js";
import type { Attributes, Span } from "./span.js";

/** An `Item` as it was sent. A gap stands for what the sender left out, or what is no text. */
export type RawItem =
  | { type: "system" | "user" | "assistant"; text: string }
  | { type: "call"; id: unknown; name: unknown; input: unknown }
  | { type: "result"; id: unknown; value: unknown; isError: boolean }
  | { type: "gap" };

export const GAP: RawItem = { type: "gap" };

/** What a library's span says. Nothing in it is masked yet. */
export interface Reading {
  kind: Part["kind"];
  input?: RawItem[];
  output?: RawItem[];
  /** A list of definitions. It, or each of them, may be JSON. */
  tools?: unknown;
  agent?: unknown;
  tool?: unknown;
  isPiece?: boolean;
}

/** Undefined for a span that is not the library's. */
export type Reader = (span: Span) => Reading | undefined;

const JSON_START = /^\s*[[{]/;
const DEEPEST_NAME = 12;
/** Each may become a dozen maps. A chat with more is past the number of messages that a part holds. */
const MOST_NAMES = 20_000;

/** Libraries send a list or an object either as it is or as JSON. Other text stays text. */
export function structured(value: unknown): unknown {
  return typeof value === "string" && JSON_START.test(value) ? (parseJson(value) ?? value) : value;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

/** Reads an attribute that holds messages. Exporters cut long ones short, and then those before the cut are read. */
export function readJson(attribute: unknown, read: (value: unknown) => RawItem[]): RawItem[] {
  if (attribute === undefined) return [];
  const value = structured(attribute);
  if (typeof value !== "string" || !/^\s*(?:\[\s*)?\{\s*"/.test(value)) return read(value);
  return [...read(beforeTheCut(value)?.value), GAP];
}

type Tree = Map<string, unknown>;

/** The value that was flattened into attributes such as `name.0.role`. */
export function unflattened(attributes: Attributes, name: string): unknown {
  const root: Tree = new Map();
  const prefix = `${name}.`;
  for (const key of Object.keys(attributes).slice(0, MOST_NAMES)) {
    if (!key.startsWith(prefix)) continue;
    const path = key.slice(prefix.length).split(".", DEEPEST_NAME);
    const last = path.pop() ?? "";
    let tree = root;
    for (const step of path) {
      const known = tree.get(step);
      const inner: Tree = known instanceof Map ? known : new Map();
      tree.set(step, inner);
      tree = inner;
    }
    tree.set(last, attributes[key]);
  }
  return root.size > 0 ? plain(root) : undefined;
}

function plain(tree: unknown): unknown {
  if (!(tree instanceof Map)) return tree;
  // An object lists whole-number keys in their order.
  const fields = Object.fromEntries([...tree].map(([key, value]) => [key, plain(value)]));
  return Object.keys(fields).every((key) => /^\d+$/.test(key)) ? Object.values(fields) : fields;
}
