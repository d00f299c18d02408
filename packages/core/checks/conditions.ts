import { z } from "zod";

function oneOrMore(name: string, what: string) {
  const needs = `"${name}" must be ${what}, or a list of them.`;
  const item = z.string(needs).min(1, needs);
  return z.union([item, z.array(item).min(1, needs)], needs).nullish();
}

function pattern(name: string) {
  const needs = `"${name}" must be a regular expression, as text.`;
  return z.string(needs).min(1, needs).nullish();
}

const narrowing = {
  without: oneOrMore("without", "a word").describe("A command counts only if it has none of these arguments."),
  matching: pattern("matching").describe(
    "A command counts only if its arguments match this pattern. For a call, its input must match.",
  ),
  message: pattern("message").describe("Only a git commit whose message matches this pattern counts."),
  withoutMessage: pattern("withoutMessage").describe(
    "Only a git commit whose message doesn't match this pattern counts.",
  ),
  branch: oneOrMore("branch", "a glob").describe("Only what was done on a git branch that matches this glob counts."),
  files: oneOrMore("files", "a glob").describe("Only edits of files that match this glob count."),
  before: oneOrMore("before", "a command").describe(
    "A command, such as git commit, that may run only after the value has. It is not for not-runs.",
  ),
  after: oneOrMore("after", "a tool's name").describe(
    "A call counts only once these tools were called, in this order.",
  ),
  skill: oneOrMore("skill", "a skill's name").describe("Only a call that loads this skill counts."),
};

const needsWhen = '"when" must be an action assertion, with a "type", a "value" and no "when" of its own.';

/** The fields that narrow an action assertion. Null is the same as leaving one out. */
export const Conditions = z.object({
  ...narrowing,
  when: z
    .object(
      {
        type: z.string(needsWhen).trim().toLowerCase(),
        value: z.union([z.string(), z.array(z.string())], needsWhen),
        ...narrowing,
        when: z.null(needsWhen).optional(),
      },
      needsWhen,
    )
    .nullish()
    .describe("Another action assertion. This one applies only if that holds, and otherwise passes."),
});
export type Conditions = z.infer<typeof Conditions>;
export type ConditionName = keyof Conditions;

export const CONDITION_NAMES = Conditions.keyof().options;

/** The conditions that are set, and no other field, always in the same order. */
export function conditionsOf(fields: Conditions): Conditions {
  const set = CONDITION_NAMES.flatMap((name) => (fields[name] == null ? [] : [[name, fields[name]]]));
  const { when } = fields;
  return {
    ...Object.fromEntries(set),
    ...(when && { when: { type: when.type, value: when.value, ...conditionsOf(when) } }),
  };
}
