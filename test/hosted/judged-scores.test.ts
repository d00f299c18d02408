import { expect, test } from "vitest";
import { createApp } from "#api/app";
import { hostedScout } from "../support/hosted.js";
import { CITATION, fairJudge } from "../support/scripted-model.js";
import { skipWaits } from "../support/waits.js";
import { CHECKLIST, SCOUT, workspace } from "../support/workspace.js";

const SCORES = `/skills/${SCOUT}/scores`;
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const ASSERTIONS = [
  { id: "sourced", check: "Is every figure sourced?" },
  { id: "no_token", type: "not-contains", value: "ghp_" },
];
const outputsOf = (count) =>
  Array.from({ length: count }, (_, n) => ({ name: `${n}.md`, text: `It has ${n} stars ${CITATION}.` }));
const verdictsIn = ({ results }) => results.map(({ assertions }) => assertions.map(({ result }) => result).join());

async function judged() {
  const { server, team } = await hostedScout();
  await team.push({ [CHECKLIST]: JSON.stringify({ assertions: ASSERTIONS }) });
  return { server, team };
}

test("judging that outlasts its request finishes as a run, which scores each output as it was sent", async () => {
  const { server, team } = await judged();
  const { service, model } = server;
  // As on AWS, where the request's signal is aborted shortly before its time is up.
  const timeUp = new AbortController();
  const shortLived = Object.create(service, {
    team: { value: (...args) => ({ ...service.team(...args), signal: timeUp.signal }) },
    queue: { value: (...args) => service.queue(...args) },
  });
  model.judge = (question) => {
    if (model.calls.length === 30) timeUp.abort();
    return fairJudge(question);
  };
  const outputs = [...outputsOf(99), { name: "leak.md", text: `Use ${SECRET} ${CITATION}.` }];
  const init = {
    method: "POST",
    headers: { authorization: `Bearer ${team.apiKey}` },
    body: JSON.stringify({ outputs }),
  };
  const response = await createApp().request(team.address + SCORES, init, { service: shortLived });
  expect(response.status).toBe(202);
  await service.idle();
  const { state, result } = await team.get(`/runs/${(await response.json()).run}`);
  expect([state, verdictsIn(result.scoring)]).toEqual(["done", [...Array(99).fill("pass,pass"), "pass,fail"]]);
  expect(model.calls.length).toBeLessThanOrEqual(104);
  expect(server.stored()).not.toContain(SECRET);
});

test("judging that fits is answered at once, and the same text is judged once", async () => {
  const { server, team } = await judged();
  const outputs = [...outputsOf(2), { ...outputsOf(1)[0], name: "copy.md" }];
  const { status, body } = await team.call("POST", SCORES, { outputs });
  expect([status, verdictsIn(body), server.model.calls.length]).toEqual([200, Array(3).fill("pass,pass"), 2]);
});

test("the command line follows the run", async () => {
  const { team } = await judged();
  const outputs = outputsOf(5);
  const ws = team.folder(Object.fromEntries(outputs.map(({ name, text }) => [name, text])));
  const names = outputs.map(({ name }) => name);
  const { results } = await ws.json("score", "--no-log", "--skill", SCOUT, ...names);
  expect(results).toMatchObject(names.map((file) => ({ file, score: 100 })));
  expect((await team.get("/runs")).items).toMatchObject([{ job: "scoring", state: "done" }]);
});

test("the path of a file outside the folder is not sent with it", async () => {
  const { team } = await judged();
  const path = workspace({ "private-client/a.md": `It has 3 stars ${CITATION}.` }).path("private-client/a.md");
  const { results } = await team.folder().json("score", "--no-log", "--skill", SCOUT, path);
  expect(results).toMatchObject([{ file: path, score: 100 }]);
  const [{ id }] = (await team.get("/runs")).items;
  expect(JSON.stringify(await team.get(`/runs/${id}`))).not.toContain("private-client");
});

test.each([429, 529])("a judge that keeps answering %i is named, and the outputs wait for it", async (status) => {
  skipWaits();
  const { server, team } = await judged();
  server.model.judge = () => ({ status });
  const answer = await team.call("POST", SCORES, { outputs: outputsOf(20) });
  expect([answer.status, answer.body.problems.length, server.model.calls.length < 20]).toEqual([200, 20, true]);
  expect(answer.body.problems[0].message).toContain(`answered ${status}`);
  server.model.judge = fairJudge;
  expect(verdictsIn((await team.run("scoring")).result.scoring)).toEqual(Array(20).fill("pass,pass"));
});
