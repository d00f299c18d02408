import { expect, test } from "vitest";
import { hostedScout } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { skipWaits } from "../support/waits.js";
import { RULE, SCOUT, skillFiles } from "../support/workspace.js";

test("a spent account stops the trials that wait their turn, with no call, and the next run carries on", async () => {
  const { server, team } = await hostedScout();
  const others = ["b", "c", "d", "e", "f"];
  await team.push(Object.assign({}, ...others.map((name) => skillFiles(name, { cases: 6 }))));
  for (const name of [SCOUT, ...others]) await team.correct(`A figure in ${name} had no source.`, RULE, name);
  await team.run("consolidation");
  server.model.agent = () => ({ status: 402 });
  const { skills, modelCalls } = (await team.run()).result.sweep;
  expect(skills).toMatchObject(Array(6).fill({ verdict: "failed", reason: expect.stringContaining("spend limit") }));
  // Three trials start together, with four calls each.
  expect(modelCalls).toBeLessThanOrEqual(12);
  server.model.agent = obedientScout;
  expect((await team.run()).result.sweep.skills).toMatchObject(Array(6).fill({ verdict: "promoted" }));
});

test("a trial outlasts 20 s of overload", async () => {
  const waits = skipWaits();
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  server.model.agent = (skill) => (waits.elapsed < 20_000 ? { status: 529 } : obedientScout(skill));
  expect((await team.run()).result.sweep.skills).toMatchObject([{ verdict: "promoted" }]);
});
