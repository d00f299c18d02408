import { expect, test } from "vitest";
import { addDays, daysFrom } from "#core/base";
import { DEFAULT_SETTINGS } from "#core/formats";
import { SkillState } from "#core/records";
import {
  failuresAgainst,
  historyStart,
  judgeBreaker,
  judgeSecondLook,
  noteOutput,
  planRerun,
  startWatch,
  withCorrection,
} from "#core/watch";
import { MANUAL, percent, RUNS, row, seeded, times } from "./support.js";

// Simulated weeks of a skill's life, put through the watch's own bookkeeping and the decisions of the breaker and its second look.
// Every request is as likely to fail as any other, and corrections are weighed by their rate alone: none is run again.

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

const CONTEXT = { settings: DEFAULT_SETTINGS, timeZone: "UTC" };
const NEW_SKILL = SkillState.parse({});
const WEEK = DEFAULT_SETTINGS.watchDays;
const timeOf = (day) => addDays(LIVE_AT, day);
const tally = (results) => ({ id: "a", passed: results.filter(Boolean).length, total: results.length });

/** What happens to a skill in these days, at `factor` times its usual faults. Days count from the promotion. */
function happenings(random, { aWeek }, from, days, factor) {
  const corrections = aWeek > 0 ? arrivals(random, aWeek * factor, from, from + days) : [];
  const outputs = times(days * OUTPUTS_A_DAY, (n) => ({
    day: from + (n + 0.5) / OUTPUTS_A_DAY,
    result: random() < FAILING * factor ? "fail" : "pass",
  }));
  return [...corrections.map((day) => ({ day, at: timeOf(day) })), ...outputs].sort((a, b) => a.day - b.day);
}

const isOutput = ({ result }) => result !== undefined;
const correctedAt = (events) => events.flatMap(({ at }) => at ?? []);

function correct(state, day) {
  const at = timeOf(day);
  const correction = { id: `c${day}`, source: "person", date: at.slice(0, 10), at, recordedAt: at, fix: null };
  return withCorrection(state, state.promotions[0], correction, "UTC");
}

function score(state, day, result) {
  const output = { id: `o${day}`, promotion: "t", madeAt: timeOf(day) };
  return noteOutput(state, output, [{ id: "a", result }], `run ${Math.floor(day)}`);
}

/** The sandbox has promised more than any of these edits delivers, which is the hardest case for a good one. */
function promoted(past, day) {
  const correctionDays = correctedAt(past).map((at) => at.slice(0, 10));
  const recent = past
    .filter(isOutput)
    .slice(-50)
    .map(({ result }) => ({ output: "", run: "", results: [{ id: "a", result }] }));
  const assertions = [
    { id: "a", before: { id: "a", passed: 18, total: 24 }, after: { id: "a", passed: 24, total: 24 } },
  ];
  const promotion = { trial: "t", from: "", to: "", liveAt: timeOf(day), awaitsMerge: false, rules: [] };
  return startWatch({ ...NEW_SKILL, correctionDays, recent }, promotion, { assertions }, CONTEXT);
}

/** Watches an edit for a week. If the breaker trips, gives the day, the watch, and what happened under the edit. */
function watched(random, skill, past, from, factor) {
  let state = promoted(past, from);
  const events = happenings(random, skill, from, WEEK, factor);
  for (const [index, { day, result }] of events.entries()) {
    state = result ? score(state, day, result) : correct(state, day);
    const [watch] = state.promotions;
    if (judgeBreaker(watch).tripped) return { day, watch, events: events.slice(0, index + 1) };
  }
  return undefined;
}

/** Runs the failed outputs' requests again, in a sandbox where the edit multiplies failures by `factor`. */
function rerun(random, watch, factor) {
  const errors = failuresAgainst(watch).failures.map(({ output }) => output);
  if (factor === undefined || errors.length === 0) return [];
  const replies = (rate) => tally(times(errors.length * planRerun(errors, {}).samples, () => random() >= rate));
  return [{ errors, withEdit: replies(FAILING * factor), without: replies(FAILING) }];
}

