import { sum } from "#core/base";
import { ARMS } from "./run.js";

/** @typedef {import("./run.js").Result} Result */

/** Equal scores that were summed in another order may differ by this. */
const ROUNDING = 1e-9;

/** @param {number[]} values */
const mean = (values) => sum(values) / values.length;

/** The mean over cases, and its standard error. @param {number[]} values */
function withError(values) {
  const middle = mean(values);
  const variance = sum(values.map((value) => (value - middle) ** 2)) / (values.length - 1);
  return `${middle.toFixed(1)} ± ${Math.sqrt(variance / values.length).toFixed(1)}`;
}

/** @param {Result[]} results @param {number[]} budgets The smaller first. @returns {string} Markdown. */
export function report(results, budgets) {
  const tasks = [...new Set(results.map(({ task }) => task))].sort();
  const sections = tasks.map((name) => {
    const runs = results.filter(({ task }) => task === name);
    if (runs.some(({ setup }) => setup !== runs[0].setup))
      return `The runs of ${name} had different cases, models or limits. Give each set-up its own --results folder.`;
    const runOf = (arm, budget) => runs.find((run) => run.arm === arm && run.budget === budget);
    const shown = Object.keys(ARMS).flatMap((arm) => budgets.flatMap((budget) => runOf(arm, budget) ?? []));
    return [
      `${name}: the skill starts at ${withError(runs[0].before)} on ${runs[0].before.length} unseen cases.`,
      table(
        ["Arm", "Budget", "Score", "Calls", "To the reflector", "Agent's tokens", "Reflector's tokens", "Verdict"],
        shown.map(cellsOf),
      ),
      table(["Target", "Difference", "Result"], targets(runOf, budgets)),
    ].join("\n\n");
  });
  return sections.join("\n\n") || "There are no results yet.";
}

/** @param {Result} result */
function cellsOf({ arm, budget, after, agent, reflector, verdict = "" }) {
  const counts = [agent.calls + reflector.calls, reflector.calls, agent.tokens, reflector.tokens];
  return [arm, String(budget), withError(after), ...counts.map((count) => count.toLocaleString("en")), verdict];
}

/**
 * Each target is that one run scores no lower than another. They are paired case by case.
 * @param {(arm: string, budget: number) => Result | undefined} runOf
 * @param {number[]} budgets
 */
function targets(runOf, [third, whole]) {
  return [
    [runOf("darwin", third), runOf("gepa", whole)],
    [runOf("darwin-rule", third), runOf("gepa-rule", whole)],
    [runOf("darwin-rule", third), runOf("darwin", third)],
    [runOf("darwin-rule", whole), runOf("darwin", whole)],
  ].flatMap(([ours, other]) => {
    if (!ours || !other) return [];
    const gains = ours.after.map((score, index) => score - other.after[index]);
    const target = `${ours.arm} at ${ours.budget} ≥ ${other.arm} at ${other.budget}`;
    return [[target, withError(gains), mean(gains) < -ROUNDING ? "**missed**" : "met"]];
  });
}

/** @param {string[]} head @param {string[][]} rows */
const table = (head, rows) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
