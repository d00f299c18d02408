import { z } from "zod";
import { NotFoundError } from "#core/base";
import { findProposal, findTrial, reportProposal } from "#core/jobs/decide";
import {
  correctionsWithoutRule,
  InWords,
  inWords,
  ProposalReport,
  RuleStates,
  riskTestFor,
  Stopped,
  stoppedFor,
  timesBack,
  withChats,
  withStates,
} from "#core/memory";
import {
  Correction,
  chosenCandidate,
  corrections,
  currentName,
  fixedIn,
  getSkillState,
  isPassedOn,
  isProposalId,
  Recurrence,
  Rule,
  type Trial,
} from "#core/records";
import type { Team } from "#core/teams";
import { latestTrials, reportTrial, TrialReport } from "#core/trials";
import { showsIn } from "#core/watch";
import { Workspace } from "#core/workspace";
import { rulesAsOfNow } from "./boot.js";
import { diff } from "./history.js";

const TRIALS_SEARCHED = 200;

const Link = z.object({
  trial: TrialReport,
  assertions: z.array(z.string()).describe("Those that the edit improved in the sandbox."),
  recurrence: Recurrence.nullable().describe("Null unless the promotion is live."),
});

export const Why = z.object({
  corrections: z.array(
    Correction.pick({ id: true, date: true, source: true, agent: true, skill: true, error: true, fix: true }),
  ),
  rules: z.array(
    Rule.pick({ id: true, text: true, status: true, count: true, skills: true, risks: true }).extend(RuleStates.shape),
  ),
  withoutRule: z.string().optional().describe("For a correction that has made no rule: why, and what to do."),
  trials: z.array(Link).describe("Oldest first."),
  proposal: ProposalReport.nullable().describe("If the id is that of one which has not been kept."),
  stopped: z
    .array(Stopped.extend({ inWords: InWords }))
    .describe("For each rule that agents are told, that has a guard, or that has come back."),
  cameBack: z
    .boolean()
    .nullable()
    .describe(
      "Whether the mistake has been seen since. Null if not, for a rule that is not told or an edit that is not live.",
    ),
});
export type Why = z.infer<typeof Why>;

/** The chain that a correction, a rule or a trial is a link of. A skill's name stands for its latest edit. */
export async function why(team: Team, id: string): Promise<Why> {
  if (isProposalId(id)) return whyProposed(team, id, (rule) => why(team, rule));
  const { records } = team;
  const workspace = await Workspace.current(team);
  const trial =
    /^[cr]-/.test(id) && !workspace.findSkill(id)
      ? undefined
      : (await findTrial(team, (await diff(team, id)).id)).value;
  const correction = trial ? undefined : await corrections.find(records, id);
  // A repeat counts at once, and not only after the next consolidation.
  const { book, behind: unconsolidated } = await rulesAsOfNow(team, [], await riskTestFor(workspace));
  const ruleIds =
    trial?.rules.map((rule) => rule.id) ??
    (correction ? (unconsolidated.get(id) ?? correction.consolidated?.rules ?? []) : [id]);
  const found = ruleIds.flatMap((each) => book.get(each) ?? []);
  if (!trial && !correction && found.length === 0)
    throw new NotFoundError(`There is no ${id.startsWith("c-") ? "correction" : "rule"} ${id}.`);

  const isBehind = (each: Trial): boolean =>
    each.evidence.includes(id) || each.rules.some((rule) => ruleIds.includes(rule.id));
  const tried = trial
    ? [trial]
    : (await latestTrials(team, workspace, { skill: undefined, limit: TRIALS_SEARCHED, where: isBehind })).found;
  const trials = await Promise.all(tried.reverse().map((each) => linkOf(team, workspace, each)));
  const behind = new Set(
    [correction?.id ?? [], trial?.evidence ?? [], found.flatMap((rule) => rule.corrections)].flat(),
  );
  const stopped: Stopped[] = [];
  for (const rule of found.filter(({ status }) => status !== "latent"))
    stopped.push(await stoppedFor(team, workspace, rule));
  const live = trials.flatMap(({ recurrence }) => recurrence ?? []);
  const isWatched =
    live.length > 0 || (trial === undefined && found.some(isPassedOn) && !stopped.some((each) => each.awaitsPromotion));
  const chain = Why.parse({
    corrections: await corrections.findMany(records, [...behind]),
    rules: await withStates(workspace, found),
    withoutRule:
      correction && found.length === 0
        ? (await correctionsWithoutRule(team)).find((each) => each.id === id)?.reason
        : undefined,
    trials,
    proposal: null,
    stopped: [],
    cameBack: isWatched ? live.some(({ count }) => count > 0) : null,
  });
  return withOwnChats(team, { ...chain, stopped }, "all");
}

/** Chats are in a person's own store, so a folder that is logged in adds its own to what the server says. */
export async function withOwnChats(
  team: Team,
  chain: Omit<Why, "stopped"> & { stopped: readonly Stopped[] },
  which: "all" | "unshared",
): Promise<Why> {
  const counted = await Promise.all(chain.stopped.map((each) => withChats(team, each, which)));
  const isTold = ({ rule }: Stopped): boolean => chain.rules.some(({ id, state }) => id === rule && state === "active");
  const stopped = counted
    .filter((each) => isTold(each) || timesBack(each) > 0 || each.guards.length > 0)
    .map((each) => ({ ...each, inWords: inWords(each) }));
  return { ...chain, stopped, cameBack: stopped.some((each) => timesBack(each) > 0) || chain.cameBack };
}

/** A proposal that has been kept stands for its rule. */
export async function whyProposed(team: Team, id: string, whyOfRule: (id: string) => Promise<Why>): Promise<Why> {
  const { value } = await findProposal(team, id);
  const proposal = ["kept", "known"].includes(value.status) ? null : await reportProposal(team, value);
  if (value.ruleId !== null) return { ...(await whyOfRule(value.ruleId)), proposal };
  return { corrections: [], rules: [], trials: [], proposal, stopped: [], cameBack: null };
}

async function linkOf(team: Team, workspace: Workspace, trial: Trial): Promise<z.infer<typeof Link>> {
  const name = await currentName(team.records, workspace, trial.skill);
  const [skill, { state }] = [workspace.findSkill(name), await getSkillState(team.records, name)];
  const watch = state.promotions.find((each) => each.trial === trial.id && !each.awaitsMerge);
  const isGone =
    watch?.recurrence.count === 0 && trial.kind === "edit" && skill && !(await showsIn(team, skill, watch));
  return {
    trial: await reportTrial(team, trial),
    assertions: fixedIn(chosenCandidate(trial)),
    recurrence: watch && !isGone ? watch.recurrence : null,
  };
}
