import { z } from "zod";
import { servedVersions } from "#core/applications/canary";
import { contentId, dayOf } from "#core/base";
import { outputs, queueOutput } from "#core/memory";
import { getSkillState } from "#core/records";
import { retryOnConflict, Table } from "#core/store";
import type { Team } from "#core/teams";
import type { Trace } from "#core/traces";
import type { Conversation } from "#core/traces/otlp";
import { promotionsBehind } from "#core/watch";
import type { Skill } from "#core/workspace";
import type { AppTrace } from "./app-trace.js";
import { noteRelapse } from "./relapses.js";

/**
 * For each version, so that the watch on a promotion need not wait for the next day. A judge is paid for each. They are
 * the first sessions of the UTC day, so traffic that differs by the hour biases the score.
 */
const OUTPUTS_A_DAY = 20;

/** By skill: the traces that became outputs on the latest day that any did. */
const samples = new Table(
  "app-trace-sample",
  z.object({
    day: z.string(),
    taken: z.array(z.object({ trace: z.string(), session: z.string(), version: z.string().nullable() })),
  }),
);

/** What checks look at. Undefined until the turn has ended in a reply, as its last span may be still to come. */
export function answeredTurn({ trace, turnStart }: Conversation): Trace | undefined {
  const steps = trace.steps.slice(turnStart);
  return steps.at(-1)?.type === "assistant" ? { ...trace, session: null, steps } : undefined;
}

/** The id that a trace has among its skill's outputs, if it was sampled. */
export function outputIdOf(skill: string, trace: string): string {
  return contentId("o", skill, trace);
}

/** Makes a trace one of its skill's real outputs, if the day's sample has room and lacks its session. */
export type Sampler = (trace: AppTrace, failed: readonly string[]) => Promise<void>;

export async function samplerFor(team: Team, skill: Skill): Promise<Sampler> {
  const { promotions } = (await getSkillState(team.records, skill.name)).state;
  const promoted = new Set([skill.hash, ...promotions.flatMap(({ from, to }) => [from, to])]);
  const candidates = (await servedVersions(team, skill)).filter((version) => !promoted.has(version));
  return async (trace, failed) => {
    const { version, storedAt } = trace;
    // A canary's candidate is judged by its own test, even if it has been promoted since.
    const isEarly = promotions.some(({ to, liveAt }) => to === version && storedAt < liveAt);
    if (isEarly || candidates.some((each) => each === version)) return;
    // Any other text may have a reverted edit in it, so it counts against no promotion.
    const known = version !== null && promoted.has(version) ? version : null;
    const isAdded = await retryOnConflict(() => addToSample(team, skill, { ...trace, version: known }));
    if (isAdded || failed.length === 0 || (await outputs.get(team.records, outputIdOf(skill.name, trace.id)))) return;
    await noteRelapse(team, skill, { ...trace, version: known }, failed);
  };
}

/** False if it was left out, or is in already. */
async function addToSample(
  team: Team,
  skill: Skill,
  { id, sessionKey, version, storedAt }: AppTrace,
): Promise<boolean> {
  const [row, day, session] = [await samples.get(team.records, skill.name), dayOf(storedAt, "UTC"), sessionKey ?? id];
  const taken = row?.value.day === day ? row.value.taken : [];
  const isFull = taken.filter((each) => each.version === version).length >= OUTPUTS_A_DAY;
  if ((row && day < row.value.day) || isFull || taken.some((each) => each.trace === id || each.session === session))
    return false;
  const output = outputIdOf(skill.name, id);
  // A trace that was removed may be sent again.
  if (await outputs.get(team.records, output)) return false;
  await team.records.transact([
    samples.put(skill.name, { day, taken: [...taken, { trace: id, session, version }] }, row),
    ...queueOutput(team, {
      id: output,
      skill: skill.name,
      name: `trace-${id}`,
      // Its words stay in the trace, and go when that does.
      content: await team.blobs.put(new Uint8Array()),
      trace: id,
      madeAt: storedAt,
      ...(await promotionsBehind(team, skill, { madeAt: storedAt, version })),
      results: null,
    }),
  ]);
  return true;
}
