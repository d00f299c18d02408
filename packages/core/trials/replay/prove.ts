import { attainedLevel, contentId, type Model } from "#core/base";
import { addResults, excerpt, meaningOf, passRate } from "#core/checks";
import type { Decision, Proof } from "#core/records";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import type { Step } from "#core/traces";
import {
  ALPHA_FOR_LATER_CANDIDATES,
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  type PairedCase,
  winsNeeded,
} from "#core/trials/sandbox";
import { Secrecy } from "./context.js";
import { findMoments, MOST_CHATS, type Moments, type Search, type Subject } from "./find-moments.js";
import { brokenChecks, type Versions } from "./harm.js";
import { judgeAction, type Moment, type Outcome } from "./moments.js";
import { type Draw, Replayer, type Replaying } from "./replayer.js";

export const FEWEST_CHATS = winsNeeded(FALSE_PROMOTION_RATE);
const EXAMPLES = 3;

/** One action of the model's, as the rule's checks found it. */
export interface Judged {
  /** The id of the moment's check. */
  id: string;
  outcome: Outcome;
  text: string;
}

type Chat = Record<keyof Versions, Judged[]>;

export function proofKey({ checks }: Pick<Subject, "checks">, { name, endpoint }: Model): string {
  return contentId("k", checks.map(meaningOf).sort(), name, endpoint);
}

/** For a rule that has too few moments to be tested, or has yet to be. */
export function unproved({ clock }: Team, subject: Subject, model: Model, { failed, withheld }: Moments): Proof {
  const chats = failed.length + withheld;
  const reason =
    chats >= FEWEST_CHATS && failed.length < FEWEST_CHATS
      ? `Its check failed in ${plural(chats, "stored chat")}. Before those are replayed on ${model.name}, "darwin learn" must ask you.`
      : `It takes ${FEWEST_CHATS} chats with the mistake to prove it by replay, and ${chats} ${chats === 1 ? "is" : "are"} stored.`;
  return {
    rule: subject.id,
    finding: "open",
    reason,
    method: null,
    model: model.name,
    at: clock.now(),
    chats,
    calls: 0,
    decision: null,
    examples: [],
    key: proofKey(subject, model),
    spentOnFew: 0,
  };
}

/**
 * Tests a rule at the moments where its check failed, and if it wins, for harm where the checklist passed. Throws
 * `SliceEnded`. A rule is tested once on a few chats and once more on `MOST_CHATS`, and the two share the 5%.
 */
export async function proveByReplay(
  replaying: Replaying,
  search: Search,
  versions: Versions,
  earlier: Proof | undefined,
): Promise<Proof> {
  const { workspace, subject, others } = search;
  const moments = await findMoments(replaying.team, search);
  const secrecy = await Secrecy.of(workspace, Object.values(versions), [subject.text, ...subject.said]);
  const replayer = new Replayer(replaying, secrecy);
  const open = unproved(replaying.team, subject, replayer.model, moments);
  const spentBefore = earlier?.key === open.key ? earlier.spentOnFew : 0;
  if (moments.failed.length < FEWEST_CHATS) return { ...open, spentOnFew: spentBefore };

  const isFew = moments.failed.length < MOST_CHATS;
  const alpha = FALSE_PROMOTION_RATE - (isFew ? ALPHA_FOR_LATER_CANDIDATES : spentBefore);
  const { chats, decision, spent } = await testChats(replayer, subject, moments.failed, versions, alpha);
  const counts = countsOf(chats);
  let { finding, why } = findingOf(decision, chats, spent);
  if (finding === "better") {
    const bystanders = others.filter((check) => !subject.checks.includes(check));
    const firsts = moments.failed.flatMap((each) => each.slice(0, 1));
    const broken = [
      ...(await brokenChecks(replayer, versions, moments.passed, others)),
      ...(await brokenChecks(replayer, versions, firsts, bystanders)),
    ];
    if (broken.length > 0) [finding, why] = ["indecisive", `But it made ${[...new Set(broken)].join(" and ")} worse.`];
  }
  const figures = `${decision.wins} better, ${decision.losses} worse, p = ${Number(decision.p.toPrecision(2))}`;
  const reason = [
    `${finding === "better" ? "Proved by replay of" : "Replayed"} ${plural(chats.length, "chat")}.`,
    `Without the rule: ${counts.current}. With it: ${counts.candidate} (by chat: ${figures}).`,
    why,
  ]
    .join(" ")
    .trim();
  return {
    ...open,
    finding,
    reason,
    method: "replay",
    chats: chats.length,
    calls: replayer.calls,
    decision: { ...decision, finding: finding === "open" ? "indecisive" : finding, reason },
    examples: examplesOf(chats),
    spentOnFew: isFew ? spent : spentBefore,
  };
}

