import { DAY_MS, TICK_MS } from "./service.js";

/** A Monday. Days are counted from it. */
export const FIRST_DAY = Date.UTC(2026, 0, 5);

/** What an active team does on each day from Monday to Friday. */
const WORKING_DAY = { corrections: 3, outputs: 30, bootTexts: 40, syncs: 10, dashboardMinutes: 15 };
const RESEARCH_EVERY_DAYS = 14;
const NOON = DAY_MS / 2;

/** @typedef {import("./service.js").SimulatedService} Service @typedef {import("./team.js").SimulatedTeam} Team */

/**
 * Runs every tick of some days, and has the active team, if there is one, work at noon.
 * @param {Service} service @param {{ from: number, days: number, team?: Team }} span
 */
export async function live(service, { from, days, team }) {
  for (let day = from; day < from + days; day++) {
    for (let time = 0; time < DAY_MS; time += TICK_MS) {
      await service.tick(FIRST_DAY + day * DAY_MS + time);
      if (team === undefined || time !== NOON || !isWorkingDay(day)) continue;
      await write(team, day);
      if (day % RESEARCH_EVERY_DAYS === 4) await team.research();
      await read(team);
    }
  }
}

/**
 * Builds history quickly: nobody reads, and the jobs run just once, on the last evening.
 * @param {Service} service @param {{ from: number, days: number, team?: Team }} span
 */
export async function skip(service, { from, days, team }) {
  for (let day = from; day < from + days; day++) {
    service.now = FIRST_DAY + day * DAY_MS + NOON;
    if (team && isWorkingDay(day)) await write(team, day);
  }
  await service.tick(FIRST_DAY + (from + days) * DAY_MS - NOON / 2);
}

const isWorkingDay = (/** @type {number} */ day) => day % 7 < 5;

/** @param {Team} team @param {number} day */
export async function write(team, day) {
  const { service } = team;
  await team.approve();
  // The first correction of the day names no skill.
  const corrections = Array.from({ length: WORKING_DAY.corrections }, (_, n) => () => team.correct(n > 0));
  for (const act of [...corrections, ...Array(WORKING_DAY.outputs).fill(() => team.submitOutput())]) {
    await act();
    aMinuteLater(service);
  }
  if (day % 7 === 3) await team.editSkill();
  await service.settle();
}

/** The dashboard's overview refreshes its fitness every five minutes, and the rest twice a minute. @param {Team} team */
async function read(team) {
  for (const [times, act] of [
    [WORKING_DAY.bootTexts, () => team.readBootText()],
    [WORKING_DAY.syncs, () => team.sync()],
    [WORKING_DAY.dashboardMinutes * 2, () => team.refreshMistakes()],
    [WORKING_DAY.dashboardMinutes / 5, () => team.refreshNotices()],
  ]) {
    await team.service.standFor(times, act);
    aMinuteLater(team.service);
  }
}

/** So that no two requests share a write of the rate limit's count. @param {Service} service */
function aMinuteLater(service) {
  service.now += 60_000;
}
