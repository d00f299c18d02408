import { expect, test } from "vitest";
import { addDays } from "#core/base";
import { DEFAULT_SETTINGS } from "#core/formats";
import { SkillState } from "#core/records";
import { judgeBreaker, noteOutput, startWatch, withCorrection } from "#core/watch";
import { MANUAL, percent, RUNS, row, seeded, times } from "./support.js";

// Simulated weeks of a skill's life, put through the watch's own bookkeeping and the breaker's own decision.

const LIVE_AT = "2026-04-01T02:00:00.000Z";
const OUTPUTS_A_DAY = 3;
const FAILING = 0.25;

/** The days, counted from the promotion, on which a Poisson process strikes. */
function arrivals(random, aWeek, from, to) {
  const days = [];
  const gap = () => (-7 * Math.log(1 - random())) / aWeek;
  for (let day = from + gap(); day < to; day += gap()) days.push(day);
  return days;
}

function correct(state, day) {
  const at = addDays(LIVE_AT, day);
  const correction = { id: `c${day}`, source: "person", date: at.slice(0, 10), at, recordedAt: at, fix: null };
  return withCorrection(state, state.promotions[0], correction, "UTC");
}

function score(state, day, passes) {
  const output = { id: `o${day}`, promotion: day >= 0 ? "t" : null, madeAt: addDays(LIVE_AT, day) };
  return noteOutput(state, output, [{ id: "a", result: passes ? "pass" : "fail" }], `run ${Math.floor(day)}`);
}

/** The sandbox has promised more than any of these edits delivers, which is the hardest case for a good one. */
function promoted(random, aWeek, weeksKnown) {
  const correctionDays = arrivals(random, aWeek, -7 * weeksKnown, 0).map((day) => addDays(LIVE_AT, day).slice(0, 10));
  const recent = times(Math.min(50, 7 * weeksKnown * OUTPUTS_A_DAY), () => ({
    output: "",
    run: "",
    results: [{ id: "a", result: random() < FAILING ? "fail" : "pass" }],
  }));
  const assertions = [
    { id: "a", before: { id: "a", passed: 18, total: 24 }, after: { id: "a", passed: 24, total: 24 } },
  ];
  const promotion = { trial: "t", from: "", to: "", liveAt: LIVE_AT, awaitsMerge: false, rules: [] };
  return startWatch(
    SkillState.parse({ correctionDays, recent }),
    promotion,
    { assertions },
    { settings: DEFAULT_SETTINGS, timeZone: "UTC" },
  );
}

function isReverted(random, { aWeek, weeksKnown }, factor) {
  let state = promoted(random, aWeek, weeksKnown);
  const events = [
    ...(aWeek > 0 ? arrivals(random, aWeek * factor, 0, 7) : []).map((day) => [day, () => correct(state, day)]),
    ...times(7 * OUTPUTS_A_DAY, (n) => [
      (n + 0.5) / OUTPUTS_A_DAY,
      () => score(state, (n + 0.5) / OUTPUTS_A_DAY, random() >= FAILING * factor),
    ]),
  ];
  return events
    .sort(([a], [b]) => a - b)
    .some(([, happen]) => {
      state = happen();
      return judgeBreaker(state.promotions[0]).tripped;
    });
}

const SKILLS = {
  "Busy: ten corrections a week": { aWeek: 10, weeksKnown: 8, isTarget: true },
  "Busy, and known for one week": { aWeek: 10, weeksKnown: 1 },
  "Never corrected": { aWeek: 0, weeksKnown: 8 },
};

test.each(Object.entries(SKILLS))("%s", (name, skill) => {
  const random = seeded(name);
  const [halved, same, tripled] = [0.5, 1, 3].map((factor) =>
    percent(
      times(RUNS, () => isReverted(random, skill, factor)),
      Boolean,
    ),
  );
  if (skill.isTarget) expect([halved <= 5, tripled >= 80]).toEqual([true, true]);
  expect(MANUAL).toContain(row(name, halved, same, tripled));
});

test("on a quiet skill, with under two corrections a week, the third always trips it and the second never does", () => {
  const random = seeded("quiet");
  for (let run = 0; run < RUNS; run++) {
    const history = times(run % 8, () => addDays(LIVE_AT, -28 * random()).slice(0, 10)).sort();
    const promotion = { trial: "t", from: "", to: "", liveAt: LIVE_AT, awaitsMerge: false, rules: [] };
    let state = startWatch(SkillState.parse({ correctionDays: history }), promotion, null, {
      settings: DEFAULT_SETTINGS,
      timeZone: "UTC",
    });
    const tripped = times(3, () => 7 * random())
      .sort()
      .map((day) => {
        state = correct(state, day);
        return judgeBreaker(state.promotions[0]).tripped;
      });
    expect(tripped).toEqual([false, false, true]);
  }
});
