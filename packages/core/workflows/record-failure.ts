import { z } from "zod";
import { eventAbout, type Stage, type Trial } from "#core/records";
import type { Row } from "#core/store";
import { storeAndAnnounce, type Team } from "#core/teams";
import { parseJson, redact, shorten } from "#core/text";
import { settle } from "#core/trials";

export const Failure = z.object({ Error: z.string().nullish(), Cause: z.string().nullish() });

const LambdaError = z.object({ errorMessage: z.string() });

/** A caught error's cause is plain text in process, and JSON with a stack trace on AWS. */
export function readCause(failure: z.infer<typeof Failure> | undefined): string {
  const cause = failure?.Cause || `The step failed (${failure?.Error ?? "no cause given"}).`;
  return LambdaError.safeParse(parseJson(cause)).data?.errorMessage ?? cause;
}

export function asReason(cause: string): string {
  return shorten(redact(cause), 2000);
}

export async function recordFailure(team: Team, row: Row<Trial>, cause: string): Promise<Stage> {
  const { stage, skill } = row.value;
  const reason = asReason(cause);
  if (stage === "revert") {
    const event = eventAbout("revert.failed", row.value, reason);
    await storeAndAnnounce(team, event);
  }
  // Once an edit is live its verdict stands, and the stage is left for the tick or the next job to take up.
  if (stage === "revert" || stage === "check" || stage === "done") {
    team.progress.warn(`${skill}: ${reason}`);
    return "done";
  }
  return settle(team, row, "failed", reason, stage);
}
