import { z } from "zod";
import { InputError } from "#core/base";
import {
  arrowOf,
  credited,
  DIMENSIONS,
  detectPhase,
  Grade,
  gradeOf,
  isRegression,
  measureParts,
  noteVersions,
  PhaseFinding,
  Relevance,
  readingsIn,
  relevanceOf,
  Trend,
  trendOver,
  twoDecimals,
} from "#core/fitness";
import type { TrendRow } from "#core/formats";
import { Change, Dimension, type Reading } from "#core/records";
import type { Team } from "#core/teams";
import {
  Flag,
  flagsOf,
  followEdits,
  historyWith,
  Ledger,
  publish,
  ROUTINE,
  takeReading,
  usesRouting,
} from "#core/verification";

const Part = z.object({
  name: z.string(),
  weight: z.number(),
  value: z.number().nullable(),
  basis: z.string().describe("What it rests on."),
  advice: z.string().describe("What would raise it; or, with no value, how to have it measured."),
});

export const PastReading = z.object({
  day: z.string(),
  efs: z.int(),
  grade: Grade,
  dimensions: z.record(Dimension, z.number().nullable()),
  trigger: z.string(),
  regression: z.boolean(),
});

export const Fitness = z.object({
  efs: z.int().nullable().describe("Null while nothing is measured."),
  grade: Grade.nullable(),
  trend: Trend.nullable(),
  regression: z.boolean(),
  arrow: z.enum(["↑", "↓", "→"]),
  change: Change.nullable().describe("Since the reading before, on what both measured."),
  suspects: z.array(z.string()).describe("For a regression: the recent actions that could have caused it."),
  heldBack: z.number().describe("What sandbox and rubric scores would add, were real use to bear them out."),
  dimensions: z.array(
    z.object({ name: Dimension, weight: z.number(), value: z.number().nullable(), parts: z.array(Part) }),
  ),
  agents: z.array(Relevance),
  phase: PhaseFinding.nullable(),
  flags: z.array(Flag),
  history: z.array(PastReading).describe("Newest first."),
});
export type Fitness = z.infer<typeof Fitness>;

const HISTORY_SHOWN = 30;

/** The EFS now, with what each part rests on. With `keep` it becomes the day's reading, in the store and in ECOSYSTEM.md. */
export async function fitness(team: Team, keep: boolean): Promise<Fitness> {
  const ledger = await Ledger.open(team);
  if (keep) await followEdits(ledger);
  const { evidence } = ledger;
  if (keep) await noteVersions(team, evidence.workspace);
  const history = keep ? await takeReading(team, evidence) : (await historyWith(team, evidence, ROUTINE)).readings;
  if (keep) await publish(ledger, history);
  const measured = new Map(Object.entries(measureParts(evidence)));
  const hiddenIfUnmeasured = usesRouting(evidence) ? [] : ["overrides", "response"];
  const overview = fromReadings(history);
  const partsOf = (dimension: Dimension): z.infer<typeof Part>[] =>
    Object.entries(DIMENSIONS[dimension].parts).flatMap(([name, weight]) => {
      const part = measured.get(name);
      if (part === undefined || (part.value === null && hiddenIfUnmeasured.includes(name))) return [];
      return { name, weight, value: part.value, basis: part.basis, advice: part.value === 100 ? "" : part.advice };
    });
  return {
    ...overview,
    dimensions: overview.dimensions.map((each) => ({ ...each, parts: partsOf(each.name) })),
    agents: relevanceOf(evidence).sort((a, b) => b.score - a.score),
    phase: evidence.project.signals && detectPhase(evidence.project.signals),
    flags: flagsOf(evidence, history),
  };
}

/** The same from the rows of an EFS Trend table alone. */
export function fitnessFromRows(rows: readonly TrendRow[], path: string): Fitness {
  const history = readingsIn(rows);
  if (history.length === 0)
    throw new InputError(`${path}: there is no EFS Trend table with a dated row of dimensions.`);
  return fromReadings(history);
}

export function pastReading({ day, efs, dimensions, trigger, change }: Reading): z.infer<typeof PastReading> {
  return {
    day,
    efs: Math.round(efs ?? 0),
    grade: gradeOf(efs ?? 0),
    dimensions,
    trigger,
    regression: isRegression(change?.efs ?? null),
  };
}

function fromReadings(history: readonly Reading[]): Fitness {
  const latest = history.at(-1);
  const { efs = null, grade = null, regression = false } = latest ? pastReading(latest) : {};
  const { change = null, suspects = [], lift = 0 } = latest ?? {};
  return {
    efs,
    grade,
    trend: trendOver(history),
    regression,
    arrow: arrowOf(change?.efs ?? 0),
    change,
    suspects,
    heldBack: twoDecimals(lift - credited(lift)),
    dimensions: Dimension.options.map((name) => ({
      name,
      weight: DIMENSIONS[name].weight,
      value: latest?.dimensions[name] ?? null,
      parts: [],
    })),
    agents: [],
    phase: null,
    flags: [],
    history: history.slice(-HISTORY_SHOWN).map(pastReading).reverse(),
  };
}
