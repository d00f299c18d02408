import { ECOSYSTEM_PATH, rowWith } from "#core/formats";
import { MARKER } from "#core/formats/log";
import { isKind, ofKind } from "#core/records";
import { rewrite } from "#core/workspace";
import type { Ledger } from "./ledger.js";
import { rollBack } from "./roll-back.js";

/** Takes a person at their word: a deleted override and a card marked LOW are rolled back, and a changed override is theirs. */
export async function followEdits(ledger: Ledger): Promise<void> {
  const log = await ledger.evidence.workspace.text(ECOSYSTEM_PATH);
  for (const action of ofKind(ledger.evidence.actions, "override", "card")) {
    // Its first check shows that its row was once written.
    if (action.state !== "live" || action.checks[0]?.status !== "passed") continue;
    const row = rowWith(log, action.id);
    if (!isKind(action, "override")) {
      const isDoubted = row?.cells.includes("LOW") && action.checks.every(({ status }) => status !== "failed");
      if (isDoubted) await rollBack(ledger, action, "person", "it was marked LOW in ECOSYSTEM.md");
    } else if (row === undefined) {
      // Where the phase's row is gone too, the whole file was exchanged, as by a change of git branch.
      if (rowWith(log, action.detail.transition))
        await rollBack(ledger, action, "person", "its row was deleted from ECOSYSTEM.md");
    } else if (!row.cells.includes(action.detail.level)) {
      const handedOver = (text: string): string =>
        text.replace(row.line, () => row.line.replace(MARKER, "").replace(/ {2}\|$/, " |"));
      await ledger.save({ ...action, state: "ended", endedAt: ledger.evidence.now }, undefined, async (workspace) => ({
        files: await rewrite(workspace, ECOSYSTEM_PATH, handedOver),
      }));
      await ledger.reread();
    }
  }
}
