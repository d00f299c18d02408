import type { Calls } from "#core/llm";
import type { Verdict } from "#core/records";
import type { Run, RunStanding } from "#core/teams";
import { plural } from "#core/text";
import type { Results } from "./jobs.js";

/** What a run is doing about one skill, or what that came to. */
export interface Part {
  skill: string;
  hasTrial?: boolean;
  step?: string;
  end?: Verdict | "drafted" | "canary" | "reverted" | "stopped";
  reason: string;
}

/** In the order in which they are told. */
const ENDS: Record<NonNullable<Part["end"]>, string> = {
  promoted: "improved",
  canary: "in a canary",
  "awaiting-approval": "left for a person to decide",
  drafted: "needed checks first",
  rejected: "had an edit rejected",
  reverted: "had an edit taken out",
  indecisive: "showed no clear gain",
  "not-sandboxed": "could not be tested",
  stopped: "stopped early",
  failed: "ran into an error",
  unchanged: "unchanged",
};

interface Facts extends Pick<Run, "state" | "failure"> {
  isOpen: boolean;
  results: Results | null;
  parts: readonly Part[];
  calls: Calls;
}

export function judgeRun(facts: Facts): RunStanding {
  const { state, failure, parts, calls } = facts;
  // Whoever cancelled a run knows why it stopped.
  const held = parts.filter(({ end }) => end === "failed" || (end === "stopped" && state !== "cancelled"));
  const causes =
    failure && state === "failed" ? [{ message: failure.message, skills: [] }] : grouped(held, calls.refusals);
  return { outcome: outcomeOf(facts), summary: summarise(facts), causes, modelCalls: calls.modelCalls };
}

/** A model's refusal is a cause even if no trial failed for it, and a trial may give it among other words. */
function grouped(parts: readonly Part[], refusals: readonly string[]): RunStanding["causes"] {
  const causes = new Map<string, string[]>(refusals.map((message) => [message, []]));
  for (const { skill, reason } of parts) {
    const message = refusals.find((each) => reason.includes(each)) ?? reason;
    causes.set(message, [...(causes.get(message) ?? []), skill]);
  }
  return [...causes].map(([message, skills]) => ({ message, skills }));
}

function outcomeOf({ state, isOpen, parts, calls, results }: Facts): RunStanding["outcome"] {
  if (state !== "done") return state;
  if (isOpen) return "running";
  const ends = parts.filter(({ end, hasTrial }) => hasTrial || end === "failed").map(({ end }) => end);
  const didOtherWork = (results?.scoring?.results ?? results?.calibration?.assertions ?? []).length > 0;
  if (ends.length > 0 && ends.every((end) => end === "failed") && !didOtherWork) return "failed";
  if (ends.includes("failed") || calls.refusals.length > 0) return "partly-failed";
  return ends.includes("stopped") ? "stopped" : "done";
}

function summarise({ state, isOpen, parts, results }: Facts): string {
  if (state === "queued") return "It waits its turn.";
  if (isOpen && state === "cancelled") return "It stops once the model calls under way have ended.";
  if (results === null) return isOpen ? "It is under way." : "It ended before it had any result.";
  const tested = parts.filter(({ hasTrial }) => hasTrial);
  const ended = tested.filter(({ end }) => end).length;
  if (isOpen) return `Testing ${plural(tested.length, "skill")}${ended > 0 ? `: ${ended} finished` : ""}.`;
  const counts = Object.entries(ENDS)
    .map(([end, words]) => ({ words, count: parts.filter((part) => part.end === end).length }))
    .filter(({ count }) => count > 0)
    .map(({ words, count }, index) => `${index === 0 ? plural(count, "skill") : count} ${words}`);
  const sentences = [jobInWords(results), counts.length > 0 && `${counts.join(", ")}.`];
  return sentences.filter(Boolean).join(" ") || "There was nothing new to do.";
}

function jobInWords({ run, sweep, scoring, consolidation, harvest, calibration, verification, push }: Results): string {
  const scored = (scoring?.results ?? run?.scored ?? []).length;
  if (scored > 0) return `Scored ${plural(scored, "output")}.`;
  if (sweep?.backup === null) return "This was a dry run.";
  if (consolidation) {
    const { rules, held, feedback } = consolidation;
    const proposed =
      feedback.proposals.length > 0 ? `Proposed ${plural(feedback.proposals.length, "rule")} from feedback. ` : "";
    return `${proposed}${plural(rules.length, "rule")} in force, and ${held.length} held.`;
  }
  if (harvest) return `Wrote ${harvest.report}.`;
  if (calibration) return `Measured ${plural(calibration.assertions.length, "judged check")}.`;
  if (verification)
    return verification.efs === null ? "Nothing is measured yet." : `The fitness score is ${verification.efs}.`;
  if (push) return "Merged the folder's files.";
  return (run ?? sweep)?.offer ? "Rules were offered for the standing instructions." : "";
}
