import { appendFileSync } from "node:fs";
import type { Clock, Metrics } from "#core/ports";
import { FORMAT_VERSION } from "#core/store/format";

/** One JSON line for each count. */
export function logMetrics(path: string, clock: Clock): Metrics {
  return {
    count: (metric, detail) =>
      appendFileSync(path, `${JSON.stringify({ format: FORMAT_VERSION, at: clock.now(), metric, ...detail })}\n`),
  };
}
