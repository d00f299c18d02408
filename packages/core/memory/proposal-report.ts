import { z } from "zod";
import { describeAssertion } from "#core/checks";
import { Check, chats, Proposal, proposals } from "#core/records";
import type { Team } from "#core/teams";
import { plural, shorten } from "#core/text";
import { Place, placesIn } from "./places.js";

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
});
export type ProposalReport = z.infer<typeof ProposalReport>;

/** Best first: asked for in more chats, then put as a rule, then asked for more often, then more lately. */
export async function waitingProposals({ records }: Team): Promise<Proposal[]> {
  const rank = ({ quotes, isStated }: Proposal): number[] => [
    new Set(quotes.map(({ chat }) => chat)).size,
    Number(isStated),
    quotes.length,
    Date.parse(quotes.at(-1)?.at ?? "") || 0,
  ];
  return (await proposals.list(records))
    .flatMap(({ value }) => (value.status === "waiting" ? { value, rank: rank(value) } : []))
    .sort((a, b) => b.rank.map((each, index) => each - (a.rank[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ value }) => value);
}

/** Without `isQuoted` no trace is opened, and the places have no text. */
export async function reportProposals(
  team: Team,
  shown: readonly Proposal[],
  isQuoted = true,
): Promise<ProposalReport[]> {
  const all = shown.length > 0 ? (await chats.list(team.records)).map(({ value }) => value) : [];
  const names = new Map(all.map(({ id, name }) => [id, name]));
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
        evidence: quotes.map(({ text, at, chat }) => ({ text, at, chat: names.get(chat) ?? chat })),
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
export function summaryOf({ id, rule, ruleId, quotes, check, saidBy, contradicts, risks }: ProposalReport): string {
  const where = check && check.fired.length > 0 ? ` "darwin why ${id}" shows where.` : "";
  return [
    `"${rule}"`,
    ruleId === null ? `You said: "${shorten(quotes[0] ?? "", 200)}"` : "It is a rule already.",
    ...(check ? [`Its check: the agent ${check.demand}. ${describeFiring(check)}${where}`] : []),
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
