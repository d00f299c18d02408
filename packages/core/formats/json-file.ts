import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { z } from "zod";
import { describeProblems, InputError, type Problem } from "#core/base";
import { lineAt, lineEnding, lineFinder, refuseDeepJson } from "#core/text";

type JsonPath = readonly PropertyKey[];

export interface JsonFile<T> {
  value: T;
  /** A problem at the line of a value, or of the nearest value around it. */
  problemAt(path: JsonPath, message: string): Problem;
}

/** Reads JSON as people write it, comments and trailing commas included. Errors name the file and line. */
export function readJsonFile<T>(text: string, path: string, schema: z.ZodType<T>): JsonFile<T> {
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
  const lineOf = lineFinder(text);
  const problemAt = (at: JsonPath, message: string): Problem => {
    const node = findNodeAtLocation(
      tree,
      at.filter((key) => typeof key !== "symbol"),
    );
    return node ? { line: lineOf(node.offset), message } : problemAt(at.slice(0, -1), message);
  };
  const parsed = schema.safeParse(getNodeValue(tree));
  if (parsed.success) return { value: parsed.data, problemAt };
  const problems = parsed.error.issues.map((issue) => problemAt(issue.path, issue.message));
  throw new InputError(describeProblems(path, problems));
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
