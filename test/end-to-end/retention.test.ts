import { expect, test } from "vitest";
import { sha256 } from "#core/base";
import { embeddedTeam } from "../support/embedded-team.js";
import { OUTPUTS, timeOn } from "../support/team-days.js";
import { correctedScout, LEARNINGS, RULE, SCOUT, SKILL, SKILL_TEXT } from "../support/workspace.js";

const HARVEST_ONLY = ["scoring", "consolidation", "sweep", "discovery", "verification"].map((job) => `  ${job}: off\n`);

async function prunedForYears(ws) {
  for (let day = 100; day < 900; day += 120)
    expect(await ws.at(timeOn(day)).darwin("run", "--due")).toMatchObject({ status: 0, stderr: "" });
}

test("an output is not scored again once it is pruned, whether it stayed in the folder or comes back", async () => {
  const text = (number) => OUTPUTS.good + "\n".repeat(number);
  const names = Array.from({ length: 52 }, (_, number) => `outputs/${SCOUT}/${100 + number}.md`);
  const files = Object.fromEntries(names.map((name, number) => [name, text(number)]));
  const { ws } = await correctedScout({ files: { ...files, "darwin.yaml": `schedule:\n${HARVEST_ONLY.join("")}` } });
  expect((await ws.json("score")).results).toHaveLength(52);
  ws.remove(names[0]);
  await prunedForYears(ws);
  const { records, blobs } = await embeddedTeam(ws);
  expect((await records.query("output-by-time", { limit: 1 })).items).toEqual([]);
  expect(await blobs.has(sha256(text(0)))).toBe(false);

  const before = (await ws.json("status")).skills;
  ws.write(names[0], text(0));
  expect((await ws.json("score")).results).toEqual([]);
  await ws.json("score", "--skill", SCOUT, names[0], names[1]);
  expect((await ws.json("status")).skills).toEqual(before);
});

test.each([
  ["on", "", 0],
  ["off", "schedule: { harvest: off }\n", 1],
])("a harvest that is asked for, with the scheduled one %s", async (_, settings, left) => {
  const { ws } = await correctedScout({ files: { [`outputs/${SCOUT}/1.md`]: OUTPUTS.good, "darwin.yaml": settings } });
  await ws.json("score");
  for (const day of [300, 310]) await ws.at(timeOn(day)).json("harvest");
  const { records } = await embeddedTeam(ws);
  expect((await records.query("output-by-time", { limit: 1 })).items).toHaveLength(left);
});

test("a branch that was left for years still gets the edit that was made for it", async () => {
  const { ws, model } = await correctedScout({
    files: { "darwin.yaml": `samples: 1\nschedule:\n${HARVEST_ONLY.join("")}` },
  });
  for (const command of ["init", "add .", "commit -m start"]) ws.git(...command.split(" "));
  const { agent } = model;
  model.agent = (skill) => {
    model.agent = agent;
    ws.git("checkout", "-b", "other");
    return agent(skill);
  };
  await ws.run();
  // Now only the parked branch holds the log as the promotion left it.
  ws.edit(LEARNINGS, (text) => `${text}- Only on the other branch.\n`);
  await prunedForYears(ws);
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  for (const command of ["add .", "commit -m reports", "checkout main"]) ws.git(...command.split(" "));
  expect(await ws.darwin("status")).toMatchObject({ status: 0, stderr: "" });
  expect(ws.read(SKILL)).toContain(RULE);
});
