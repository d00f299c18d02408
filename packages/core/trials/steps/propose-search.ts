import { NoModelError } from "#core/base";
import type { Case } from "#core/formats";
import { addedLines } from "#core/memory";
import {
  type Candidate,
  corrections,
  hasWinner,
  rulesOf,
  type SkillState,
  type Stage,
  skillSays,
  type Trial,
} from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, conclude, end, whyUntestable } from "#core/trials";
import { makeCandidate, objectTo, type Rated, rate, search, shortfall, winsOver } from "#core/trials/editing";
import {
  ALPHA_FOR_LATER_CANDIDATES,
  casesOf,
  FALSE_PROMOTION_RATE,
  type TestSetup,
  unbiasedCases,
  winsNeeded,
} from "#core/trials/sandbox";
import { editRisks, readText } from "#core/workspace";

/** More would cost more for each edit, and choose no better among so few. */
const MAX_TRAINING_CASES = 10;

/** Has the editor reflect on the training cases that fail, and puts the best that it finds to the gate. */
export async function proposeSearch(team: Team, row: Row<Trial>, setup: TestSetup, state: SkillState): Promise<Stage> {
  const trial = row.value;
  const [first] = trial.candidates;
  const giveUp = (verdict: "indecisive" | "unchanged", reason: string, note = reason): Promise<Stage> =>
    first ? conclude(team, row, setup, note) : end(team, row, setup, { verdict, reason });

  const heldOut = (await unbiasedCases(team, trial, setup, state.split.heldOut)).filter(
    (key) => casesOf(setup, [key]).length > 0,
  );
  const alpha = first ? ALPHA_FOR_LATER_CANDIDATES : FALSE_PROMOTION_RATE;
  const untestable = whyUntestable(setup, winsNeeded(alpha));
  if (untestable && !first) return end(team, row, setup, untestable);
  if (heldOut.length < winsNeeded(alpha)) {
    const needs = `An edit by the editor needs a checklist and ${plural(2 * winsNeeded(alpha) - 1, "case")}.`;
    return giveUp("indecisive", `There is no new rule to try. ${needs}`, "");
  }
  try {
    await setup.editor.model.ready();
  } catch (error) {
    if (first && error instanceof NoModelError) return conclude(team, row, setup);
    throw error;
  }

  const training = casesOf(setup, state.split.training).slice(0, MAX_TRAINING_CASES);
  const { start, builtOn } = await startingPoint(team, setup, trial, training);
  if (start.failures.length === 0)
    return giveUp("unchanged", "No training case shows the mistake. Add cases that provoke it.", "");

  const known = {
    state,
    rules: await rulesOf(team.records, trial.skill),
    corrections: await corrections.findMany(team.records, trial.evidence),
  };
  const failed = first && !builtOn ? [addedLines(setup.file.text, await readText(team.blobs, first.content))] : [];
  const { best, steps, miss } = await search(setup, start, {
    training,
    // They could say again, in other words, what a person has turned down.
    checks: state.refusedLines.length > 0 ? "never" : first ? "after a miss" : "first",
    corrections: known.corrections,
    alreadyTried: failed.map((lines) => ({ lines, outcome: "It did not help." })),
    // A rule that has won must not be held up by what the editor adds to it.
    objectTo: (text) =>
      objectTo(setup, known, start.text, text) ?? (hasWinner(trial) ? editRisks(start.text, text)[0] : null) ?? null,
  });
  // The evidence stays open, for another editor or another correction to take up.
  if (steps.length === 0) return giveUp("indecisive", miss);
  // With a winner in hand, the gate isn't paid for an addition that wins too seldom to pass it.
  if (hasWinner(trial) && (winsOver(start, best) / training.length) * heldOut.length < winsNeeded(alpha) - 1)
    return conclude(team, row, setup);

  const finalist = await makeCandidate(team, setup, state, best.text, {
    origin: "editor",
    diagnosis: [...new Set(steps.map(({ diagnosis }) => diagnosis))].join(" "),
    steps,
    rules: trial.rules.flatMap((rule) => (skillSays(best.text, rule) ? rule.id : [])),
    cases: heldOut,
    alpha,
  });
  if (hasWinner(trial) && finalist.risks.length > (first?.risks.length ?? 0)) return conclude(team, row, setup);
  return advance(team, row, "sandbox", { candidates: [...trial.candidates, finalist] });
}

/** The skill with the rules in it if they won, or helped on the training cases; otherwise the skill as it is. */
async function startingPoint(
  team: Team,
  setup: TestSetup,
  trial: Trial,
  training: readonly Case[],
): Promise<{ start: Rated; builtOn?: Candidate }> {
  const [first] = trial.candidates;
  const current = await rate(setup, setup.file.text, training);
  if (first === undefined || first.decision?.finding === "worse") return { start: current };
  const withRules = await rate(setup, await readText(team.blobs, first.content), training);
  return hasWinner(trial) || !shortfall(current, withRules) ? { start: withRules, builtOn: first } : { start: current };
}
