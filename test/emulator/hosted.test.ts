import { expect, onTestFinished, test } from "vitest";
import { addMinutes } from "#core/base";
import { ONLY } from "#core/store";
import { destinations, seal } from "#core/teams";
import { MINUTES, MINUTES_SCRIPT } from "../support/bare-skill.js";
import { mcpOverHttp, REVISIONS } from "../support/mcp.js";
import { serve } from "../support/server.js";
import { PROMOTED_TEXT } from "../support/team-files.js";
import { ERRORS, entry, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { correctedTeam, SWEEPS_ONLY, verdictsOf, WEDNESDAY } from "./support/teams.js";

const SECOND_MODEL = "bedrock:us.scripted.second-v1:0";
const cloud = emulatedCloud({ teamModels: [SECOND_MODEL] });

test("a folder syncs with the API Lambda, large files included, and runs the loop there on the team's own model", async () => {
  const team = await cloud.addTeam("acme", {});
  const log =
    entry("2026-03-30", "No source.", RULE) + entry("2026-03-30", "It rambled on. ".repeat(600), "", null).repeat(4);
  const files = {
    ...skillFiles(SCOUT, { cases: 5 }),
    "darwin.yaml": SWEEPS_ONLY,
    [ERRORS]: log,
    "skills/data.bin": Buffer.alloc(4_500_000, "\u00ff"),
  };
  const [first, second] = [workspace(files, team.login), workspace({}, team.login)];
  expect((await team.call("PATCH", "", { model: SECOND_MODEL })).status).toBe(200);
  const run = await cloud.whileDelivering(first.run());
  expect(run).toMatchObject({ verdict: "promoted", trial: { model: SECOND_MODEL }, modelCalls: 13 });
  expect(cloud.asked).toHaveLength(13);
  expect((await team.call("GET", "/runs")).body.items.map(({ job }) => job)).toEqual(["run", "push"]);
  await second.darwin("sync");
  expect([second.read(SKILL), second.bytes("skills/data.bin").equals(files["skills/data.bin"])]).toEqual([
    PROMOTED_TEXT,
    true,
  ]);
  await cloud.whileDelivering(second.darwin("revert", SCOUT));
  expect(second.read(SKILL)).toBe(SKILL_TEXT);
  const copy = workspace();
  await second.darwin("export", copy.root);
  expect((await copy.json("history")).rollbacks).toMatchObject([{ reason: "asked for by admin" }]);
});

test("the official MCP client logs a correction through the API Lambda, and finds it in the boot text", async () => {
  const { login } = await cloud.addTeam("acme", {});
  for (const revision of REVISIONS) {
    const { call } = await mcpOverHttp(login.DARWIN_URL, login.DARWIN_API_KEY, revision);
    const fix = `Name the café of ${revision}.`;
    await call("log_correction", { error: `It had no name in ${revision}.`, fix });
    expect((await call("get_boot_text")).text).toContain(fix);
  }
});

test("a team over its budget is told so on its webhook, which the function won't send to a private address", async () => {
  const team = await correctedTeam(cloud);
  await team.call("PATCH", "", { monthlyTokens: 1 });
  await team.call("PUT", "/webhooks/outgoing", { url: "https://chat.example/" });
  // As if the name had come to resolve to this machine.
  const { url, requests } = await serve(() => ({}));
  const sealedUrl = await seal(
    { name: "acme", service: { secrets: cloud.secrets } },
    url.replace("127.0.0.1", "localhost"),
  );
  await team.records.transact([destinations.overwrite(ONLY, { sealedUrl, host: "localhost" })]);
  await cloud.tick(WEDNESDAY);
  await cloud.tick();
  expect([await verdictsOf(team), cloud.invoked.filter((name) => name === "webhook").length, requests]).toEqual([
    ["indecisive"],
    2,
    [],
  ]);
  expect((await team.call("GET", "/webhooks")).body.lastDelivery.failure).toBe("localhost is not a public address.");
  expect((await cloud.operator("list")).teams).toMatchObject([{ team: "acme", health: "over budget" }]);
});

test("a team that is deleted in the middle of a trial leaves no record, no version of a file and no alarm", async () => {
  const [team, other] = [await correctedTeam(cloud), await correctedTeam(cloud, { name: "acme-2" })];
  await cloud.fireSchedule(WEDNESDAY);
  await cloud.pollQueues();
  expect((await team.call("DELETE", "?confirm=acme")).status).toBe(202);
  await cloud.settle();
  await cloud.tick(addMinutes(cloud.now, 31));
  const { dynamo, s3 } = cloud.clients;
  const { Items } = await dynamo.scan({ TableName: cloud.resources("DynamoDB::Table")[0].Ref });
  const { Versions, DeleteMarkers } = await s3.listObjectVersions({ Bucket: cloud.resources("S3::Bucket")[0].Ref });
  expect(new Set(Items.map(({ part }) => part.S.split("#")[0]))).toEqual(new Set(["_service", "acme-2"]));
  expect([new Set(Versions.map(({ Key }) => Key.split("/")[0])), DeleteMarkers]).toEqual([
    new Set(["acme-2"]),
    undefined,
  ]);
  expect([cloud.started.map(({ status }) => status), cloud.alarms(), await verdictsOf(other)]).toEqual([
    ["SUCCEEDED", "SUCCEEDED"],
    [],
    ["promoted"],
  ]);
  expect(await cloud.operator("delete", "acme", "--confirm", "acme")).toEqual({ error: 'There is no team "acme".' });
  await cloud.operator("delete", "acme-2", "--confirm", "acme-2");
  expect((await other.call("GET", "")).status).toBe(401);
});

test("a fault behind the API is a 500 that names nothing, with its cause in the log", async () => {
  const team = await cloud.addTeam("acme", {});
  cloud.fault = ({ service }) => (service === "dynamodb" ? "before" : undefined);
  expect((await team.call("GET", "/boot")).body).toMatchObject({
    status: 500,
    detail: "The service failed. Its log has the cause.",
  });
  expect(cloud.log).toMatchObject([
    { level: "ERROR", path: "/v1/teams/acme/boot", error: { message: expect.stringContaining("injected") } },
  ]);
});

test("each function that judges may call the model: the API, scoring, the sandbox and a calibration", async () => {
  const assertions = [{ id: "cites", check: "Does it name its source?" }];
  const team = await correctedTeam(cloud, {
    files: { ...skillFiles(SCOUT, { assertions, cases: 5 }), "darwin.yaml": "samples: 1\n" },
  });
  const { body } = await team.call("POST", `/skills/${SCOUT}/scores`, { outputs: [{ text: "No source here." }] });
  expect(body.results[0].assertions).toMatchObject([{ result: "fail", advisory: true }]);
  await team.call("POST", "/outputs", { skill: SCOUT, text: "Nor here." });
  await cloud.tick(WEDNESDAY);
  expect(await verdictsOf(team)).toEqual(["promoted"]);
  const ws = workspace({}, team.login);
  expect(await cloud.whileDelivering(ws.json("calibrate"))).toMatchObject({
    assertions: [{ counts: true }],
    modelCalls: 4,
  });
});

test("the weekly review drafts a skill in the state machine, and an approval and a revert carry it in and out", async () => {
  const { agent } = cloud;
  Object.assign(cloud, MINUTES_SCRIPT());
  onTestFinished(() => Object.assign(cloud, { agent, caseWriter: undefined }));
  const team = await cloud.addTeam("acme", {
    "darwin.yaml": "samples: 1\nschedule: { scoring: off, consolidation: off, harvest: off, sweep: off }\n",
  });
  for (const text of MINUTES) await team.call("POST", "/requests", { text });
  await cloud.tick(WEDNESDAY);
  const [trial] = (await team.call("GET", "/trials")).body.items;
  expect(trial).toMatchObject({ kind: "new-skill", verdict: "awaiting-approval", sandbox: { finding: "better" } });

  const ws = workspace({}, team.login);
  await cloud.whileDelivering(ws.darwin("approve", trial.id));
  expect(ws.has(`skills/${trial.skill}/checklist.json`)).toBe(true);
  await cloud.whileDelivering(ws.darwin("revert", trial.id));
  expect(ws.has("skills")).toBe(false);
});
