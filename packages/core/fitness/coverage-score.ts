import { addDays } from "#core/base";
import { plural } from "#core/text";
import { isSame } from "./agents.js";
import { type Evidence, since } from "./evidence.js";
import { listed, type Measured, unmeasured } from "./measured.js";
import { percent, QUARTER } from "./windows.js";

export function served({ activities, routings, agents, now }: Evidence): Measured {
  const tasks = since([...activities, ...routings], addDays(now, -QUARTER));
  const seen = [...new Set(tasks.flatMap(({ taskType }) => taskType ?? []))];
  if (seen.length === 0) return unmeasured('Record tasks with their type: "darwin activity --task-type".');
  const done = since(activities, addDays(now, -QUARTER)).filter(
    ({ agent, outcome }) => outcome !== "failure" && agents.some(({ name }) => isSame(name, agent)),
  );
  const covered = new Set(done.map(({ taskType }) => taskType));
  // A task that has only been routed has had no chance yet.
  const tried = new Set(activities.map(({ taskType }) => taskType));
  for (const { taskType, agent } of routings) if (agent !== null && !tried.has(taskType)) covered.add(taskType);
  const open = seen.filter((type) => !covered.has(type));
  return {
    value: percent(seen.length - open.length, seen.length),
    basis: `${seen.length - open.length} of ${plural(seen.length, "task type")} served in ${QUARTER} days`,
    byAgent: Object.fromEntries(seen.map((type) => [type, covered.has(type) ? 100 : 0])),
    advice: `Give an agent to: ${listed(open)}.`,
  };
}
