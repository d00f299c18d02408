import { z } from "zod";
import { queueTakeIn, takeInLater } from "#core/applications/traces";
import { InputError, type RecordWrite, readInput, sha256 } from "#core/base";
import { chats, type Feedback, feedback } from "#core/records";
import { pointers, retryOnConflict } from "#core/store";
import type { Hosted, Team } from "#core/teams";
import { oneLine, scrub, shorten } from "#core/text";
import { listIn, ratingId, ratingIdsOf, ratings } from "./ratings.js";

const LONGEST_COMMENT = 2000;
const DELIVERIES_KEPT = 20;
/** A quiet team sees each score counted at once, and a busy one doesn't pay for a take-in with each. */
const TAKE_INS_A_MINUTE = 60;
const OTLP_TRACE_ID = /^(?!0+$)[\da-f]{32}$/;
const SCORE = "must be a number from 0 to 1";

export const NewFeedback = z.object({
  trace: z
    .string()
    .min(1)
    .max(100)
    .describe("An OTLP trace id in hex, which may be yet to arrive, or a stored chat's id."),
  score: z.number(SCORE).min(0, SCORE).max(1, SCORE).describe("From 0, bad, to 1, good."),
  comment: z
    .string()
    .nullish()
    .describe(`An end user's words. They are masked, and cut to ${LONGEST_COMMENT} characters.`),
});
export type NewFeedback = z.infer<typeof NewFeedback>;

export const FeedbackResult = z.object({
  id: z.string().describe("The trace's."),
  duplicate: z.boolean().describe("It changed nothing."),
});
export type FeedbackResult = z.infer<typeof FeedbackResult>;

/** The feedback that is still to be counted, by its trace's id. */
export const toCount = pointers("to-count");

/** For a request. The count is only hurried by the queue, as the tick makes it too. */
export async function receiveFeedback(
  hosted: Hosted,
  given: NewFeedback,
  keys: readonly string[] = [],
): Promise<FeedbackResult> {
  const result = await recordFeedback(hosted.team, given, keys);
  if (!result.duplicate) await queueTakeIn(hosted, TAKE_INS_A_MINUTE);
  return result;
}

/** A trace has one score. An OTLP evaluation event is told from the API's feedback by having a `name`, even a null one. */
export async function recordFeedback(
  team: Team,
  { name, ...given }: NewFeedback & { name?: string | null },
  keys: readonly string[] = [],
): Promise<FeedbackResult> {
  const { trace: typed, score, comment: words } = readInput(NewFeedback, given);
  const trace = await traceMeantBy(team, typed);
  const arrived: Feedback = {
    trace,
    score,
    comment: asText(words ?? "", LONGEST_COMMENT) || null,
    at: team.clock.now(),
    evaluator: name === undefined ? null : oneLine(asText(name ?? "", 100)),
    skill: null,
    deliveries: keys.map((key) => sha256(key)),
  };
  return retryOnConflict(async () => {
    const row = await feedback.get(team.records, trace);
    const known = row?.value.deliveries ?? [];
    if (arrived.deliveries.some((each) => known.includes(each))) return { id: trace, duplicate: true };
    const deliveries = [...known, ...arrived.deliveries].slice(-DELIVERIES_KEPT);
    if (row && !replaces(arrived, row.value)) {
      if (keys.length > 0) await team.records.transact([feedback.put(trace, { ...row.value, deliveries }, row)]);
      return { id: trace, duplicate: true };
    }
    const listed = row ? ratingIdsOf(row.value) : [];
    const comment = arrived.comment ?? (row?.value.score === score ? row.value.comment : null);
    await team.records.transact([
      feedback.put(trace, { ...arrived, comment, deliveries }, row),
      ...listed.flatMap((id) => (id === ratingId(null, arrived) ? [] : ratings.remove(id))),
      listIn(null, arrived),
      toCount.overwrite(trace, trace),
      takeInLater(team, [trace]),
    ]);
    return { id: trace, duplicate: false };
  });
}

/** For the transaction that gives a trace its skill. */
export async function countAgain({ records }: Team, trace: string): Promise<RecordWrite[]> {
  return (await feedback.get(records, trace)) ? [toCount.overwrite(trace, trace)] : [];
}

/** A sender may change its mind. Otherwise the API's word outranks an evaluator's, and among evaluators the lowest score. */
function replaces(next: Feedback, stored: Feedback): boolean {
  if (next.evaluator === stored.evaluator)
    return next.score !== stored.score || (next.comment !== null && next.comment !== stored.comment);
  return next.evaluator === null || (stored.evaluator !== null && next.score < stored.score);
}

async function traceMeantBy({ records }: Team, typed: string): Promise<string> {
  if (OTLP_TRACE_ID.test(typed.toLowerCase())) return typed.toLowerCase();
  if (await chats.get(records, typed)) return typed;
  throw new InputError(
    "trace is neither an OTLP trace id, which has 32 hex digits that are not all 0, nor a stored chat's id.",
  );
}

/** Masked and bounded, with nothing that a terminal would act on or that a reader wouldn't see. */
export function asText(words: string, length: number): string {
  // Cut well past the end first, so that masking is quick and still sees the whole of a secret that crosses it.
  const visible = words
    .slice(0, 5 * length)
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, "");
  return shorten(scrub(visible).trim(), length);
}
