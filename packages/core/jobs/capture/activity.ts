import { z } from "zod";
import { earlier, InputError, readInput } from "#core/base";
import {
  Activity,
  activities,
  agentsOf,
  getProject,
  NewActivity,
  Routing,
  routings,
  withoutRetired,
} from "#core/fitness";
import { actions } from "#core/records";
import { newId, storeOnce, timeKey, timeOfId } from "#core/store";
import type { Team } from "#core/teams";
import { oneLine, scrub, shorten } from "#core/text";
import { overrideOf, peoplesOverrides, Ranked, rank, Task } from "#core/verification";
import { Workspace } from "#core/workspace";

const RANKED_SHOWN = 10;

export const ActivityResult = z.object({ id: z.string(), duplicate: z.boolean() });
export type ActivityResult = z.infer<typeof ActivityResult>;

export const Routed = Routing.pick({ id: true, agent: true, withoutOverrides: true }).extend({
  ranked: z.array(Ranked),
});
export type Routed = z.infer<typeof Routed>;

/** The same event counts again each time. Only a repeated `key` doesn't. */
export async function recordActivity(
  { records, clock }: Team,
  given: NewActivity,
  key?: string,
): Promise<ActivityResult> {
  const input = readInput(NewActivity, given);
  if (input.agent === undefined && input.taskType === undefined)
    throw new InputError("Give the agent that did the task; or, for one that no agent did, the task's type.");
  if (input.routing !== undefined && !(await routings.get(records, timeKey(timeOfId(input.routing), input.routing))))
    throw new InputError(`There is no routing decision ${input.routing}. Nothing was recorded.`);
  const id = newId("u", clock.now());
  const at = new Date(earlier(input.at ?? clock.now(), clock.now())).toISOString();
  const write = activities.put(timeKey(at, id), Activity.parse({ ...input, id, at }));
  const keys = key === undefined ? [] : [`activity ${key}`];
  return storeOnce(records, keys, async () => ({ id, duplicate: false, writes: [write] }));
}

/** Ranks the agents for a task, and logs the decision beside the one that there would have been without overrides. */
export async function routeTask(team: Team, given: z.input<typeof Task>): Promise<Routed> {
  const task = readInput(Task, given);
  const workspace = await Workspace.currentWithSettings(team);
  const now = team.clock.now();
  const all = await actions.values(team.records);
  const directory = {
    agents: withoutRetired(await agentsOf(workspace, [], team.progress), all),
    actions: all,
    peoples: await peoplesOverrides(workspace, all, now),
    projectType: (await getProject(team.records)).project.signals?.projectType ?? null,
    now,
  };
  const ranked = rank(directory, task);
  const agent = ranked[0]?.agent ?? null;
  const choiceWithout = (ids: readonly string[]): string | null =>
    rank({ ...directory, actions: all.filter(({ id }) => !ids.includes(id)) }, task)[0]?.agent ?? null;
  const bearing = ranked.flatMap((each) =>
    each.setBy === "override" ? (overrideOf(all, each.agent, now)?.id ?? []) : [],
  );
  const withoutOverrides = choiceWithout(bearing);
  // Where no single override decides it, they all do.
  const deciding = bearing.filter((id) => choiceWithout([id]) !== agent);
  const decision = {
    id: newId("n", now),
    at: now,
    task: shorten(oneLine(scrub(task.task)), 300),
    taskType: task.taskType ?? null,
    agent,
    withoutOverrides,
    candidates: ranked.slice(0, RANKED_SHOWN).map((each) => each.agent),
    overrides: withoutOverrides === agent ? [] : deciding.length > 0 ? deciding : bearing,
  };
  await team.records.transact([routings.put(timeKey(now, decision.id), decision)]);
  return Routed.parse({ ...decision, ranked: ranked.slice(0, RANKED_SHOWN) });
}
