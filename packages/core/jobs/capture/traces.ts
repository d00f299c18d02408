import pLimit from "p-limit";
import { openCanaries } from "#core/applications/canary";
import { countAgain, countFeedback, followRenamedSkills, recordFeedback } from "#core/applications/feedback";
import { promptMatcher } from "#core/applications/prompts";
import {
  type AppTrace,
  answeredTurn,
  type Examine,
  hasTraces,
  queueTakeIn,
  type Sampler,
  type StoredSpans,
  samplerFor,
  shelveArrivals,
  storeTogether,
} from "#core/applications/traces";
import { type Assertion, scoreTrace } from "#core/checks";
import { checksIn } from "#core/memory";
import { canaryTests } from "#core/records";
import { dropQuotes, expireTraces, removeSession, removeTrace } from "#core/retention";
import { READS_AT_ONCE } from "#core/store";
import { audit, type Hosted, type Team } from "#core/teams";
import { plural } from "#core/text";
import type { Trace } from "#core/traces";
import { type Evaluation, evaluationsIn, refusedEvaluationsIn, type Span, sessionKeyOf } from "#core/traces/otlp";
import { settleCanaries } from "#core/trials";
import { type Skill, Workspace } from "#core/workspace";

/** In one request, where the last count. Each may be a write, and a batch can hold a hundred thousand. */
const EVALUATIONS_A_TRACE = 20;

/** All that becomes of the spans of one OTLP request before it is answered. */
export async function receiveSpans(hosted: Hosted, spans: readonly Span[]): Promise<StoredSpans> {
  const stored = await storeTogether(hosted, spans);
  // Each trace's evaluations go in turn, as they compete for one record.
  const byTrace = new Map<string, Evaluation[]>();
  for (const each of spans.flatMap(evaluationsIn))
    byTrace.set(each.trace, [...(byTrace.get(each.trace) ?? []), each].slice(-EVALUATIONS_A_TRACE));
  await pLimit(READS_AT_ONCE).map(byTrace.values(), async (evaluations) => {
    for (const each of evaluations) await recordFeedback(hosted.team, each);
  });
  await queueTakeIn(hosted, 1);
  const refused = spans.flatMap(refusedEvaluationsIn);
  return { rejected: stored.rejected + refused.length, why: stored.why ?? refused[0] ?? null };
}

/** Does all that follows from the traces and feedback that have arrived. It is safe to repeat, and to cut short. */
export async function takeInTraces(team: Team): Promise<void> {
  if (await countTraces(team)) await settleCanaries(team);
}

/** The same, for a job that may start no workflow. False for a team that has no traces. */
export async function countTraces(team: Team): Promise<boolean> {
  if (!(await hasTraces(team))) return false;
  const workspace = await Workspace.current(team);
  await followRenamedSkills(team, workspace);
  await shelveArrivals(team, await examinerFor(team, workspace));
  await countFeedback(team);
  await expireTraces(team);
  return true;
}

async function examinerFor(team: Team, workspace: Workspace): Promise<Examine> {
  const [match, canaries] = [await promptMatcher(team, workspace), await openCanaries(team)];
  const inCanary = (await canaryTests.values(team.records)).map(({ skill }) => skill);
  const scorers = new Map<string, { checks: Assertion[]; sample: Sampler }>();

  async function score(trace: AppTrace, skill: Skill, turn: Trace): Promise<void> {
    const scorer = scorers.get(skill.name) ?? {
      checks: await checksIn(team, workspace, skill),
      sample: await samplerFor(team, skill),
    };
    scorers.set(skill.name, scorer);
    const decided = scoreTrace(scorer.checks, turn).filter(({ result }) => result !== "error");
    const failed = decided.flatMap(({ id, result }) => (result === "pass" ? [] : id));
    if (decided.length > 0 && inCanary.includes(skill.name))
      await canaries.noteChecks(skill.name, trace.sessionKey, failed.length === 0, trace.storedAt);
    await scorer.sample(trace, failed);
  }

  return async (record, conversation) => {
    const { skill: name, version } = (await match(conversation)) ?? record;
    const [skill, turn] = [workspace.skills.find((each) => each.name === name), answeredTurn(conversation)];
    if (skill && turn && workspace.files.has(skill.checklistPath)) await score({ ...record, version }, skill, turn);
    return { skill: name, version, writes: record.shelf === "rated" ? await countAgain(team, record.id) : [] };
  };
}

/** Deletes one trace, or all of one session's, for good. Gives how many there were. */
export async function deleteTraces(
  { team, service }: Hosted,
  which: { id: string } | { session: string },
  by: string,
): Promise<number> {
  // Until then, a trace is in no session's list.
  if ("session" in which) await shelveArrivals(team, await examinerFor(team, await Workspace.current(team)));
  const deleted = await ("id" in which
    ? removeTrace(team, which.id.toLowerCase())
    : removeSession(team, sessionKeyOf(which.session)));
  if (deleted === 0) return 0;
  await dropQuotes(team);
  service.emptyLog?.();
  await audit(team, by, "purged", "id" in which ? `trace ${which.id}` : `${plural(deleted, "trace")} of a session`);
  return deleted;
}
