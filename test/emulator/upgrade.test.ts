import { join } from "node:path";
import { expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { readLines } from "../stores/dump.js";
import { fileOf } from "../support/team-files.js";
import { RULE, SKILL, SKILL_TEXT } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";

const cloud = emulatedCloud();
const STORE = join(import.meta.dirname, "../stores/format-1/service-cut-off");
const EARLIER = ["lease", "to-start", "to-revert", "to-announce", "open-run"];

/** A team's records and blobs as the release stored them, in the table and the bucket. Its webhook is left out. */
async function storedTeam(name) {
  await cloud.operator("create", name);
  const team = cloud.team(name);
  for (const { file, text, row } of readLines(`${STORE}.jsonl`)) {
    if (file.startsWith(`blobs/${name}/`)) await team.blobs.put(Buffer.from(text));
    const [owner, collection] = row?.part.split("#") ?? [];
    if (owner !== name || collection.startsWith("webhook-")) continue;
    const write = { collection, id: row.id, body: row.body, expect: "any" };
    const revision = { collection: "rule-revision", id: "current", body: '{"format":1,"data":"0"}', expect: "any" };
    await team.records.transact(collection === "rule" ? [write, revision] : [write]);
  }
  return team;
}

test.each([
  ["starting", "skill.promoted", expect.stringContaining(RULE)],
  ["testing", "skill.promoted", expect.stringContaining(RULE)],
  ["reverting", "skill.reverted", SKILL_TEXT],
])("a team that the release left %s carries on after a deployment", async (name, type, text) => {
  const [{ now }] = readLines(`${STORE}-answers.jsonl`);
  const team = await storedTeam(name);
  for (const minutes of [45, 60]) await cloud.tick(addMinutes(now, minutes));
  expect(await fileOf(team, SKILL)).toEqual(text);
  expect(new Set(cloud.log.flatMap((line) => (line.type === type ? line.id : []))).size).toBe(1);
  for (const collection of [...EARLIER, "task"])
    expect((await team.records.query(collection, { limit: 1 })).items, collection).toEqual([]);
});
