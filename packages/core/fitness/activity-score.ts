import { addDays, daysFrom } from "#core/base";
import { plural } from "#core/text";
import { type Evidence, madeBy, since } from "./evidence.js";
import { type Measured, overAgents, unmeasured } from "./measured.js";
import { kept } from "./score.js";
import { MONTH, percent } from "./windows.js";

/** In a small team, one agent's thirty-first idle day would otherwise be a regression. */
const FADING_DAYS = 14;
const WEEKS = { recent: 4, usual: 8, fewestUsual: 2 };
const HOW_TO_SHOW_USE = 'Put outputs in outputs/<skill>/, keep .agents/PROJECT.md, or use "darwin activity".';

export function used({ agents, uses, now }: Evidence): Measured {
  if (uses.length === 0 || agents.length === 0) return unmeasured(HOW_TO_SHOW_USE);
  const values = agents.map(({ name }) => [name, freshness(madeBy(uses, name), now)] as const);
  const basis = `${values.filter(([, value]) => value === 100).length} of ${plural(values.length, "agent")} used in ${MONTH} days`;
  return overAgents(values, basis, (idle) => `Use or retire ${idle}.`);
}

/** By the middle week, so that one holiday or one rush moves nothing. */
export function rate({ uses, now }: Evidence): Measured {
  const known = Math.floor(daysFrom(uses[0]?.at ?? now, now) / 7);
  const weeks = Array.from({ length: Math.min(known, WEEKS.recent + WEEKS.usual) }, (_, week) => {
    const [from, to] = [addDays(now, -7 * (week + 1)), addDays(now, -7 * week)];
    return since(uses, from).filter(({ at }) => at <= to).length;
  });
  const [recent, usual] = [median(weeks.slice(0, WEEKS.recent)), median(weeks.slice(WEEKS.recent))];
  if (weeks.length < WEEKS.recent + WEEKS.fewestUsual || usual === 0)
    return unmeasured(uses.length > 0 ? "It needs six weeks of regular use." : HOW_TO_SHOW_USE);
  // A count that is within chance of the usual one is the usual one.
  const allowed = Math.min(usual, recent + Math.min(recent, Math.sqrt(usual)));
  return {
    value: percent(allowed, usual),
    basis: `${recent} uses in a typical week, against a usual ${usual}`,
    advice: "Find out why the agents are used less.",
  };
}

export function journals({ agents, uses, notes, now }: Evidence): Measured {
  const active = agents.filter(({ name }) => freshness(madeBy(uses, name), now) > 0);
  if (!notes.some(({ at }) => at !== null) || active.length === 0)
    return unmeasured('Have agents keep .agents/<name>.md, with entries headed "## YYYY-MM-DD - Title".');
  const values = active.map(({ name }) => [name, freshness(madeBy(notes, name), now)] as const);
  const basis = `${values.filter(([, value]) => value === 100).length} of ${plural(values.length, "used agent")} wrote a journal entry in ${MONTH} days`;
  return overAgents(values, basis, (silent) => `Have ${silent} write down what was learned.`);
}

/** 100 for 30 days after the last, and then fading to 0. */
function freshness(items: readonly { at: string | null }[], now: string): number {
  const last = items.reduce((latest, { at }) => (at !== null && at > latest ? at : latest), "");
  return last === ""
    ? 0
    : kept(100 * Math.max(0, Math.min(1, (MONTH + FADING_DAYS - daysFrom(last, now)) / FADING_DAYS)));
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[Math.floor((sorted.length - 1) / 2)] ?? 0) + (sorted[Math.floor(sorted.length / 2)] ?? 0)) / 2;
}
