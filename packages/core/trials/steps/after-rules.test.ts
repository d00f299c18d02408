import { expect, test } from "vitest";
import { ALPHA_FOR_LATER_CANDIDATES, FALSE_PROMOTION_RATE, judgeCandidate } from "#core/trials/sandbox";
import { percent, seeded, times } from "../../../../test/simulation/support.js";
import { alphaAfter, BESIDE_RULES, isAhead } from "./after-rules.js";

// Simulated agents, whose every reply passes by chance. Each edit reaches the gate, though a search would drop most.

const RUNS = 1000;
const WORLDS = [12, 40].flatMap((cases) => [0.1, 0.5, 0.9].map((rate) => [cases, rate]));

const version = (random, cases, rate) => times(cases, () => [{ id: "a", passed: Number(random() < rate), total: 1 }]);
const paired = (before, after) => after.map((candidate, n) => ({ current: before[n], candidate }));
const passes = (results, alpha) => judgeCandidate(results, alpha).finding === "better";

test.each(WORLDS)("a useless rule and then a useless edit, on %i cases that pass at %f", (cases, rate) => {
  const random = seeded(`useless ${cases} ${rate}`);
  const alpha = FALSE_PROMOTION_RATE - ALPHA_FOR_LATER_CANDIDATES;
  const promoted = times(RUNS, () => {
    const current = version(random, cases, rate);
    const decision = judgeCandidate(paired(current, version(random, cases, rate)), alpha);
    const edit = paired(current, version(random, cases / 2, rate));
    return decision.finding === "better" || passes(edit, alphaAfter({ decision, alpha, spentEarly: null }));
  });
  expect(percent(promoted, Boolean)).toBeLessThanOrEqual(5);
});

test.each(WORLDS)("an idle line beside a rule that has won, on %i cases that pass at %f", (cases, rate) => {
  const random = seeded(`idle ${cases} ${rate}`);
  const same = (passRate) => paired(version(random, cases / 2, passRate), version(random, cases / 2, passRate));
  const level = FALSE_PROMOTION_RATE * BESIDE_RULES;
  const kept = times(RUNS, () => {
    const beside = same(rate);
    return passes(beside, level) || (isAhead(beside, []) && passes(same(rate / 2), FALSE_PROMOTION_RATE));
  });
  expect(percent(kept, Boolean)).toBeLessThanOrEqual(5);
});

test("only a rule that could have won and didn't leaves the search a smaller share", () => {
  const after = (finding, wins, losses, spentEarly = null) =>
    alphaAfter({ decision: { finding, wins, losses }, alpha: 0.034, spentEarly });
  expect([after("better", 9, 0), after("indecisive", 3, 1)]).toEqual([0.05, 0.05]);
  expect([after("indecisive", 4, 1), after("indecisive", 1, 0, 0.004)]).toEqual([1 / 64, 1 / 64]);
});
