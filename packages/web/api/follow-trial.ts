import type { TrialReport } from "#core/trials";
import type { Call } from "./queries.js";

const POLL_MS = 400;
const MOST_POLLS = 150;

/** A promotion or a revert is only started by its call. Throws if it ends in failure, or doesn't end. */
export async function followTrial(call: Call, started: TrialReport): Promise<TrialReport> {
  let trial = started;
  for (let polls = 0; !trial.finished; polls++) {
    if (polls === MOST_POLLS)
      throw new Error("The server has not finished this yet. The edit's page shows where it stands.");
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    trial = await call("getTrial", { params: { id: trial.id } });
  }
  if (trial.revert?.failure) throw new Error(trial.revert.failure);
  if (trial.verdict === "failed") throw new Error(trial.reason);
  return trial;
}
