import { z } from "zod";
import { InputError } from "#core/base";
import type { WrittenAssertion } from "./checklist.js";

type Calls = Pick<WrittenAssertion, "type" | "value" | "after" | "skill">;

// promptfoo's only wildcards are * and ?, and a glob would read more into other marks.
const Name = z
  .string()
  .trim()
  .regex(/^[^[\]{}()!|\\]+$/);
const Names = z.union([Name.transform((name) => [name]), z.array(Name).min(1)]);
const Matcher = z
  .object({
    name: Name.optional(),
    pattern: Name.optional(),
    type: z.literal("tool").optional(),
    min: z.number().optional(),
    max: z.number().optional(),
  })
  .transform(({ name, pattern, ...rest }) => ({ ...rest, name: pattern ?? name ?? "" }))
  .refine(({ name }) => name !== "");
const Steps = z.array(z.union([Name, Matcher.transform(({ name }) => name)])).min(1);
const Sequence = z.union([
  Steps,
  z.object({ mode: z.literal("in_order").optional(), steps: Steps }).transform(({ steps }) => steps),
]);

/**
 * The `calls` assertions that together ask what one of promptfoo's tool-call types asks. Undefined for another type.
 * Throws InputError for a form that they can't express.
 */
export function asCalls({ type, value, threshold }: WrittenAssertion): Calls[] | undefined {
  const isNegated = type?.startsWith("not-") ?? false;
  switch (type?.replace(/^not-/, "")) {
    case "trajectory:tool-used":
      return used(value, isNegated, 1, (names) => ({ value: names }));
    case "skill-used":
      // Here `max: 0` means "never" with or without `not-`.
      return used(value, isNegated && Matcher.safeParse(value).data?.max !== 0, 0, (skill) => ({ value: "*", skill }));
    case "trajectory:tool-sequence": {
      const after = read(Sequence, value, 'only a list of named tools, in the mode "in_order", can be checked');
      const last = after.pop() ?? "";
      return [{ type: isNegated ? "not-calls" : "calls", value: last, ...(after.length > 0 && { after }) }];
    }
    case "tool-call-f1": {
      if (isNegated || (threshold ?? 1) !== 1)
        throw new InputError("Darwin gives no partial scores, so it takes only a demand for exactly these tools");
      const list = typeof value === "string" ? value.split(",").filter((name) => name.trim()) : value;
      const names = read(Names, list, "it needs the names of tools");
      return [
        ...names.map((name) => ({ type: "calls", value: name })),
        { type: "not-calls", value: `!(${names.join("|")})` },
      ];
    }
    default:
      return undefined;
  }
}

/** In promptfoo a list demands all of its names, and with `not-` forbids each. */
function used(
  value: unknown,
  isNegated: boolean,
  minBesideMax: number,
  of: (names: string | string[]) => Calls,
): Calls[] {
  const given = read(z.union([Names, Matcher]), value, "it needs a name, a list of names or a pattern");
  if (Array.isArray(given))
    return isNegated ? [{ type: "not-calls", ...of(given) }] : given.map((name) => ({ type: "calls", ...of(name) }));
  const { name, max, min = max === undefined ? 1 : minBesideMax } = given;
  const isNever = min === 0 && max === 0;
  if (!isNever && (min !== 1 || max !== undefined))
    throw new InputError("Darwin checks whether a tool was called, and not how often");
  return [{ type: isNever === isNegated ? "calls" : "not-calls", ...of(name) }];
}

function read<T>(schema: z.ZodType<T>, value: unknown, otherwise: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new InputError(otherwise);
  return parsed.data;
}
