import { z } from "zod";
import { InputError } from "#core/base";
import { type Assertion, refusalOfType, refusalOfValue, splitAtCommas, TOOL_TYPES } from "#core/checks";
import { MAX_DEPTH } from "#core/text";
import { claimId, toAssertion, WrittenAssertion, withoutNotes } from "./checklist.js";
import { loadData, type ReadBeside, valueAt } from "./promptfoo-templates.js";
import { asCalls } from "./promptfoo-tools.js";

export type Place = readonly (string | number)[];

/** Records something that an import can't carry over. */
export type LeaveOut = (place: Place, message: string) => void;

/** Runs one step of an import. If it throws InputError, `what` is recorded as left out. */
export function attempt<T>(leaveOut: LeaveOut, place: Place, what: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    leaveOut(place, `${what}: ${error.message}.`);
    return undefined;
  }
}

/** Nested references can make the work grow exponentially. */
const MAX_FOLLOWED = 1000;

const Reference = z.object({ $ref: z.string() });
const Written = z.object(
  {
    ...WrittenAssertion.shape,
    type: z.string('it needs a "type".').trim().toLowerCase(),
    weight: z.number('"weight" must be a number.').nullish(),
    assert: z.array(z.unknown(), '"assert" must be a list.').nullish(),
  },
  'it must be an object with a "type".',
);

export interface PlacedAssertion {
  written: z.infer<typeof Written>;
  place: Place;
}

/** The assertions of an `assert` list, with references followed and sets opened. */
export function listAssertions(
  list: readonly unknown[],
  listPlace: Place,
  config: unknown,
  leaveOut: LeaveOut,
  followed: readonly string[] = [],
  count = { followed: 0 },
): PlacedAssertion[] {
  return list.flatMap((item, index) => {
    const place = [...listPlace, index];
    const skip = (message: string): [] => {
      leaveOut(place, message);
      return [];
    };
    const reference = Reference.safeParse(item).data?.$ref;
    const target = reference?.startsWith("#/") ? valueAt(config, reference.split("/").slice(1)) : undefined;
    if (reference !== undefined && (target === undefined || followed.includes(reference)))
      return skip(`an assertion refers to "${reference}", which is not an assertion in this file.`);
    if (reference !== undefined && (followed.length > MAX_DEPTH || ++count.followed > MAX_FOLLOWED))
      return skip("an assertion refers to too many others.");
    const { data: written, error } = Written.safeParse(withoutNotes(target ?? item));
    if (!written) return skip(`an assertion can't be read: ${error.issues[0]?.message}`);
    const { type, weight, threshold } = written;
    if (weight === 0) return skip(`an assertion of type "${type}" has weight 0, so it never fails in promptfoo.`);
    if (typeof weight === "number" && weight !== 1)
      skip(`the weight of an assertion of type "${type}": all count alike in Darwin.`);
    const hasThreshold = typeof threshold === "number";
    if (type.endsWith("llm-rubric") && hasThreshold)
      skip("the threshold of a rubric: Darwin's judge answers yes or no.");
    if (type !== "assert-set") return [{ written, place }];
    if (hasThreshold && threshold < 1)
      return skip('an "assert-set" has a threshold, and Darwin has no way to ask for only some of a set.');
    const trail = reference === undefined ? followed : [...followed, reference];
    return listAssertions(written.assert ?? [], [...place, "assert"], config, leaveOut, trail, count);
  });
}

/** A file of words has one on each line, or commas between them. */
function itemsIn(text: string): string[] {
  return text.split("\n").flatMap((line) => splitAtCommas(line) ?? line.trim());
}

export function usesVars({ written }: PlacedAssertion): boolean {
  const hasTag = (text: string, start: string, end: string): boolean =>
    text.includes(start) && text.includes(end, text.indexOf(start) + start.length);
  return [written.value]
    .flat()
    .some((item) => typeof item === "string" && (hasTag(item, "{{", "}}") || hasTag(item, "{%", "%}")));
}

/**
 * Converts a promptfoo assertion to one or more of Darwin's. If it can't, it records why and gives none.
 * `fill` renders a template.
 */
export function convertAssertion(
  ids: Set<string>,
  { written, place }: PlacedAssertion,
  fill: (template: string) => string,
  readBeside: ReadBeside,
  leaveOut: LeaveOut,
): Assertion[] {
  const isList = /contains-(?:any|all)$/.test(written.type);
  const filled = (item: unknown): unknown => {
    if (typeof item !== "string") return item;
    if (!item.startsWith("file://")) return fill(item);
    const loaded = loadData(fill(item), readBeside);
    return isList && typeof loaded === "string" ? itemsIn(loaded) : loaded;
  };
  const converted = attempt(leaveOut, place, `an assertion of type "${written.type}"`, () => {
    const given = refusalOfType(written.type) && !TOOL_TYPES.test(written.type) ? null : written.value;
    const value = z
      .json()
      .optional()
      .parse(Array.isArray(given) ? given.map(filled).flat(isList ? 1 : 0) : filled(given));
    const parts = (refusalOfValue(value) ? undefined : asCalls({ ...written, value })) ?? [{ value }];
    const made = parts.map((part) => toAssertion(claimId(written.type, ids), { ...written, ...part }));
    const fault = made.find((each) => each.fault)?.fault;
    if (!fault) return made.map(({ assertion }) => assertion);
    leaveOut(place, `an assertion ${(TOOL_TYPES.test(written.type) && refusalOfValue(value)) || fault.message}`);
    return [];
  });
  return converted ?? [];
}
