import { z } from "zod";
import { describeProblems, InputError, type Problem } from "#core/base";
import { type Assertion, assertionFault, Conditions, conditionsOf, isAction, refusalOfValue } from "#core/checks";
import { readJsonFile } from "./data-file.js";

const Enforce = z.union([
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["block", "ask"])),
  z.literal(false).nullish(),
]);
const needsThreshold = '"threshold" must be a number, 0 or more.';

/** An assertion as a checklist, a case or a promptfoo config has it, without its id. */
export const WrittenAssertion = z.object({
  check: z
    .string('"check" must be text.')
    .nullish()
    .describe("The rule or the question, in words. With no type, a judge model answers it."),
  type: z
    .string('"type" must be text.')
    .trim()
    .toLowerCase()
    .nullish()
    .describe(
      "How code decides it, from the reply or from what the agent did. With llm-rubric, a judge answers the value.",
    ),
  value: z
    .json()
    .optional()
    .describe("What the type looks for: a text, a list, a pattern, a range, a schema, a command, a glob or a tool."),
  threshold: z
    .union([z.number(), z.string().regex(/\S/).transform(Number)], needsThreshold)
    .pipe(z.number(needsThreshold).min(0, needsThreshold))
    .nullish()
    .describe("The most edits that levenshtein allows (default 5)."),
  normalizeUnicode: z
    .union(
      [z.boolean(), z.enum(["NFC", "NFD", "NFKC", "NFKD"])],
      '"normalizeUnicode" must be true or a form such as "NFKC".',
    )
    .nullish()
    .describe("The Unicode form in which equals and contains compare. True is NFC."),
  ...Conditions.shape,
  fix: z
    .string('"fix" must be text.')
    .nullish()
    .describe("The rule that agents are told when it fails. It also ties the assertion to that rule."),
  // Checked with its assertion, so that one slip doesn't turn off the file's other guards.
  enforce: z
    .unknown()
    .optional()
    .describe('Makes it a guard. "block" refuses a call that breaks it, and "ask" puts the call to you.'),
  transform: z.unknown().optional(),
  contextTransform: z.unknown().optional(),
});
export type WrittenAssertion = z.infer<typeof WrittenAssertion>;

/** Drops conditions such as "message" unless this is an action assertion. Elsewhere they are the writer's own notes. */
export function withoutNotes(item: unknown): unknown {
  if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
  const type = WrittenAssertion.shape.type.safeParse(Reflect.get(item, "type")).data ?? null;
  if (isAction({ type })) return item;
  return Object.fromEntries(Object.entries(item).filter(([name]) => !Object.hasOwn(Conditions.shape, name)));
}

type Fault = ReturnType<typeof assertionFault>;

export function toAssertion(id: string, written: WrittenAssertion): { assertion: Assertion; fault: Fault } {
  const { check = null, type = null, value = null, fix = null, threshold, normalizeUnicode } = written;
  const assertion: Assertion = { id, check, type, value, ...conditionsOf(written), fix };
  const enforce = Enforce.safeParse(written.enforce);
  if (!enforce.success)
    return { assertion, fault: { field: "enforce", message: 'has an "enforce" that is not "block" or "ask".' } };
  if (enforce.data) assertion.enforce = enforce.data;
  const transform = (["transform", "contextTransform"] as const).find((field) => written[field]);
  if (transform) {
    const message = `has a "${transform}", which runs code. Darwin never runs code from a check.`;
    return { assertion, fault: { field: transform, message } };
  }
  if (type === "llm-rubric" || type === "not-llm-rubric") return fromRubric(assertion);
  if (type?.endsWith("levenshtein") && typeof threshold === "number") assertion.threshold = threshold;
  if (normalizeUnicode) assertion.normalizeUnicode = normalizeUnicode;
  return { assertion, fault: assertionFault(assertion) };
}

function fromRubric(assertion: Assertion): { assertion: Assertion; fault: Fault } {
  const rubric = assertion.value ?? assertion.check;
  const refusal = refusalOfValue(rubric);
  if (refusal || typeof rubric !== "string" || rubric.trim() === "")
    return { assertion, fault: { field: "value", message: refusal ?? 'needs a "value" with the rubric as text.' } };
  const check = assertion.type === "llm-rubric" ? rubric.trim() : `The output does not meet this: ${rubric.trim()}`;
  const judged = { ...assertion, type: null, value: null, check };
  return { assertion: judged, fault: assertionFault(judged) };
}

/** Where the count stopped, so that many claims of one id don't each start from 2. */
const lastNumbers = new WeakMap<Set<string>, Map<string, number>>();

/** The wanted id, or that with a number after it. It is added to those taken. */
export function claimId(wanted: string, taken: Set<string>): string {
  const last = lastNumbers.get(taken) ?? new Map<string, number>();
  let [id, number] = [wanted, last.get(wanted) ?? 1];
  while (taken.has(id)) id = `${wanted}-${++number}`;
  lastNumbers.set(taken, last.set(wanted, number));
  taken.add(id);
  return id;
}

const needsId = 'each assertion needs an "id".';
export const ChecklistItem = z.object(
  {
    id: z
      .union([z.string().trim().min(1, needsId).max(100), z.number().transform(String)], needsId)
      .describe("Its name in scores and logs. No two may be the same."),
    ...WrittenAssertion.shape,
  },
  'each assertion must be an object with an "id".',
);
export const Checklist = z.object(
  {
    $schema: z.unknown().optional().describe("Where an editor finds this schema."),
    skill_name: z.unknown().optional().describe("For people. The folder says which skill it is."),
    assertions: z
      .array(z.preprocess(withoutNotes, ChecklistItem), 'a checklist needs an "assertions" list.')
      .describe("What every output of the skill must meet."),
  },
  'a checklist must be an object with an "assertions" list.',
);

export function readChecklist(text: string, path: string): { assertions: Assertion[] } {
  const { assertions, faults } = parseChecklist(text, path);
  if (faults.length > 0) throw new InputError(describeProblems(path, faults));
  return { assertions };
}

/** The sound assertions, and what is wrong with the others. It throws only if the file has no checklist's shape. */
export function parseChecklist(text: string, path: string): { assertions: Assertion[]; faults: Problem[] } {
  const { value, problemAt } = readJsonFile(text, path, Checklist);
  const faults: Problem[] = [];
  const ids = new Set<string>();
  const assertions = value.assertions.flatMap(({ id, ...written }, index): Assertion[] => {
    const at = (field: string, message: string): Problem =>
      problemAt(["assertions", index, field], `assertion "${id}" ${message}`);
    const { assertion, fault } = toAssertion(id, written);
    if (fault) faults.push(at(fault.field, fault.message));
    if (ids.has(id)) faults.push(at("id", "is there twice. Ids must differ."));
    ids.add(id);
    return fault ? [] : [assertion];
  });
  return { assertions, faults };
}
