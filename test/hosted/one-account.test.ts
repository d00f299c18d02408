import { expect, test } from "vitest";
import { DESK, DESK_SKILL, DESK_TEXT, deskAgent, THANK } from "../support/bare-skill.js";
import { folderDashboard } from "../support/folder-dashboard.js";
import { hostedService } from "../support/hosted.js";
import { CITATION, caseWriter } from "../support/scripted-model.js";
import { holdReplies } from "../support/troubled-model.js";
import { correctedScout, RULE, SCOUT, SKILL_TEXT, skillFiles } from "../support/workspace.js";

test("a rise within one scoring run is told, and not only its mean", async () => {
  const { ws } = await correctedScout();
  const [poor, good] = ["It has 180K stars.", `The project has 180K stars ${CITATION}.`];
  ws.write(`outputs/${SCOUT}/2026-03-25.md`, poor);
  ws.write(`outputs/${SCOUT}/2026-03-28.md`, good);
  await ws.json("score");
  const [{ baseline, score, lastDay }] = (await ws.json("status")).skills;
  expect([baseline < score, score < 100, lastDay]).toEqual([true, true, 100]);
  expect((await ws.darwin("status")).stdout).toContain(`its latest outputs score 100%, from ${baseline}%.`);
});

test("in a folder, a trial that waits its turn says so", async () => {
  const { ws, model } = await correctedScout({
    files: skillFiles("other", { text: SKILL_TEXT.replace(SCOUT, "other") }),
  });
  await ws.correct("It gave no source.", RULE, "other");
  holdReplies(model);
  const ui = await folderDashboard(ws);
  const { id } = (await ui.call("POST", "/runs", { job: "run" })).body;
  const steps = async () => (await ui.get(`/runs/${id}`)).progress.steps.map(({ step }) => step).sort();
  await expect.poll(steps, { timeout: 30_000 }).toEqual(["Running the cases", "Waiting its turn"]);
});

test("approved checks are not shown with a later correction's edit", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  Object.assign(server.model, { agent: deskAgent, caseWriter: caseWriter() });
  await team.push({ "darwin.yaml": "samples: 1\n", [DESK_SKILL]: DESK_TEXT });
  await team.correct("It never thanked them.", THANK, DESK);
  await team.run("run");
  const [{ key }] = (await team.get("/inbox")).items;
  await team.call("POST", "/inbox/decisions", { decisions: [{ key, choice: "approve" }] });
  await server.service.idle();
  expect((await team.get("/inbox/decisions")).items).toMatchObject([{ edit: { state: "promoted" } }]);
  await team.correct("It was too formal.", 'Always say "cheers".', DESK);
  await team.run("run");
  expect((await team.get("/inbox/decisions")).items).toMatchObject([{ edit: null }]);
});

test("a guess at a correction's skill asks nobody for a decision", async () => {
  const server = await hostedService();
  const team = await server.addTeam();
  const skill = (name) => ({ [`skills/${name}/SKILL.md`]: DESK_TEXT.replace(DESK, name) });
  await team.push({ ...skill("day-desk"), ...skill("night-desk") });
  await team.correct("It kept a shop's customers waiting.", "Answer a shop's customers at once.", null);
  await team.run("consolidation");
  expect(JSON.stringify(await team.get("/status"))).toContain('"nearest":["');
  expect((await team.get("/inbox")).items).toEqual([]);
});