/** Judges each draw by its moment's check. It fails too if it breaks another of the rule's. */
export async function judgeDraws(
  replayer: Replayer,
  { checks }: Pick<Subject, "checks">,
  draws: readonly Draw[],
): Promise<Map<Draw, Judged>> {
  const taken = await replayer.actions(draws);
  return new Map(
    draws.flatMap((draw) => {
      const [{ moment }, steps] = [draw, taken.get(draw)];
      if (steps === undefined) return [];
      const fails = checks.some((check) => check !== moment.check && judgeAction({ ...moment, check }, steps) === "fail");
      return [[draw, { id: moment.check.id, outcome: fails ? "fail" : judgeAction(moment, steps), text: textOf(steps) }]];
    }),
  );
}

/** A chat's samples go round its moments. */
export function drawsFor(moments: readonly Moment[], version: string, samples: number): Draw[] {
  return Array.from({ length: samples }).flatMap((_, sample) => {
    const moment = moments[sample % moments.length];
    return moment ? { moment, version, sample } : [];
  });
}

async function testChats(
  replayer: Replayer,
  subject: Subject,
  failed: readonly Moment[][],
  { current, candidate }: Versions,
  alpha: number,
): Promise<{ chats: Chat[]; decision: Decision; spent: number }> {
  const sampled = async (samples: number): Promise<Chat[]> => {
    const draws = failed.map((each) => ({
      current: drawsFor(each, current, samples),
      candidate: drawsFor(each, candidate, samples),
    }));
    // One version at a time, because servers reuse the work on a shared prefix.
    const all = [...draws.flatMap((each) => each.current), ...draws.flatMap((each) => each.candidate)];
    const judged = await judgeDraws(replayer, subject, all);
    const found = (own: readonly Draw[]): Judged[] => own.flatMap((draw) => judged.get(draw) ?? []);
    return draws
      .map((each) => ({ current: found(each.current), candidate: found(each.candidate) }))
      .filter((each) => each.current.length > 0 && each.candidate.length > 0);
  };
  const first = await sampled(1);
  const early = replayer.samples > 1 ? judgeEarly(first.map(paired), alpha) : { spent: 0 };
  if ("finding" in early && findingOf(early, first, alpha).finding === early.finding)
    return { chats: first, decision: early, spent: alpha };
  const spentEarly = "spent" in early ? early.spent : attainedLevel(first.map(gainOf), alpha);
  const chats = await sampled(replayer.samples);
  return {
    chats,
    decision: judgeCandidate(chats.map(paired), alpha, spentEarly),
    spent: spentEarly + attainedLevel(chats.map(gainOf), alpha - spentEarly),
  };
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

function gainOf({ current, candidate }: Chat): number {
  const rate = (all: readonly Judged[]): number => passRate({ id: "", passed: count(all, "pass"), total: all.length });
  return rate(candidate) - rate(current);
}

/**
 * A change in how often the model gets down to the step says nothing of the mistake, so the failures must move too.
 * The question stays open for full runs only if the replay couldn't have passed, and so has used none of the 5%.
 */
function findingOf(
  { finding }: Decision,
  chats: readonly Chat[],
  spent: number,
): { finding: Exclude<Proof["finding"], "idle">; why: string } {
  const failures = (version: keyof Versions): number => chats.reduce((all, chat) => all + count(chat[version], "fail"), 0);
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

function countsOf(chats: readonly Chat[]): Record<keyof Versions, string> {
  return {
    current: describeJudged(chats.flatMap(({ current }) => current)),
    candidate: describeJudged(chats.flatMap(({ candidate }) => candidate)),
  };
}

/** Any that got worse come first, so that the cut hides none of them. */
function examplesOf(chats: readonly Chat[]): Proof["examples"] {
  const rank = (chat: Chat): number => (gainOf(chat) < 0 ? -2 : -gainOf(chat));
  return chats
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap(({ current: [before], candidate: [after] }) =>
      before && after
        ? { before: { text: before.text, outcome: before.outcome }, after: { text: after.text, outcome: after.outcome } }
        : [],
    )
    .slice(0, EXAMPLES);
}

function textOf(steps: readonly Step[]): string {
  return excerpt(steps.map(({ text }) => text).join("; "));
}
