import { addDays, daysFrom, earlier, sum } from "#core/base";
import { addResults, type Tally } from "#core/checks";
import { plural } from "#core/text";
import { isSame } from "./agents.js";
import { PROVING_DAYS } from "./coherence-score.js";
import { type Evidence, madeBy, type RealOutput, since } from "./evidence.js";
import { type Measured, overAgents, unmeasured } from "./measured.js";
import { kept, mean } from "./score.js";
import { lately, MONTH, percent, QUARTER } from "./windows.js";

/** From a higher baseline, a single point of score would be many of progress. */
const HIGHEST_BASELINE = 80;
const PROVING_OUTPUTS = 5;
const HOW_TO_SCORE = 'Give a skill a checklist and outputs, and run "darwin score".';

interface SkillScore {
  name: string;
  baseline: number;
  score: number;
  /** With the sandbox's word for an edit that real use has not borne out yet. */
  claimed: number;
}

export function health(evidence: Evidence): Measured {
  const scores = skillScores(evidence);
  return overSkills(scores, (score) => score, `the mean score of ${plural(scores.length, "skill")} in real use`);
}

export function progress(evidence: Evidence): Measured {
  const scores = skillScores(evidence);
  return overSkills(scores, progressOf, `${plural(scores.length, "skill")} against the first score of each`);
}

/** 60 at the baseline, rising evenly to 100 at a full score and falling to 20 at none. */
export function progressOf(score: number, baseline: number): number {
  const level = Math.min(baseline, HIGHEST_BASELINE);
  return kept(score >= level ? 60 + (40 * (score - level)) / (100 - level) : 20 + (40 * score) / level);
}

export function uncorrected({ agents, uses, corrected, activities, outputs, now }: Evidence): Measured {
  const counted = lately(uses, now);
  const from = addDays(earlier(counted[0]?.at ?? now, addDays(now, -MONTH)), -1e-6);
  const isHeard = corrected.length + outputs.length > 0 || activities.some(({ feedback }) => feedback);
  if (counted.length === 0 || !isHeard)
    return unmeasured('It needs both uses and a way to object: "darwin correct", or "darwin activity --feedback".');
  // An agent whose uses are unknown has no share of these to answer for.
  const counting = corrected.filter(({ agent }) => agent === null || agents.some(({ name }) => isSame(name, agent)));
  const objections = since([...counting, ...activities.filter(({ feedback }) => feedback === "negative")], from).length;
  return {
    value: percent(Math.max(0, counted.length - objections), counted.length),
    basis: `${plural(objections, "objection")} in ${plural(counted.length, "use")}`,
    advice: '"darwin run" turns corrections into edits.',
  };
}

function overSkills(
  scores: readonly SkillScore[],
  pick: (score: number, baseline: number) => number,
  basis: string,
): Measured {
  if (scores.length === 0) return unmeasured(HOW_TO_SCORE);
  const values = scores.map(({ name, score, baseline }) => [name, pick(score, baseline)] as const);
  return {
    ...overAgents(values, basis, (lowest) => `Improve ${lowest}: "darwin status" shows how each stands.`),
    claimed: mean(scores.map(({ claimed, baseline }) => pick(claimed, baseline))),
  };
}

function skillScores({ agents, outputs, states, now }: Evidence): SkillScore[] {
  return agents.flatMap(({ name }) => {
    const own = madeBy(outputs, name).filter(({ results }) => results.length > 0);
    const state = states.get(name);
    const promotion = state?.promotions.findLast(
      ({ liveAt, awaitsMerge }) => !awaitsMerge && liveAt < now && daysFrom(liveAt, now) <= QUARTER,
    );
    const after = promotion ? since(own, promotion.liveAt) : [];
    const isProven =
      promotion &&
      after.length >= PROVING_OUTPUTS &&
      daysFrom(promotion.liveAt, after.at(-1)?.at ?? now) >= PROVING_DAYS;
    // Once a week of use has shown what the edited skill does, its older outputs no longer describe it.
    const score = scoreIn(lately(isProven ? after : own, now));
    if (score === null) return [];
    const promised = promotion && !isProven ? scoreOfTallies(promotion.sandbox.after) : null;
    return { name, score, baseline: state?.baseline ?? score, claimed: Math.max(score, promised ?? 0) };
  });
}

export function talliesOf(outputs: readonly RealOutput[]): Tally[] {
  return outputs.reduce<Tally[]>((tallies, { results }) => addResults(tallies, results), []);
}

export function scoreIn(outputs: readonly RealOutput[]): number | null {
  return scoreOfTallies(talliesOf(outputs));
}

export function scoreOfTallies(tallies: readonly Tally[]): number | null {
  return percent(sum(tallies.map(({ passed }) => passed)), sum(tallies.map(({ total }) => total)));
}
