import { z } from "zod";
import { skillPrefix } from "#core/applications/traces";
import { type Records, type RecordWrite, sum } from "#core/base";
import { type Feedback, feedback } from "#core/records";
import { type Row, Table, timeKey } from "#core/store";
import type { Team } from "#core/teams";

/** A skill's figure and its proposals go by this many of its latest scores. */
const SCORES_READ = 1000;
export const LOW_SCORE = 0.5;

/** Feedback as a list holds it, without its words. */
const Rating = z.object({
  trace: z.string(),
  at: z.string(),
  score: z.number(),
  /** The session's key, or else the trace's id. */
  session: z.string(),
  /** The editor has looked for its cause. */
  isRead: z.boolean().default(false),
  /** How many calls that held it have failed. */
  failures: z.int().default(0),
});
export type Rating = z.infer<typeof Rating>;

/** Each is in the team's list, whose skill is null, and once it is counted in its skill's too. */
export const ratings = new Table("feedback-by-time", Rating);

export function ratingId(skill: string | null, { at, trace }: Pick<Feedback, "at" | "trace">): string {
  return skillPrefix(skill) + timeKey(at, trace);
}

/** Each place where it is listed. */
export function ratingIdsOf(given: Feedback): string[] {
  return [...new Set([null, given.skill])].map((skill) => ratingId(skill, given));
}

export function listIn(skill: string | null, { trace, at, score }: Feedback, session = trace): RecordWrite {
  return ratings.overwrite(ratingId(skill, { at, trace }), { trace, at, score, session, isRead: false, failures: 0 });
}

/** Latest first. `after` is a `timeKey`. */
export function latestRatings(
  records: Records,
  skill: string | null,
  limit = SCORES_READ,
  after = "~",
): Promise<Row<Rating>[]> {
  const from = skillPrefix(skill);
  return ratings.list(records, { from, cursor: from + after, descending: true, limit });
}

/** A session's latest score stands for it. */
function onePerSession(rows: readonly Row<Rating>[]): Rating[] {
  const latest = new Map<string, Rating>();
  for (const { value } of rows) if (!latest.has(value.session)) latest.set(value.session, value);
  return [...latest.values()];
}

/** Latest first, and one for each session. */
export async function ratedTraces({ records }: Team, skill: string, limit: number): Promise<Feedback[]> {
  const latest = onePerSession(await latestRatings(records, skill)).slice(0, limit);
  return feedback.findMany(
    records,
    latest.map(({ trace }) => trace),
  );
}

/** However many replies one user marks down, they can't fill a prompt or use up the budget. */
const READ_IN_A_SESSION = 2;

export function unreadAmong(rows: readonly Row<Rating>[]): Row<Rating>[] {
  const seen = new Map<string, number>();
  return rows.filter(({ value: { session, score, isRead } }) => {
    if (score >= LOW_SCORE) return false;
    const place = (seen.get(session) ?? 0) + 1;
    seen.set(session, place);
    return !isRead && place <= READ_IN_A_SESSION;
  });
}

export const FeedbackFigures = z.object({
  sessions: z.int().describe(`How many sessions gave its latest ${SCORES_READ} scores.`),
  mean: z.number().describe("Of each session's latest score."),
  unread: z.int().describe("Low-scored traces that the editor model has yet to read."),
});
export type FeedbackFigures = z.infer<typeof FeedbackFigures>;

/** Null for a skill that nobody has rated. */
export async function feedbackFigures({ records }: Team, skill: string): Promise<FeedbackFigures | null> {
  const rows = await latestRatings(records, skill);
  const scores = onePerSession(rows).map(({ score }) => score);
  if (scores.length === 0) return null;
  const mean = Math.round((100 * sum(scores)) / scores.length) / 100;
  return { sessions: scores.length, mean, unread: unreadAmong(rows).length };
}
