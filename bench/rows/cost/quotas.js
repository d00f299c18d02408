import { TICK_MINUTES } from "#core/base";
import { WAITS } from "./assumptions.js";
import { QUOTAS } from "./prices.js";
import { printTable, rounded } from "./table.js";
import { Usage } from "./usage.js";

const TEAMS = 10_000;
const HOUR = 3600;

/**
 * What 10,000 active teams would ask of each quota, if their sweeps and trials all ran in one hour.
 * @param {import("./bill.js").Stack} stack @param {import("./measure.js").Month} month
 */
export function printQuotas({ functions }, { usages }) {
  const sweeps = Usage.sum([...usages].flatMap(([label, usage]) => (/^(?:sweep|step )/.test(label) ? usage : [])));
  const inSweepHour = (item) => (TEAMS * sweeps.of(item)) / usages.get("sweep").of("invocation");
  const eachRun = (fn, item) => usages.get(fn).of(item) / usages.get(fn).of("invocation");
  const limit = (name) => QUOTAS[name][0];
  const tokens = inSweepHour("inputToken") + limit("quotaTokensForOneOut") * inSweepHour("outputToken");
  const tickSeconds = Math.max(
    eachRun("tick", "seconds") / functions.get("tick").atOnce,
    1 / limit("fifoCallsASecond"),
  );
  const rows = [
    ["Bedrock tokens a minute", tokens / 60, limit("tokensAMinute")],
    ["Bedrock requests a minute", inSweepHour("call") / 60, limit("callsAMinute")],
    ["Lambda functions at once", inSweepHour("seconds") / HOUR, limit("functionsAtOnce")],
    ["Step Functions transitions a second", inSweepHour("transition") / HOUR, limit("transitionsASecond")],
    ["DynamoDB write units a second", inSweepHour("writeUnit") / HOUR, limit("tableUnitsASecond")],
    ["DynamoDB read units a second", inSweepHour("readUnit") / HOUR, limit("tableUnitsASecond")],
    [
      "Darwin: seconds to start every sweep",
      (TEAMS * eachRun("sweep", "seconds")) / functions.get("sweep").atOnce,
      HOUR,
    ],
    ["Darwin: seconds for the fan-out", ((TEAMS / 10) * WAITS.send) / 1000, functions.get("fan-out").timeout],
    ["Darwin: seconds for a round of ticks", TEAMS * tickSeconds, TICK_MINUTES * 60],
  ];
  printTable(
    ["Limit", "10,000 teams need", "It allows", "Teams that reach it"],
    rows
      .sort(([, a, aAllowed], [, b, bAllowed]) => b / bAllowed - a / aAllowed)
      .map(([title, needed, allowed]) => [title, ...[needed, allowed, (TEAMS * allowed) / needed].map(rounded)]),
  );
}
