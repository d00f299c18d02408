import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { z } from "zod";
import { describeProblems, InputError, type Problem } from "../../errors.js";
import { lineAt } from "../../text/lines.js";

type JsonPath = readonly PropertyKey[];

export interface JsonFile<T> {
  value: T;
  /** A problem at the line of a value, or of the nearest value around it. */
  problemAt(path: JsonPath, message: string): Problem;
}

/** Reads JSON as people write it, comments and trailing commas included. Errors name the file and line. */
export function readJsonFile<T>(text: string, path: string, schema: z.ZodType<T>): JsonFile<T> {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [syntax] = errors;
  if (syntax || !tree) {
    const cause = printParseErrorCode(syntax?.error ?? 4)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new InputError(`${path}:${lineAt(text, syntax?.offset ?? 0)}: this is not valid JSON (${cause}).`);
  }
  const problemAt = (at: JsonPath, message: string): Problem => {
    const node = findNodeAtLocation(
      tree,
      at.filter((key) => typeof key !== "symbol"),
    );
    return node ? { line: lineAt(text, node.offset), message } : problemAt(at.slice(0, -1), message);
  };
  const parsed = schema.safeParse(getNodeValue(tree));
  if (parsed.success) return { value: parsed.data, problemAt };
  const problems = parsed.error.issues.map((issue) => problemAt(issue.path, issue.message));
  throw new InputError(describeProblems(path, problems));
}
