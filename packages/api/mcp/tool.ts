import { z } from "zod";
import type { Route } from "../http/route.js";
import type { Client } from "../routes/client.js";

/** One definition serves both transports. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  /** When to call it. Some clients show the model only this until it looks the tool up. */
  cue?: string;
  /** On a service, it takes this route's role and body limit. */
  route: Pick<Route, "method" | "access" | "maxBytes">;
  /** It may reach the web, and calling it again does the work again. */
  isOpenWorld?: boolean;
  input: Input;
  output: Output;
  call(team: Client, input: z.output<Input>): Promise<z.output<Output>>;
  /** The result in words, for clients that don't pass on the structured one. */
  say(output: z.output<Output>): string;
}

export function tool<Input extends z.ZodObject, Output extends z.ZodObject>(
  definition: Tool<Input, Output>,
): Tool<Input, Output> {
  return definition;
}

/** A misnamed argument may hold the rule, so it is refused, and the agent is told the right names. */
export function argumentsOf<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `There is no argument ${issue.keys.join(" or ")}. The arguments are ${Object.keys(shape).join(", ")}.`
        : undefined,
  });
}
