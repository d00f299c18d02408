import { expect, test } from "vitest";
import { judgeCanary, newTest, withSession } from "#core/applications/canary";
import { MANUAL, percent, RUNS, row, seeded, times } from "./support.js";

/** Reads the test after every session. Each kind of score has the chance of a 1, by the session's text and number. */
function simulate(name, sessions, share, chances) {
  const [random, signals] = [seeded(name), Object.entries(chances)];
  const outcomes = times(RUNS, () => {
    let [canary, outcome] = [newTest(share / 100)];
    for (let session = 1; outcome === undefined; session++) {
      const isCandidate = random() < canary.share;
      for (const [signal, chance] of signals)
        canary = withSession(canary, signal, isCandidate, Number(random() < chance(isCandidate, session)));
      outcome = judgeCanary(canary, session === sessions);
    }
    return outcome;
  });
  const [passed, pulled] = ["passed", "pulled"].map((wanted) => percent(outcomes, (each) => each === wanted));
  expect.soft(MANUAL).toContain(row(name, `${share}%`, sessions.toLocaleString("en"), passed, pulled));
  return { passed, pulled };
}

const move = (from, to) => (isCandidate) => (isCandidate ? to : from);
const drifting = (_, session) => 0.6 + 0.3 * Math.sin(session / 150);

test.each([
  ["Does nothing: feedback 60%, checks 80%", 50, { feedback: move(0.6, 0.6), checks: move(0.8, 0.8) }],
  ["Does nothing, while feedback drifts between 30% and 90%", 10, { feedback: drifting }],
])("a useless edit is promoted at most one time in twenty, and pulled no more often. %s", (name, share, chances) => {
  const { passed, pulled } = simulate(name, 2000, share, chances);
  expect(Math.max(passed, pulled)).toBeLessThanOrEqual(5);
});

test.each([
  ["Feedback 60% → 80%", 400, 50, { feedback: move(0.6, 0.8) }, "passed"],
  ["Feedback 80% → 60%", 400, 50, { feedback: move(0.8, 0.6) }, "pulled"],
  ["Checks 60% → 80%", 400, 50, { checks: move(0.6, 0.8) }, "passed"],
  ["Checks 80% → 60%", 400, 50, { checks: move(0.8, 0.6) }, "pulled"],
  ["Feedback 60% → 80%", 1200, 10, { feedback: move(0.6, 0.8) }, "passed"],
  ["Checks 30% → 95%, feedback stays 70%", 400, 50, { checks: move(0.3, 0.95), feedback: move(0.7, 0.7) }, "passed"],
  [
    "Checks 30% → 95%, feedback 80% → 60%",
    400,
    50,
    { checks: move(0.3, 0.95), feedback: move(0.8, 0.6) },
    "pulled",
    85,
  ],
])("most are settled the right way. %s, in %d sessions", (name, sessions, share, chances, outcome, least = 90) => {
  expect(simulate(name, sessions, share, chances)[outcome]).toBeGreaterThanOrEqual(least);
});
