import { z } from "zod";
import { addDays, daysFrom, sum } from "#core/base";
import { AFFINITY, baseLevel, phaseAffinity } from "#core/formats";
import { currentTransition } from "#core/records";
import { type Agent, isSame, madeBy } from "./agents.js";
import type { Evidence } from "./evidence.js";
import { changedAt } from "./project.js";
import { twoDecimals, weighted } from "./score.js";
import { latestOf, QUARTER, since } from "./windows.js";

const WEIGHTS = { usage: 0.4, affinity: 0.25, feedback: 0.2, freshness: 0.15 };
const USAGE = [
  [30, 0.5],
  [60, 0.3],
  [90, 0.2],
] as const;
const STANDINGS = [
  [80, "Active"],
  [60, "Stable"],
  [40, "Dormant"],
  [20, "Declining"],
] as const;

export const Relevance = z.object({
  agent: z.string(),
  score: z.number(),
  standing: z.enum(["Active", "Stable", "Dormant", "Declining", "Sunset"]),
  usage: z.number(),
  affinity: z.number().nullable(),
  feedback: z.number(),
  freshness: z.number().nullable(),
  lastUsed: z.string().nullable(),
});
export type Relevance = z.infer<typeof Relevance>;

/** Each agent's Relevance Score. There are none while nothing says who is used. */
export function relevanceOf(evidence: Evidence): Relevance[] {
  const { agents, uses, now } = evidence;
  if (uses.length === 0) return [];
  const own = agents.map(({ name }) => madeBy(uses, name));
  const counts = own.map((each) =>
    sum(USAGE.map(([days, weight]) => weight * since(each, addDays(now, -days)).length)),
  );
  const sorted = counts.toSorted((a, b) => b - a);
  const topQuartile = sorted[Math.ceil(sorted.length / 4) - 1] || sorted[0] || 1;
  return agents.map((agent, index) => {
    const parts = {
      usage: twoDecimals(Math.min(100, (100 * (counts[index] ?? 0)) / topQuartile)),
      affinity: affinityOf(evidence, agent),
      feedback: feedbackOf(evidence, agent),
      freshness: freshnessOf(evidence, agent),
    };
    const score = weighted(WEIGHTS, parts) ?? 0;
    return {
      agent: agent.name,
      score,
      standing: standingOf(score),
      ...parts,
      lastUsed: own[index]?.at(-1)?.at ?? null,
    };
  });
}

export function standingOf(score: number): Relevance["standing"] {
  return STANDINGS.find(([least]) => score >= least)?.[1] ?? "Sunset";
}

function affinityOf({ actions, project, now }: Evidence, { declared }: Agent): number | null {
  const phase = phaseAffinity(declared, currentTransition(actions, now)?.detail.to ?? null);
  const isDeclared = declared.affinity !== undefined || declared.projects !== undefined;
  const type = isDeclared ? AFFINITY[baseLevel(declared, project.signals?.projectType ?? null)] : null;
  return weighted({ phase: 0.6, type: 0.4 }, { phase: phase && 100 * phase, type: type && 100 * type });
}

/** Only feedback that was given as such counts. People correct the agents that they rely on most. */
function feedbackOf({ activities, now }: Evidence, { name }: Agent): number {
  const given = since(madeBy(activities, name), addDays(now, -QUARTER)).flatMap(({ feedback }) => feedback ?? []);
  const balance = sum(given.map((feedback) => (feedback === "positive" ? 1 : -1.5)));
  return given.length === 0 ? 50 : twoDecimals(Math.max(0, (100 * balance) / given.length));
}

function freshnessOf({ project, journals, notes, now }: Evidence, { name, skill }: Agent): number | null {
  const journal = [...journals].find(([agent]) => isSame(agent, name))?.[1];
  const last = latestOf([
    // A skill of unknown age is as old as Darwin has known it.
    skill && (changedAt(project, skill.path) ?? project.seen[skill.path]?.at ?? now),
    journal && changedAt(project, journal),
    ...madeBy(notes, name).map(({ at }) => at),
  ]);
  return last === null ? null : twoDecimals(Math.max(0, Math.min(100, 100 - 1.5 * Math.floor(daysFrom(last, now)))));
}
