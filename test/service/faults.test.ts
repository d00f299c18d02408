// Hundreds of databases leave a worker large, and slow to start a process. No other file shares one with these options.
// @vitest-environment-options { "ownWorker": "faults" }
import { expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { sweep } from "#core/jobs/improve";
import { getSkillState, rollbacks } from "#core/records";
import { simulatedService } from "../support/simulated-service.js";
import { correctScout, fileOf, giveFiles, PROMOTED_TEXT, trialsOf } from "../support/team-files.js";
import { ECOSYSTEM, LEARNINGS, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles } from "../support/workspace.js";

const SWEEPS_ONLY = "schedule: { scoring: off, consolidation: off, harvest: off, discovery: off, verification: off }\n";
const WEDNESDAY = "2026-04-01T02:00:00Z";
const SUNDAY = "2026-04-05T02:00:00Z";

async function corrected(settings = SWEEPS_ONLY) {
  const service = simulatedService();
  await giveFiles(service.team, { ...skillFiles(SCOUT, { cases: 5 }), "darwin.yaml": settings });
  await correctScout(service.team);
  service.storageCalls = 0;
  return service;
}

/** How many promotions there are, once the skill's text, its trials and its watches are seen to agree on that. */
async function promotions({ team }) {
  const promoted = (await trialsOf(team)).filter(({ verdict }) => verdict === "promoted");
  expect((await getSkillState(team.records, SCOUT)).state.promotions).toHaveLength(promoted.length);
  expect(await fileOf(team, SKILL)).toBe([SKILL_TEXT, PROMOTED_TEXT][promoted.length]);
  return promoted.length;
}

async function expectNothingLeft(service, type, metric) {
  const { items } = await service.team.records.query("task", { limit: 10 });
  expect(items.map(({ id }) => id).filter((id) => !id.startsWith("revert#"))).toEqual([]);
  expect(new Set(service.events.flatMap((event) => (event.type === type ? event.id : []))).size).toBe(1);
  expect(service.metrics).toContain(metric);
}

// A crash before a call leaves the store as one after the call before it does.
const FAULTS = [
  { kind: "busy", when: "before" },
  { kind: "busy", when: "after" },
  { kind: "crash", when: "after" },
];

test.each(FAULTS)(
  "a $kind fault $when each storage call of a sweep leaves one promotion or none, and then one",
  async (fault) => {
    const whole = await corrected();
    await whole.tick(WEDNESDAY);
    const calls = whole.storageCalls;
    expect([calls > 150, await promotions(whole)]).toEqual([true, 1]);

    for (let at = 1; at <= calls; at++) {
      const service = await corrected();
      service.fault = { ...fault, at };
      await service.tick(WEDNESDAY);
      expect(service.storageCalls).toBeGreaterThanOrEqual(at);
      expect(await promotions(service), `call ${at}`).toBeLessThanOrEqual(1);

      // No later sweep is needed: the tick alone takes the work up.
      await service.tick(addMinutes(WEDNESDAY, 60));
      await service.tick();
      expect(await promotions(service), `call ${at}`).toBe(1);
      await service.tick(SUNDAY);
      expect(await promotions(service), `call ${at}`).toBe(1);
      await expectNothingLeft(service, "skill.promoted", "Promotions");
      // At worst the two calls in flight are paid for again.
      expect(service.modelCalls, `call ${at}`).toBeLessThanOrEqual(whole.modelCalls + 2);
    }
  },
  180_000,
);

test.each(FAULTS)(
  "a $kind fault $when each storage call of a revert still ends in one, and its alarm",
  async (fault) => {
    for (let at = 1, reached = true; reached; at++) {
      const service = await corrected();
      await service.tick(WEDNESDAY);
      for (const error of ["One.", "Two.", "Three."]) await correctScout(service.team, error, "");
      Object.assign(service, { storageCalls: 0, fault: { ...fault, at } });
      await service.settle();
      reached = service.storageCalls >= at;
      service.fault = null;

      await service.tick(addMinutes(WEDNESDAY, 30));
      expect(await fileOf(service.team, SKILL), `call ${at}`).toBe(SKILL_TEXT);
      expect(await rollbacks.list(service.team.records)).toHaveLength(1);
      expect((await fileOf(service.team, ECOSYSTEM)).match(/Promotion t-/g)).toHaveLength(1);
      await expectNothingLeft(service, "skill.reverted", "AutoReverts");
      expect(await fileOf(service.team, LEARNINGS), `call ${at}`).not.toContain(RULE);
    }
  },
);

test("every message, step and ending delivered twice at once promotes once", async () => {
  const service = await corrected("schedule: { verification: off }\n");
  const budgets = async () => (await service.team.records.query("sweep", { limit: 9 })).items.length;
  const before = await budgets();
  service.deliveries = 2;
  service.queueTick(WEDNESDAY);
  await service.settle({ together: true });
  expect(await promotions(service)).toBe(1);
  await expectNothingLeft(service, "skill.promoted", "Promotions");
  expect(await budgets()).toBe(before + 1);
});

test("two sweeps at once promote once, however far apart they start", async () => {
  for (let lead = 0, overlaps = true; overlaps; lead += 5) {
    const service = await corrected();
    const second = async (team) => {
      for (let turn = 0; service.storageCalls < lead && turn < 20_000; turn++) await null;
      overlaps = service.storageCalls >= lead;
      await sweep(team, {});
    };
    const first = async (team) => {
      await sweep(team, {});
      await service.settle({ together: true });
    };
    service.send(first);
    service.send(second);
    await service.settle({ together: true });
    expect(await promotions(service), `lead ${lead}`).toBe(1);
    await expectNothingLeft(service, "skill.promoted", "Promotions");
  }
});
