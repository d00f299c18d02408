import { z } from "zod";
import { plural } from "#core/text";
import type { Period, Stopped } from "./stopped.js";

export const InWords = z.object({ verdict: z.string(), before: z.string(), after: z.string() });
export type InWords = z.infer<typeof InWords>;

/** Every screen shows these same sentences. */
export function inWords(stopped: Stopped): InWords {
  // Only a skill's own check is run on outputs.
  const unit = stopped.checks.length > 0 ? "chat" : "output";
  return {
    verdict: verdictOn(stopped, unit),
    before: describePeriod(stopped.before, unit),
    after: describePeriod(stopped.after, unit),
  };
}

export function timesBack({ after }: Stopped): number {
  return after.failures + after.asked + after.corrections;
}

/** It claims no more than was looked at. */
function verdictOn(stopped: Stopped, unit: string): string {
  const [times, { checked }] = [timesBack(stopped), stopped.after];
  if (times > 0) return `It has come back ${plural(times, "time")}.`;
  const undecided = stopped.checks.length > 0 ? stopped.after.chats - checked : 0;
  if (undecided > 0)
    return `It has not been seen again, but its check could not decide on ${undecided} of ${plural(stopped.after.chats, "chat")}.`;
  if (checked > 0) return `It has not come back, in ${plural(checked, unit)} that its check was run on.`;
  return stopped.isChecked
    ? "Nobody has asked for it again. Its check has had nothing to run on since."
    : "Nobody has asked for it again. It has no check, so only a person would notice.";
}

function describePeriod({ chats, checked, failed, failures, asked, corrections }: Period, unit: string): string {
  return [
    ...(checked > 0 ? [`its check failed ${plural(failures, "time")}, in ${failed} of ${plural(checked, unit)}`] : []),
    chats + asked > 0 ? `asked for ${plural(asked, "time")} in ${plural(chats, "chat")}` : "no chats",
    `logged ${plural(corrections, "time")}`,
  ].join("; ");
}
