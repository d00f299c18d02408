import { z } from "zod";
import { contentId } from "#core/base";
import { describeAssertion } from "#core/checks";
import { ruleId as idOfRule } from "#core/formats";
import type { Asker } from "#core/llm";
import {
  Check,
  type Citation,
  chats,
  Feedback,
  isFromFeedback,
  Proof,
  Proposal,
  proofs,
  proposals,
} from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { gist, HIDDEN, MASK, plural, shorten } from "#core/text";
import { Place, placesIn } from "./chats.js";
import { COMPARED_AT_ONCE, type Comparison, compare, type Known } from "./compare.js";
import { eachTurnOnce } from "./find-rules.js";
import type { RiskTest } from "./rule-risks.js";

const KEPT_QUOTES = 200;
const HAS_MASK = "has a masked detail in it, which a correction of your own could spell out";

/** What a new proposal may repeat or contradict, beside other proposals. */
interface Existing {
  rules: readonly Known[];
  /** The lines of the instructions. Each id is `path:line`. */
  lines: readonly Known[];
}

/** Joins each proposal that was just found to the rule or proposal that it repeats. The rest wait for a person. */
export async function mergeProposals(team: Team, asker: Asker, existing: Existing, risksOf: RiskTest): Promise<void> {
  for (let isDone = false; !isDone; ) {
    isDone = await retryOnConflict(async () => {
      const rows = new Map((await proposals.list(team.records)).map((row) => [row.id, row]));
      const all = [...rows.values()]
        .flatMap(({ value }) => (isFromFeedback(value) ? [] : value))
        .sort((a, b) => firstAsked(a).localeCompare(firstAsked(b)));
      const found = all.filter(({ status }) => status === "found").slice(0, COMPARED_AT_ONCE);
      if (found.length === 0) return true;
      const settled = all.filter(({ status }) => status !== "found");
      const others = settled.filter(({ ruleId }) => !existing.rules.some(({ id }) => id === ruleId));
      const known = [...existing.rules, ...others.map(({ id, rule }) => ({ id, text: rule })), ...existing.lines];
      const compared = await compare(
        asker,
        found.map(({ rule }) => rule),
        known,
      );
      const merged = merge(found, compared, settled, existing, risksOf);
      await team.records.transact([
        ...[...merged.values()].map((each) => proposals.put(each.id, each, rows.get(each.id))),
        ...found.flatMap(({ id }) => (merged.has(id) ? [] : proposals.remove(id))),
      ]);
      return false;
    });
  }
}

/** Where the times that people asked for a rule are gathered, and its check is proposed. */
export function proposalFor(rule: Known, all: readonly Proposal[], createdAt: string): Proposal {
  return (
    all.find(({ ruleId }) => ruleId === rule.id) ??
    Proposal.parse({ id: contentId("p", rule.id), status: "known", rule: rule.text, ruleId: rule.id, createdAt })
  );
}

function merge(
  found: readonly Proposal[],
  compared: readonly Comparison[],
  settled: readonly Proposal[],
  { rules, lines }: Existing,
  risksOf: RiskTest,
): Map<string, Proposal> {
  const changed = new Map<string, Proposal>();
  const homes: Proposal[] = [];
  for (const [index, each] of found.entries()) {
    const { repeats = null, sameAs = [], contradicts = [] } = compared[index] ?? {};
    const isSame = (id: string, text: string): boolean => sameAs.includes(id) || gist(text) === gist(each.rule);
    const cited = (known: readonly Known[], holds: (id: string, text: string) => boolean): Citation[] =>
      known.flatMap(({ id, text }) => (holds(id, text) ? { where: id, text } : []));
    const rule = rules.find(({ id, text }) => isSame(id, text));
    const home = rule
      ? proposalFor(rule, settled, each.createdAt)
      : ([...settled, ...homes].find(({ id, rule: text }) => isSame(id, text)) ?? homes[repeats ?? -1]);
    const current = home && (changed.get(home.id) ?? home);
    const next: Proposal = current
      ? joined(current, each, rule !== undefined)
      : {
          ...each,
          status: "waiting",
          risks: [
            ...risksOf(each.rule, each.skill),
            ...(MASK.test(each.rule) || each.rule.includes(HIDDEN) ? [HAS_MASK] : []),
          ],
          saidBy: cited(lines, isSame),
          contradicts: cited([...rules, ...lines], (id) => contradicts.includes(id)),
        };
    changed.set(next.id, next);
    homes.push(next);
  }
  return changed;
}

function joined(home: Proposal, repeat: Proposal, isRule: boolean): Proposal {
  // Its rule has been taken out since it was kept, so asking for it again is news.
  const hasLapsed = !isRule && home.ruleId !== null && home.status !== "dropped" && home.status !== "known";
  return {
    ...home,
    ...(hasLapsed && { status: "waiting", ruleId: null }),
    skill: home.skill === repeat.skill || home.ruleId !== null ? home.skill : null,
    isStated: home.isStated || repeat.isStated,
    quotes: eachTurnOnce([...home.quotes, ...repeat.quotes]).slice(-KEPT_QUOTES),
  };
}

