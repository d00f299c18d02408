import { isDeepStrictEqual } from "node:util";
import { contentId } from "#core/base";
import {
  describeProofs,
  eventAbout,
  getTrial,
  isTesting,
  type SkillState,
  type Trial,
  trials,
  type Verdict,
  waitsForPerson,
} from "#core/records";
import { addTask, type Row, retryOnConflict, tryWrite } from "#core/store";
import { announce, storeEvent, type Team } from "#core/teams";
import {
  changedSince,
  newTrial,
  planProofs,
  reportTrial,
  restartTrial,
  startTrial,
  storeAsLatest,
  type TrialReport,
} from "#core/trials";
import { type Addition, standingEdit, standingEnding, waitingOffer } from "#core/trials/editing";
import type { Workspace } from "#core/workspace";

export interface StandingSweep {
  id: string;
  /** The person named the instructions, and so is told why nothing could be tested. */
  isNamed: boolean;
  shorten: boolean;
}

export interface StandingResult {
  offer: TrialReport | null;
  /** Set where a rule or a line was to be tested. */
  result: { skill: string; verdict: Verdict; reason: string; trial: TrialReport | null } | null;
}

const NOTHING: StandingResult = { offer: null, result: null };

/** Tests the rules for every agent that can be tested, and offers the additions. With none, it may look for idle lines. */
export async function sweepStanding(
  team: Team,
  workspace: Workspace,
  state: SkillState,
  additions: readonly Addition[],
  sweep: StandingSweep,
): Promise<StandingResult> {
  const edit = await standingEdit(team, workspace, state, additions);
  const latest = state.latestTrial === null ? undefined : await getTrial(team.records, state.latestTrial);
  const isSame = latest !== undefined && latest.value.fingerprint === edit?.fingerprint;
  if (isSame && latest.value.stage !== "done" && !isTesting(latest.value)) return shown(team, latest.value);
  const isOnOffer = isSame && (waitsForPerson(latest.value) || isTesting(latest.value));
  const { toProve, proofs, untested, needsYes } = await planProofs(
    team,
    workspace,
    edit?.rules.map(({ id }) => id) ?? [],
  );
  const model = team.models.choose("agent", workspace.settings);
  const opened = (fingerprint: string, name: string): Trial =>
    newTrial(team, workspace, workspace.standing, {
      kind: "instructions",
      sweep: sweep.id,
      fingerprint,
      previous: state.latestTrial,
      model: name,
    });

  if (edit === undefined) {
    if (latest && isDropWaiting(workspace, latest.value)) return shown(team, latest.value);
    await withdrawOffer(team, workspace);
    if (sweep.shorten && model.replays)
      return test(team, latest, { ...opened(contentId("f", workspace.snapshot), model.name), prunes: true });
  }
  if (toProve.length > 0) {
    const again = { toProve, proofs, model: model.name, sweep: sweep.id, snapshot: workspace.snapshot };
    if (isOnOffer)
      return shown(
        team,
        await restartTrial(team, latest, { ...again, stage: "replay", verdict: null, resumeAt: null }),
      );
    return test(team, latest, {
      ...opened(edit?.fingerprint ?? contentId("f", toProve), model.name),
      ...edit,
      ...again,
    });
  }
  if (edit === undefined) {
    const reason = sweep.shorten
      ? `To look for idle lines takes a model that calls tools, which ${model.name} doesn't.`
      : describeProofs(untested, true);
    const verdict = sweep.shorten ? "unchanged" : "indecisive";
    const result = { skill: workspace.standing.name, verdict, reason, trial: null } as const;
    return reason !== "" && (sweep.isNamed || needsYes) ? { offer: null, result } : NOTHING;
  }

  const ending = { ...standingEnding({ rules: edit.rules, proofs }), proofs, stage: "done", resumeAt: null } as const;
  if (isOnOffer) {
    // Only the time differs between two notes that a rule has too few chats.
    const reasons = ({ proofs: all }: Pick<Trial, "proofs">): string[] => all.map(({ reason }) => reason);
    if (
      waitsForPerson(latest.value) &&
      !latest.value.resumeAt &&
      isDeepStrictEqual(reasons(latest.value), reasons(ending))
    )
      return shown(team, latest.value);
    await tryWrite(team.records, [trials.put(latest.id, { ...latest.value, ...ending, toProve: [] }, latest)]);
    return shown(team, (await getTrial(team.records, latest.id)).value);
  }
  const trial: Trial = { ...opened(edit.fingerprint, proofs[0]?.model ?? "none"), ...edit, ...ending };
  const event = eventAbout("approval.needed", trial, trial.reason);
  if (!(await storeAsLatest(team, trial, state.latestTrial, [storeEvent(team, event)]))) return NOTHING;
  await announce(team, event);
  return shown(team, trial);
}

async function test(team: Team, latest: Row<Trial> | undefined, trial: Trial): Promise<StandingResult> {
  const task = addTask(team, "trial", trial.id);
  const isStored = await storeAsLatest(team, { ...trial, stage: "replay" }, latest?.id ?? null, [task]);
  return isStored ? shown(team, await startTrial(team, trial.id)) : NOTHING;
}

async function shown(team: Team, trial: Trial): Promise<StandingResult> {
  const report = await reportTrial(team, trial);
  const wasTested = trial.prunes || trial.toProve.length + trial.proofs.length > 0;
  const { skill, verdict, reason } = report;
  return { offer: report.edit ? report : null, result: wasTested ? { skill, verdict, reason, trial: report } : null };
}

function isDropWaiting(workspace: Workspace, trial: Trial): boolean {
  return trial.prunes && waitsForPerson(trial) && changedSince(workspace, trial) === undefined;
}

/** An earlier offer would add a copy of a line that has been written since, as in another file. */
function withdrawOffer(team: Team, workspace: Workspace): Promise<void> {
  return retryOnConflict(async () => {
    const row = await waitingOffer(team, workspace);
    const reason = row?.value.prunes ? "The instructions have changed since." : "None of its rules is left to offer.";
    if (row)
      await team.records.transact([
        trials.put(row.id, { ...row.value, verdict: "unchanged", reason, resumeAt: null }, row),
      ]);
  });
}
