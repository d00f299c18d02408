import fc from "fast-check";
import { expect, test } from "vitest";
import { chanceOfFewerPasses, chanceOfGain, poissonBound } from "#core/base";
import { SEEDED } from "../../../../test/support/arbitraries.js";
import { FALSE_PROMOTION_RATE, judgeCandidate } from "./significance.js";

const paired = (before, after, total = 1) => ({
  current: before.map((passed, i) => ({ id: `a${i}`, passed, total })),
  candidate: after.map((passed, i) => ({ id: `a${i}`, passed, total })),
});
const times = (count, each) => Array.from({ length: count }, () => each);
const [WIN, TIE, LOSS] = [paired([0], [1]), paired([1], [1]), paired([1], [0])];

test("the paired test equals counting every way that the signs could fall", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -12, max: 12 }), { maxLength: 8 }), (twelfths) => {
      const totals = twelfths.reduce((sums, each) => sums.flatMap((sum) => [sum + each, sum - each]), [0]);
      const counted = totals.filter((total) => total >= totals[0]).length / totals.length;
      expect(chanceOfGain(twelfths.map((each) => each / 12))).toBeCloseTo(counted, 12);
    }),
    SEEDED,
  );
});

test("Fisher's test and the Poisson bound give the textbook values", () => {
  expect(chanceOfFewerPasses({ passed: 0, total: 4 }, { passed: 4, total: 4 })).toBeCloseTo(1 / 70, 12);
  expect(chanceOfFewerPasses({ passed: 1, total: 4 }, { passed: 3, total: 4 })).toBeCloseTo(17 / 70, 12);
  expect([2, 10].map(poissonBound)).toEqual([6, 16]);
});

test.each([
  ["five wins", times(5, WIN), "better", "0% → 100% on 5 cases"],
  ["four wins and many ties", [...times(4, WIN), ...times(20, TIE)], "indecisive", "1 more case that"],
  ["four cases won on every one of many samples", times(4, paired([0], [20], 20)), "indecisive", "1 more case that"],
  ["ten wins and one loss", [...times(10, WIN), LOSS], "better", "10 better, 1 worse"],
  ["four losses", [...times(4, LOSS), ...times(8, TIE)], "worse", "made a0 worse"],
])("%s", (_, cases, finding, reason) => {
  expect(judgeCandidate(cases, FALSE_PROMOTION_RATE)).toMatchObject({
    finding,
    reason: expect.stringContaining(reason),
  });
});

/** Simulated: the share of 1,000 trials that pass, with 12 cases, three samples and four assertions. */
function promotionRate(before, after) {
  const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 99 })), { seed: 1, numRuns: 1000 * 12 * 4 * 3 * 2 });
  const passes = (rate) => Array.from({ length: 4 }, () => [0, 1, 2].filter(() => draws.pop() < rate).length);
  const trial = () => Array.from({ length: 12 }, () => paired(passes(before), passes(after), 3));
  return (
    Array.from({ length: 1000 }, trial).filter(
      (cases) => judgeCandidate(cases, FALSE_PROMOTION_RATE).finding === "better",
    ).length / 1000
  );
}

test("a useless edit passes at most 5% of simulated trials, and one that doubles the pass rate nearly all", () => {
  expect(promotionRate(60, 60)).toBeLessThanOrEqual(0.05);
  expect(promotionRate(40, 80)).toBeGreaterThan(0.9);
});

test("a gain too small to count in whole parts still ends in a verdict", () => {
  const tiny = paired([999], [1000], 1000);
  expect(judgeCandidate([tiny, ...times(11, TIE)], FALSE_PROMOTION_RATE).reason).toContain("4 more cases");
});
