import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "#core/formats";
import { krippendorffAlpha } from "#core/judging";
import {
  ALPHA_FOR_LATER_CANDIDATES,
  FALSE_PROMOTION_RATE,
  judgeCandidate,
  judgeEarly,
  winsNeeded,
} from "#core/trials/sandbox";
import { sampleForRaters } from "../../packages/core/judging/agreement.js";
import { MANUAL, percent, RUNS, row, seeded, times } from "./support.js";

// Simulated agents and judges, put through the gate's and the calibration's own decisions.

const { samples, agreement } = DEFAULT_SETTINGS;
const JUDGE_SLIPS = 0.03;

/** Each gives, for one version on one case, whether each sample truly passes. */
const noisy = (random, rate) => times(samples, () => random() < rate);
const AGENTS = {
  Noisy: { replies: noisy },
  "Deterministic, sensitive": { replies: (random, rate) => Array(samples).fill(random() < rate) },
  "Noisy, with a noisy judge": { replies: noisy, slips: JUDGE_SLIPS },
};

/** One sweep: a rule on every case, and then, if that fails, the editor's edit on the held-out half. */
function sweep({ replies, slips = 0 }, random, cases, [before, ...candidates], assertions = 1) {
  const rate = (truth) => truth !== random() < slips;
  const version = (passRate) =>
    times(cases, () =>
      times(assertions, (n) =>
        replies(random, n === 0 ? passRate : 0.7).map((truth) => ({ truth, rated: rate(truth) })),
      ),
    );
  const current = version(before);
  let alpha = slips === 0 ? 1 : null;

  function tryOut(passRate, count, share) {
    const candidate = version(passRate).slice(0, count);
    if (alpha === null) {
      const first = candidate
        .flatMap((each, n) => [current[n][0][0], each[0][0]])
        .map((reply) => ({ ...reply, order: random() }))
        .sort((a, b) => a.order - b.order);
      const sample =
        sampleForRaters(
          first.filter(({ rated }) => rated),
          first.filter(({ rated }) => !rated),
        ) ?? [];
      alpha = krippendorffAlpha(sample.map(({ truth, rated }) => [rated, rate(truth), rate(truth)]));
    }
    if (!(alpha >= agreement)) return { finding: "advisory" };
    const tallies = (results, total) =>
      results.map((each, id) => ({
        id: `a${id}`,
        passed: each.slice(0, total).filter(({ rated }) => rated).length,
        total,
      }));
    const paired = (total) =>
      candidate.map((each, n) => ({ current: tallies(current[n], total), candidate: tallies(each, total) }));
    const early = judgeEarly(paired(1), share);
    return "spent" in early ? judgeCandidate(paired(samples), share, early.spent) : { ...early, isEarly: true };
  }

  const heldOut = Math.ceil(cases / 2);
  const mayFollow = heldOut >= winsNeeded(ALPHA_FOR_LATER_CANDIDATES);
  const first = tryOut(candidates[0], cases, FALSE_PROMOTION_RATE - (mayFollow ? ALPHA_FOR_LATER_CANDIDATES : 0));
  const editorsTurn = mayFollow && candidates.length > 1 && !["better", "advisory"].includes(first.finding);
  return editorsTurn ? tryOut(candidates[1], heldOut, ALPHA_FOR_LATER_CANDIDATES) : first;
}

const isPromoted = ({ finding }) => finding === "better";

test.each(Object.keys(AGENTS).flatMap((agent) => [8, 24, 60].map((cases) => [agent, cases])))(
  "%s, on %i cases",
  (agent, cases) => {
    const random = seeded(`${agent} ${cases}`);
    const sweeps = (...rates) => times(RUNS, () => sweep(AGENTS[agent], random, cases, rates));
    const [useless, good, harmful] = [sweeps(0.6, 0.6, 0.6), sweeps(0.4, 0.8), sweeps(0.8, 0.4)];
    expect(percent(useless, isPromoted)).toBeLessThanOrEqual(5);
    if (agent === "Noisy" && cases === 24) expect(percent(good, isPromoted)).toBeGreaterThanOrEqual(80);
    const early = percent(good, (each) => isPromoted(each) && each.isEarly);
    expect(MANUAL).toContain(
      row(
        agent,
        String(cases),
        percent(useless, isPromoted),
        percent(good, isPromoted),
        early,
        percent(harmful, isPromoted),
      ),
    );
  },
);

test("Noisy, on 12 cases with three more assertions that the edit doesn't touch", () => {
  const random = seeded("four assertions");
  const sweeps = (...rates) => times(RUNS, () => sweep(AGENTS.Noisy, random, 12, rates, 4));
  const [useless, good, harmful] = [sweeps(0.6, 0.6, 0.6), sweeps(0.4, 0.8), sweeps(0.8, 0.4)];
  expect(percent(useless, isPromoted)).toBeLessThanOrEqual(5);
  const early = percent(good, (each) => isPromoted(each) && each.isEarly);
  expect(MANUAL).toContain(
    row(
      "Noisy, four assertions",
      "12",
      percent(useless, isPromoted),
      percent(good, isPromoted),
      early,
      percent(harmful, isPromoted),
    ),
  );
});
