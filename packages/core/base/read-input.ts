import type { z } from "zod";
import { InputError } from "./errors.js";

/** Parses what a caller gave, or throws with a line for each problem. */
export function readInput<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  describe = ({ path, message }: z.core.$ZodIssue): string => `${path.join(".")}: ${message}`,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (error) throw new InputError(error.issues.map(describe).join("\n"));
  return data;
}
