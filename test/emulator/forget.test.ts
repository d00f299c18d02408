import { expect, test } from "vitest";
import { COLLECTIONS } from "#core/store";
import { filesWith, WORD } from "../support/forgetting.js";
import { RULE, SCOUT, skillFiles, workspace } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { SWEEPS_ONLY } from "./support/teams.js";

const cloud = emulatedCloud();

test("forgetting and purging destroy every version in the bucket, with the roles that the stack gives", async () => {
  const team = await cloud.addTeam("acme", {});
  const path = "skills/data.bin";
  const ws = workspace({ ...skillFiles(SCOUT, { cases: 5 }), "darwin.yaml": SWEEPS_ONLY, [path]: WORD }, team.login);
  await cloud.whileDelivering(ws.darwin("sync"));
  const { id } = await ws.correct("No source.", `${RULE} Ask ${WORD}.`);
  await cloud.whileDelivering(ws.darwin("consolidate"));

  for (const args of [["--file", path], [id]])
    expect(await cloud.whileDelivering(ws.json("forget", ...args))).toMatchObject({ done: true });
  expect(filesWith(ws)).toEqual([]);
  const [{ s3 }, Bucket] = [cloud.clients, cloud.resources("S3::Bucket")[0].Ref];
  const stored = [];
  for (const { Key, VersionId } of (await s3.listObjectVersions({ Bucket })).Versions)
    stored.push(await (await s3.getObject({ Bucket, Key, VersionId })).Body.transformToString());
  for (const collection of COLLECTIONS)
    stored.push(JSON.stringify(await team.records.query(collection, { limit: 1000 })));
  expect(stored.filter((text) => text.includes(WORD)).map((text) => text.slice(0, 200))).toEqual([]);
});
