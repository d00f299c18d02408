import { afterAll, expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { startWeb } from "../support/loopback-web.js";
import { FACT_FILES, FACTS, QUESTION, researcher, SUB_QUESTIONS } from "../support/scripted-researcher.js";
import { smallPdf } from "../support/small-pdf.js";
import { fileOf } from "../support/team-files.js";
import { emulatedCloud } from "./support/cloud.js";

const web = await startWeb({ pages: { "/range": { body: FACTS.maker } }, search: () => ["/range"] });
afterAll(() => web.close());
const cloud = emulatedCloud({ webSearch: `searxng:${web.url}` });

const NO_JOBS = {
  "darwin.yaml":
    "schedule: { scoring: off, consolidation: off, harvest: off, sweep: off, discovery: off, verification: off }\n",
};

async function ask(team, where = {}) {
  const { status, body } = await team.call("POST", "/research", { question: QUESTION, ...where });
  expect([status, body.state]).toEqual([202, "running"]);
  return async () => (await team.call("GET", `/research/${body.id}`)).body;
}

/** Kills Investigate once every sub-question waits for its first review, which they can do only side by side. */
function crashMidway(alsoDo = () => {}) {
  const before = [];
  let waiting = 0;
  const first = researcher({
    async reviewer() {
      if (++waiting === SUB_QUESTIONS.length) {
        before.push(...first.asked.filter(({ role }) => role !== "reviewer"));
        cloud.agent = second;
        alsoDo();
        await cloud.kill(cloud.resources("Lambda::Function").find(({ id }) => id.includes("Investigate")));
      }
      return new Promise(() => {});
    },
  });
  const second = researcher();
  cloud.agent = first;
  const isRepeat = ({ system, user }) => before.some((was) => was.system === system && was.user === user);
  return { before, repeated: () => second.asked.filter(isRepeat) };
}

const statuses = () => cloud.started.map(({ status }) => status);

test("the longest team's question becomes a complete brief, from Markdown, HTML and PDF in its workspace", async () => {
  const { "docs/uptime.md": _html, "docs/winter.md": _pdf, ...markdown } = FACT_FILES;
  const team = await cloud.addTeam("a".repeat(40), {
    ...markdown,
    "docs/uptime.html": `<html><head><title>Uptime</title></head><body><p>${FACTS.uptime}</p></body></html>`,
    "docs/winter.pdf": smallPdf([[{ text: FACTS.winter, y: 700 }]]),
  });
  cloud.agent = researcher();
  const report = await ask(team);
  await cloud.runExecutions();

  const { state, brief } = await report();
  expect([state, brief.missing, brief.status]).toEqual(["done", [], "complete"]);
  expect(brief.claims.map(({ source }) => source)).toEqual(
    expect.arrayContaining(["kelp.md", "uptime.html", "winter.pdf"].map((name) => `workspace:docs/${name}`)),
  );
  expect([brief.report, await fileOf(team, brief.report)]).toEqual([
    expect.stringMatching(/^reports\//),
    brief.markdown,
  ]);
  expect(cloud.invoked.filter((name) => /^[A-Z]/.test(name))).toEqual([
    "Plan",
    ...SUB_QUESTIONS.map(() => "Investigate"),
    "Challenge",
    "Write",
  ]);
  // With room for an attempt of two digits.
  expect(cloud.started).toMatchObject([{ name: expect.stringMatching(/^[\w-]{1,79}$/), status: "SUCCEEDED" }]);
});

test("a step that is killed is run again by its execution, and repeats no finished model call", async () => {
  const team = await cloud.addTeam("acme", {});
  const { before, repeated } = crashMidway();
  const report = await ask(team, { documents: Object.entries(FACT_FILES).map(([name, text]) => ({ name, text })) });
  await cloud.runExecutions();
  expect([statuses(), (await report()).status]).toEqual([["SUCCEEDED"], "complete"]);
  expect(before.map(({ role }) => role)).toContain("reader");
  expect(repeated()).toEqual([]);
});

test("the tick takes up an execution that was lost, and repeats no finished search or model call", async () => {
  const team = await cloud.addTeam("acme", NO_JOBS);
  const lost = () => Promise.reject(new Error("This execution reaches no function any more."));
  const { before, repeated } = crashMidway(() => {
    cloud.scriptedSteps = { Investigate: lost, RecordFailure: lost };
  });
  const report = await ask(team, { sources: "web" });
  await cloud.runExecutions();
  cloud.scriptedSteps = null;
  const searched = web.searches.splice(0);
  expect([statuses(), (await report()).state, searched.length, before.length]).toEqual([["FAILED"], "running", 9, 4]);

  await cloud.tick(addMinutes(cloud.now, 45));
  const { state, brief } = await report();
  expect([statuses(), state]).toEqual([["FAILED", "SUCCEEDED"], "done"]);
  expect(brief.subQuestions.flatMap(({ searches }) => searches)).toEqual(expect.arrayContaining(searched));
  expect([web.searches.filter((query) => searched.includes(query)), repeated()]).toEqual([[], []]);
  // The bundles fetch no page from a private address.
  expect([web.fetched, brief.status]).toEqual([[], "incomplete"]);
});

test("an error in a sub-question fails the execution, and its cause is stored", async () => {
  const team = await cloud.addTeam("acme", {});
  cloud.agent = researcher();
  cloud.scriptedSteps = { Investigate: () => Promise.reject(new TypeError("Out of order.")) };
  const report = await ask(team);
  await cloud.runExecutions();
  expect(statuses()).toEqual(["FAILED"]);
  expect(await report()).toMatchObject({ state: "failed", failure: expect.stringContaining("Out of order.") });
});

test("an execution whose team is gone ends at its first step", async () => {
  const { Ref } = cloud.resources("StepFunctions::StateMachine").find(({ id }) => id.includes("Research"));
  const input = JSON.stringify({ team: "gone", research: "research-1", attempt: 1 });
  await cloud.clients.states.startExecution({ stateMachineArn: Ref, name: "gone", input });
  await cloud.runExecutions();
  expect([statuses(), cloud.invoked]).toEqual([["SUCCEEDED"], ["Plan"]]);
});
