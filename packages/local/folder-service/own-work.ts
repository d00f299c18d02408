import { z } from "zod";
import type { ResearchExecution } from "#core/base";
import { cancelRun } from "#core/jobs/upkeep";
import { getTrial } from "#core/records";
import { findResearch } from "#core/research";
import { finishTask, listTasks, Table } from "#core/store";
import type { Team } from "#core/teams";
import { restartTrial } from "#core/trials";
import { failResearch } from "#core/workflows";
import { hasCode } from "../files/files.js";

const BY = "darwin ui";

const Work = z.union([z.object({ run: z.string() }), z.object({ research: z.string(), attempt: z.int() })]);

/** Which process has taken up what, as commands and other dashboards work in the same store. */
const ownWork = new Table("own-work", z.object({ pid: z.int(), work: Work }));

export function noteAsOwn({ records }: Team, work: z.infer<typeof Work>): Promise<void> {
  return records.transact([ownWork.overwrite("run" in work ? work.run : work.research, { pid: process.pid, work })]);
}

/**
 * Ends what this process, or one that has died, left unfinished. A service would carry it on, but opening a dashboard
 * must not call a model unasked.
 */
export async function endLeftovers(team: Team): Promise<void> {
  for (const { id, value } of await ownWork.list(team.records)) {
    const { pid, work } = value;
    if (pid !== process.pid && isRunning(pid)) continue;
    await ("run" in work ? endRun(team, work.run) : endResearch(team, work));
    await team.records.transact([ownWork.remove(id)]);
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}

/** Started again, a trial of a cancelled run stops at once and keeps its place for the next sweep. */
async function endRun(team: Team, id: string): Promise<void> {
  const { state } = await cancelRun(team, BY, id);
  await team.records.transact([finishTask("run", id)]);
  if (state !== "cancelled") return;
  for (const task of await listTasks(team.records, "trial")) {
    const row = await getTrial(team.records, task.value.target);
    if (row.value.sweep === id) await restartTrial(team, row);
  }
}

async function endResearch(team: Team, { research, attempt }: ResearchExecution): Promise<void> {
  const { value } = await findResearch(team.records, research);
  await failResearch(team, { ...value, attempt }, `"${BY}" was stopped. Ask the same question again to carry on.`);
}
