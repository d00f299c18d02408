import { describeAssertion, scoreTrace } from "#core/checks";
import { ProposalReport } from "#core/memory";
import { isFromFeedback, type Proposal, proposals } from "#core/records";
import type { Team } from "#core/teams";
import { plural, shorten } from "#core/text";
import { lastReply } from "#core/traces";
import { ratedTurns } from "./rated-turns.js";

export const TRACES_SHOWN = 10;

/** Whatever their status. Those that more sessions led to come first, then the newer. */
export async function feedbackProposals({ records }: Team, skill?: string): Promise<Proposal[]> {
  return (await proposals.values(records))
    .filter((each) => isFromFeedback(each) && each.skill === (skill ?? each.skill))
    .sort((a, b) => b.sessions.length - a.sessions.length || b.createdAt.localeCompare(a.createdAt));
}

/** The comments are read from the feedback each time, so they go when it does. */
export async function reportFromFeedback(team: Team, proposal: Proposal): Promise<ProposalReport> {
  const { check, cause, question, sessions, traces } = proposal;
  const turns = await ratedTurns(team, traces.slice(-TRACES_SHOWN));
  return ProposalReport.parse({
    ...proposal,
    evidence: [],
    check: check && {
      assertion: check,
      demand: describeAssertion(check),
      chats: turns.length,
      fired: turns
        .filter(({ turn }) => scoreTrace([check], turn)[0]?.result === "fail")
        .map(({ trace, madeAt, turn }) => ({ chat: trace, at: madeAt, text: shorten(lastReply(turn), 200) })),
    },
    feedback: { cause, sessions: sessions.length, question: check ? null : question, scores: turns },
  });
}

/** What a person needs to decide, on one line, with none of the comments. */
export function summariseFromFeedback({ rule, cause, sessions, check, question, risks }: Proposal): string {
  return [
    `"${rule}"`,
    `A model drew this from end users' low scores in ${plural(sessions.length, "session")}: ${cause}`,
    check ? `Its check: each turn ${describeAssertion(check)}.` : `Its check, for a judge: ${question}`,
    ...(risks.length > 0 ? [`It ${risks.join(" and ")}.`] : []),
  ].join(" ");
}
