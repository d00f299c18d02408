import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { onTestFinished } from "vitest";

/** Every wait of this length or more ends at once, for one test. `elapsed` is the time that would have passed. */
export function skipWaits(shortest = 500) {
  const real = timers.setTimeout;
  const waits = { asked: [], elapsed: 0 };
  timers.setTimeout = async (milliseconds, value, options) => {
    if (milliseconds < shortest || options?.ref === false) return real(milliseconds, value, options);
    const end = waits.elapsed + milliseconds;
    waits.asked.push(milliseconds);
    await (waits.onWait?.(options?.signal) ?? timers.setImmediate());
    waits.elapsed = Math.max(waits.elapsed, end);
    return value;
  };
  syncBuiltinESMExports();
  onTestFinished(() => {
    timers.setTimeout = real;
    syncBuiltinESMExports();
  });
  return waits;
}
