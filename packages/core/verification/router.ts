import { z } from "zod";
import { addDays } from "#core/base";
import { type Agent, isSame, keyOf, TaskType } from "#core/fitness";
import { AFFINITY, baseLevel, Level } from "#core/formats";
import { type Action, type ActionOf, isInForce, ofKind } from "#core/records";
import { relevanceTo } from "#core/text";

const ALIAS_DAYS = 30;

export const Task = z.strictObject({
  task: z.string().max(10_000, "is over 10,000 characters long").regex(/\S/, "is empty"),
  taskType: TaskType.optional(),
});
export type Task = z.infer<typeof Task>;

export const Ranked = z.object({
  agent: z.string(),
  affinity: Level,
  setBy: z.enum(["declaration", "override", "person"]),
  aliasOf: z.string().nullable().describe("The agent being retired that it stands in for."),
});
export type Ranked = z.infer<typeof Ranked>;

interface Directory {
  agents: readonly Agent[];
  actions: readonly Action[];
  peoples: ReadonlyMap<string, Level>;
  projectType: string | null;
  now: string;
}

/** The agents that fit a task, by affinity and then by fit. */
export function rank({ agents, actions, peoples, projectType, now }: Directory, { task, taskType }: Task): Ranked[] {
  const aliases = ofKind(actions, "sunset").filter((sunset) => forwards(sunset, now));
  const profiles = [
    ...agents.map(({ name, description, declared }) => ({ name, description, tasks: declared.tasks ?? [] })),
    ...aliases.map(({ agent, detail }) => ({
      name: agent ?? "",
      description: detail.description,
      tasks: detail.taskTypes,
    })),
  ];
  const scores = relevanceTo(
    `${task} ${taskType ?? ""}`,
    profiles.map(({ name, description, tasks }) => [name, description, ...tasks].join(" ")),
  );
  const declares = (tasks: readonly string[]): boolean => taskType !== undefined && tasks.includes(taskType);
  const isDeclared = profiles.some(({ tasks }) => declares(tasks));
  const best = Math.max(0, ...scores);
  const fitting = profiles
    .map((profile, index) => ({ ...profile, fit: scores[index] ?? 0 }))
    .filter(({ tasks, fit }) => (isDeclared ? declares(tasks) : fit > best / 2))
    .sort((a, b) => b.fit - a.fit);
  const ranked = new Map<string, Ranked>();
  for (const { name } of fitting) {
    const alias = aliases.find(({ agent }) => isSame(agent, name));
    const agent = agents.find((each) => isSame(each.name, alias?.detail.successor ?? name));
    if (agent === undefined || ranked.has(agent.name)) continue;
    const override = overrideOf(actions, agent.name, now)?.detail.level;
    const own = peoples.get(keyOf(agent.name));
    ranked.set(agent.name, {
      agent: agent.name,
      affinity: own ?? override ?? baseLevel(agent.declared, projectType),
      setBy: own ? "person" : override ? "override" : "declaration",
      aliasOf: alias ? name : null,
    });
  }
  const standing = ({ agent, affinity }: Ranked): number => {
    const base = baseLevel(agents.find(({ name }) => name === agent)?.declared ?? {}, projectType);
    // An agent that was raised to a level goes before those that were there, or raising it could change nothing.
    return AFFINITY[affinity] + (AFFINITY[affinity] > AFFINITY[base] ? 0.01 : 0);
  };
  return [...ranked.values()].sort((a, b) => standing(b) - standing(a));
}

export function overrideOf(
  actions: readonly Action[],
  agent: string | null,
  now: string,
): ActionOf<"override"> | undefined {
  return ofKind(actions, "override").findLast((action) => isSame(action.agent, agent) && isInForce(action, now));
}

/** From the reminder until a month after retirement. */
function forwards({ state, liveAt, detail }: ActionOf<"sunset">, now: string): boolean {
  if (detail.successor === null || !detail.notices.some(({ notice }) => notice === "reminder")) return false;
  return state === "announced" || (state === "live" && now < addDays(liveAt ?? now, ALIAS_DAYS));
}
