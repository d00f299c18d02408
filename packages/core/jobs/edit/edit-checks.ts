// A skill's assertions and cases, one at a time.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { Hash, InputError, NotFoundError } from "#core/base";
import { type Assertion, meaningOf } from "#core/checks";
import {
  caseKey,
  claimId,
  parseChecklist,
  readEvals,
  toAssertion,
  withAssertionField,
  withItemField,
  withoutAssertion,
  withoutItem,
} from "#core/formats";
import { redact } from "#core/text";
import { mergeChecks, withAssertions } from "#core/workspace";
import { type Editor, editFile } from "./save-files.js";

const ID_WORDS = 8;

const Words = z.string().trim().max(10_000).transform(redact);
export const Seen = z.object({
  from: Hash.optional().describe(
    "The file's version that you saw, from the skill's `versions`. By default, the latest.",
  ),
});
type Seen = z.infer<typeof Seen>;

export const NewAssertion = z.strictObject({
  check: Words.pipe(z.string().min(1)).describe("The question that it answers. With no type, a judge is asked it."),
  type: z.string().max(100).nullish(),
  // It comes from JSON. An OpenAPI operation can't hold z.json(), which is recursive.
  value: z.unknown().optional() as z.ZodOptional<z.ZodType<Assertion["value"], Assertion["value"]>>,
  fix: Words.nullish().describe("The rule to log when it fails. This ties it to the rule with those words."),
});
export const AssertionChange = NewAssertion.partial().extend(Seen.shape);

export const NewCase = z.strictObject({ prompt: z.string().trim().min(1).max(100_000).transform(redact) });
export const CaseChange = NewCase.extend(Seen.shape);

/** Gives its id. */
export async function addAssertion(editor: Editor, name: string, given: z.infer<typeof NewAssertion>): Promise<string> {
  const skill = editor.workspace.skill(name);
  const wanted =
    given.check
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.slice(0, ID_WORDS)
      .join("_")
      .slice(0, 60) ?? "check";
  const added = sound(toAssertion(wanted, given));
  const present = await editor.workspace.assertions(skill);
  const says = (each: Assertion): unknown[] => [meaningOf(each), each.check, each.fix];
  const same = present.find((each) => isDeepStrictEqual(says(each), says(added)));
  if (same) return same.id;
  const id = claimId(wanted, new Set(present.map((each) => each.id)));
  await editFile(editor, skill.checklistPath, (text) => withAssertions(skill, text || undefined, [{ ...added, id }]));
  return id;
}

/** Only the fields that are given change, so its conditions and its guard stay. */
export function changeAssertion(
  editor: Editor,
  name: string,
  id: string,
  { from, ...change }: z.infer<typeof AssertionChange>,
): Promise<void> {
  const path = editor.workspace.skill(name).checklistPath;
  const edit = (text: string): string => {
    sound(toAssertion(id, { ...assertionIn(text, path, id), ...change }));
    const next = Object.entries(change).reduce(
      (json, [field, value]) => withAssertionField(json, id, field, value === "" ? undefined : (value ?? undefined)),
      text,
    );
    // The file may spell it another way, as it does a rubric.
    if (!parseChecklist(next, path).assertions.some((each) => each.id === id))
      throw new InputError(`This change would break ${path}. Remove the check, and add it anew.`);
    return next;
  };
  return editFile(editor, path, edit, from);
}

export function removeAssertion(editor: Editor, name: string, id: string, { from }: Seen): Promise<void> {
  const path = editor.workspace.skill(name).checklistPath;
  return editFile(editor, path, (text) => withoutAssertion(text, assertionIn(text, path, id).id), from);
}

function assertionIn(text: string, path: string, id: string): Assertion {
  const found = text === "" ? undefined : parseChecklist(text, path).assertions.find((each) => each.id === id);
  if (found === undefined) throw new NotFoundError(`There is no check "${id}" in ${path}.`);
  return found;
}

function sound({ assertion, fault }: ReturnType<typeof toAssertion>): Assertion {
  if (fault?.field === "enforce") throw new InputError("A guard can't be left to a judge. Turn the guard off first.");
  if (fault) throw new InputError(`This check ${fault.message}`);
  return assertion;
}

/** Gives its key. */
export async function addCase(editor: Editor, name: string, { prompt }: z.infer<typeof NewCase>): Promise<string> {
  const skill = editor.workspace.skill(name);
  const checks = { checklist: [], cases: [{ id: 0, prompt, assertions: [] }], leftOut: [] };
  const edit = (text: string): string =>
    mergeChecks(skill, { checklist: undefined, evals: text || undefined }, checks).evals ?? text;
  await editFile(editor, skill.evalsPath, edit);
  return caseKey({ prompt });
}

/** Its files, variables and assertions stay. */
export function changeCase(
  editor: Editor,
  name: string,
  key: string,
  given: z.infer<typeof CaseChange>,
): Promise<void> {
  return editCase(editor, name, key, given, (text, at) => withItemField(text, at, "prompt", given.prompt));
}

export function removeCase(editor: Editor, name: string, key: string, seen: Seen): Promise<void> {
  return editCase(editor, name, key, seen, withoutItem);
}

/** A case that is there twice counts as one, so both change. */
function editCase(
  editor: Editor,
  name: string,
  key: string,
  { from }: Seen,
  change: (text: string, at: [string, number]) => string,
): Promise<void> {
  const path = editor.workspace.skill(name).evalsPath;
  const edit = (text: string): string => {
    const { cases = [], places = [] } = text === "" ? {} : readEvals(text, path);
    const own = cases.flatMap((each, index) => (caseKey(each) === key ? (places[index] ?? []) : []));
    if (own.length === 0) throw new NotFoundError(`That case is not in ${path} now.`);
    return own.reduceRight((json, place) => change(json, ["evals", place]), text);
  };
  return editFile(editor, path, edit, from);
}
