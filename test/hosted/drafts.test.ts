import { expect, test } from "vitest";
import {
  DESK,
  DESK_CHECKLIST,
  DESK_SKILL,
  DESK_TEXT,
  deskAgent,
  MINUTES,
  MINUTES_SCRIPT,
  THANK,
} from "../support/bare-skill.js";
import { hostedService } from "../support/hosted.js";
import { caseWriter, obedientScout } from "../support/scripted-model.js";
import { holdReplies } from "../support/troubled-model.js";
import { skillFiles } from "../support/workspace.js";

test("a folder that is logged in takes a bare skill to a promotion with the same three commands", async () => {
  const server = await hostedService();
  Object.assign(server.model, { agent: deskAgent, caseWriter: caseWriter() });
  const team = await server.addTeam();
  const ws = team.folder({ [DESK_SKILL]: DESK_TEXT });
  await ws.darwin("correct", "--skill", DESK, "--error", "No thanks.", "--fix", THANK, "--request", "Where is my hat?");
  const { draft } = (await ws.run()).trial;
  expect(draft.cases[0]).toEqual({ origin: "real", prompt: "Where is my hat?" });
  const byAgent = await team.as(await team.keyFor("agent"))("POST", "/approvals", {
    target: draft.id,
    decision: "approve",
  });
  expect(byAgent.status).toBe(403);

  await ws.darwin("reject", draft.id);
  expect((await ws.json("review", DESK, "--again")).drafts).toMatchObject([{ status: "waiting" }]);
  expect((await ws.darwin("review", "--without", "still_answers")).stdout).toContain("desk: promoted");
  expect(JSON.parse(ws.read(DESK_CHECKLIST)).assertions).toHaveLength(2);
  expect(ws.read(DESK_SKILL)).toContain(THANK);
});

async function draftedTeam() {
  const server = await hostedService();
  Object.assign(server.model, { agent: deskAgent, caseWriter: caseWriter() });
  const team = await server.addTeam();
  await team.push({ [DESK_SKILL]: DESK_TEXT, "darwin.yaml": "samples: 1\n" });
  await team.correct("No thanks.", THANK, DESK);
  const { summary, result } = await team.run();
  expect(summary).toBe("1 skill needed checks first.");
  const approve = async () =>
    (await team.call("POST", "/approvals", { target: result.sweep.skills[0].trial.draft.id, decision: "approve" }))
      .body;
  return { server, team, approve };
}

test("an approval names the run that tests the skill, also while another run is going", async () => {
  const { server, team, approve } = await draftedTeam();
  await team.push(skillFiles());
  await team.correct("No source.");
  server.model.agent = (skill, prompt) => (skill.includes("exclamation") ? deskAgent : obedientScout)(skill, prompt);
  const release = holdReplies(server.model);
  const other = (await team.call("POST", "/runs", { job: "sweep" })).body;
  await expect.poll(async () => (await team.get(`/runs/${other.id}`)).result, { timeout: 20_000 }).not.toBeNull();
  const { run } = await approve();
  release();
  await server.service.idle();
  expect(await team.get(`/runs/${run.id}`)).toMatchObject({ skill: DESK, summary: "1 skill improved." });
  expect((await team.get(`/runs/${other.id}`)).outcome).toBe("done");
  expect(await team.file(DESK_SKILL)).toContain(THANK);
});

test("a paused team's approval stands, and says why nothing was tested", async () => {
  const { team, approve } = await draftedTeam();
  await team.call("PATCH", "", { paused: true });
  expect(await approve()).toMatchObject({
    draft: { status: "approved" },
    run: null,
    notTested: expect.stringContaining("paused"),
  });
  await team.call("PATCH", "", { paused: false });
  expect((await team.run()).summary).toBe("1 skill improved.");
});

test("a request that is sent again counts once, and an approved skill reaches the folder", async () => {
  const server = await hostedService();
  Object.assign(server.model, MINUTES_SCRIPT());
  const team = await server.addTeam();
  const ws = team.folder();
  const send = (index) => team.call("POST", "/requests", { text: MINUTES[index] }, { "idempotency-key": `k${index}` });
  expect([(await send(0)).status, (await send(1)).status, (await send(1)).status]).toEqual([201, 201, 200]);
  expect((await ws.json("discover")).proposals).toEqual([]);

  await send(2);
  const [{ skill, sandbox }] = (await ws.json("discover")).proposals;
  expect(sandbox.finding).toBe("better");
  await ws.darwin("approve", skill);
  expect(ws.has(`skills/${skill}/checklist.json`)).toBe(true);
  await ws.darwin("revert", skill);
  expect(ws.has(`skills/${skill}`)).toBe(false);
});
