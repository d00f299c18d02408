// What a team with one skill costs when an application in production uses it.
// The pace is even, so no two traces share a request or a take-in. That is the dearest case.
import { latestAppTraces } from "#core/applications/traces";
import { openTeam } from "#core/teams";
import { RATED_ONE_IN, serveUsers } from "../../service/application.js";
import { SimulatedTeam } from "../../service/team.js";
import { FIRST_DAY } from "../../service/workload.js";
import { sized } from "../../size.js";
import { MONTH_DAYS } from "./assumptions.js";
import { money } from "./bill.js";
import { MeteredService } from "./metered-service.js";
import { printTable, rounded } from "./table.js";
import { TOKENS, Usage } from "./usage.js";

const TURNS_A_DAY = sized(1000, 10);
/** The default retentions. */
const [KEPT_DAYS, RATED_DAYS] = [30, 180];

/** By the label that the service counts them under. */
const WORK = {
  getSkillText: "Serving the text",
  addSpans: "Ingestion",
  addFeedback: "Feedback",
  task: "Take-in and expiry",
  storage: "Storage",
};
const THE_REST = "Ticks and jobs, which score a sample and read the low scores";

/** Prints its month. @param {import("./bill.js").Stack} stack @returns {Promise<import("../../figures.js").Figure>} */
export async function measureApplication(stack) {
  const service = new MeteredService(FIRST_DAY, stack);
  const team = await SimulatedTeam.join(service, "shop", 1);
  const serve = (day) => serveUsers(team, { day, turns: TURNS_A_DAY });
  // So that on the day that is counted, as many traces expire as arrive.
  await team.call("changeTeam", { body: { traceDays: 1, ratedTraceDays: 1 } });
  const before = service.stored().table;
  await serve(0);
  const stored = (service.stored().table - before) * (KEPT_DAYS + (RATED_DAYS - KEPT_DAYS) / RATED_ONE_IN);
  await serve(1);
  service.usages = new Map();
  await service.standFor(MONTH_DAYS, () => serve(2));
  for (const item of ["tableByte", "recoverableByte"]) service.usageOf("storage").add(item, stored);
  service.usages.delete("fan-out");

  const rows = new Map([...Object.values(WORK), THE_REST].map((title) => [title, new Usage()]));
  for (const [label, usage] of service.usages) rows.get(WORK[label] ?? THE_REST).addAll(usage);
  const all = Usage.sum(rows.values());
  printTable(
    ["An application's month", "Runs", "Without tokens", "DynamoDB", "Lambda", "Tokens"],
    [...rows, ["**In all**", all]].map(([title, usage]) => [
      title,
      rounded(usage.of("invocation")),
      ...[undefined, "DynamoDB", "Lambda", TOKENS].map((name) => money(usage.dollars(name))),
    ]),
  );
  console.log(`\nIt keeps ${rounded(stored / 1e6)} MB.`);

  const kept = await latestAppTraces((await openTeam(service, team.name)).team, team.anySkill(), 3 * TURNS_A_DAY);
  if (kept.length < TURNS_A_DAY || kept.length > 2.1 * TURNS_A_DAY)
    throw new Error(`${kept.length} traces have the skill, though ${TURNS_A_DAY} arrive and expire each day.`);
  return {
    work: `A month on AWS for an application with ${rounded(TURNS_A_DAY)} turns a day, without tokens`,
    unit: "dollars",
    measured: all.dollars(),
    beside: (TURNS_A_DAY * MONTH_DAYS) / 1000,
    peer: "thousands of turns",
    target: null,
  };
}
