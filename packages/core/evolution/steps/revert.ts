import { posix } from "node:path";
import type { DomainEvent } from "../../events.js";
import { gatherEvidence } from "../../fitness/evidence.js";
import { contentId, sha256 } from "../../hash.js";
import { commitAndPublish } from "../../memory/publish.js";
import type { Row } from "../../store/table.js";
import { announce, storeEvent } from "../../teams/announce.js";
import type { Team } from "../../teams/team.js";
import { decode } from "../../text/encoding.js";
import { actionIdOf } from "../../verification/promotions.js";
import { logRollback } from "../../verification/rollback-log.js";
import { type Change, type FileChange, sanctioned } from "../../workspace/commit.js";
import { readText } from "../../workspace/snapshot.js";
import type { Workspace } from "../../workspace/workspace.js";
import { editKeys } from "../edit.js";
import { targetOf } from "../offer.js";
import { moveTrialsRules, rulesBehind, withRefusals } from "../settle.js";
import { currentName, getSkillState, skillStates } from "../skill-state.js";
import { refreshOffer } from "../standing-edit.js";
import { eventAbout, type FileEdit, filesOf, getTrial, type Revert, type Trial, trials } from "../trial.js";
import { showsEdit, undoEdit } from "../undo.js";
import { attachedChecks, winner } from "./promote.js";
import type { Step } from "./step.js";

/** Takes a promotion's lines out and logs it, in one transaction. Where it can't, it changes nothing and raises the alarm. */
export const revert: Step = async (team, { id }) => {
  const outcome: { event?: DomainEvent } = {};
  await commitAndPublish(team, async (workspace) => {
    const row = await getTrial(team.records, id);
    const cause = row.value.stage === "revert" ? row.value.revert : null;
    const plan = cause && (await planRevert(team, workspace, row, cause));
    outcome.event = plan?.event;
    return plan ? { files: plan.files, records: [...(plan.records ?? []), storeEvent(team, plan.event)] } : {};
  });
  if (outcome.event) await announce(team, outcome.event);
  const { kind, stage } = (await getTrial(team.records, id)).value;
  if (kind === "instructions") await refreshOffer(team);
  return stage;
};

async function planRevert(
  team: Team,
  workspace: Workspace,
  row: Row<Trial>,
  cause: Revert,
): Promise<Change & { event: DomainEvent }> {
  const { id, value: trial } = row;
  const name = await currentName(team.records, workspace, trial.skill);
  const skill = await targetOf(team.records, workspace, trial);
  const { state, row: stateRow } = await getSkillState(team.records, name);
  const candidate = winner(trial);
  // A skill may have moved since.
  const edits = filesOf(trial).map((edit, index) => (index === 0 && skill ? { ...edit, path: skill.path } : edit));
  const all = await Promise.all(edits.map((edit) => undo(team, workspace, trial, edit)));
  // Of two files, a person may have taken the lines out of one already.
  const undos = all.some(({ shows }) => shows) ? all.filter(({ shows }) => shows) : all;
  const stuck = undos.find(({ change }) => change === null);

  if (skill === undefined || stuck) {
    const failure = `Its lines in ${stuck?.path ?? trial.path} have been changed or removed since. Take out what is left by hand: "darwin diff ${id}" shows them.`;
    const promotions = state.promotions.map((watch) =>
      watch.trial === id && cause.by !== "person" ? { ...watch, alarmed: true } : watch,
    );
    const failed: Trial = { ...trial, stage: "done", revert: { ...cause, at: null, failure } };
    return {
      event: eventAbout("revert.failed", trial, failure),
      records: [trials.put(id, failed, row), skillStates.put(name, { ...state, promotions }, stateRow)],
    };
  }

  const at = team.clock.now();
  const untouched = (await attachedChecks(team, trial)).filter(
    ({ path, after }) => workspace.files.get(path) === sha256(after),
  );
  const method = [...new Set(undos.map((each) => each.method))].join(". ");
  const refused = all.flatMap(({ keys }) => keys);
  const evidence = await gatherEvidence(team, workspace);
  const undone = [...evidence.undone, { agent: name, from: trial.promotedAt ?? at, until: at }];
  const promotions = state.promotions.filter((watch) => watch.trial !== id);
  const states = new Map(evidence.states).set(name, { ...state, promotions });
  const entry = {
    id: contentId("x", id, trial.attempt, at),
    title: `Promotion ${id}: ${name}`,
    action: actionIdOf(trial),
  };
  const logged = await logRollback(
    workspace,
    { ...entry, by: cause.by, reason: cause.reason, errors: cause.errors, at, skill: name, trial: id, method },
    { before: evidence, after: { ...evidence, undone, states } },
  );
  return {
    event: { ...eventAbout("skill.reverted", trial, cause.reason), automatic: cause.by !== "person" },
    files: [
      ...undos.flatMap(({ change }) => (change ? sanctioned(workspace, change) : [])),
      ...untouched.map(({ path }) => sanctioned(workspace, { path, after: undefined })),
      ...logged.files,
    ],
    records: [
      trials.put(id, { ...trial, stage: "done", revert: { ...cause, at, failure: null } }, row),
      ...logged.records,
      skillStates.put(name, { ...state, promotions, refusedLines: withRefusals(state, refused) }, stateRow),
      ...(await moveTrialsRules(team, { ...trial, skill: name }, rulesBehind(trial, candidate), "withdrawn")),
    ],
  };
}

/** What taking an edit out of one file comes to. `change` is null where that can't be done. */
async function undo(
  { blobs }: Team,
  workspace: Workspace,
  { kind }: Trial,
  { path, base, content }: FileEdit,
): Promise<{ path: string; shows: boolean; keys: string[]; change: FileChange | null; method: string }> {
  const [before, after] = [await readText(blobs, base), await readText(blobs, content)];
  const file = decode(await workspace.bytes(path));
  const known = { path, shows: showsEdit(before, after, file.text), keys: editKeys(before, after) };
  // What would be left of a new skill that has been edited since is no skill.
  const text = kind !== "new-skill" || file.text === after ? undoEdit(before, after, file.text) : null;
  if (text === null) return { ...known, change: null, method: "" };
  if (text === "" && kind !== "edit")
    return { ...known, change: { path, after: undefined }, method: `Removed ${path}` };
  const restored = file.encode(text, await blobs.get(base));
  const method =
    sha256(restored) === base
      ? `Restored the earlier ${posix.basename(path)}`
      : "Took the edit's lines out and kept later edits";
  return { ...known, change: { path, after: restored }, method };
}
