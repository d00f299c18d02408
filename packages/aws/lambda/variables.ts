import { z } from "zod";
import { DarwinError } from "#core/base";
import { parseJson } from "#core/text";
import type { Variable } from "../names.js";

export function variable(name: Variable): string {
  const value = process.env[name];
  if (value === undefined) throw new DarwinError(`${name} is not set for this function. Deploy the stack again.`);
  return value;
}

export function jsonVariable<T>(name: Variable, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(parseJson(variable(name)));
  if (error) throw new DarwinError(`${name} can't be read: ${z.prettifyError(error)}`);
  return data;
}
