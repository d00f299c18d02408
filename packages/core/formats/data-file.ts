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
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const items = (tree && findNodeAtLocation(tree, ["assertions"])?.children) ?? [];
  const own = items.filter((item) => String(findNodeAtLocation(item, ["id"])?.value).trim() === id);
  const edited = own.reduceRight((json, item) => withField(json, item.children ?? [], field, value), text);
  // A key that is there twice goes twice.
  return value === undefined && edited !== text ? withAssertionField(edited, id, field, value) : edited;
}

function withField(text: string, properties: readonly Node[], field: string, value: unknown): string {
  const endOf = ({ offset, length }: Node): number => offset + length;
  const spaceBefore = ({ offset }: Node): string => text.slice(text.slice(0, offset).trimEnd().length, offset);
  const splice = (start: number, end: number, put = ""): string => text.slice(0, start) + put + text.slice(end);
  const written = Array.isArray(value)
    ? `[${value.map((each) => JSON.stringify(each)).join(", ")}]`
    : JSON.stringify(value);
  const index = properties.findLastIndex(({ children }) => children?.[0]?.value === field);
  const [property, last] = [properties[index], properties.at(-1)];
  if (value !== undefined) {
    const old = property?.children?.[1];
    if (old) return splice(old.offset, endOf(old), written);
    return last ? splice(endOf(last), endOf(last), `,${spaceBefore(last)}"${field}": ${written}`) : text;
  }
  if (!property) return text;
  const commaAfter = (node: Node): number => {
    const scanner = createScanner(text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return scanner.getTokenOffset();
  };
  const comma = commaAfter(properties[index - 1] ?? property);
  if (index === 0)
    return text.slice(0, property.offset) + (text.slice(endOf(property), comma) + text.slice(comma + 1)).trimStart();
  const start = property.offset - spaceBefore(property).length;
  // The line break that ends a comment must stay, unless another follows.
  const isBreakNeeded = start > comma + 1 && !/^[ \t]*[\r\n]/.test(text.slice(endOf(property)));
  return splice(comma, endOf(property), text.slice(comma + 1, isBreakNeeded ? property.offset : start));
}
