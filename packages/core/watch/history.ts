import { dayOf } from "#core/base";
import { type AssertionResult, addResults } from "#core/checks";
import type { SkillState } from "#core/records";
import { RUNS_TO_CONVERGE } from "./production.js";

const KEPT = { outputs: 50, days: 120 };

/** Adds a scored output to its skill's latest outputs, runs and days. */
export function withScores(
  state: SkillState,
  output: { id: string; madeAt: string },
  results: AssertionResult[],
  run: string,
): SkillState {
  const { outputs = 0, tallies = [] } = state.runs.find((each) => each.run === run) ?? {};
  const runs = [
    ...state.runs.filter((each) => each.run !== run),
    { run, outputs: outputs + 1, tallies: addResults(tallies, results) },
  ];
  return {
    ...state,
    recent: [...state.recent, { output: output.id, run, results }].slice(-KEPT.outputs),
    runs: runs.slice(-RUNS_TO_CONVERGE),
    days: withOutput(state.days, output.madeAt, results),
  };
}

function withOutput(days: SkillState["days"], madeAt: string, results: readonly AssertionResult[]): SkillState["days"] {
  const day = dayOf(madeAt, "UTC");
  const { outputs = 0, passed = 0, total = 0 } = days.find((each) => each.day === day) ?? {};
  const count = (wanted: string): number => results.filter(({ result }) => result === wanted).length;
  const added = {
    day,
    outputs: outputs + 1,
    passed: passed + count("pass"),
    total: total + count("pass") + count("fail"),
  };
  if (added.total === 0) return days;
  return [...days.filter((each) => each.day !== day), added]
    .sort((a, b) => a.day.localeCompare(b.day))
    .slice(-KEPT.days);
}
