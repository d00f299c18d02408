import { expect, test } from "vitest";
import { hostedService, signed } from "../support/hosted.js";

test("a second rotation leaves the key and the secret that are in use their time", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const [keys, secrets] = [[await team.keyFor("agent")], [team.webhookSecret]];
  async function rotate(overlapMinutes) {
    keys.push((await team.call("POST", "/keys/agent/rotate", { overlapMinutes })).body.apiKey);
    secrets.push((await team.call("PUT", "/webhooks/standard/secret", { overlapMinutes })).body.secret);
  }
  async function working() {
    const byKey = keys.map((key) => team.as(key)("GET", "/rules"));
    const bySecret = secrets.map((secret) => team.hook("standard", signed(secret, { error: "A slip." })));
    const places = async (answers) =>
      (await Promise.all(answers)).flatMap(({ status }, place) => (status < 300 ? place : []));
    expect(await places(byKey)).toEqual(await places(bySecret));
    return places(byKey);
  }
  await rotate(60);
  server.now = "2026-03-30T09:30:00.000Z";
  await rotate(60);
  expect(await working()).toEqual([0, 1, 2]);
  server.now = "2026-03-30T10:00:00.000Z";
  expect(await working()).toEqual([1, 2]);
  await rotate(60);
  await rotate(60);
  expect((await team.call("POST", "/keys/agent/rotate", { overlapMinutes: 60 })).body.detail).toMatch(/3 old ones/);
  await rotate(0);
  expect(await working()).toEqual([5]);
});
