import { contentId, type Model } from "#core/base";
import { excerpt, meaningOf } from "#core/checks";
import type { Proof } from "#core/records";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import type { Step } from "#core/traces";
import { Secrecy, type Version } from "./context.js";
import { findMoments, type Moments, type Search, type Subject } from "./find-moments.js";
import { brokenChecks, type Versions } from "./harm.js";
import { judgeAction, type Moment } from "./moments.js";
import { type Draw, Replayer, type Replaying } from "./replayer.js";
import {
  type Chat,
  describeJudged,
  FEWEST_CHATS,
  type Judged,
  judgeReplay,
  MOST_CHATS,
  type Sampler,
  signOf,
} from "./verdict.js";

const EXAMPLES = 3;

export function proofKey({ checks }: Pick<Subject, "checks">, { name, endpoint }: Model): string {
  return contentId("k", checks.map(meaningOf).sort(), name, endpoint);
}

/** A test that settled nothing is repeated once at most, on a full set of chats. More would pass any rule in the end. */
export function mayReplayAgain(earlier: Proof | undefined): boolean {
  return earlier === undefined || (["indecisive", "open"].includes(earlier.finding) && !earlier.isFinal);
}

export function isReplayDue(earlier: Proof | undefined, { failed }: Moments): boolean {
  return mayReplayAgain(earlier) && failed.length >= (earlier ? MOST_CHATS : FEWEST_CHATS);
}

/** For a rule that has too few moments to be tested, or has yet to be. */
export function unproved(
  { clock }: Team,
  subject: Subject,
  model: Model,
  { failed, withheld }: Pick<Moments, "failed" | "withheld">,
): Proof {
  const chats = failed.length + withheld;
  const reason =
    chats >= FEWEST_CHATS && failed.length < FEWEST_CHATS
      ? `Its check failed in ${plural(chats, "stored chat")}. Before those are replayed on ${model.name}, "darwin learn" must ask you.`
      : `It takes ${FEWEST_CHATS} chats with the mistake to prove it by replay, and ${chats} ${chats === 1 ? "is" : "are"} stored.`;
  return {
    rule: subject.id,
    text: subject.text,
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
    isFinal: false,
  };
}

/**
 * Tests a rule at the moments where its check failed, and if it wins, for harm where the checklist passed. Throws
 * `SliceEnded`.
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
  const known = earlier?.key === open.key && earlier.method !== null ? earlier : undefined;
  const isUnsettled = known?.finding === "indecisive" || known?.finding === "open";
  if (isUnsettled && !isReplayDue(known, moments)) return known;
  if (moments.failed.length < FEWEST_CHATS) return open;
  const spentBefore = isUnsettled ? known.spentOnFew : 0;

  const sampled = samplerOf(replayer, subject, moments.failed, versions);
  const verdict = await judgeReplay(sampled, { chats: moments.failed.length, samples: replayer.samples, spentBefore });
  const { chats, decision, p, spentOnFew } = verdict;
  const outcomes = (version: keyof Chat): string => describeJudged(chats.flatMap((each) => each[version]));
  let { finding, why } = verdict;
  if (finding === "better") {
    const bystanders = others.filter((check) => !subject.checks.includes(check));
    const firsts = moments.failed.slice(0, chats.length).flatMap((each) => each.slice(0, 1));
    const broken = [
      ...(await brokenChecks(replayer, versions, moments.passed, others)),
      ...(await brokenChecks(replayer, versions, firsts, bystanders)),
    ];
    if (broken.length > 0)
      [finding, why] = ["indecisive", `It helped, but it made ${[...new Set(broken)].join(" and ")} worse.`];
  }
  const figures = `${decision.wins} better, ${decision.losses} worse, p = ${Number(p.toPrecision(2))}`;
  const reason = [
    `${finding === "better" ? "Proved by replay of" : "Replayed"} ${plural(chats.length, "chat")}.`,
    why,
    `Without the rule: ${outcomes("current")}. With it: ${outcomes("candidate")} (by chat: ${figures}).`,
  ]
    .filter(Boolean)
    .join(" ");
  return {
    ...open,
    finding,
    reason,
    method: "replay",
    chats: chats.length,
    calls: replayer.calls,
    decision: { ...decision, finding: finding === "open" ? "indecisive" : finding, reason },
    examples: examplesOf(chats),
    spentOnFew,
    isFinal: moments.failed.length === MOST_CHATS,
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
      const fails = checks.some(
        (check) => check !== moment.check && judgeAction({ ...moment, check }, steps) === "fail",
      );
      return [
        [draw, { id: moment.check.id, outcome: fails ? "fail" : judgeAction(moment, steps), text: textOf(steps) }],
      ];
    }),
  );
}

/** A chat's samples go round its moments. */
export function drawAt(moments: readonly Moment[], version: Version, sample: number): Draw[] {
  const moment = moments[sample % moments.length];
  return moment ? [{ moment, version, sample }] : [];
}

/** Both versions are sampled afresh, since the moments were chosen for failing. */
function samplerOf(replayer: Replayer, subject: Subject, failed: readonly Moment[][], versions: Versions): Sampler {
  return async (places, sample) => {
    const [current = [], candidate = []] = [versions.current, versions.candidate].map((version) =>
      places.map((place) => drawAt(failed[place] ?? [], version, sample)),
    );
    // One version at a time, because servers reuse the work on a shared prefix.
    const judged = await judgeDraws(replayer, subject, [...current, ...candidate].flat());
    const found = (draws: readonly Draw[] = []): Judged[] => draws.flatMap((draw) => judged.get(draw) ?? []);
    return places.map((_, index) => ({ current: found(current[index]), candidate: found(candidate[index]) }));
  };
}

/** Any that got worse come first, so that the cut hides none of them. */
function examplesOf(chats: readonly Chat[]): Proof["examples"] {
  const rank = (chat: Chat): number => (signOf(chat) < 0 ? -2 : -signOf(chat));
  return chats
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ current, candidate }) => [current.at(-1), candidate.at(-1)])
    .flatMap(([before, after]) =>
      before && after
        ? {
            before: { text: before.text, outcome: before.outcome },
            after: { text: after.text, outcome: after.outcome },
          }
        : [],
    )
    .slice(0, EXAMPLES);
}

function textOf(steps: readonly Step[]): string {
  return excerpt(steps.map(({ text }) => text).join("; "));
}
