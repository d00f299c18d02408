import { isDeepStrictEqual } from "node:util";
import { daysFrom } from "#core/base";
import { type Evidence, QUARTER } from "#core/fitness";
import { ECOSYSTEM_PATH, REPORT_PATH } from "#core/formats";
import { isInForce, isKind, ofKind } from "#core/records";
import { ONLY } from "#core/store";
import type { Team } from "#core/teams";
import { type Change, checkForNews, commit, rewrite, type Workspace } from "#core/workspace";
import { flagsOf } from "./attention.js";
import { ecosystemRows, writeEcosystem } from "./ecosystem-file.js";
import { type Guidance, guidance } from "./guidance.js";
import type { Ledger } from "./ledger.js";
import { type Summary, summaryLines } from "./summary.js";
import { hasWholeSummary, withSummary } from "./summary-file.js";
import { briefStatus } from "./synthesis.js";
import type { StoredReading } from "./take-reading.js";

const MOST_GUIDANCE = 50;

/** Writes ECOSYSTEM.md, what agents are told of cards and briefs, and the report if there is a summary. Gives the first's text. */
export async function publish(
  { team, evidence }: Ledger,
  history: readonly StoredReading[],
  summary?: Summary,
): Promise<string> {
  let log = "";
  const told = guidanceIn(evidence);
  const hasReport = summary && (summary.efs !== null || summary.actions.length > 0);
  await commit(team, async (workspace) => {
    const row = await guidance.get(team.records, ONLY);
    const present = await workspace.text(ECOSYSTEM_PATH);
    const tables = ecosystemRows(present, evidence, history, flagsOf(evidence, history));
    const { isNews, writes } = await checkForNews(
      team.records,
      "ecosystem",
      JSON.stringify(tables.map(([, rows]) => [...rows])),
    );
    log = writeEcosystem(present, tables, isNews);
    const { files = [], records = [] } = hasReport ? await writeSummary(team, workspace, summary) : {};
    return {
      files: [...(await rewrite(workspace, ECOSYSTEM_PATH, () => log)), ...files],
      records: [
        ...writes,
        ...records,
        ...(isDeepStrictEqual(row?.value ?? [], told) ? [] : [guidance.put(ONLY, told, row)]),
      ],
    };
  });
  return log;
}

async function writeSummary({ records }: Team, workspace: Workspace, summary: Summary): Promise<Change> {
  const lines = summaryLines(summary);
  const { isNews, writes } = await checkForNews(records, "summary", lines.join("\n"));
  const edit = (report: string): string => (!isNews && hasWholeSummary(report) ? report : withSummary(report, lines));
  return { files: await rewrite(workspace, REPORT_PATH, edit), records: writes };
}

function guidanceIn(evidence: Evidence): Guidance[] {
  const { actions, now } = evidence;
  return ofKind(actions, "card", "brief")
    .filter((action) => isInForce(action, now) && daysFrom(action.liveAt ?? now, now) <= QUARTER)
    .filter((action) => !action.checks.some(({ status }) => status === "failed"))
    .flatMap((action) => {
      const { name, subject, lesson, agents } = action.detail;
      const text = `${name} (${subject}): ${lesson}`;
      if (!isKind(action, "brief")) return { agents, text: `${text} Cite ${name} in your journal when you apply it.` };
      const isOpen = ["PENDING", "ACKNOWLEDGED"].includes(briefStatus(evidence, action));
      return isOpen
        ? {
            agents: action.detail.targets,
            text: `${text} Write "Applied ${name}" or "Dismissed ${name}" in your journal.`,
          }
        : [];
    })
    .slice(-MOST_GUIDANCE);
}
