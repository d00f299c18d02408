import { expect, test } from "vitest";
import { storeSignals } from "#core/fitness";
import { correct, recordActivity, routeTask } from "#core/jobs/capture";
import { scoreOutputs, verify } from "#core/jobs/improve";
import { actions } from "#core/records";
import { gatherSignals } from "#local/working-copy/project-signals";
import { commitHistory } from "../support/project-history.js";
import { simulatedService } from "../support/simulated-service.js";
import { OUTPUTS, RIVALS, timeOn } from "../support/team-days.js";
import { giveFiles } from "../support/team-files.js";
import { SCOUT, scratchFolder, skillFiles } from "../support/workspace.js";
import { seeded } from "./support.js";

const SEEDS = (process.env.DARWIN_SEEDS ?? "1").split(",").map(Number);
const PHASES = { 0: "GENESIS", 60: "ACTIVE_BUILD", 160: "STABILIZATION", 210: "ACTIVE_BUILD" };
/** Each holiday begins a day after an override does. */
const isOff = (day) => day % 7 > 4 || (day > 60 && day <= 67) || (day > 210 && day <= 224);

// A small team is the hard case, as its rates are the noisiest.
test.each(SEEDS)(
  "a simulated year at constant quality, seed %d, rolls nothing back and raises two regressions at most",
  async (seed) => {
    const [random, service, project] = [seeded(`year ${seed}`), simulatedService(), scratchFolder()];
    const { team } = service;
    await giveFiles(team, { ...skillFiles(), ...RIVALS });
    const outcome = () => (random() < 0.85 ? "success" : "failure");
    for (let day = 0; day < 365; day++) {
      service.now = timeOn(day);
      if (!isOff(day)) {
        const { id, agent } = await routeTask(team, { task: "Tune it", taskType: "tuning" });
        await recordActivity(team, { agent, taskType: "tuning", routing: id, outcome: outcome() });
        for (const [other, taskType] of Object.entries({ bolt: "profiling", radar: "testing" }))
          if (random() < 0.5) await recordActivity(team, { agent: other, taskType, outcome: outcome() });
        const text = random() < 0.75 ? OUTPUTS.good : OUTPUTS.poor;
        await scoreOutputs(team, SCOUT, [{ name: `${day}`, file: `${day}`, text, madeAt: service.now }], true);
        if (random() < 0.2) await correct(team, { skill: SCOUT, error: `Slip ${day}.` });
      }
      service.now = timeOn(day, 1);
      if (day in PHASES) {
        commitHistory(project, PHASES[day], service.now);
        await storeSignals(team, await gatherSignals(project, service.now, []));
      }
      await verify(team, { maxCalls: 0 });
    }
    const taken = (await actions.list(team.records)).map(({ value }) => value);
    expect(taken.filter(({ detail }) => detail.kind === "override").length).toBeGreaterThan(1);
    expect(taken.filter(({ state }) => state === "rolled-back")).toEqual([]);
    const regressions = service.metrics.filter((metric) => metric === "FitnessRegressions").length;
    if (SEEDS.length > 1)
      console.log(
        `Seed ${seed}: ${regressions} regressions, ${taken.filter((each) => each.recommendation).length} recommendations.`,
      );
    expect(regressions).toBeLessThanOrEqual(2);
  },
);
