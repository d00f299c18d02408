import { expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { sweep } from "#core/jobs/improve";
import { fileOf, PROMOTED_TEXT, trialsOf } from "../support/team-files.js";
import { SKILL, workspace } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { correctedTeam, SUNDAY, verdictsOf, WEDNESDAY } from "./support/teams.js";

const cloud = emulatedCloud();

async function expectOnePromotion(team) {
  expect((await verdictsOf(team)).filter((verdict) => verdict === "promoted")).toHaveLength(1);
  expect(await fileOf(team, SKILL)).toBe(PROMOTED_TEXT);
}

const from = (name) => (call) => call.caller.includes(name);
const writing = (collection) => (call) => JSON.stringify(call.input.TransactItems ?? "").includes(`#${collection}"`);

// test/service/faults.test.ts fails every call in turn. These are the calls that hand work on, on the real adapters.
const HAND_OVERS = {
  "the tick queues the sweep": [from("Tick"), (call) => call.service === "sqs"],
  "the sweep starts the execution": [from("Sweep"), (call) => call.service === "states"],
  "the promotion is stored": [from("Promote"), writing("head")],
  "the promotion is announced": [from("Check"), (call) => call.service === "events"],
};

// A call that never happened is simply made again. One whose answer was lost is the hard case.
test.each([
  ["before", "the sweep starts the execution"],
  ...Object.keys(HAND_OVERS).map((moment) => ["after", moment]),
])("a fault just %s %s ends in one promotion", async (when, moment) => {
  const team = await correctedTeam(cloud);
  let faults = 0;
  cloud.fault = (call) => (HAND_OVERS[moment].every((holds) => holds(call)) && faults++ === 0 ? when : undefined);
  for (const time of [WEDNESDAY, addMinutes(WEDNESDAY, 45), SUNDAY]) await cloud.tick(time);
  expect(faults).toBeGreaterThan(0);
  await expectOnePromotion(team);
  const counted = cloud.log.filter(({ Promotions }) => Promotions);
  expect(new Set(counted.map(({ id }) => id)).size).toBe(1);
});

test("every message and step delivered twice at once promotes once", async () => {
  const team = await correctedTeam(cloud, { files: { "darwin.yaml": "samples: 1\n" } });
  cloud.copies = 2;
  await cloud.fireSchedule(WEDNESDAY);
  await cloud.tick(WEDNESDAY);
  await expectOnePromotion(team);
  expect(cloud.log.flatMap(({ Jobs, job }) => (Jobs ? job : [])).sort()).toEqual([
    "consolidation",
    "discovery",
    "harvest",
    "scoring",
    "sweep",
    "verification",
  ]);
});

test("two sweeps at once promote once", async () => {
  const team = await correctedTeam(cloud);
  await cloud.fireSchedule(WEDNESDAY);
  await Promise.all([cloud.pollQueues(), sweep(team, {}), sweep(team, {})]);
  await cloud.settle();
  await expectOnePromotion(team);
});

test("an execution that is stopped from outside is marked failed, with its alarm", async () => {
  const team = await correctedTeam(cloud);
  await cloud.fireSchedule(WEDNESDAY);
  await cloud.pollQueues();
  await cloud.endExecution(cloud.started[0], { status: "ABORTED" });
  await cloud.settle();
  expect(await trialsOf(team)).toMatchObject([{ verdict: "failed", reason: "Its execution ended as ABORTED." }]);
  expect(cloud.alarms()).toEqual(["darwin-FailedTrial"]);
});

test("teams that fail hold up no other, and one command redrives their dead letters", async () => {
  const failing = await correctedTeam(cloud, { name: "a-failing" });
  await cloud.addTeam("b-misconfigured", { "darwin.yaml": "samples: many\n" });
  const healthy = await correctedTeam(cloud, { name: "c-healthy" });
  cloud.fault = (call) => (from("Sweep")(call) && call.path.includes("/a-failing/") ? "before" : undefined);
  await cloud.tick(WEDNESDAY);
  await expectOnePromotion(healthy);
  expect(await verdictsOf(failing)).toEqual([]);
  expect(cloud.log).toContainEqual(expect.objectContaining({ team: "b-misconfigured", BlockedJobs: 1 }));
  expect(cloud.log).toContainEqual(expect.objectContaining({ team: "a-failing", level: "ERROR" }));

  cloud.fault = () => undefined;
  const operator = workspace({}, { AWS_ENDPOINT_URL: cloud.url, AWS_REGION: "us-east-1" });
  const { queues } = await operator.json("redrive");
  expect(queues.filter(({ moved, problem }) => moved || problem)).toEqual([
    { queue: "Sweep", moved: 1, problem: null },
  ]);
  await cloud.settle();
  await expectOnePromotion(failing);
  expect(await operator.darwin("redrive")).toMatchObject({ status: 0, stdout: "There are no dead letters.\n" });
  expect(await operator.darwin("redrive", "--deployment", "other")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no deployment "other" in us-east-1'),
  });
});
