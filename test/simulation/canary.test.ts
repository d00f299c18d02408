import { expect, test } from "vitest";
import { judgeCanary, newTest, withSession } from "#core/applications/canary";
import { seeded } from "./support.js";

/** Reads the test after every session, and gives the share of canaries with each outcome. */
function simulate({ runs, sessions, share = 0.5, ...chances }) {
  const random = seeded("canary");
  const outcomes = { passed: 0, pulled: 0, undecided: 0 };
  for (let run = 0; run < runs; run++) {
    let [canary, outcome] = [newTest(share)];
    for (let session = 1; outcome === undefined; session++) {
      const isCandidate = random() < share;
      for (const [signal, chance] of Object.entries(chances))
        canary = withSession(canary, signal, isCandidate, Number(random() < chance(isCandidate, session)));
      outcome = judgeCanary(canary, session === sessions);
    }
    outcomes[outcome] += 1 / runs;
  }
  if (process.env.FIGURES) console.log(expect.getState().currentTestName, outcomes);
  return outcomes;
}

const RUNS = Number(process.env.FIGURES ?? 300);
const move = (from, to) => (isCandidate) => (isCandidate ? to : from);

test.each([
  ["on feedback", { feedback: move(0.7, 0.7) }],
  ["on both kinds of score", { feedback: move(0.6, 0.6), checks: move(0.8, 0.8) }],
  ["on a tenth of sessions", { share: 0.1, feedback: move(0.9, 0.9) }],
  ["while scores drift", { feedback: (_, session) => 0.6 + 0.3 * Math.sin(session / 150) }],
])("%s, at most one useless edit in twenty is promoted in 2,000 sessions", (_, setting) => {
  const { passed, pulled } = simulate({ runs: RUNS, sessions: 2000, ...setting });
  expect(passed).toBeLessThanOrEqual(0.05);
  expect(pulled).toBeLessThanOrEqual(0.05);
});

test.each([
  ["feedback", 0.6, 0.8, "passed"],
  ["feedback", 0.8, 0.6, "pulled"],
  ["checks", 0.6, 0.8, "passed"],
  ["checks", 0.8, 0.6, "pulled"],
])("on %s, at least nine in ten moves from %d to %d are %s within 400 sessions", (signal, from, to, outcome) => {
  expect(simulate({ runs: RUNS * 4, sessions: 400, [signal]: move(from, to) })[outcome]).toBeGreaterThanOrEqual(0.9);
});

test("on a tenth of sessions, such a move takes about three times as many", () => {
  expect(simulate({ runs: RUNS, sessions: 1200, share: 0.1, feedback: move(0.6, 0.8) }).passed).toBeGreaterThan(0.85);
});

test("an edit that mends its check and displeases end users is seldom promoted", () => {
  const { passed } = simulate({ runs: RUNS, sessions: 2000, checks: move(0.3, 0.95), feedback: move(0.8, 0.4) });
  expect(passed).toBeLessThan(0.1);
});
