import { expect, onTestFinished, test, vi } from "vitest";
import { embeddedMetrics } from "#aws/adapters/embedded-metrics";
import { addDays, sha256 } from "#core/base";
import { blobKey } from "#core/store";
import {
  blobsContract,
  eventsContract,
  metricsContract,
  recordsContract,
  workflowsContract,
} from "../contracts/ports.js";
import { giveFiles } from "../support/team-files.js";
import { emulatedCloud } from "./support/cloud.js";
import { inbox } from "./support/resources.js";

const cloud = emulatedCloud();

recordsContract(() => (team) => cloud.team(team).records);

blobsContract(() => (team) => cloud.team(team).blobs);

eventsContract(async () => {
  const { sqs, bus } = cloud.clients;
  const [{ Ref: EventBusName }] = cloud.resources("Events::EventBus");
  const listener = await inbox(sqs, "listener");
  await bus.putRule({ Name: "all", EventBusName, EventPattern: '{"source":["darwin"],"detail":{"team":["one"]}}' });
  await bus.putTargets({ Rule: "all", EventBusName, Targets: [{ Id: "listener", Arn: listener.arn }] });
  const delivered = async () => (await listener.read()).map(({ detail: { team: _, ...event } }) => event);
  return { events: cloud.team("one").events, delivered };
});

metricsContract(() => {
  const written = vi.spyOn(process.stdout, "write").mockImplementation(() => true);
  onTestFinished(() => written.mockRestore());
  const counted = () =>
    written.mock.calls
      .map(([text]) => JSON.parse(text))
      .map((line) => ({ ...line, metric: line._aws.CloudWatchMetrics[0].Metrics[0].Name }));
  return { metrics: embeddedMetrics("darwin", "one"), counted };
});

workflowsContract((steps) => {
  cloud.scriptedSteps = steps;
  return { start: (name, input) => cloud.team("one").workflows.start(name, input).then(cloud.runExecutions) };
});

test("a blob that is overwritten is never given out, and its first version is still there", async () => {
  const { s3 } = cloud.clients;
  const { blobs } = cloud.team("one");
  const hash = await blobs.put(Buffer.from("whole"));
  const object = { Bucket: cloud.resources("S3::Bucket")[0].Ref, Key: blobKey("one", hash) };
  const { VersionId } = await s3.putObject({ ...object, Body: "wh0le" });
  await expect(blobs.get(hash)).rejects.toThrow("damaged");
  await s3.deleteObject({ ...object, VersionId });
  expect(Buffer.from(await blobs.get(hash)).toString()).toBe("whole");
});

test("within their roles, the harvest sets a blob aside, another function reads it, and the harvest puts it back", async () => {
  const schedule = "schedule: { scoring: off, consolidation: off, sweep: off, discovery: off, verification: off }\n";
  const team = await cloud.addTeam("acme", { "darwin.yaml": schedule });
  const settings = `timeZone: Europe/Lisbon\n${schedule}`;
  const hash = await team.blobs.put(Buffer.from(settings));
  const week = () => cloud.tick(addDays(cloud.now, 7));
  for (let pass = 0; pass < 3; pass++) await week();
  expect([await team.blobs.has(hash), await team.blobs.listSetAside()]).toEqual([
    false,
    expect.arrayContaining([hash]),
  ]);

  // This writer found the blob there before it was set aside.
  const put = (content) => (sha256(content) === hash ? hash : team.blobs.put(content));
  await giveFiles({ ...team, blobs: { put, get: (name) => team.blobs.get(name) } }, { "darwin.yaml": settings });
  expect((await team.call("GET", "/schedule")).body.timeZone).toBe("Europe/Lisbon");
  await week();
  expect(await team.blobs.has(hash)).toBe(true);
});

test("two teams may start executions of the same name", async () => {
  for (const team of ["one", "two"]) await cloud.team(team).workflows.start("t-1", { trial: "t-1", attempt: 1 });
  expect(cloud.started.map(({ input }) => JSON.parse(input).team)).toEqual(["one", "two"]);
});
