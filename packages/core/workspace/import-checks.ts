import { parse } from "jsonc-parser";
import { z } from "zod";
import type { Problem } from "#core/base";
import { type Assertion, meaningOf } from "#core/checks";
import {
  appendToList,
  type Case,
  type Checks,
  caseKey,
  casesByKey,
  claimId,
  type ReadBeside,
  readChecklist,
  readEvals,
  readPromptfoo,
} from "#core/formats";
import { plural, refuseDeepJson } from "#core/text";
import type { Skill } from "./workspace.js";

const Expected = z.object({ expected_output: z.union([z.string().min(1), z.array(z.unknown()).min(1), z.object({})]) });

/** Reads a promptfoo config, or skill-creator's evals.json, for the skill with this text. */
export function readChecks(text: string, path: string, readBeside: ReadBeside, skill = ""): Checks {
  const mayBeJson = /^\s*[{/]/.test(text);
  if (mayBeJson) refuseDeepJson(text, path);
  const data: unknown = mayBeJson ? parse(text) : null;
  if (typeof data !== "object" || data === null || !("evals" in data))
    return readPromptfoo(text, path, readBeside, skill);
  const { cases, leftOut } = readEvals(text, path);
  const note = (key: string, count: number, reason: string): Problem[] =>
    count === 0 ? [] : [{ line: null, message: `"${key}" of ${plural(count, "case")}: ${reason}.` }];
  const expecting = [data.evals].flat().filter((each) => Expected.safeParse(each).success);
  const naming = cases.filter(({ files }) => files);
  const notes = [
    ...note("expected_output", expecting.length, "only expectations and assertions are checked"),
    ...note("files", naming.length, "the paths are kept, and the files are yours to copy to the skill's folder"),
  ];
  return { checklist: [], cases, leftOut: [...leftOut, ...notes] };
}

/** The texts of a skill's two files. Undefined for one that isn't there. */
export interface CheckFiles {
  checklist: string | undefined;
  evals: string | undefined;
}

export interface Added {
  checklistAssertions: number;
  cases: number;
  caseAssertions: number;
}

/** Adds what the files lack, and changes nothing that they hold. Throws InputError if either is broken. */
export function mergeChecks(skill: Skill, files: CheckFiles, checks: Checks): CheckFiles & { added: Added } {
  const present = readChecklist(files.checklist ?? blank(skill, "assertions"), skill.checklistPath).assertions;
  const fresh = missingFrom(present, checks.checklist);
  const { text, ...added } = mergeCases(files.evals ?? blank(skill, "evals"), skill.evalsPath, checks.cases, [
    ...present,
    ...fresh,
  ]);
  return {
    checklist: fresh.length > 0 ? withAssertions(skill, files.checklist, fresh) : files.checklist,
    evals: added.cases + added.caseAssertions > 0 ? text : files.evals,
    added: { checklistAssertions: fresh.length, ...added },
  };
}

/** The checklist's text with these added, each under an id that is free. */
export function withAssertions(skill: Skill, checklist: string | undefined, added: readonly Assertion[]): string {
  const text = checklist ?? blank(skill, "assertions");
  const ids = new Set(readChecklist(text, skill.checklistPath).assertions.map(({ id }) => id));
  const written = added.map((assertion) => ({ id: claimId(assertion.id, ids), ...asWritten(assertion) }));
  return appendToList(text, ["assertions"], written);
}

function blank({ name }: Skill, list: string): string {
  return `${JSON.stringify({ skill_name: name, [list]: [] }, null, 2)}\n`;
}

function mergeCases(
  original: string,
  path: string,
  incoming: readonly Case[],
  checklist: readonly Assertion[],
): { text: string; cases: number; caseAssertions: number } {
  const { cases: present, places, leftOut } = readEvals(original, path);
  const lastId = present.reduce((most, { id }) => Math.max(most, Number(id) || 0), present.length + leftOut.length);
  const newCases: object[] = [];
  let [text, caseAssertions] = [original, 0];
  for (const [key, { prompt, files = [], contents = [], vars, assertions }] of casesByKey(incoming)) {
    const same = present.filter((each) => caseKey(each) === key);
    const known = [...checklist, ...same.flatMap((each) => each.assertions)];
    const fresh = missingFrom(known, assertions).map(asWritten);
    caseAssertions += fresh.length;
    if (same[0]) text = appendToList(text, ["evals", places[present.indexOf(same[0])] ?? 0, "assertions"], fresh);
    else
      newCases.push({
        id: lastId + newCases.length + 1,
        prompt,
        ...(vars && { vars }),
        ...(files.length + contents.length > 0 && { files: [...files, ...contents] }),
        ...(fresh.length > 0 && { assertions: fresh }),
      });
  }
  return { text: appendToList(text, ["evals"], newCases), cases: newCases.length, caseAssertions };
}

export function missingFrom<Each extends Assertion>(present: readonly Assertion[], incoming: readonly Each[]): Each[] {
  const seen = new Set(present.map(meaningOf));
  return incoming.filter((assertion) => !seen.has(meaningOf(assertion)) && seen.add(meaningOf(assertion)));
}

/** A check never arrives as a guard: a person turns that on. */
function asWritten({ id: _, enforce: __, ...fields }: Assertion): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}
