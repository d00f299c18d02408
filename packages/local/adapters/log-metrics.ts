import { appendFileSync } from "node:fs";
import type { Clock, Metrics } from "#core/base";
import { FORMAT_VERSION } from "#core/store";

/** One JSON line for each count. */
export function logMetrics(path: string, clock: Clock, team: string): Metrics {
  return {
    count: (metric, detail) =>
      appendFileSync(path, `${JSON.stringify({ format: FORMAT_VERSION, at: clock.now(), team, metric, ...detail })}\n`),
  };
}
