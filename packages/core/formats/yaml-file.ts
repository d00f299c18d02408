import { LineCounter } from "yaml";
import type { z } from "zod";
import { describeProblems, InputError, messageOf, type Problem } from "#core/base";
import { offsetFinder, parseYaml } from "#core/text";
import type { JsonFile } from "./json-file.js";

/** Reads YAML, and so JSON too. Errors name the file and line. */
export function readYamlFile<T>(text: string, path: string, schema: z.ZodType<T>): JsonFile<T> {
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, prettyErrors: false, logLevel: "error" } as const;
  const yaml = parseYaml(text.replace(/\r\n?/g, "\n"), options);
  const invalid = (line: number | null, cause: string): InputError =>
    new InputError(describeProblems(path, [{ line, message: `this is not valid YAML: ${cause}` }]));
  const [syntax] = yaml.errors;
  if (syntax) throw invalid(lineCounter.linePos(syntax.pos[0]).line, syntax.message);
  const offsetOf = offsetFinder(yaml);
  const problemAt = (at: readonly PropertyKey[], message: string): Problem => {
    const offset = offsetOf(at);
    if (offset !== undefined) return { line: lineCounter.linePos(offset).line, message };
    return at.length === 0 ? { line: 1, message } : problemAt(at.slice(0, -1), message);
  };
  let data: unknown;
  try {
    // The trip through JSON refuses an alias that holds itself.
    data = JSON.parse(JSON.stringify(yaml.toJS({ maxAliasCount: 10_000 })));
  } catch (error) {
    throw invalid(null, messageOf(error).split("\n")[0] ?? "");
  }
  const parsed = schema.safeParse(data);
  if (parsed.success) return { value: parsed.data, problemAt };
  const problems = parsed.error.issues.map((issue) => problemAt(issue.path, issue.message));
  throw new InputError(describeProblems(path, problems));
}
