import type { z } from "zod";
import { InputError } from "./errors.js";

/** Parses what a caller gave, or throws with a line for each problem. */
export function readInput<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  describe = ({ path, message }: z.core.$ZodIssue): string => `${path.join(".")}: ${message}`,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given, { error: inPlainWords });
  if (error) throw new InputError(error.issues.map(describe).join("\n"));
  return data;
}

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};
const UNITS: Readonly<Record<string, string>> = { string: " characters", array: " items" };
const FORMATS: Readonly<Record<string, string>> = {
  url: "a web address",
  datetime: "an ISO time",
  date: "a day such as 2026-03-31",
  base64: "in base64",
};

/** What is wrong, as words that follow the field's name. A schema's own message comes before these. */
export function inPlainWords(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is missing";
  const quoted = (names: readonly unknown[]): string => names.map((each) => JSON.stringify(each)).join(", ");
  const limit = (origin: string, words: string, size: number | bigint): string =>
    `must ${origin in UNITS ? "have" : "be"} ${words} ${size}${UNITS[origin] ?? ""}`;
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? "of another kind"}`;
    case "too_big":
      return limit(issue.origin, issue.inclusive === false ? "under" : "at most", issue.maximum);
    case "too_small":
      if (issue.origin in UNITS && issue.minimum === 1) return "is empty";
      return limit(issue.origin, issue.inclusive === false ? "over" : "at least", issue.minimum);
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${quoted(issue.values)}`;
    case "unrecognized_keys":
      return `has no field ${quoted(issue.keys)}`;
    case "invalid_format":
      return issue.format in FORMATS ? `must be ${FORMATS[issue.format]}` : "is not in the right form";
    default:
      return "is not in the right form";
  }
}
