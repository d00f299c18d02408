import { expect, test } from "vitest";
import { judgeReplay } from "../../packages/core/trials/replay/verdict.js";
import { MANUAL, percent, RUNS, row, seeded, times } from "./support.js";

const SAMPLES = 3;
const STALLS = 0.2;

/** Simulated: each moment has its own rate of mistakes, and is stored only if the agent made one there. */
function storedMoment(random, rateOf) {
  for (;;) {
    const rate = rateOf(random);
    if (random() < rate) return rate;
  }
}

/** Tested when there are five chats, and again at eight if that settled nothing. Earlier replies are reused. */
async function isProved(random, { rateOf, effect, stalls = STALLS, looks = [5, 8] }) {
  const act = (rate, idle) => ({
    id: "check",
    text: "",
    outcome: random() < idle ? "undecided" : random() < rate ? "fail" : "pass",
  });
  const all = times(8, () => storedMoment(random, rateOf)).map((rate) => ({
    current: times(SAMPLES, () => act(rate, STALLS)),
    candidate: times(SAMPLES, () => act(rate * effect, stalls)),
  }));
  let spentBefore = 0;
  for (const chats of looks) {
    const sampled = async (places, sample) =>
      places.map((place) => ({ current: [all[place].current[sample]], candidate: [all[place].candidate[sample]] }));
    const { finding, spentOnFew } = await judgeReplay(sampled, { chats, samples: SAMPLES, spentBefore });
    if (finding === "better" || finding === "worse") return finding === "better";
    spentBefore = spentOnFew;
  }
  return false;
}

test.each([
  ["20%", () => 0.2],
  ["50%", () => 0.5],
  ["80%", () => 0.8],
  ["Any rate, by the moment", (random) => random()],
])("a useless rule is seldom proved on moments that were chosen for failing: %s", async (name, rateOf) => {
  const share = async (rule) => {
    const [random, runs] = [seeded(`${name} ${JSON.stringify(rule)}`), []];
    for (let run = 0; run < RUNS; run++) runs.push(await isProved(random, { rateOf, ...rule }));
    return percent(runs, Boolean);
  };
  const [useless, stalling] = [await share({ effect: 1 }), await share({ effect: 1, stalls: 0.8 })];
  const atOnce = await share({ effect: 1, looks: [8] });
  const good = [await share({ effect: 0.1, looks: [5] }), await share({ effect: 0.1, looks: [8] })];
  expect(Math.max(useless, atOnce, stalling)).toBeLessThanOrEqual(5);
  expect(MANUAL).toContain(row(name, atOnce, useless, stalling, ...good));
});
