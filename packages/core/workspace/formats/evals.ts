import { z } from "zod";
import type { Assertion } from "../../checks/assertions.js";
import { refusalOfType } from "../../checks/refusals.js";
import { describeProblems, InputError, type Problem } from "../../errors.js";
import { contentId } from "../../hash.js";
import { readJsonFile } from "./json-file.js";
import { claimId, toAssertion, WrittenAssertion, withoutNotes } from "./written-assertion.js";

const CHECK_LISTS = ["expectations", "assertions"] as const;

const words = z.string().optional().catch(undefined);
const CaseAssertion = z.preprocess(
  (item) => (typeof item === "string" ? { text: item } : withoutNotes(item)),
  z
    .object(
      {
        id: z.union([z.string(), z.number()], '"id" must be a number or text.').nullish(),
        ...WrittenAssertion.shape,
        text: words,
        description: words,
        name: words,
      },
      'each expectation must be text, or an object with a "text" or a "type".',
    )
    .transform(({ text, description, name, ...written }) => ({
      ...written,
      check: (written.check ?? text ?? description ?? name)?.trim(),
    })),
);
const checkList = (name: string) =>
  z.preprocess(
    (list) => (typeof list === "string" ? [list] : (list ?? [])),
    z.array(CaseAssertion, `"${name}" must be a list.`),
  );

const needsPrompt = 'each case needs a "prompt" with some text.';
const needsPaths = '"files" must be a list of paths.';
const Evals = z.object(
  {
    evals: z.array(
      z.object(
        {
          id: z.union([z.string(), z.number()], '"id" must be a number or text.').nullish(),
          prompt: z.string(needsPrompt).regex(/\S/, needsPrompt),
          files: z.preprocess(
            (list) => (typeof list === "string" ? [list] : (list ?? [])),
            z.array(z.string(needsPaths), needsPaths),
          ),
          expectations: checkList("expectations"),
          assertions: checkList("assertions"),
        },
        needsPrompt,
      ),
      'this file needs an "evals" list.',
    ),
  },
  'this file must be an object with an "evals" list.',
);

export interface Case {
  id: string | number;
  prompt: string;
  /** The files that come with the prompt, as they are written. */
  files?: string[];
  /** Those that hold for this case alone, beside the checklist's. */
  assertions: Assertion[];
}

/** A case is known by its prompt and its files, so renumbering moves nothing. */
export function caseKey({ prompt, files = [] }: Pick<Case, "prompt" | "files">): string {
  return contentId("k", prompt.trim(), ...files);
}

/** A repeat counts once, with the assertions of both. */
export function casesByKey(cases: readonly Case[]): Map<string, Case> {
  const byKey = new Map<string, Case>();
  for (const each of cases) {
    const key = caseKey(each);
    byKey.set(key, { ...each, assertions: [...(byKey.get(key)?.assertions ?? []), ...each.assertions] });
  }
  return byKey;
}

export function readEvals(text: string, path: string): { cases: Case[]; warnings: Problem[] } {
  const { value, problemAt } = readJsonFile(text, path, Evals);
  const faults: Problem[] = [];
  const warnings: Problem[] = [];
  const [ids, prompts] = [new Set<string>(), new Set<string>()];
  const cases = value.evals.map((written, index): Case => {
    const id = written.id ?? index + 1;
    const files = written.files.map((name) => name.trim()).filter(Boolean);
    const key = caseKey({ prompt: written.prompt, files });
    if (prompts.has(key))
      warnings.push(problemAt(["evals", index], `case ${id} repeats an earlier prompt, so the two count as one.`));
    prompts.add(key);
    const items = CHECK_LISTS.flatMap((list) =>
      written[list].map((item, place) => ({ item, where: ["evals", index, list, place] })),
    );
    const assertions = items.flatMap(({ item, where }, place): Assertion[] => {
      // With its case in its id, an assertion can't be taken for another case's or the checklist's.
      const name = claimId(`case-${id}-${item.id ?? place + 1}`, ids);
      const at = (message: string, ...field: string[]): Problem =>
        problemAt([...where, ...field], `assertion "${name}" ${message}`);
      const { assertion, fault } = toAssertion(name, item);
      if (fault === null) return [assertion];
      if (!isOnlyWords(item)) {
        faults.push(at(fault.message, fault.field));
        return [];
      }
      warnings.push(
        at(
          item.check
            ? `has type "${item.type}" but no "value", so a judge answers it.`
            : "is blank, so it was left out.",
        ),
      );
      return item.check ? [{ ...assertion, type: null }] : [];
    });
    return { id, prompt: written.prompt, ...(files.length > 0 && { files }), assertions };
  });
  if (faults.length > 0) throw new InputError(describeProblems(path, faults));
  return { cases, warnings };
}

/** skill-creator's files often give an expectation a type of their own, such as "quality", which is only a label. */
function isOnlyWords({ type, value, check, transform, contextTransform }: WrittenAssertion): boolean {
  if ((value ?? transform ?? contextTransform ?? null) !== null) return false;
  return type ? Boolean(check) && refusalOfType(type) === undefined : check === "";
}