function firstAsked({ quotes, id }: Proposal): string {
  return `${quotes[0]?.at} ${id}`;
}

export const ProposalReport = Proposal.pick({
  id: true,
  rule: true,
  ruleId: true,
  skill: true,
  saidBy: true,
  contradicts: true,
  risks: true,
  whyUnchecked: true,
}).extend({
  status: Proposal.shape.status.extract(["waiting", "kept", "dropped"]),
  quotes: z.array(z.string()).describe("The person's own words, oldest first."),
  evidence: z.array(Place).describe("The same, with where and when."),
  check: z
    .object({
      assertion: Check,
      demand: z.string(),
      chats: z.int().describe("How many stored chats it was run on."),
      fired: z.array(Place).describe("Each place in them where it would have fired."),
    })
    .nullable(),
  proof: Proof.nullable().default(null).describe("Set once a sweep has replayed those places."),
  feedback: z
    .object({
      cause: z.string().describe("What the application did wrong, as the model put it."),
      sessions: z.int().describe("How many gave a low score for it."),
      question: z.string().nullable().describe("Its check, for a judge, if code can't decide it."),
      scores: z.array(Feedback.pick({ trace: true, score: true, comment: true, at: true })).describe("The latest."),
    })
    .nullable()
    .default(null)
    .describe("Set for one that was drawn from end users' feedback, and not from a member's chats."),
});
export type ProposalReport = z.infer<typeof ProposalReport>;

/** Those from chats. Best first: asked for in more chats, then put as a rule, then asked for more often, then more lately. */
export async function waitingProposals({ records }: Team): Promise<Proposal[]> {
  const rank = ({ quotes, isStated }: Proposal): number[] => [
    new Set(quotes.map(({ chat }) => chat)).size,
    Number(isStated),
    quotes.length,
    Date.parse(quotes.at(-1)?.at ?? "") || 0,
  ];
  return (await proposals.list(records))
    .flatMap(({ value }) => (value.status === "waiting" && !isFromFeedback(value) ? { value, rank: rank(value) } : []))
    .sort((a, b) => b.rank.map((each, index) => each - (a.rank[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ value }) => value);
}

/** Without `isQuoted` no trace is opened, and the places have no text. */
export async function reportProposals(
  team: Team,
  shown: readonly Proposal[],
  isQuoted = true,
): Promise<ProposalReport[]> {
  const all = shown.length > 0 ? await chats.values(team.records) : [];
  const byId = new Map(all.map((chat) => [chat.id, chat]));
  const reports: ProposalReport[] = [];
  for (const { check, quotes, status, ...proposal } of shown) {
    const [decided, seen] = [[] as Place[][], new Set<string>()];
    for (const chat of all) {
      const places = check && (await placesIn(team, chat, [check], seen, isQuoted ? "" : null));
      if (places) decided.push(places);
    }
    reports.push(
      ProposalReport.parse({
        ...proposal,
        status: status === "known" ? "kept" : status === "found" ? "waiting" : status,
        quotes: quotes.map(({ text }) => text),
        proof: check && ((await proofs.find(team.records, proposal.ruleId ?? idOfRule(proposal.rule))) ?? null),
        evidence: quotes.map(({ text, at, chat }) => ({
          text,
          at,
          chat: byId.get(chat)?.name ?? chat,
          trace: byId.get(chat)?.trace ? chat : null,
        })),
        check: check && {
          assertion: check,
          demand: describeAssertion(check),
          chats: decided.length,
          fired: decided.flat(),
        },
      }),
    );
  }
  return reports;
}

/** What a person needs to decide, on one line. */
export function summaryOf({ rule, ruleId, quotes, check, proof, saidBy, contradicts, risks }: ProposalReport): string {
  return [
    `"${rule}"`,
    ruleId === null ? `You said: "${shorten(quotes[0] ?? "", 200)}"` : "It is a rule already.",
    ...(check ? [`Its check: the agent ${check.demand}. ${describeFiring(check)}`] : []),
    ...(proof ? [proof.reason] : []),
    ...saidBy.slice(0, 1).map(({ where }) => `${where} already says this.`),
    ...contradicts.slice(0, 1).map(({ where }) => `${where} says the opposite.`),
    ...(risks.length > 0 ? [`It ${risks.join(" and ")}.`] : []),
  ].join(" ");
}

export function describeFiring({ fired, chats: all }: NonNullable<ProposalReport["check"]>): string {
  const failed = new Set(fired.map(({ chat }) => chat)).size;
  return fired.length === 0
    ? `It would not have fired in ${plural(all, "past chat")}.`
    : `It would have fired ${plural(fired.length, "time")}, in ${failed} of ${plural(all, "past chat")}.`;
}
