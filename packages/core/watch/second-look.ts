import { addDays, chanceOfFewerPasses, daysFrom, type Model, sum } from "#core/base";
import { type Tally, tallyOf } from "#core/checks";
import type { Watch } from "#core/records";
import { plural } from "#core/text";
import { failuresAgainst, judgeBreaker } from "./breaker.js";

/** The harm that the evidence is weighed against: an edit that makes its errors this many times as frequent. */
const HARM = 3;
/** How much better the evidence must fit errors at the skill's usual rate than errors from such an edit. */
const ODDS_NEEDED = 1.5;
const WORSE_IN_RERUN = 0.05;
/** The runs of each version that one check gets. An agent with tools costs far more a run. */
const RERUNS = { plain: 24, withTools: 8 };
const HISTORY_DAYS = { least: 7, most: 28 };
/** A correction so soon after the revert may be about work that was done with the edit. */
const LATE_DAYS = 1;
const GRID = 100;

/** One check on fresh replies from both versions, to the requests behind some errors or to the skill's cases. */
export interface Rerun {
  errors: readonly string[];
  withEdit: Tally;
  without: Tally;
}

export interface Seen {
  revertedAt: string;
  /** Up to when the skill is known to have been used without the edit. */
  until: string;
  /** Of the outputs that were made without the edit, before its promotion or since its revert. */
  outputsWithout: readonly Tally[];
  /** When people corrected the skill, for other mistakes than the one which the edit mended. */
  correctedAt: readonly string[];
  /** The day of its first known correction. */
  knownSince: string | undefined;
  reruns: readonly Rerun[];
}

interface Evidence {
  errors: readonly string[];
  /** Above 1, it speaks for the edit. */
  odds: number;
  words: string;
}

/** Whether the errors that tripped a watch happen without its edit too, are its doing, or may be either. */
export function judgeSecondLook(
  watch: Watch,
  seen: Seen,
): { finding: "cleared" | "guilty" | "unknown"; reason: string } {
  const shown = seen.reruns.filter(({ withEdit, without }) => isReproduced(withEdit) && without.total > 0);
  const worse = shown.find(({ withEdit, without }) => chanceOfFewerPasses(withEdit, without) <= WORSE_IN_RERUN);
  if (worse) return { finding: "guilty", reason: `The edit causes them: ${fromRerun(worse).words}.` };

  const [rerun, inUse] = [shown.map(fromRerun), [...fromOutputs(watch, seen), ...fromCorrections(watch, seen)]];
  const { errors } = judgeBreaker(watch);
  // Much evidence on one error must not cover for the others.
  const explained = errors.filter((id) => {
    const [own = []] = [rerun, inUse]
      .map((all) => all.filter((each) => each.errors.includes(id)))
      .filter((all) => all.length > 0);
    return own.length > 0 && own.every(({ odds }) => odds > 1);
  });
  const all = [...rerun, ...inUse];
  const words = all.map((each) => each.words).join("; ");
  const odds = all.reduce((product, each) => product * each.odds, 1);
  return 2 * explained.length > errors.length && odds >= ODDS_NEEDED
    ? { finding: "cleared", reason: `The errors happen without it too: ${words}.` }
    : { finding: "unknown", reason: `Nothing shows that the errors happen as often without it: ${words}.` };
}

/** A sandbox that never shows an error with the edit doesn't see what real use saw, and can't speak for it. */
export function isReproduced(withEdit: Tally): boolean {
  return failed(withEdit) > 0;
}

/** The inputs that one check is rerun on, and how many replies each gets from each version. */
export function planRerun<Input>(
  all: readonly Input[],
  { hasTools, deterministic }: Pick<Model, "hasTools" | "deterministic">,
): { inputs: Input[]; samples: number } {
  const runs = hasTools ? RERUNS.withTools : RERUNS.plain;
  const inputs = all.slice(0, runs);
  return { inputs, samples: deterministic ? 1 : Math.ceil(runs / inputs.length) };
}

/** The earliest time whose outputs and corrections bear on a watch. */
export function historyStart({ liveAt }: Watch): string {
  return addDays(liveAt, -HISTORY_DAYS.most);
}

function fromRerun({ errors, withEdit, without }: Rerun): Evidence {
  return { errors, odds: oddsOfSameRate(withEdit, without), words: `in the sandbox, ${compared(withEdit, without)}` };
}

function fromOutputs(watch: Watch, { outputsWithout }: Seen): Evidence[] {
  const { suspect, failures } = failuresAgainst(watch);
  return suspect.map((id) => {
    const [withEdit, without] = [tallyOf(watch.production.after, id), tallyOf(outputsWithout, id)];
    return {
      errors: failures.flatMap(({ output, assertions }) => (assertions.includes(id) ? output : [])),
      odds: oddsOfSameRate(withEdit, without),
      words: `in real outputs, ${compared(withEdit, without)}`,
    };
  });
}

/** Given how many corrections there were in all, the share of them that fell under the edit is binomial. */
function fromCorrections(watch: Watch, { revertedAt, until, correctedAt, knownSince }: Seen): Evidence[] {
  const errors = judgeBreaker(watch).errors.filter((id) => !watch.failures.some(({ output }) => output === id));
  if (errors.length === 0) return [];
  const known = daysFrom(knownSince ?? watch.liveAt, watch.liveAt);
  const daysBefore = Math.min(HISTORY_DAYS.most, Math.max(HISTORY_DAYS.least, known));
  const [start, resumed] = [addDays(watch.liveAt, -daysBefore), addDays(revertedAt, LATE_DAYS)];
  const others = correctedAt.filter((at) => (at >= start && at < watch.liveAt) || (at > resumed && at <= until)).length;
  const days = {
    withEdit: Math.max(0, Math.min(daysFrom(watch.liveAt, revertedAt), daysFrom(watch.liveAt, watch.until))),
    without: daysBefore + Math.max(0, daysFrom(resumed, until)),
  };
  const growth = (HARM * days.withEdit + days.without) / (days.withEdit + days.without);
  const inDays = (count: number): string => `in ${plural(Math.max(1, Math.round(count)), "day")}`;
  return [
    {
      errors,
      odds: growth ** (errors.length + others) / HARM ** errors.length,
      words: `the skill had ${plural(errors.length, "correction")} ${inDays(days.withEdit)} with the edit, and ${others} ${inDays(days.without)} without, not counting mistakes that edits mended`,
    },
  ];
}

/**
 * The Bayes factor of one failure rate for both versions, against a rate that is `HARM` times as high with the edit. The
 * rate with the edit is uniform beforehand. Unlike a p-value, it holds though the breaker stopped at its third error.
 */
function oddsOfSameRate(withEdit: Tally, without: Tally): number {
  const logChance = (tally: Tally, rate: number): number =>
    failed(tally) * Math.log(rate) + tally.passed * Math.log(1 - rate);
  const rates = Array.from({ length: GRID }, (_, step) => (step + 0.5) / GRID);
  const logs = (factor: number): number[] =>
    rates.map((rate) => logChance(withEdit, rate) + logChance(without, rate / factor));
  const [same, harmful] = [logs(1), logs(HARM)];
  const peak = Math.max(...same, ...harmful);
  const total = (all: readonly number[]): number => sum(all.map((each) => Math.exp(each - peak)));
  return total(same) / total(harmful);
}

function failed({ passed, total }: Tally): number {
  return total - passed;
}

function compared(withEdit: Tally, without: Tally): string {
  return `${withEdit.id} failed ${failed(withEdit)} of ${withEdit.total} with the edit, and ${failed(without)} of ${without.total} without`;
}
