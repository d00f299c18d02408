import { z } from "zod";
import { didYouMean, InputError } from "../errors.js";
import { type Test, TYPES } from "./assertion-types.js";
import { refusalOfType, refusalOfValue } from "./refusals.js";

export interface Assertion {
  id: string;
  /** The question that it answers, for people. */
  check: string | null;
  /** Null for a question that code can't decide. */
  type: string | null;
  value: z.core.util.JSONType;
  /** The most edits that `levenshtein` allows. */
  threshold?: number;
  /** The Unicode form in which `equals` and `contains` compare. True is NFC. */
  normalizeUnicode?: boolean | "NFC" | "NFD" | "NFKC" | "NFKD";
  /** The rule to log when it fails. */
  fix: string | null;
}

export const AssertionResult = z.object({
  id: z.string(),
  result: z.enum(["pass", "fail", "error"]),
  reason: z.string().optional(),
  advisory: z.boolean().optional().describe("Judged, and its raters are not known to agree. Nothing is done on it."),
});
export type AssertionResult = z.infer<typeof AssertionResult>;

const tests = new WeakMap<Assertion, Test | undefined>();

function testOf(assertion: Assertion): Test | undefined {
  if (!tests.has(assertion)) tests.set(assertion, TYPES.get(assertion.type ?? "")?.(assertion));
  return tests.get(assertion);
}

const isNegated = ({ type }: Assertion): boolean => type?.startsWith("not-") ?? false;

/** What makes an assertion unusable, as words that follow its name. */
export function assertionFault(assertion: Assertion): { field: string; message: string } | null {
  const { type, value, check } = assertion;
  if (type === null) {
    if (value !== null) return { field: "value", message: 'has a "value" but no "type".' };
    return check?.trim() ? null : { field: "id", message: 'needs a "type", or a "check" that asks a question.' };
  }
  if (!TYPES.has(type)) {
    const names = [...TYPES.keys(), "llm-rubric"];
    const known = ` The types are ${names.filter((name) => !name.startsWith("not-")).join(", ")}, most with a "not-" form.`;
    return { field: "type", message: refusalOfType(type) ?? `has type "${type}".${didYouMean(type, names) || known}` };
  }
  const refusal = refusalOfValue(value);
  if (refusal) return { field: "value", message: refusal };
  try {
    testOf(assertion);
    return null;
  } catch (error) {
    if (error instanceof InputError) return { field: "value", message: error.message };
    throw error;
  }
}

export function scoreOutput(assertions: readonly Assertion[], output: string): AssertionResult[] {
  return assertions.map((assertion) => ({ id: assertion.id, ...decide(assertion, output) }));
}

function decide(assertion: Assertion, output: string): Omit<AssertionResult, "id"> {
  const test = testOf(assertion);
  if (test === undefined) return { result: "error", reason: "code can't decide it, so it is not counted" };
  // Nothing at all would pass every `not-` assertion.
  if (output.trim() === "") return { result: "error", reason: "the output is empty" };
  const held = test.holds(output);
  if (held === null) return { result: "error", reason: "matching this output took too long" };
  if ((held === true) !== isNegated(assertion)) return { result: "pass" };
  return { result: "fail", reason: typeof held === "string" ? held : `it ${demandOf(assertion)}` };
}

/** The share of decided assertions that passed, from 0 to 100. Null when none was decided. */
export function scoreOf(results: readonly AssertionResult[]): number | null {
  const decided = results.filter(({ result }) => result !== "error");
  return decided.length === 0
    ? null
    : Math.round((100 * decided.filter(({ result }) => result === "pass").length) / decided.length);
}

/** The rule that would have made an output pass. */
export function ruleFor(assertion: Assertion): string {
  return assertion.fix ?? `The reply ${demandOf(assertion)}.`;
}

function demandOf(assertion: Assertion): string {
  return `must ${isNegated(assertion) ? "not " : ""}${testOf(assertion)?.demand ?? `satisfy "${assertion.check}"`}`;
}
