import { z } from "zod";
import { describeProblems, InputError, type Problem } from "../../errors.js";
import { type Assertion, assertionFault } from "../../scoring/assertions.js";
import { readJsonFile } from "./json-file.js";

const needsId = 'each assertion needs an "id".';
const literal = z.union([z.string(), z.number().transform(String)]);
const Checklist = z.object(
  {
    assertions: z.array(
      z.object(
        {
          id: z.union([z.string().trim().min(1, needsId).max(100), z.number().transform(String)], needsId),
          check: z.string('"check" must be text.').nullish(),
          type: z.string('"type" must be text.').trim().toLowerCase().nullish(),
          value: z.union([literal, z.array(literal)], '"value" must be text or a list of texts.').nullish(),
          fix: z.string('"fix" must be text.').nullish(),
        },
        'each assertion must be an object with an "id".',
      ),
      'a checklist needs an "assertions" list.',
    ),
  },
  'a checklist must be an object with an "assertions" list.',
);

export function readChecklist(text: string, path: string): { assertions: Assertion[]; warnings: Problem[] } {
  const { value, problemAt } = readJsonFile(text, path, Checklist);
  const faults: Problem[] = [];
  const warnings: Problem[] = [];
  const assertions = value.assertions.map(({ id, check, type, value: expected, fix }, index): Assertion => {
    const assertion = { id, check: check ?? null, type: type ?? null, value: expected ?? null, fix: fix ?? null };
    const at = (field: string, message: string): Problem =>
      problemAt(["assertions", index, field], `assertion "${id}" ${message}`);
    const fault = assertionFault(assertion);
    if (fault) faults.push(at(fault.field, fault.message));
    if (value.assertions.findIndex((other) => other.id === id) < index)
      faults.push(at("id", "is there twice. Ids must differ."));
    if (assertion.type === null)
      warnings.push(at("id", 'has no "type". Only assertions that code decides count toward a score.'));
    return assertion;
  });
  if (faults.length > 0) throw new InputError(describeProblems(path, faults));
  return { assertions, warnings };
}
