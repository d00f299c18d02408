import { z } from "zod";
import { passRate, Tally, tallyOf } from "../scoring/tally.js";
import { plural } from "../text/wording.js";
import { chanceOfGain, sum } from "./statistics.js";

/** The most that one skill's sweep may risk a false promotion, over all its candidates together. */
export const FALSE_PROMOTION_RATE = 0.05;

/** What the first candidate leaves of that for those after it: just enough for six wins out of six. */
export const SECOND_SHARE = 1 / 64;

/** An assertion is worse beyond noise at this chance or less: four lost cases and none won. */
const WORSE_BEYOND_NOISE = 1 / 16;

/** One case on both versions. Its samples only steady its pass rates: the case is the unit. */
export const PairedCase = z.object({ current: z.array(Tally), candidate: z.array(Tally) });
export type PairedCase = z.infer<typeof PairedCase>;

export const Decision = z.object({
  finding: z.enum(["better", "worse", "indecisive"]),
  reason: z.string(),
  /** Sandbox scores from 0 to 100. */
  before: z.number(),
  after: z.number(),
  cases: z.int(),
  wins: z.int(),
  losses: z.int(),
  /** The chance of a gain this large from an edit that does nothing. */
  p: z.number(),
  assertions: z.array(z.object({ id: z.string(), before: Tally, after: Tally })),
});
export type Decision = z.infer<typeof Decision>;

/** The fewest winning cases that can pass a test at this level. */
export function winsNeeded(alpha: number): number {
  return Math.ceil(-Math.log2(alpha) - 1e-9);
}

export function judgeCandidate(cases: readonly PairedCase[], alpha: number): Decision {
  const ids = [...new Set(cases.flatMap(({ current }) => current.map(({ id }) => id)))];
  const gain = ({ current, candidate }: PairedCase, id: string): number =>
    passRate(tallyOf(candidate, id)) - passRate(tallyOf(current, id)) || 0;
  const gains = cases.map((each) => Number((sum(ids.map((id) => gain(each, id))) / ids.length).toFixed(9)));
  const figures = { ...summarise(cases, ids, gains), p: chanceOfGain(gains) };
  const { before, after, wins, losses, p } = figures;
  const result = `${before}% → ${after}% on ${plural(cases.length, "case")} (${wins} better, ${losses} worse, p = ${Number(p.toPrecision(2))})`;

  const worse = ids.filter((id) => chanceOfGain(cases.map((each) => -gain(each, id))) <= WORSE_BEYOND_NOISE);
  if (worse.length > 0)
    return { ...figures, finding: "worse", reason: `It made ${worse.join(" and ")} worse: ${result}.` };
  if (p <= alpha) return { ...figures, finding: "better", reason: `${result}.` };
  if (chanceOfGain(gains.map((each) => -each)) <= alpha)
    return { ...figures, finding: "worse", reason: `The score fell: ${result}.` };
  return { ...figures, finding: "indecisive", reason: `${result}. ${whatWouldSettle(gains, alpha)}` };
}

function summarise(
  cases: readonly PairedCase[],
  ids: readonly string[],
  gains: readonly number[],
): Omit<Decision, "finding" | "reason" | "p"> {
  const total = (version: keyof PairedCase, id: string): Tally => {
    const tallies = cases.map((each) => tallyOf(each[version], id));
    return { id, passed: sum(tallies.map(({ passed }) => passed)), total: sum(tallies.map((tally) => tally.total)) };
  };
  const score = (version: keyof PairedCase): number =>
    Math.round(
      (100 * sum(cases.map((each) => sum(each[version].map(passRate)) / each[version].length))) / cases.length,
    );
  return {
    before: score("current"),
    after: score("candidate"),
    cases: cases.length,
    wins: gains.filter((each) => each > 0).length,
    losses: gains.filter((each) => each < 0).length,
    assertions: ids.map((id) => ({ id, before: total("current", id), after: total("candidate", id) })),
  };
}

function whatWouldSettle(gains: readonly number[], alpha: number): string {
  if (gains.every((gain) => gain === 0)) {
    return "No assertion tells the two versions apart: add one that catches the mistake, and cases that provoke it.";
  }
  const typical = Math.max(...gains.map(Math.abs));
  let more = 1;
  while (chanceOfGain([...gains, ...Array<number>(more).fill(typical)]) > alpha) more++;
  return `That could be chance. It would take ${plural(more, "more case")} that the edit wins.`;
}
