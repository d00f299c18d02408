import { consolidate, correct, recordActivity, recordRequest, routeTask } from "#core/jobs/capture";
import {
  approve,
  askedBy,
  assign,
  decideAndPlace,
  markConflict,
  reject,
  revert,
  rollBackAction,
  waitingDrafts,
} from "#core/jobs/decide";
import {
  calibrate,
  discover,
  harvest,
  previewSweep,
  run,
  scoreNewOutputs,
  scoreOutputs,
  sweep,
  verify,
} from "#core/jobs/improve";
import { bootText, diff, fitness, history, status, why } from "#core/jobs/report";
import { showSchedule } from "#core/jobs/upkeep";
import { searchRules, submitOutput } from "#core/memory";
import type { Team } from "#core/teams";
import { backUp, findBackup, getManifest, listBackups, restore, Workspace } from "#core/workspace";
import { noteSignals } from "#local/working-copy/note-signals";
import { localResearch } from "./local-research.js";
import type { Loop } from "./loop.js";

export function localLoop(team: Team, root: string, person: string): Loop {
  return {
    ...localResearch(team, root, person),
    run: (options) => run(team, options),
    sweep: (options) => (options.dryRun ? previewSweep : sweep)(team, options),
    correct: (correction) => correct(team, correction),
    submit: async (skill, output) => submitOutput(team, (await Workspace.current(team)).skill(skill), output),
    shareChats: async () => 0,
    scoreNew: (skill) => scoreNewOutputs(team, { skill }),
    scoreGiven: (skill, given, keep) => scoreOutputs(team, skill, given, keep),
    consolidate: (limits) => consolidate(team, limits),
    boot: (reader) => bootText(team, reader),
    searchRules: (search) => searchRules(team, search),
    harvest: () => harvest(team),
    status: () => status(team),
    schedule: () => showSchedule(team),
    history: (skill, limit) => history(team, skill, limit),
    diff: (target) => diff(team, target),
    why: (id) => why(team, id),
    calibrate: (options) => calibrate(team, options),
    request: (request, key) => recordRequest(team, request, key),
    discover: (options) => discover(team, options),
    drafts: (skill) => waitingDrafts(team, skill),
    approve: (target, without, only, scope) => approve(team, target, person, without, undefined, only, scope),
    reject: (target, reason, scope) => reject(team, target, person, reason, scope),
    decideRules: (decision) => decideAndPlace(team, decision, person),
    markConflict: (conflict) => markConflict(team, conflict),
    assign: (assignment) => assign(team, assignment),
    revert: (target, reason) => revert(team, target, person, reason),
    fitness: () => noteSignals(team, root).then(() => fitness(team, true)),
    verify: (limits) => noteSignals(team, root).then(() => verify(team, limits)),
    rollBack: (id, reason) => rollBackAction(team, id, askedBy(person, reason)),
    route: (task) => routeTask(team, task),
    activity: (activity) => recordActivity(team, activity),
    backUp: () => backUp(team, "asked for"),
    listBackups: (limit) => listBackups(team, limit),
    restore: (id) => restore(team, id),
    async readBackup(id, onFile) {
      const backup = await findBackup(team, id);
      for (const [path, hash] of await getManifest(team.blobs, backup.snapshot))
        await onFile(path, await team.blobs.get(hash));
      return backup;
    },
  };
}
