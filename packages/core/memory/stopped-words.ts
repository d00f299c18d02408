import { z } from "zod";
import { plural } from "../text/wording.js";
import type { Period, Stopped } from "./stopped.js";

export const InWords = z.object({ verdict: z.string(), before: z.string(), after: z.string() });
export type InWords = z.infer<typeof InWords>;

/** Every screen shows these same sentences. */
export function inWords(stopped: Stopped): InWords {
  return { verdict: verdictOn(stopped), before: describePeriod(stopped.before), after: describePeriod(stopped.after) };
}

export function timesBack({ after }: Stopped): number {
  return after.failures + after.asked + after.corrections;
}

/** It claims no more than was looked at. */
function verdictOn(stopped: Stopped): string {
  const [times, { after }] = [timesBack(stopped), stopped];
  if (times > 0) return `It has come back ${plural(times, "time")}.`;
  if (after.checked > 0)
    return `It has not come back, in ${plural(after.checked, "chat or output", "chats or outputs")} that its check was run on.`;
  const unseen = stopped.isChecked
    ? "Its check has had nothing to run on since."
    : "It has no check, so only a person would notice.";
  return `Nobody has asked for it again. ${unseen}`;
}

function describePeriod({ chats, checked, failed, failures, asked, corrections }: Period): string {
  return [
    ...(checked > 0 ? [`its check failed ${plural(failures, "time")}, in ${failed} of ${checked}`] : []),
    `asked for ${plural(asked, "time")} in ${plural(chats, "chat")}`,
    `logged ${plural(corrections, "time")}`,
  ].join("; ");
}
