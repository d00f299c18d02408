import { attainedLevel } from "#core/base";
import { addResults, passRate } from "#core/checks";
import type { Decision, Proof } from "#core/records";
import {
  ALPHA_FOR_LATER_CANDIDATES,
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  type PairedCase,
  winsNeeded,
} from "#core/trials/sandbox";
import type { Outcome } from "./moments.js";

export const FEWEST_CHATS = winsNeeded(FALSE_PROMOTION_RATE);
/** A clean sweep of these is well past the gate, and leaves room for one or two that show nothing. */
export const MOST_CHATS = 8;

/** One action of the model's, as the rule's checks found it. */
export interface Judged {
  /** The id of the moment's check. */
  id: string;
  outcome: Outcome;
  text: string;
}

/** One case: the actions at a chat's moments, without the rule and with it. */
export type Chat = Record<"current" | "candidate", Judged[]>;

interface Finding {
  finding: Exclude<Proof["finding"], "idle">;
  /** Empty for a win. */
  why: string;
}

/**
 * Looks at one sample of each chat, and at all of them only if that settles nothing. A rule may be tested once on a few
 * chats and again on `MOST_CHATS`, so the two tests share the false promotion rate.
 */
export async function judgeReplay(
  sampled: (samples: number) => Promise<Chat[]>,
  plan: { chats: number; samples: number; spentBefore: number },
): Promise<Finding & { chats: Chat[]; decision: Decision; spentOnFew: number }> {
  const isFew = plan.chats < MOST_CHATS;
  const alpha = FALSE_PROMOTION_RATE - (isFew ? ALPHA_FOR_LATER_CANDIDATES : plan.spentBefore);
  let chats = await sampled(1);
  const early = plan.samples > 1 ? judgeEarly(chats.map(paired), alpha) : { spent: 0 };
  let [decision, spent] = ["finding" in early ? early : undefined, alpha];
  if (decision === undefined || findingOf(decision, chats, alpha).finding !== decision.finding) {
    const spentEarly = "spent" in early ? early.spent : attainedLevel(chats.map(gainOf), alpha);
    chats = await sampled(plan.samples);
    decision = judgeCandidate(chats.map(paired), alpha, spentEarly);
    spent = spentEarly + attainedLevel(chats.map(gainOf), alpha - spentEarly);
  }
  return { ...findingOf(decision, chats, spent), chats, decision, spentOnFew: isFew ? spent : plan.spentBefore };
}

/** An undecided action is no pass. */
function paired({ current, candidate }: Chat): PairedCase {
  const tallies = (all: readonly Judged[]): PairedCase["current"] =>
    addResults(
      [],
      all.map(({ id, outcome }) => ({ id, result: outcome === "pass" ? "pass" : "fail" })),
    );
  return { current: tallies(current), candidate: tallies(candidate) };
}

export function gainOf({ current, candidate }: Chat): number {
  const rate = (all: readonly Judged[]): number => passRate({ id: "", passed: count(all, "pass"), total: all.length });
  return rate(candidate) - rate(current);
}

/**
 * A change in how often the model gets down to the step says nothing of the mistake, so the failures must move too.
 * The question stays open for full runs only if the replay couldn't have passed, and so has used none of the 5%.
 */
function findingOf({ finding }: Decision, chats: readonly Chat[], spent: number): Finding {
  const failures = (version: keyof Chat): number => chats.reduce((all, chat) => all + count(chat[version], "fail"), 0);
  const fewer = failures("current") - failures("candidate");
  if (finding === "better" && fewer > 0) return { finding, why: "" };
  if (finding === "worse" && fewer < 0) return { finding, why: "It made the mistake more likely." };
  const repeated = chats.filter(({ current }) => count(current, "fail") > 0);
  const attempted = repeated.filter(({ candidate }) => count(candidate, "undecided") < candidate.length);
  if (attempted.length >= FEWEST_CHATS) return { finding: "indecisive", why: "That could be chance." };
  const why =
    repeated.length < FEWEST_CHATS
      ? `The model made the mistake again in only ${repeated.length} of them, so replay can't decide.`
      : "With the rule the model seldom attempted the step, so replay can't decide.";
  return { finding: spent > 0 ? "indecisive" : "open", why };
}

export function count(all: readonly Judged[], wanted: Outcome): number {
  return all.filter(({ outcome }) => outcome === wanted).length;
}

export function describeJudged(all: readonly Judged[]): string {
  const undecided = count(all, "undecided");
  return `${count(all, "pass")} right, ${count(all, "fail")} wrong${undecided > 0 ? `, ${undecided} undecided` : ""}`;
}
