import pLimit from "p-limit";
import { openAppTrace } from "#core/applications/traces";
import { type Feedback, feedback } from "#core/records";
import { READS_AT_ONCE } from "#core/store";
import type { Team } from "#core/teams";
import type { Step, Trace } from "#core/traces";
import { LOW_SCORE } from "./ratings.js";

/** A score, with the turn that it was given to. */
export interface RatedTurn extends Feedback {
  turn: Trace;
  earlier: Step[];
  madeAt: string;
  version: string | null;
}

/** Those of the traces that are still stored, and whose score is still low. */
export async function ratedTurns(team: Team, ids: readonly string[]): Promise<RatedTurn[]> {
  const opened = await pLimit(READS_AT_ONCE).map(await feedback.findMany(team.records, ids), async (given) => {
    if (given.score >= LOW_SCORE) return [];
    const { record, conversation } = (await openAppTrace(team, given.trace)) ?? {};
    if (!record || !conversation) return [];
    const { trace, turnStart, startedAt } = conversation;
    const earlier = trace.steps.slice(0, turnStart).filter(({ type }) => type !== "context");
    const turn = { ...trace, steps: trace.steps.slice(turnStart) };
    return { ...given, turn, earlier, madeAt: startedAt, version: record.version };
  });
  return opened.flat();
}
