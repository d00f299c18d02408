import { z } from "zod";
import { InputError } from "#core/base";
import { conflictsAmong, lineKey, standingLines } from "#core/memory";
import { allRules, getSkillState, isHeld, skillStates, type Trial, waitsForPerson } from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { withRefusals } from "#core/trials";
import { isForInstructions, refreshOffer } from "#core/trials/editing";
import { Workspace } from "#core/workspace";
import { dropChecksOf } from "./decide-proposal.js";
import { DecidedRules, decideRules, type RuleDecision } from "./decide-rules.js";
import { PlacedRules, placeRules } from "./place-rules.js";
import { Unplaced, unplaceRules } from "./unplace-rules.js";

export const RulesOutcome = z.object({
  ...DecidedRules.shape,
  placed: PlacedRules.shape.placed.default([]),
  trials: PlacedRules.shape.trials.default([]),
  unplaced: z
    .array(Unplaced)
    .default([])
    .describe("What became of the lines and checks of rules that were turned down."),
  opposed: z
    .array(z.object({ rule: z.string(), place: z.string() }))
    .describe("Lines of the standing instructions that say the opposite of a rule that was kept, as `path:line`."),
});
export type RulesOutcome = z.infer<typeof RulesOutcome>;

/**
 * Approving a rule takes it one step: a held one is released, a conflict is settled, and one that every agent is
 * already told goes into the standing instructions.
 */
export async function decideAndPlace(team: Team, decision: RuleDecision, by: string): Promise<RulesOutcome> {
  const all = await allRules(team.records);
  const named = decision.decision === "approve" && decision.rules !== "held" ? decision.rules : [];
  const conflicts = conflictsAmong(all, await standingLines(await Workspace.current(team)));
  const contested = conflicts.flatMap(({ newer, older }) => [newer.id, older.id]);
  const ready = named.filter((id) =>
    all.some((rule) => rule.id === id && isForInstructions(rule) && !isHeld(rule) && !contested.includes(id)),
  );
  const decided = await decideRules(team, decision, by);
  const opposed = conflicts.flatMap(({ newer, older }) =>
    older.place && named.includes(newer.id) ? { rule: newer.id, place: older.place } : [],
  );
  const rejected = decided.rules.filter(({ status }) => status === "rejected");
  const unplaced = await unplaceRules(team, rejected);
  await dropChecksOf(
    team,
    rejected.map(({ id }) => id),
  );
  if (ready.length > 0) return { ...decided, unplaced, opposed, ...(await placeRules(team, ready, by)) };
  await refreshOffer(team);
  return { ...decided, unplaced, opposed, placed: [], trials: [] };
}

/** Refuses to go on unless the offer waits, and holds each of these rules. */
export function checkOffered(offer: Trial, ids: readonly string[]): void {
  if (!waitsForPerson(offer)) throw new InputError(`Trial ${offer.id} is not waiting for a decision.`);
  const offered = offer.rules.map(({ id }) => id);
  const unknown = ids.find((id) => !offered.includes(id));
  if (unknown !== undefined)
    throw new InputError(
      `${offer.id} doesn't offer ${unknown}, so nothing was changed. It offers ${offered.join(", ")}.`,
    );
}

/** Keeps rules out of the standing instructions for good. Agents are still told them. */
export async function leaveOut(team: Team, offer: Trial, ids: readonly string[]): Promise<void> {
  const keys = offer.rules.filter(({ id }) => ids.includes(id)).map(({ text }) => lineKey(text));
  await retryOnConflict(async () => {
    const { state, row } = await getSkillState(team.records, offer.skill);
    await team.records.transact([
      skillStates.put(offer.skill, { ...state, refusedLines: withRefusals(state.refusedLines, keys) }, row),
    ]);
  });
  await refreshOffer(team);
}
