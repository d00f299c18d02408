import { z } from "zod";

export const Phase = z.enum([
  "GENESIS",
  "ACTIVE_BUILD",
  "STABILIZATION",
  "PRODUCTION",
  "MAINTENANCE",
  "SCALING",
  "SUNSET",
]);
export type Phase = z.infer<typeof Phase>;

export const Level = z.enum(["H", "M", "L"]);
export type Level = z.infer<typeof Level>;

export const AFFINITY: Readonly<Record<Level, number>> = { H: 1, M: 0.5, L: 0.1 };

const upper = (value: unknown): unknown => (typeof value === "string" ? value.trim().toUpperCase() : value);

/** A skill's metadata holds only strings, so a list may be one, with commas. */
const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.preprocess((value) => (typeof value === "string" ? value.split(",") : (value ?? [])), z.array(item));
const words = z.string().trim().toLowerCase().min(1);

/** What a team says of an agent, in darwin.yaml or in its skill's metadata. */
export const DECLARED = {
  affinity: z.preprocess(upper, Level).optional(),
  projects: listOf(words).optional(),
  tasks: listOf(words).optional(),
  leads: listOf(z.preprocess(upper, Phase)).optional(),
  supports: listOf(z.preprocess(upper, Phase)).optional(),
  successor: z.string().trim().optional(),
};
export const Declaration = z.strictObject(DECLARED);
export type Declaration = z.infer<typeof Declaration>;

export function declaresAffinity({ affinity, projects, leads, supports }: Declaration): boolean {
  return [affinity, projects, leads, supports].some((each) => each !== undefined);
}

/** Its affinity for this project: high for a type that it names, and otherwise as declared. */
export function baseLevel({ affinity = "L", projects }: Declaration, projectType: string | null): Level {
  return projectType !== null && projects?.includes(projectType) ? "H" : affinity;
}

/** Null for an agent that names no phase. */
export function phaseAffinity({ leads, supports }: Declaration, phase: Phase | null): number | null {
  if (phase === null || (leads === undefined && supports === undefined)) return null;
  return leads?.includes(phase) ? 1 : supports?.includes(phase) ? 0.6 : 0.3;
}
