import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { Document } from "yaml";
import type { z } from "zod";
import { describeProblems, InputError, messageOf, type Problem } from "#core/base";
import { lineAt, lineEnding, lineFinder, offsetFinder, parseYaml, refuseDeepJson } from "#core/text";

/** The data in a JSON or YAML file. */
interface DataFile<T> {
  value: T;
  /** A problem at the line of a value, or of the nearest value around it. */
  problemAt(path: readonly PropertyKey[], message: string): Problem;
}

/** Reads JSON as people write it, comments and trailing commas included. Errors name the file and line. */
export function readJsonFile<T>(text: string, path: string, schema: z.ZodType<T>): DataFile<T> {
  refuseDeepJson(text, path);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [syntax] = errors;
  if (syntax || !tree) {
    const cause = printParseErrorCode(syntax?.error ?? 4)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new InputError(`${path}:${lineAt(text, syntax?.offset ?? 0)}: this is not valid JSON (${cause}).`);
  }
  const offsetOf: OffsetOf = (at) =>
    findNodeAtLocation(
      tree,
      at.filter((key) => typeof key !== "symbol"),
    )?.offset;
  return validated({ value: getNodeValue(tree), problemAt: problemFinder(text, offsetOf) }, path, schema);
}

/** Reads another tool's YAML, and so JSON too, with merge keys. Errors name the file and line. */
export function readYamlFile<T>(text: string, path: string, schema: z.ZodType<T>): DataFile<T> {
  // The trip through JSON refuses an alias that holds itself.
  const toData = (yaml: Document): unknown => JSON.parse(JSON.stringify(yaml.toJS({ maxAliasCount: 10_000 })));
  return validated(parseYamlFile(text, path, { merge: true, toData }), path, schema);
}

/** Checks only the syntax. */
export function parseYamlFile(
  text: string,
  path: string,
  { merge = false, toData = (yaml: Document): unknown => yaml.toJS() } = {},
): DataFile<unknown> {
  const source = text.replace(/\r\n?/g, "\n");
  const yaml = parseYaml(source, { merge, prettyErrors: false, logLevel: "error" });
  const invalid = (line: number | null, cause: string): InputError =>
    new InputError(describeProblems(path, [{ line, message: `this is not valid YAML: ${cause}` }]));
  const [syntax] = yaml.errors;
  if (syntax) throw invalid(lineAt(source, syntax.pos[0]), syntax.message);
  try {
    return { value: toData(yaml), problemAt: problemFinder(source, offsetFinder(yaml)) };
  } catch (error) {
    throw invalid(null, messageOf(error).split("\n")[0] ?? "");
  }
}

/** Throws InputError with each of the schema's issues at its line. */
export function validated<T>(
  { value, problemAt }: DataFile<unknown>,
  path: string,
  schema: z.ZodType<T>,
  describe = ({ message }: z.core.$ZodIssue): string => message,
): DataFile<T> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return { value: parsed.data, problemAt };
  const problems = parsed.error.issues.map((issue) => problemAt(issue.path, describe(issue)));
  throw new InputError(describeProblems(path, problems));
}

type OffsetOf = (path: readonly PropertyKey[]) => number | undefined;

function problemFinder(text: string, offsetOf: OffsetOf): DataFile<unknown>["problemAt"] {
  const lineOf = lineFinder(text);
  const nearest = (path: readonly PropertyKey[]): number =>
    offsetOf(path) ?? (path.length > 0 ? nearest(path.slice(0, -1)) : 0);
  return (path, message) => ({ line: lineOf(nearest(path)), message });
}

/** Adds items to the end of a list, which is made if it is missing. The rest of the text stays, comments included. */
export function appendToList(text: string, path: (string | number)[], items: readonly unknown[]): string {
  if (items.length === 0) return text;
  const eol = lineEnding(text);
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const list = tree && findNodeAtLocation(tree, path);
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  if (list?.type !== "array") {
    const formattingOptions = { eol, insertSpaces: !step.includes("\t"), tabSize: step.length };
    const kept: unknown[] = list?.type === "string" ? [list.value] : [];
    return applyEdits(text, modify(text, path, [...kept, ...items], { formattingOptions }));
  }
  const last = list.children?.at(-1);
  const end = last ? last.offset + last.length : list.offset + 1;
  const lineStart = (depth: number): string => eol + step.repeat(depth);
  const added = items.map((item) =>
    `\n${JSON.stringify(item, null, step)}`.replaceAll("\n", lineStart(path.length + 1)),
  );
  return (
    text.slice(0, end) + (last ? `,${added.join(",")}` : added.join(",") + lineStart(path.length)) + text.slice(end)
  );
}

/**
 * Sets one field of a checklist's assertion, or with undefined takes it out. No other byte changes, where
 * jsonc-parser's `modify` would lay the neighbours out anew and drop their comments.
 */
export function withAssertionField(text: string, id: string, field: string, value: unknown): string {
  const edited = placesOf(text, id).reduceRight((json, at) => withItemField(json, at, field, value), text);
  // A key that is there twice goes twice.
  return value === undefined && edited !== text ? withAssertionField(edited, id, field, value) : edited;
}

export function withoutAssertion(text: string, id: string): string {
  return placesOf(text, id).reduceRight(withoutItem, text);
}

/** One of a file's lists, and a place in it. */
type Place = [list: string, index: number];

function itemsOf(text: string, list: string): Node[] {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return (tree && findNodeAtLocation(tree, [list])?.children) ?? [];
}

function placesOf(text: string, id: string): Place[] {
  return itemsOf(text, "assertions").flatMap((item, index): Place[] =>
    String(findNodeAtLocation(item, ["id"])?.value).trim() === id ? [["assertions", index]] : [],
  );
}

export function withoutItem(text: string, [list, index]: Place): string {
  return withoutNode(text, itemsOf(text, list), index);
}

export function withItemField(text: string, [list, place]: Place, field: string, value: unknown): string {
  const properties = itemsOf(text, list)[place]?.children ?? [];
  const index = properties.findLastIndex(({ children }) => children?.[0]?.value === field);
  if (value === undefined) return withoutNode(text, properties, index);
  const written = Array.isArray(value)
    ? `[${value.map((each) => JSON.stringify(each)).join(", ")}]`
    : JSON.stringify(value);
  const [old, last] = [properties[index]?.children?.[1], properties.at(-1)];
  if (old) return text.slice(0, old.offset) + written + text.slice(endOf(old));
  if (!last) return text;
  return `${text.slice(0, endOf(last))},${spaceBefore(text, last)}"${field}": ${written}${text.slice(endOf(last))}`;
}

/** Takes one of an object's properties, or of a list's items, out with its comma. */
function withoutNode(text: string, siblings: readonly Node[], index: number): string {
  const node = siblings[index];
  if (!node) return text;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(siblings[index - 1] ?? node));
  scanner.scan();
  const comma = scanner.getTokenOffset();
  if (index === 0) {
    const rest = text.slice(endOf(node), comma) + text.slice(comma + Number(text[comma] === ","));
    return text.slice(0, node.offset) + rest.trimStart();
  }
  const start = node.offset - spaceBefore(text, node).length;
  // The line break that ends a comment must stay, unless another follows.
  const isBreakNeeded = start > comma + 1 && !/^[ \t]*[\r\n]/.test(text.slice(endOf(node)));
  return text.slice(0, comma) + text.slice(comma + 1, isBreakNeeded ? node.offset : start) + text.slice(endOf(node));
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function spaceBefore(text: string, { offset }: Node): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset);
}
