import { expect, test } from "vitest";
import { sha256 } from "#core/base";
import { prune } from "#core/retention";
import { COLLECTIONS } from "#core/store";
import { backUp } from "#core/workspace";
import { simulatedService } from "../support/simulated-service.js";
import { timeOn } from "../support/team-days.js";
import { correctScout, fileOf, giveFiles, PROMOTED_TEXT, trialsOf } from "../support/team-files.js";
import { RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles } from "../support/workspace.js";

const STRAY = Buffer.from("An upload that was never pushed.");

/** A promotion with its cached replies, a stray blob, and the first pass. */
async function promoted() {
  const service = simulatedService({ now: timeOn(0) });
  const { team } = service;
  await giveFiles(team, skillFiles(SCOUT, { cases: 6 }));
  await correctScout(team);
  await service.tick();
  await team.blobs.put(STRAY);
  return Object.assign(service, {
    count: async (collection) => (await team.records.query(collection, { limit: 999 })).items.length,
    async pass(...days) {
      for (const day of days) {
        service.now = timeOn(day);
        await prune(team);
      }
    },
  });
}

test("a stray blob is noted, set aside and destroyed, in passes that are a week apart", async () => {
  const { team, pass } = await promoted();
  const states = [];
  for (const day of [7, 8, 14, 14, 21]) {
    await pass(day);
    const isReadable = await team.blobs.get(sha256(STRAY)).then(Boolean, () => false);
    states.push((await team.blobs.has(sha256(STRAY))) ? "there" : isReadable ? "aside" : "gone");
  }
  expect(states).toEqual(["there", "there", "aside", "aside", "gone"]);
});

test.each([
  ["the next pass", ({ pass }) => pass(21)],
  ["a backup", ({ team }) => backUp(team, "asked for")],
])("a blob that a writer names only once it has been set aside is put back by %s", async (_, putBack) => {
  const { team, pass } = await promoted();
  await pass(7);
  const slowly = async (content) => {
    const hash = await team.blobs.put(content);
    await pass(14);
    return hash;
  };
  await giveFiles({ ...team, blobs: { ...team.blobs, put: slowly } }, { "AGENTS.md": STRAY });
  expect([await team.blobs.has(sha256(STRAY)), await fileOf(team, "AGENTS.md")]).toEqual([false, STRAY.toString()]);
  await putBack({ team, pass });
  expect(await team.blobs.has(sha256(STRAY))).toBe(true);
  await pass(28, 35);
  expect([(await backUp(team, "asked for")).id, await fileOf(team, "AGENTS.md")]).toEqual(["b-2", STRAY.toString()]);
});

test("one pass on a clock that has jumped ahead ages nothing", async () => {
  const { pass, count } = await promoted();
  await pass(7);
  const before = [await count("reply"), await count("sweep")];
  await pass(30_000, 14, 21, 28);
  expect([await count("reply"), await count("sweep")]).toEqual(before);
  await pass(100, 107);
  expect([before.includes(0), await count("reply"), await count("sweep")]).toEqual([false, 0, 0]);
});

test("a trial that is under way keeps its replies and its budget, however long it stalls", async () => {
  const service = await promoted();
  await giveFiles(service.team, skillFiles("other", { cases: 6, text: SKILL_TEXT.replace(SCOUT, "other") }));
  await correctScout(service.team, "No source.", RULE, "other");
  await service.pass(7);
  service.queueTick(timeOn(8));
  while (!service.queue[0].execution) await service.queue.shift().run();
  const replies = await service.count("reply");
  await service.pass(200, 207, 214);
  expect(await service.count("reply")).toBe(replies);
  await service.settle();
  expect(await trialsOf(service.team)).toContainEqual(expect.objectContaining({ skill: "other", verdict: "promoted" }));
});

test("a pass that dies at any write loses nothing, and later passes finish its work", async () => {
  const ends = new Set();
  for (let lasts = 0, hasDied = true; hasDied; lasts++) {
    const service = await promoted();
    const { team } = service;
    await service.pass(7, 100);
    const before = await team.blobs.list();
    let writes = 0;
    const mortal = (port, ...names) => {
      const die = (name) => (input) => (writes++ < lasts ? port[name](input) : Promise.reject(new Error("crash")));
      return { ...port, ...Object.fromEntries(names.map((name) => [name, die(name)])) };
    };
    service.now = timeOn(107);
    const blobs = mortal(team.blobs, "put", "setAside", "destroySetAside");
    hasDied = await prune({ ...team, blobs, records: mortal(team.records, "transact") }).then(() => false, Boolean);
    await service.pass(107, 114, 121, 128, 135, 142);
    expect(await fileOf(team, SKILL)).toBe(PROMOTED_TEXT);
    const counts = await Promise.all(COLLECTIONS.map(service.count));
    const left = [...(await team.blobs.list()), ...(await team.blobs.listSetAside())];
    ends.add(`${counts} ${before.filter((hash) => left.includes(hash)).length} of ${before.length}`);
    expect(hasDied || lasts > 3).toBe(true);
  }
  expect([...ends]).toHaveLength(1);
});

test("an idle team pays one read between passes, and about one for each collection in a pass", async () => {
  const service = await promoted();
  await service.pass(7, 14, 21, 28, 35);
  const callsOn = async (day) => {
    service.storageCalls = 0;
    await service.pass(day);
    return service.storageCalls;
  };
  expect(await callsOn(38)).toBe(1);
  expect(await callsOn(42)).toBeLessThan(COLLECTIONS.length + 30);
});
