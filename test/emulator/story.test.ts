import { expect, test } from "vitest";
import { recordActivity } from "#core/jobs/capture";
import { approve } from "#core/jobs/decide";
import { submitOutput } from "#core/memory";
import { readings, rollbacks } from "#core/records";
import { blobKey } from "#core/store";
import { listBackups, Workspace } from "#core/workspace";
import { signed } from "../support/hosted.js";
import { editing, obedientScout } from "../support/scripted-model.js";
import { correctScout, fileOf, giveFiles, PROMOTED_TEXT } from "../support/team-files.js";
import { metricsOf } from "../support/template.js";
import { ECOSYSTEM, LEARNINGS, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { correctedTeam, SUNDAY, SWEEPS_ONLY, verdictsOf, WEDNESDAY } from "./support/teams.js";

const cloud = emulatedCloud();
const subjects = async () => (await cloud.notices()).map(({ Subject }) => Subject).sort();

test("the tests below raise every alarm that watches a metric of Darwin's", () => {
  const own = cloud.resources("CloudWatch::Alarm").filter((alarm) => metricsOf(alarm)[0].Namespace === "Darwin");
  expect(own.map(({ AlarmName }) => AlarmName).sort()).toEqual(
    ["AutoRevert", "FailedRevert", "FailedTrial", "FitnessRegressed", "ScheduleStopped", "ScoreFell"].map(
      (name) => `darwin-${name}`,
    ),
  );
});

test("a signed webhook is promoted by the schedule, and three more revert it and raise the alarm", async () => {
  const team = await cloud.addTeam("acme", {});
  const ws = workspace({ ...skillFiles(), "darwin.yaml": "samples: 1\n" }, team.login);
  await ws.darwin("sync");
  const send = (error, fix, secret = team.webhookSecret) =>
    team.hook("standard", signed(secret, { skill: SCOUT, error, fix }, { at: new Date(cloud.now) }));
  expect(cloud.alarms()).toEqual(["darwin-ScheduleStopped"]);
  await cloud.tick("2026-03-31T09:00:00Z");
  expect((await send("Forged – and unsigned.", RULE, `whsec_${"A".repeat(32)}`)).status).toBe(401);
  expect((await send("The star count had no source. Ça ne va pas.", RULE)).status).toBe(201);

  await cloud.tick("2026-04-01T01:00:00Z");
  expect(await fileOf(team, LEARNINGS)).toContain(RULE);
  await cloud.tick("2026-04-01T01:30:00Z");
  expect(await fileOf(team, "reports/harvest-2026-04-01.md")).toContain("The star count had no source.");
  expect(await fileOf(team, SKILL)).toBe(SKILL_TEXT);

  cloud.invoked.length = 0;
  await cloud.tick("2026-04-01T02:00:00Z");
  expect(cloud.invoked.join(" ")).toBe(
    "fan-out tick sweep Load Propose Sandbox Score Gate Promote Check execution-ended webhook",
  );
  expect(await fileOf(team, SKILL)).toBe(PROMOTED_TEXT);
  const [backup] = await listBackups(team, 1);
  const Key = blobKey("acme", (await Workspace.at(team, backup.snapshot)).files.get(SKILL));
  const saved = await cloud.clients.s3.getObject({ Bucket: cloud.resources("S3::Bucket")[0].Ref, Key });
  expect(await saved.Body.transformToString()).toBe(SKILL_TEXT);
  expect(cloud.alarms()).toEqual([]);

  cloud.now = "2026-04-01T08:00:00.000Z";
  cloud.invoked.length = 0;
  for (const error of ["It cited a dead link.", "It cited the wrong year."]) await send(error);
  await cloud.settle();
  // Each task puts one correction to the editor model.
  expect(cloud.invoked.splice(0).join(" ")).toBe("incoming-webhook incoming-webhook task task");
  await send("It cited a blog.");
  await cloud.settle();
  expect(cloud.invoked.filter((name) => name === "task")).toHaveLength(1);
  expect(cloud.invoked.filter((name) => name !== "task").join(" ")).toBe(
    "incoming-webhook Load Revert notice execution-ended webhook",
  );
  expect(await fileOf(team, SKILL)).toBe(SKILL_TEXT);
  expect(await fileOf(team, LEARNINGS)).not.toContain(RULE);
  await ws.darwin("sync");
  expect(ws.read(ECOSYSTEM)).toContain("Restored the earlier SKILL.md");
  expect(await rollbacks.list(team.records)).toMatchObject([{ value: { by: "breaker", skill: SCOUT } }]);
  expect(cloud.alarms()).toEqual(["darwin-AutoRevert"]);
  expect(await cloud.notices()).toMatchObject([
    { Subject: `An edit was reverted: acme/${SCOUT}`, Message: expect.stringContaining("#an-edit-was-reverted") },
  ]);
  expect(cloud.log.filter(({ level }) => level === "WARN" || level === "ERROR")).toEqual([]);
});

test("a revert that would lose a person's rewording raises its own alarm", async () => {
  const team = await correctedTeam(cloud);
  await cloud.tick(WEDNESDAY);
  const reworded = PROMOTED_TEXT.replace("every figure", "every single figure");
  await giveFiles(team, { [SKILL]: reworded });
  for (const error of ["One.", "Two.", "Three."]) await correctScout(team, error, "");
  await cloud.settle();
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([reworded, ["darwin-FailedRevert"]]);
  expect(await subjects()).toEqual([`A revert failed: acme/${SCOUT}`]);
});

test("the daily scoring finds a score that fell, and reverts the edit that the outputs fail under", async () => {
  const team = await correctedTeam(cloud, { files: { "darwin.yaml": "samples: 1\n" } });
  async function scoreDay(day, text) {
    cloud.now = `${day}T08:00:00.000Z`;
    const skill = (await Workspace.current(team)).skill(SCOUT);
    for (const name of "abcde") await submitOutput(team, skill, { name: day + name, text, madeAt: cloud.now });
    await cloud.tick(`${day}T09:00:00Z`);
  }
  await scoreDay("2026-03-31", obedientScout(RULE));
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([PROMOTED_TEXT, []]);
  cloud.now = "2026-03-31T10:00:00.000Z";
  await giveFiles(team, { "darwin.yaml": "schedule: { sweep: off, verification: off }\n" });
  await scoreDay("2026-04-01", obedientScout(""));
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([SKILL_TEXT, ["darwin-AutoRevert", "darwin-ScoreFell"]]);
  expect(await subjects()).toEqual([`A score fell: acme/${SCOUT}`, `An edit was reverted: acme/${SCOUT}`]);
});

test("the schedule's verification stores readings, raises the alarm on a regression, and rolls the cause back", async () => {
  const settings = `${SWEEPS_ONLY.replace(", verification: off", "")}revertAfterErrors: 99\n`;
  const team = await correctedTeam(cloud, { files: { "darwin.yaml": settings } });
  async function use(day, outcome) {
    cloud.now = `${day}T08:00:00.000Z`;
    for (let n = 0; n < 6; n++) await recordActivity(team, { agent: SCOUT, outcome });
  }
  await use("2026-03-31", "success");
  await cloud.tick(WEDNESDAY);
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([PROMOTED_TEXT, []]);
  await use("2026-04-02", "failure");
  await cloud.tick("2026-04-02T10:00:00Z");
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([
    SKILL_TEXT,
    ["darwin-AutoRevert", "darwin-FitnessRegressed"],
  ]);
  const [first, second] = (await readings.list(team.records)).map(({ value }) => value.efs);
  expect(first - second).toBeGreaterThan(5);
  expect(await rollbacks.list(team.records)).toMatchObject([
    { value: { by: "verification", efsBefore: second, efsAfter: expect.toSatisfy((efs) => efs >= first) } },
  ]);
  expect(await subjects()).toContain("Fitness regressed: acme");
  expect(cloud.log.filter(({ level }) => level === "WARN" || level === "ERROR")).toEqual([]);
});

test("a model that refuses fails the trial and raises the alarm, and the next sweep carries it on", async () => {
  const team = await correctedTeam(cloud);
  cloud.agent = () => ({ status: 403 });
  await cloud.tick(WEDNESDAY);
  expect([await verdictsOf(team), cloud.alarms()]).toEqual([["failed"], ["darwin-FailedTrial"]]);
  expect(await cloud.notices()).toMatchObject([{ Message: expect.stringContaining("IAM allows both") }]);
  cloud.agent = obedientScout;
  await cloud.tick(SUNDAY);
  expect(await verdictsOf(team)).toEqual(["promoted"]);
});

test("the editor's edit is promoted, and the check that follows takes the revert branch", async () => {
  const text = "# Scout\n\nWrite briefs.\n\nBe brief.\n";
  const team = await correctedTeam(cloud, { fix: "Do better.", files: skillFiles(SCOUT, { text }) });
  cloud.editor = editing({ change: [{ line: 5, text: "``` [Source: name, URL, date]" }] });
  await cloud.tick(WEDNESDAY);
  expect(cloud.invoked.join(" ")).toContain("Gate Propose Sandbox Score Gate Draft Promote Check Revert");
  expect([await fileOf(team, SKILL), cloud.alarms()]).toEqual([text, ["darwin-AutoRevert"]]);
});

test("an edit that does harm is rejected, and its rule leaves LEARNINGS.md", async () => {
  const team = await correctedTeam(cloud);
  cloud.agent = (skill) => obedientScout(skill.includes(RULE) ? "" : RULE);
  await cloud.tick(WEDNESDAY);
  expect([await verdictsOf(team), cloud.alarms()]).toEqual([["rejected"], []]);
  expect(await fileOf(team, LEARNINGS)).not.toContain(RULE);
});

test("an edit that can't be tested waits, and an approval enters at Promote", async () => {
  const team = await correctedTeam(cloud, { files: skillFiles(SCOUT, { cases: 2 }) });
  await cloud.tick(WEDNESDAY);
  expect(await verdictsOf(team)).toEqual(["indecisive"]);
  cloud.invoked.length = 0;
  await approve(team, SCOUT, "tester");
  await cloud.settle();
  expect(cloud.invoked.join(" ")).toBe("Load Promote Check execution-ended webhook");
  expect(await fileOf(team, SKILL)).toBe(PROMOTED_TEXT);
});