/** A sweep on each day of the week after a revert. Gives the day on which one puts the edit back. */
function dayPutBack({ day: reverted, watch }, without, reruns) {
  const start = daysFrom(LIVE_AT, historyStart(watch));
  for (const day of times(WEEK, (n) => reverted + n + 1)) {
    const known = without.filter((each) => each.day >= start && each.day <= day);
    const { finding } = judgeSecondLook(watch, {
      revertedAt: timeOf(reverted),
      until: timeOf(day),
      outputsWithout: [tally(known.filter(isOutput).map(({ result }) => result === "pass"))],
      correctedAt: correctedAt(known),
      knownSince: without.find(({ at }) => at)?.at.slice(0, 10),
      reruns,
    });
    if (finding !== "unknown") return finding === "cleared" ? day : undefined;
  }
  return undefined;
}

/** What the edit does to failures in the sandbox, given what it does in real use. */
const SANDBOXES = {
  "Reruns show what real use does": (factor) => factor,
  "Nothing can be rerun": () => undefined,
  "Reruns miss the harm": (factor) => Math.min(factor, 1),
};

/** One promotion. If it is reverted, what the second look makes of that with each sandbox. */
function story(random, skill, factor) {
  const before = happenings(random, skill, -7 * skill.weeksKnown, 7 * skill.weeksKnown, 1);
  const revert = watched(random, skill, before, 0, factor);
  if (!revert) return undefined;
  const after = happenings(random, skill, revert.day, WEEK, 1);
  const outcomes = Object.entries(SANDBOXES).map(([name, inSandbox]) => {
    const day = dayPutBack(revert, [...before, ...after], rerun(random, revert.watch, inSandbox(factor)));
    if (day === undefined) return [name, "stays reverted"];
    const past = [...before, ...revert.events, ...after.filter((each) => each.day <= day)];
    return [name, factor !== 1 && watched(random, skill, past, day, factor) ? "trips again" : "is back"];
  });
  return Object.fromEntries(outcomes);
}

const SKILLS = {
  "Busy: ten corrections a week": { aWeek: 10, weeksKnown: 8, isTarget: true },
  "Busy, and known for one week": { aWeek: 10, weeksKnown: 1 },
  "Quiet: one correction a week": { aWeek: 1, weeksKnown: 8 },
  "Never corrected": { aWeek: 0, weeksKnown: 8 },
};

test.each(Object.entries(SKILLS))("%s", (name, skill) => {
  const random = seeded(name);
  const edits = [0.5, 1, 3].map((factor) => times(RUNS, () => story(random, skill, factor)));
  const reverted = edits.map((stories) => percent(stories, Boolean));
  if (skill.isTarget) expect([reverted[0] <= 5, reverted[2] >= 80]).toEqual([true, true]);
  expect.soft(MANUAL).toContain(row(name, ...reverted));
  const cells = Object.keys(SANDBOXES).map((sandbox) => {
    const shares = (...outcomes) =>
      edits.map((stories) => percent(stories, (each) => outcomes.includes(each?.[sandbox])));
    const [[halved, , tripled], atLast] = [shares("stays reverted"), shares("stays reverted", "trips again")];
    if (sandbox === "Reruns show what real use does") expect.soft(halved).toBeLessThanOrEqual(5);
    if (sandbox !== "Reruns miss the harm") expect.soft(tripled).toBeGreaterThanOrEqual(95);
    expect.soft(atLast[0]).toBeLessThanOrEqual(Number(/up to ([\d.]+)% of\sgood edits end up out/.exec(MANUAL)[1]));
    expect.soft(atLast[2]).toBe(100);
    return `${halved.toFixed(1)}%, ${tripled.toFixed(1)}%`;
  });
  expect.soft(MANUAL).toContain(row(name, ...cells));
});

test("on a quiet skill, with under two corrections a week, the third always trips it and the second never does", () => {
  const random = seeded("quiet");
  for (let run = 0; run < RUNS; run++) {
    const history = times(run % 8, () => addDays(LIVE_AT, -28 * random()).slice(0, 10)).sort();
    const promotion = { trial: "t", from: "", to: "", liveAt: LIVE_AT, awaitsMerge: false, rules: [] };
    let state = startWatch(SkillState.parse({ correctionDays: history }), promotion, null, CONTEXT);
    const tripped = times(3, () => 7 * random())
      .sort()
      .map((day) => {
        state = correct(state, day);
        return judgeBreaker(state.promotions[0]).tripped;
      });
    expect(tripped).toEqual([false, false, true]);
  }
});
