import { expect, test } from "vitest";
import { overrideScore } from "../verification/overrides.js";
import { progressOf } from "./parts.js";
import { compare, measurementOf } from "./reading.js";
import { standingOf } from "./relevance.js";
import { arrowOf, efsOf, gradeOf, isRegression, trendOf } from "./score.js";

test.each([
  [94.5, "S"],
  [94.49, "A"],
  [84.5, "A"],
  [84.49, "B"],
  [69.5, "B"],
  [69.49, "C"],
  [54.5, "C"],
  [54.49, "D"],
  [39.5, "D"],
  [39.49, "F"],
])("%d is grade %s", (efs, grade) => expect(gradeOf(efs)).toBe(grade));

test.each([
  [-5.01, true, "↓"],
  [-5, false, "↓"],
  [-4.99, false, "→"],
  [4.99, false, "→"],
  [5, false, "↑"],
])("a change of %d is a regression: %s, with the arrow %s", (change, regression, arrow) =>
  expect([isRegression(change), arrowOf(change)]).toEqual([regression, arrow]),
);

test.each([
  [[70, 80], null],
  [[70.1, 71.1, 72.1], "STABLE"],
  [[70, 71.01, 72.02], "IMPROVING"],
  [[72.3, 71.3, 70.3], "STABLE"],
  [[72, 70.99, 69.98], "DECLINING"],
  [[10, 70, 70, 70, 70, 70], "STABLE"],
])("the trend of %j is %s", (scores, trend) => expect(trendOf(scores)).toBe(trend));

test.each([
  [80, "Active"],
  [79.99, "Stable"],
  [60, "Stable"],
  [59.99, "Dormant"],
  [40, "Dormant"],
  [39.99, "Declining"],
  [20, "Declining"],
  [19.99, "Sunset"],
])("a Relevance Score of %d is %s", (score, standing) => expect(standingOf(score)).toBe(standing));

test("what is unmeasured is left out, and the other weights are scaled up", () => {
  expect([efsOf({ coverage: 80, adaptability: 40, quality: null }), efsOf({})]).toEqual([65, null]);
});

test("progress is 60 at the baseline, 100 at a full score and 20 at none", () => {
  expect([0, 20, 40, 70, 100].map((score) => progressOf(score, 40))).toEqual([20, 40, 60, 80, 100]);
  expect([progressOf(99, 100), progressOf(0, 0)]).toEqual([98, 60]);
});

test("an override weighs its base, the phase, usage and feedback", () => {
  expect(overrideScore({ base: 0.5, phase: 1, usage: 0.5, feedback: 0.2 })).toBe(0.62);
});

test("a new part or a new skill is no change, and a fall in what both measured is", () => {
  const before = measurementOf({ health: 90 }, { health: { a: 90 } }, 0);
  const wider = (a) => measurementOf({ health: (a + 10) / 2, served: 5 }, { health: { a, b: 10 } }, 0);
  expect(compare(before, wider(90))).toEqual({ efs: 0, fell: [] });
  expect(compare(before, wider(84))).toEqual({ efs: -6, fell: [{ dimension: "quality", by: 6 }] });
});

test("an unproven lift adds half a point at most", () => {
  expect([0.2, 0.5, 9].map((lift) => measurementOf({ health: 50 }, {}, lift).efs)).toEqual([50.2, 50.5, 50.5]);
});
