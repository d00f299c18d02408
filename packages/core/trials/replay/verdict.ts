import { chanceOfGain } from "#core/base";
import { addResults } from "#core/checks";
import type { Decision, Proof } from "#core/records";
import { FALSE_PROMOTION_RATE, judgeCandidate, type PairedCase, winsNeeded } from "#core/trials/sandbox";
import type { Outcome } from "./moments.js";

export const FEWEST_CHATS = winsNeeded(FALSE_PROMOTION_RATE);
/** Winning all of these has a chance of 1 in 64, which a second test of a rule can still afford. */
const FIRST_CHATS = 6;
/** With these, a rule can lose one chat and still pass. */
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

/** Gives the actions of one sample at each of these chats, by their places in the list. */
export type Sampler = (places: readonly number[], sample: number) => Promise<Chat[]>;

/**
 * A sign test on chats. It looks at `FIRST_CHATS`, and at the rest only if those settle nothing, which together pass an
 * idle rule at most 10 times in 256. `spentBefore` is what an earlier test on fewer chats has used of the 5%.
 */
export async function judgeReplay(
  sampled: Sampler,
  plan: { chats: number; samples: number; spentBefore: number },
): Promise<Finding & { chats: Chat[]; decision: Decision; p: number; spentOnFew: number }> {
  const places = Array.from({ length: plan.chats }, (_, place) => place);
  const isFew = plan.chats < MOST_CHATS;
  const alpha = FALSE_PROMOTION_RATE - (isFew ? 0 : plan.spentBefore);
  const chats = await untilClear(sampled, places.slice(0, FIRST_CHATS), plan.samples);
  const tally = (sign: number): number => chats.filter((chat) => signOf(chat) === sign).length;
  const isSettled = Math.max(tally(1), tally(-1)) === FIRST_CHATS || Math.min(tally(1), tally(-1)) >= 2;
  if (!isSettled) chats.push(...(await untilClear(sampled, places.slice(FIRST_CHATS), plan.samples)));

  const signs = chats.map(signOf);
  const [p, ofLoss] = [chanceOfGain(signs), chanceOfGain(signs.map((sign) => -sign))];
  const found = p <= alpha ? "better" : ofLoss <= FALSE_PROMOTION_RATE ? "worse" : "indecisive";
  const decision = { ...judgeCandidate(chats.map(paired), alpha), wins: tally(1), losses: tally(-1), p };
  const couldHavePassed = isSettled || tally(1) + tally(-1) >= FEWEST_CHATS;
  const spentOnFew = isFew && couldHavePassed ? 2 ** -FEWEST_CHATS : plan.spentBefore;
  return {
    ...findingOf(found, chats, couldHavePassed),
    chats,
    decision,
    p: found === "worse" ? ofLoss : p,
    spentOnFew,
  };
}

/** A chat is sampled again while the versions tie there, or one was undecided. That favours neither, so the test stays exact. */
async function untilClear(sampled: Sampler, places: readonly number[], samples: number): Promise<Chat[]> {
  const chats = new Map(places.map((place): [number, Chat] => [place, { current: [], candidate: [] }]));
  const isUnclear = (chat: Chat): boolean =>
    signOf(chat) === 0 || [chat.current, chat.candidate].some((all) => all.at(-1)?.outcome === "undecided");
  for (let sample = 0; sample < samples; sample++) {
    const tied = [...chats].filter(([, chat]) => isUnclear(chat));
    const more = await sampled(
      tied.map(([place]) => place),
      sample,
    );
    for (const [index, [, chat]] of tied.entries()) {
      const { current = [], candidate = [] } = more[index] ?? {};
      // A reply that was an error leaves its partner with nothing to be compared to.
      if (current.length !== candidate.length) continue;
      chat.current.push(...current);
      chat.candidate.push(...candidate);
    }
  }
  return [...chats.values()].filter(({ current }) => current.length > 0);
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

export function signOf({ current, candidate }: Chat): number {
  return Math.sign(count(candidate, "pass") - count(current, "pass"));
}

/**
 * A change in how often the model gets down to the step says nothing of the mistake, so the failures must move too.
 * The question stays open for full runs only if the replay couldn't have passed, and so has used none of the 5%.
 */
function findingOf(finding: Decision["finding"], chats: readonly Chat[], couldHavePassed: boolean): Finding {
  const failures = (version: keyof Chat): number => chats.reduce((all, chat) => all + count(chat[version], "fail"), 0);
  const fewer = failures("current") - failures("candidate");
  if (finding === "better" && fewer > 0) return { finding, why: "" };
  if (finding === "worse" && fewer < 0) return { finding, why: "It made the mistake more likely." };
  const repeated = chats.filter(({ current }) => count(current, "fail") > 0);
  const attempted = repeated.filter(({ candidate }) => count(candidate, "undecided") < candidate.length);
  if ((couldHavePassed && finding === "indecisive") || attempted.length >= FEWEST_CHATS)
    return { finding: "indecisive", why: "Any difference could be chance." };
  const why =
    repeated.length < FEWEST_CHATS
      ? `The model made the mistake again in ${repeated.length === 0 ? "none" : `only ${repeated.length}`} of them, so replay can't decide.`
      : "With the rule the model seldom attempted the step, so replay can't decide.";
  return { finding: couldHavePassed ? "indecisive" : "open", why };
}

export function count(all: readonly Judged[], wanted: Outcome): number {
  return all.filter(({ outcome }) => outcome === wanted).length;
}

export function describeJudged(all: readonly Judged[]): string {
  const undecided = count(all, "undecided");
  return `${count(all, "pass")} right, ${count(all, "fail")} wrong${undecided > 0 ? `, ${undecided} undecided` : ""}`;
}
