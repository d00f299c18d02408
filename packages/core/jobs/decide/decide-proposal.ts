import { z } from "zod";
import { InputError, NotFoundError } from "#core/base";
import { ProposalReport, readersOf, reportProposals, summaryOf, waitingProposals } from "#core/memory";
import { type Citation, type Proposal, proposals } from "#core/records";
import { type Row, retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { type Confirmed, KeptRule } from "./keep-rule.js";

export const DecidedProposal = z.object({
  proposal: ProposalReport,
  kept: KeptRule.nullable().describe("Null for one that was dropped."),
});
export type DecidedProposal = z.infer<typeof DecidedProposal>;

// Proposals are in a person's own store, and the rules may be on a server, so `keep` says where a rule goes.

/** `without` may name its check, to keep the rule alone. */
export async function keepProposal(
  team: Team,
  id: string,
  without: readonly string[],
  keep: (confirmed: Confirmed) => Promise<KeptRule>,
): Promise<DecidedProposal> {
  const { rule, ruleId, skill, agent, quotes, check, saidBy, contradicts, status } = (await findProposal(team, id))
    .value;
  if (status === "kept" || status === "known") throw new InputError(`${id} is already kept, as the rule ${ruleId}.`);
  const unknown = without.find((name) => name !== "check" && name !== check?.id);
  if (unknown) throw new InputError(`A proposal can be kept without "check", and has no "${unknown}".`);
  const isRule = ({ where }: Citation): boolean => /^r-\w+$/.test(where);
  const kept = await keep({
    rule,
    ruleId,
    said: quotes[0]?.text ?? "",
    saidAt: quotes.at(-1)?.at,
    skill,
    agent,
    check: without.length > 0 ? null : check,
    contradicts: contradicts.filter(isRule).map(({ where }) => where),
    saidBy: saidBy.map(({ text }) => text),
    opposedBy: contradicts.filter((each) => !isRule(each)).map(({ text }) => text),
    readers: await readersOf(team),
  });
  return { proposal: await settle(team, id, { status: "kept", ruleId: kept.rule.id }), kept };
}

/** It is not proposed again, however often it comes up. Approving it by its id still keeps it. */
export async function dropProposal(team: Team, id: string): Promise<DecidedProposal> {
  const { status, ruleId } = (await findProposal(team, id)).value;
  if (status === "kept" || status === "known")
    throw new InputError(`${id} has been kept. "darwin reject ${ruleId}" turns its rule down.`);
  return { proposal: await settle(team, id, { status: "dropped" }), kept: null };
}

export async function findProposal({ records }: Team, id: string): Promise<Row<Proposal>> {
  const row = await proposals.get(records, id);
  if (row) return row;
  throw new NotFoundError(`There is no proposal ${id} on this machine. "darwin status" shows those that wait.`);
}

/** The checks that were proposed for rules which have been turned down wait no longer. */
export async function dropChecksOf(team: Team, ruleIds: readonly string[]): Promise<void> {
  for (const { id, ruleId } of await waitingProposals(team))
    if (ruleId !== null && ruleIds.includes(ruleId)) await settle(team, id, { status: "known" });
}

/** As `status` lists them. */
export async function proposalsWaiting(
  team: Team,
): Promise<{ id: string; skill: string | null; kind: "proposal"; reason: string }[]> {
  const reports = await reportProposals(team, await waitingProposals(team), false);
  return reports.map((each) => ({ id: each.id, skill: each.skill, kind: "proposal", reason: summaryOf(each) }));
}

export async function reportProposal(team: Team, proposal: Proposal): Promise<ProposalReport> {
  return ProposalReport.parse((await reportProposals(team, [proposal]))[0]);
}

function settle(team: Team, id: string, change: Partial<Proposal>): Promise<ProposalReport> {
  return retryOnConflict(async () => {
    const row = await findProposal(team, id);
    const settled = { ...row.value, ...change };
    await team.records.transact([proposals.put(id, settled, row)]);
    return reportProposal(team, settled);
  });
}
