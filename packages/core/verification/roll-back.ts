import { contentId, InputError } from "#core/base";
import { gatherEvidence, logRollback } from "#core/fitness";
import { ECOSYSTEM_PATH, rowWith } from "#core/formats";
import { MARKER } from "#core/formats/log";
import { type Action, getTrial, isKind, type Kind, ofKind } from "#core/records";
import { restartTrial } from "#core/trials";
import { putManifest, rewrite, Workspace } from "#core/workspace";
import type { Ledger } from "./ledger.js";
import { followPromotions } from "./promotions.js";
import { moveSkill } from "./sunsets.js";

const METHODS: Readonly<Record<Exclude<Kind, "promotion">, string>> = {
  override: "Removed override",
  card: "Marked as confidence LOW",
  brief: "Withdrew the brief",
  sunset: "Re-activated the agent",
  phase: "Went back to the previous phase",
};

/** Undoes an action and logs it. A promotion's revert is the trial workflow's, which on a service ends later. */
export async function rollBack(
  ledger: Ledger,
  action: Action,
  by: "verification" | "person",
  reason: string,
): Promise<void> {
  const { team } = ledger;
  const { id, title, agent, state, detail } = action;
  if (state !== "live" && state !== "announced")
    throw new InputError(`${title} (${id}) is not in force: it is ${state}.`);
  if (detail.kind === "promotion") {
    const row = await getTrial(team.records, detail.trial);
    if (row.value.stage === "done" && !row.value.revert?.at)
      await restartTrial(team, row, { stage: "revert", revert: { by, reason, errors: [], at: null, failure: null } });
    await ledger.reread();
    for (const each of followPromotions(ledger.evidence)) await ledger.save(each);
    return;
  }
  const at = team.clock.now();
  const undone: Action = { ...action, state: "rolled-back", endedAt: at, outcome: reason };
  const event = {
    type: "action.rolled-back" as const,
    id: contentId("e", id, at),
    skill: agent,
    action: id,
    reason: `${title}: ${reason}.`,
    automatic: by !== "person",
  };
  const before = ledger.evidence;
  await ledger.save(undone, event, async (workspace) => {
    const { files = [] } = isKind(action, "sunset") ? await moveSkill(workspace, action, "back") : {};
    const manifest = new Map(workspace.files);
    for (const { path, after } of files) if (after) manifest.set(path, await team.blobs.put(after));
    const restored = files.length > 0 ? await Workspace.at(team, await putManifest(team.blobs, manifest)) : workspace;
    const after = await gatherEvidence(team, restored, [undone]);
    const entry = {
      id: contentId("x", id, at),
      title,
      by,
      reason,
      errors: [],
      at,
      skill: agent,
      trial: null,
      action: id,
    };
    const logged = await logRollback(workspace, { ...entry, method: METHODS[detail.kind] }, { before, after });
    return { files: [...files, ...logged.files], records: logged.records };
  });
  await ledger.reread();
}

/**
 * Follows a person's edits to ECOSYSTEM.md. A deleted override and a card marked LOW are rolled back, and a changed
 * override becomes theirs.
 */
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
