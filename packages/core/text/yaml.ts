import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  parseDocument,
  visit,
  YAMLParseError,
} from "yaml";
import { MAX_DEPTH } from "./jsonc.js";

/** Each level of nesting needs one of these characters. */
const OPENER = /[[{:?-]/;

/**
 * `parseDocument`, but text that is nested too deep is an error. The library recurses until the stack runs out, and V8 ends
 * the whole process if it has to compile a pattern at that moment.
 */
export function parseYaml(source: string, options: Parameters<typeof parseDocument>[1]): Document.Parsed {
  const offset = tooDeepAt(source);
  if (offset !== undefined) {
    const refused = parseDocument("", options);
    refused.errors.push(
      new YAMLParseError([offset, offset + 1], "BAD_INDENT", `it is nested more than ${MAX_DEPTH} deep`),
    );
    return refused;
  }
  const document = parseDocument(source, { ...options, uniqueKeys: false });
  if (options?.uniqueKeys !== false) reportRepeatedKeys(document);
  return document;
}

function tooDeepAt(source: string): number | undefined {
  if (source.split(OPENER, MAX_DEPTH).length < MAX_DEPTH) return undefined;
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source)) {
    Array.from(parser.next(lexeme));
    // The document and the innermost value are on the stack too.
    if (parser.stack.length > MAX_DEPTH + 2) return parser.offset;
  }
  return undefined;
}

/** The library's own check is quadratic. */
function reportRepeatedKeys(document: Document.Parsed): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value) && range)
          document.errors.push(new YAMLParseError([range[0], range[1]], "DUPLICATE_KEY", "Map keys must be unique"));
        seen.add(value);
      }
    },
  });
}

/** Finds where the value at a path starts. The library's `getIn` goes through a map's keys each time. */
export function offsetFinder({ contents }: Document.Parsed): (path: readonly PropertyKey[]) => number | undefined {
  const maps = new Map<unknown, Map<unknown, unknown>>();
  const childOf = (node: unknown, step: PropertyKey): unknown => {
    if (isSeq(node)) return typeof step === "number" ? node.items[step] : undefined;
    if (isMap(node) && !maps.has(node))
      maps.set(node, new Map(node.items.map(({ key, value }) => [isScalar(key) ? key.value : key, value])));
    return maps.get(node)?.get(step);
  };
  return (path) => {
    const node = path.reduce<unknown>(childOf, contents);
    return isNode(node) ? node.range?.[0] : undefined;
  };
}
