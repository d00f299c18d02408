import { DarwinError, NO_MODEL, NoModelError } from "#core/base";
import { type Candidate, hasWinner, isSplit, type Trial } from "#core/records";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, end, type Step, whyUntestable } from "#core/trials";
import { casesOf, openSetup, type TestSetup, winsNeeded } from "#core/trials/sandbox";
import { readText } from "#core/workspace";

export function candidateInPlay({ id, candidates }: Trial): Candidate {
  const candidate = candidates.at(-1);
  if (candidate === undefined) throw new DarwinError(`Trial ${id} has no candidate.`);
  return candidate;
}

/** One sample of each case, and the rest only if the gate has had its first look and wants more. */
export function samplesOf({ sandbox }: TestSetup, { spentEarly }: Candidate): number {
  return spentEarly === null ? 1 : sandbox.samples;
}

/** The text of the rules' edit, if that has won and the candidate in play builds on it. */
export async function winningRules({ blobs }: Team, trial: Trial): Promise<string | undefined> {
  const [first] = trial.candidates;
  return first && hasWinner(trial) && candidateInPlay(trial).origin === "editor"
    ? readText(blobs, first.content)
    : undefined;
}

/** Runs the current skill and the candidate on the same cases. */
export const sandbox: Step = async (team, row) => {
  const setup = await openSetup(team, row.value);
  const candidate = candidateInPlay(row.value);
  const [cases, needed] = [casesOf(setup, candidate.cases), winsNeeded(candidate.alpha)];
  const { model, materials } = setup.sandbox;

  if (model.name === NO_MODEL) throw new NoModelError("No model is set.");
  const untestable = whyUntestable(setup, needed);
  if (untestable) return end(team, row, setup, untestable);
  if (row.value.kind === "new-skill" && cases.length < needed) {
    const reason = `Too few checks or cases could be drafted to test it against having no skill.`;
    return end(team, row, setup, { verdict: "not-sandboxed", reason });
  }
  if (cases.length === 0)
    return end(team, row, setup, { verdict: "not-sandboxed", reason: `To test the edit, ${whatIsLacking(setup)}.` });
  // A rule that is tried alone may be unable to win, and can still be found to do harm.
  if (cases.length < needed && !isSplit(row.value)) {
    const traces = cases.filter(({ recording }) => recording).length;
    const others = traces > 0 ? `, beside ${plural(traces, "trace")} that can be replayed` : "";
    const reason = `It takes ${needed} winning cases to rule out chance, and ${setup.skill.evalsPath} has ${plural(cases.length - traces, "case")}${others}.`;
    return end(team, row, setup, { verdict: "indecisive", reason });
  }
  for (const omission of materials.omissions([...setup.cases.values()]))
    team.progress.warn(`${setup.skill.name}: ${omission}`);

  const versions = [
    setup.file.text,
    (await winningRules(team, row.value)) ?? [],
    await readText(team.blobs, candidate.content),
  ];
  const evaluation = { versions: versions.flat(), cases, samples: samplesOf(setup, candidate) };
  return (await setup.evaluator.run("sandbox", evaluation)) ? advance(team, row, "score") : "sandbox";
};

function whatIsLacking({ skill, checklist, cases, evaluator }: TestSetup): string {
  if (cases.size > 0 && evaluator.rubrics.length > 0)
    return `set DARWIN_JUDGE_MODEL, or add checks with a "type" in ${skill.checklistPath}`;
  const lacking = [
    checklist.length === 0 && `checks in ${skill.checklistPath}`,
    cases.size === 0 && `cases in ${skill.evalsPath}`,
  ];
  return `add ${lacking.filter(Boolean).join(" and ")}`;
}
