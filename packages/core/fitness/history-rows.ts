import type { TrendRow } from "#core/formats";
import type { Reading } from "#core/records";
import { compare } from "./reading.js";
import { byDimension, efsOf } from "./score.js";

/** The rows of an EFS Trend table as readings, oldest first. Each EFS is worked out again from its dimensions. */
export function readingsIn(rows: readonly TrendRow[]): Reading[] {
  const dated = rows.flatMap((row) => (row.date === null ? [] : { ...row, day: row.date }));
  // The table lists the newest first, unless its dates show otherwise.
  const isOldestFirst = (dated[0]?.day ?? "") < (dated.at(-1)?.day ?? "");
  const history: Reading[] = [];
  for (const row of (isOldestFirst ? dated : dated.reverse()).sort((a, b) => a.day.localeCompare(b.day))) {
    const dimensions = byDimension((name) => row[name]);
    const measurement = { efs: efsOf(dimensions), dimensions, parts: {}, byAgent: {}, lift: 0 };
    if (measurement.efs === null) continue;
    const previous = history.at(-1);
    const change = previous ? compare(previous, measurement) : null;
    const at = `${row.day}T00:00:00.000Z`;
    history.push({ ...measurement, at, day: row.day, trigger: row.trigger ?? "", change, suspects: [] });
  }
  return history;
}
