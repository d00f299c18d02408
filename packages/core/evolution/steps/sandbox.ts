import { z } from "zod";
import { DarwinError, NoModelError } from "../../errors.js";
import { NO_MODEL } from "../../ports.js";
import { scoreOutput } from "../../scoring/assertions.js";
import { addResults, type Tally } from "../../scoring/tally.js";
import { putDocument } from "../../store/format.js";
import { plural } from "../../text/wording.js";
import { readText } from "../../workspace/snapshot.js";
import { openBench, promptsOf } from "../bench.js";
import { PairedCase, winsNeeded } from "../gate.js";
import { settle } from "../settle.js";
import { type Candidate, isSplit, type Trial } from "../trial.js";
import { advance, type Step } from "./step.js";

export const Results = z.array(PairedCase);

export function candidateInPlay({ id, candidates }: Trial): Candidate {
  const candidate = candidates.at(-1);
  if (candidate === undefined) throw new DarwinError(`Trial ${id} has no candidate.`);
  return candidate;
}

/** Runs the current skill and the candidate on the same cases. */
export const sandbox: Step = async (team, row) => {
  const bench = await openBench(team, row.value);
  const { skill, assertions } = bench;
  const candidate = candidateInPlay(row.value);
  const prompts = promptsOf(bench, candidate.cases);
  if (bench.sandbox.model.name === NO_MODEL) throw new NoModelError("No model is set.");
  const lacking = [
    assertions.length === 0 && `assertions with a "type" in ${skill.checklistPath}`,
    prompts.length === 0 && `cases in ${skill.evalsPath}`,
  ].filter(Boolean);
  if (lacking.length > 0) return settle(team, row, "not-sandboxed", `To test the edit, add ${lacking.join(" and ")}.`);
  const needed = winsNeeded(candidate.alpha);
  // A rule that is tried alone may be unable to win, and can still be found to do harm.
  if (prompts.length < needed && !isSplit(row.value)) {
    const reason = `It takes ${needed} winning cases to rule out chance, and ${skill.evalsPath} has ${plural(prompts.length, "case")}.`;
    return settle(team, row, "indecisive", reason);
  }
  const versions = [bench.file.text, await readText(team.blobs, candidate.content)];
  const finished = await bench.sandbox.run(`${row.value.skill}: sandbox`, versions, prompts);
  return finished ? advance(team, row, "score") : "sandbox";
};

/** Scores the sandbox's replies. A case counts only when both versions have a result for it. */
export const score: Step = async (team, row) => {
  const bench = await openBench(team, row.value);
  const candidate = candidateInPlay(row.value);
  const edited = await readText(team.blobs, candidate.content);
  const tally = async (skill: string, prompt: string): Promise<Tally[]> =>
    (await bench.sandbox.repliesTo(skill, prompt)).reduce<Tally[]>(
      (all, reply) => addResults(all, scoreOutput(bench.assertions, reply)),
      [],
    );
  const cases: PairedCase[] = [];
  for (const prompt of promptsOf(bench, candidate.cases)) {
    const paired = { current: await tally(bench.file.text, prompt), candidate: await tally(edited, prompt) };
    // An assertion that couldn't be decided might be the one that got worse.
    if (paired.current.length === bench.assertions.length && paired.candidate.length === bench.assertions.length)
      cases.push(paired);
  }
  if (cases.length * 2 < candidate.cases.length) {
    const reason = `Only ${cases.length} of ${plural(candidate.cases.length, "case")} could be scored on both versions.`;
    return settle(team, row, "failed", `${reason} Check the patterns in ${bench.skill.checklistPath}.`, "sandbox");
  }
  const scored = { ...candidate, results: await putDocument(team.blobs, cases) };
  return advance(team, row, "gate", { candidates: row.value.candidates.with(-1, scored) });
};
