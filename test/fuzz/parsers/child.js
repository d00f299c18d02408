// Runs the parsers, apart from the process that watches them.
import { DarwinError } from "#core/base";
import { refused } from "../no-way-out.js";
import { TARGETS } from "./targets.js";

process.on("message", async ({ target, input }) => {
  const start = process.cpuUsage();
  let [failure, isRefused] = [undefined, false];
  try {
    await TARGETS[target][1](input);
  } catch (error) {
    isRefused = error instanceof DarwinError;
    if (!isRefused) failure = describe(error);
  }
  if (refused.length > 0) failure = `it tried to ${refused.splice(0).join(", ")}`;
  const { user, system } = process.cpuUsage(start);
  process.send?.({ failure, isRefused, ms: (user + system) / 1000 });
});
process.send?.(Object.entries(TARGETS).map(([name, [seeds]]) => ({ name, seeds })));

/** @param {unknown} error */
function describe(error) {
  const { name, message = "", stack = "" } = Object(error);
  const place = /\/packages\/\S+:\d+/.exec(stack)?.[0] ?? "";
  return `${name}: ${message.split("\n")[0].slice(0, 100)} ${place}`.trim();
}
