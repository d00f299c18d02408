import { z } from "zod";
import { describeProblems, InputError, type Problem } from "#core/base";
import type { Assertion } from "#core/checks";
import { readJsonFile } from "./json-file.js";
import { toAssertion, WrittenAssertion, withoutNotes } from "./written-assertion.js";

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
  const { value, problemAt } = readJsonFile(text, path, Checklist);
  const faults: Problem[] = [];
  const ids = new Set<string>();
  const assertions = value.assertions.map(({ id, ...written }, index): Assertion => {
    const at = (field: string, message: string): Problem =>
      problemAt(["assertions", index, field], `assertion "${id}" ${message}`);
    const { assertion, fault } = toAssertion(id, written);
    if (fault) faults.push(at(fault.field, fault.message));
    if (ids.has(id)) faults.push(at("id", "is there twice. Ids must differ."));
    ids.add(id);
    return assertion;
  });
  if (faults.length > 0) throw new InputError(describeProblems(path, faults));
  return { assertions };
}
