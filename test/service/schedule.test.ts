import { describe, expect, test } from "vitest";
import { addMinutes, InterruptedError } from "#core/base";
import { tick } from "#core/jobs/upkeep";
import { due, getLastRuns, inSlot, scheduleOf } from "#core/schedule";
import { Workspace } from "#core/workspace";
import { simulatedService } from "../support/simulated-service.js";
import { giveFiles } from "../support/team-files.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const [START, END] = [Date.UTC(2027, 0, 1), Date.UTC(2028, 0, 1)];
const iso = (time) => new Date(time).toISOString();

// The zones' rules for 2027 are written out, so that the expected times owe nothing to the code under test.
const ZONES = [
  { timeZone: "America/New_York", hours: -5, summer: ["2027-03-14T07:00Z", "2027-11-07T06:00Z"] },
  { timeZone: "Europe/London", hours: 0, summer: ["2027-03-28T01:00Z", "2027-10-31T01:00Z"] },
  { timeZone: "Asia/Kolkata", hours: 5.5, summer: [] },
];
const EVERY_DAY = [0, 1, 2, 3, 4, 5, 6];
const TIMES = {
  scoring: { days: EVERY_DAY, hour: 9 },
  consolidation: { days: EVERY_DAY, hour: 1 },
  harvest: { days: [0, 3], hour: 1.5 },
  sweep: { days: [0, 3], hour: 2 },
  discovery: { days: [1], hour: 3 },
  verification: { days: EVERY_DAY, hour: 10 },
};

/** The first moment at which the zone's clocks show each of a job's times, or have jumped past it. */
function slotsOf({ hours, summer }, { days, hour }) {
  const [springs, falls] = summer.map(Date.parse);
  const slots = [];
  for (let day = START - DAY; day <= END; day += DAY) {
    const inWinter = day + (hour - hours) * HOUR;
    const isSummer = inWinter >= springs && inWinter - HOUR < falls;
    if (days.includes(new Date(day).getUTCDay())) slots.push(isSummer ? Math.max(springs, inWinter - HOUR) : inWinter);
  }
  return slots.filter((time) => time > START && time < END);
}

/** When each job ran. The store is only consulted on ticks that have something due, or a year would take minutes. */
async function runYear(timeZone, [downFrom, downUntil]) {
  const service = simulatedService();
  const { team } = service;
  await giveFiles(team, { "darwin.yaml": `timeZone: ${timeZone}\n` });
  const settings = scheduleOf(await Workspace.current(team));
  const ran = { scoring: [], consolidation: [], harvest: [], sweep: [], discovery: [], verification: [] };
  let lastRuns = {};
  for (let time = START; time < END; time += 15 * MINUTE) {
    service.now = iso(time);
    if ((time >= downFrom && time < downUntil) || due(settings, lastRuns, service.now).length === 0) continue;
    const run = (job) => inSlot(team, job, async () => ran[job].push(service.now));
    await tick(team, { queue: (job) => Promise.all([run(job), run(job)]) });
    lastRuns = await getLastRuns(team.records);
  }
  return ran;
}

describe.each(ZONES)("a year of ticks in $timeZone", (zone) => {
  test("runs each job once per slot, and once for all the slots of a two-day outage", async () => {
    const outage = [Date.parse("2027-06-12T10:00Z"), Date.parse("2027-06-14T10:00Z")];
    const ran = await runYear(zone.timeZone, outage);
    for (const [job, times] of Object.entries(TIMES)) {
      const slots = slotsOf(zone, times);
      const expected = slots.map((time) => (time >= outage[0] && time < outage[1] ? outage[1] : time));
      // A job that has never run has its first run on the first tick.
      expect(ran[job], job).toEqual([START, ...new Set(expected)].map(iso));
      expect(slots.length - new Set(expected).size, job).toBe(times.days === EVERY_DAY ? 1 : 0);
    }
  });
});

test("the expected times put a skipped slot right after the change, and a repeated one at its first showing", () => {
  const [newYork, london] = ZONES;
  expect(slotsOf(newYork, TIMES.sweep).map(iso)).toContain("2027-03-14T07:00:00.000Z");
  expect(slotsOf(newYork, TIMES.harvest).map(iso)).toContain("2027-11-07T05:30:00.000Z");
  expect(slotsOf(london, TIMES.harvest).map(iso)).toEqual(
    expect.arrayContaining(["2027-03-28T01:00:00.000Z", "2027-10-31T00:30:00.000Z"]),
  );
});

describe("a job's slot", () => {
  async function sweepsOnly() {
    const service = simulatedService({ now: "2026-04-01T02:00:00.000Z" });
    await giveFiles(service.team, {
      "darwin.yaml": "schedule: { scoring: off, consolidation: off, harvest: off, discovery: off, verification: off }",
    });
    /** The minutes, out of these many hours, at which a tick ran the work. */
    const runsIn = async (hours, work) => {
      const [from, minutes] = [service.now, []];
      for (let minute = 0; minute < hours * 60; minute += 15) {
        service.now = addMinutes(from, minute);
        const run = (job) => inSlot(service.team, job, () => work(minutes.push(minute)));
        await tick(service.team, { queue: (job) => run(job).catch(() => {}) });
      }
      return minutes;
    };
    return Object.assign(service, { runsIn });
  }

  test("is tried again after a failure, at doubling intervals", async () => {
    const { runsIn } = await sweepsOnly();
    const failThrice = async (run) => run > 3 || Promise.reject(new Error("It broke."));
    expect(await runsIn(24, failThrice)).toEqual([0, 60, 180, 420]);
  });

  test("waits no longer for having been redelivered by its queue", async () => {
    const service = await sweepsOnly();
    for (const _ of [1, 2, 3])
      await inSlot(service.team, "sweep", () => Promise.reject(new Error("It broke."))).catch(() => {});
    expect(await service.runsIn(2, async () => {})).toEqual([60]);
  });

  test("is carried on by the next tick after an interruption", async () => {
    const { runsIn } = await sweepsOnly();
    expect(await runsIn(2, async (run) => run > 1 || Promise.reject(new InterruptedError()))).toEqual([0, 15]);
  });

  test("can be claimed again once a run that was killed must have ended", async () => {
    const service = await sweepsOnly();
    await new Promise((claimed) => inSlot(service.team, "sweep", () => new Promise(() => claimed())));
    service.now = addMinutes(service.now, 14);
    expect(await inSlot(service.team, "sweep", async () => "ran")).toBeNull();
    service.now = addMinutes(service.now, 2);
    expect(await inSlot(service.team, "sweep", async () => "ran")).toBe("ran");
  });

  test("is not run again by a machine whose clock is a little behind", async () => {
    const service = await sweepsOnly();
    const behind = { ...service.team, clock: { ...service.team.clock, now: () => addMinutes(service.now, -1) } };
    service.now = "2026-04-05T02:10:00.000Z";
    const again = () => inSlot(behind, "sweep", async () => "ran");
    expect([await inSlot(service.team, "sweep", again), await again()]).toEqual([null, null]);
  });

  test("is not held back by a run on a clock that was set ahead", async () => {
    const service = await sweepsOnly();
    service.now = "2030-01-01T00:00:00.000Z";
    await inSlot(service.team, "sweep", async () => {});
    service.now = "2026-04-05T01:30:00.000Z";
    expect(await service.runsIn(1, async () => {})).toEqual([0, 30]);
  });
});
