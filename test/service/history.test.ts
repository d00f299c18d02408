import { expect, test } from "vitest";
import { ruleId } from "#core/formats";
import { consolidate } from "#core/jobs/capture";
import { assign, revert } from "#core/jobs/decide";
import { sweep } from "#core/jobs/improve";
import { bootText, status } from "#core/jobs/report";
import { actions, allRules, newAction, rules } from "#core/records";
import { Ledger, statusOf } from "#core/verification";
import { decideRules } from "../../packages/core/jobs/decide/change-rules.js";
import { simulatedService } from "../support/simulated-service.js";
import { correctScout, fileOf, giveFiles } from "../support/team-files.js";
import { ERRORS, entry, LEARNINGS, RULE, SCOUT, SKILL, skillFiles } from "../support/workspace.js";

async function scoutsTeam() {
  const service = simulatedService();
  await giveFiles(service.team, skillFiles());
  return service;
}

function actionNumbered(n, rest) {
  const given = { id: `a-${n}`, title: `Edit ${n}`, why: "", agent: SCOUT, detail: { kind: "promotion", trial: "t" } };
  return newAction(given, "2026-03-01T00:00:00.000Z", rest);
}

test("the rules that a process keeps are the stored ones, after each kind of change", async () => {
  const service = await scoutsTeam();
  const { team } = service;
  const edit = async (path, from, to) => giveFiles(team, { [path]: (await fileOf(team, path)).replace(from, to) });
  const learn = (error, fix, skill) => correctScout(team, error, fix, skill).then(() => consolidate(team));
  const changes = {
    learned: () => learn(),
    promoted: () => sweep(team, {}),
    reverted: () => revert(team, SCOUT, "Ada", undefined),
    rejected: () => decideRules(team, { rules: [ruleId(RULE)], decision: "reject" }),
    "learned again": () => learn("It rambled.", "Keep the brief short."),
    credited: () => sweep(team, {}),
    "for all": () => learn("It was in dollars.", "Give prices in euros.", null),
    overruled: () => learn("It was in euros.", "Give prices in pounds.", null),
    assigned: () => assign(team, { target: ruleId("Give prices in pounds."), agent: "april" }),
    reworded: () => edit(LEARNINGS, "Keep the brief short.", "Keep the brief very short."),
    "fix changed": () => edit(ERRORS, "Give prices in euros.", "Name the shop.").then(() => consolidate(team)),
    renamed: async () => giveFiles(team, { [SKILL]: null, "skills/scout/SKILL.md": await fileOf(team, SKILL) }),
  };
  // Checked at each transaction, since a later one could hide an earlier one's fault.
  const { transact } = team.records;
  const stored = async () => (await rules.list(team.records)).map(({ value }) => value);
  const byId = (all) => Object.fromEntries(all.map((rule) => [rule.id, rule]));
  team.records.transact = async (writes) => {
    await transact(writes);
    expect(byId(await allRules(team.records))).toEqual(byId(await stored()));
  };
  for (const [name, change] of Object.entries(changes)) {
    const before = await stored();
    await change();
    await service.settle();
    expect(await stored(), name).not.toEqual(before);
    expect(byId(await allRules(team.records)), name).toEqual(byId(await stored()));
  }
});

test("status lists just the actions that wait, as they come and go", async () => {
  const { team } = await scoutsTeam();
  const ledger = await Ledger.open(team);
  const standings = ["waiting", "announced", "live", "ended", "stopped", "rejected", "rolled-back"].flatMap((state) => [
    { state },
    { state, recommendation: "the score fell" },
  ]);
  for (const turn of [0, 3]) {
    for (const n of standings.keys()) await ledger.save(actionNumbered(n, standings.at(n - turn)));
    const waiting = (await actions.list(team.records))
      .filter(({ value }) => ["awaiting-approval", "regressed"].includes(statusOf(value, "UTC").status))
      .map(({ id }) => id);
    expect(waiting).toHaveLength(3);
    expect((await status(team)).waiting.map(({ id }) => id)).toEqual(waiting);
  }
});

test("while no rule changes, status and boot text read no more records for more rules and actions", async () => {
  const recordsRead = async (count) => {
    const { team } = await scoutsTeam();
    const entries = Array.from({ length: count }, (_, n) => entry("2026-03-01", `No part ${n}.`, `Name part ${n}.`));
    await giveFiles(team, { [ERRORS]: entries.join("\n") });
    await consolidate(team);
    const ledger = await Ledger.open(team);
    for (let n = 0; n < count / 10; n++) await ledger.save(actionNumbered(n));
    let read = 0;
    const { get, query } = team.records;
    team.records.get = (key) => get(key).finally(() => read++);
    team.records.query = async (...args) => {
      const page = await query(...args);
      read += page.items.length;
      return page;
    };
    expect((await status(team)).rules).toBe(count);
    expect(await bootText(team, { task: "Name a part." })).toContain("Name part");
    return read;
  };
  // The corrections of the five mistakes that status names may not be among the latest, which it reads anyway.
  expect(await recordsRead(250)).toBeLessThanOrEqual((await recordsRead(100)) + 5);
});

test("status fetches no record twice", async () => {
  const { team } = await scoutsTeam();
  await correctScout(team);
  const fetched = [];
  const { get } = team.records;
  team.records.get = (key) => get(key).finally(() => fetched.push(`${key.collection} ${key.id}`));
  await status(team);
  expect(fetched).toContainEqual(expect.stringMatching(/^correction c-/));
  expect(fetched).toEqual([...new Set(fetched)]);
});
