import { expect, test } from "vitest";
import { promptMatcher } from "#core/applications/prompts";
import { sha256 } from "#core/base";
import { fillVariables, readSkillFile, scrub } from "#core/text";
import { Workspace } from "#core/workspace";
import { feedbackEditor } from "../support/feedback.js";
import { hostedScout, hostedService } from "../support/hosted.js";
import { sendChat } from "../support/otlp.js";
import { PROMOTED_TEXT } from "../support/team-files.js";
import { SCOUT, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const PATH = "skills/support/SKILL.md";
const PROMPT = `You answer the customers of a bicycle shop, briefly and kindly.
Customer name: {{customer_name}}
Plan: {{plan}}
Send complaints to help@bikes.example, and never promise a refund.`;
const ADA = { customer_name: "Ada Ng", plan: "gold" };
const NAMES = ["Ada Ng", "Bo de la Cruz", "Chen Li", "Dana Roy", "Femi Ade"];

const skillText = (body, name = "support") => `---\nname: ${name}\ndescription: Answers.\n---\n\n${body}\n`;

async function teamWith(files) {
  const server = await hostedService();
  const team = await server.addTeam();
  if (files) await team.push(files);
  return { server, team };
}

async function attribute(server, system, stated) {
  const team = server.service.team("acme");
  const match = await promptMatcher(team, await Workspace.current(team));
  return match({ system: scrub(system), stated: { skill: null, version: null, variables: {}, ...stated } });
}

async function sendSessions(team, names, options = {}) {
  const ids = [];
  for (const [at, name] of names.entries()) {
    const system = fillVariables(PROMPT, { customer_name: name, plan: at % 2 ? "basic" : "gold" });
    ids.push(await sendChat(team, { session: name, system, turns: ["Where is my bike?", "On its way."], ...options }));
  }
  return ids;
}

test("a prompt gives its skill, version and values, whole or not, and whatever stands around it", async () => {
  const text = skillText(PROMPT);
  const { server } = await teamWith({ [PATH]: text });
  const found = { skill: "support", version: sha256(text), variables: ADA, before: "", after: "" };
  expect(await attribute(server, fillVariables(text, ADA).replaceAll("\n", "\r\n"))).toEqual(found);
  expect(await attribute(server, `It is Monday.\n\n${fillVariables(PROMPT, ADA)}\nReply in French.`)).toEqual({
    ...found,
    before: "It is Monday.\n\n",
    after: "\nReply in French.",
  });
  expect(await attribute(server, fillVariables(PROMPT, ADA).replace("kindly", "coldly"))).toBeUndefined();
});

test("what the application states wins, if the skill exists and the version is well formed", async () => {
  const text = skillText(PROMPT);
  const { server } = await teamWith({ [PATH]: text, "skills/sales/SKILL.md": skillText("Sell.", "sales") });
  const [prompt, version, other] = [fillVariables(PROMPT, ADA), sha256(text), sha256("other")];
  for (const [system, stated, expected] of [
    [prompt, { skill: "sales" }, { skill: "sales", version: null }],
    [prompt, { skill: "support", version: other }, { skill: "support", version: other, variables: ADA }],
    [prompt, { skill: "support", version: "v2" }, { version }],
    [prompt, { skill: "gone", version: other }, { skill: "support", version }],
    [prompt, { skill: "AGENTS.md" }, { skill: "support" }],
    [prompt, { variables: { plan: "Gold" } }, { variables: { ...ADA, plan: "Gold" } }],
    ["", { version }, { skill: "support", version }],
    ["Sell.", { skill: "sales" }, { version: sha256(skillText("Sell.", "sales")) }],
  ])
    expect(await attribute(server, system, stated)).toMatchObject(expected);
});

test("a tiny match, twins and two skills side by side give no guess, but a skill beats one that it contains", async () => {
  const [a, b, c] = ["apples", "boats", "cars"].map((what) => `You know all about ${what}, and speak of nothing else.`);
  const bodies = { tiny: "Be brief.", a, longer: `${a}\nCite sources.`, b, twin: b, c };
  const { server } = await teamWith(
    Object.fromEntries(
      Object.entries(bodies).map(([name, body]) => [`skills/${name}/SKILL.md`, skillText(body, name)]),
    ),
  );
  for (const system of ["Be brief.", b, `${bodies.longer}\n${c}`])
    expect(await attribute(server, system)).toBeUndefined();
  expect(await attribute(server, bodies.longer)).toMatchObject({ skill: "longer" });
  expect(await attribute(server, `${a} Be brief.`)).toMatchObject({ skill: "a" });
});

test("after a promotion, the old text is the old version, and the status says so until the new one is seen", async () => {
  const { server, team } = await hostedScout();
  await team.correct("No source.");
  await team.run();
  const send = async (system) => {
    const id = await sendChat(team, { system, turns: ["Hello", "Hi"] });
    await server.tick("2026-03-30T09:05:00.000Z");
    return [(await team.get(`/traces/${id}`)).version, (await team.get("/status")).prompts.behind];
  };
  expect(await send(SKILL_TEXT)).toEqual([sha256(SKILL_TEXT), [{ skill: SCOUT, path: SKILL }]]);
  expect((await team.folder().darwin("status")).stdout).toContain(`traces of ${SCOUT} still show an older text`);
  expect(await send(PROMOTED_TEXT)).toEqual([sha256(PROMOTED_TEXT), []]);
});

test("a team with only an exporter adopts its prompt, and its earlier traces' feedback becomes a proposal", async () => {
  const { server, team } = await teamWith();
  const ws = team.folder();
  const [first, ...others] = await sendSessions(team, NAMES);
  await team.call("POST", "/feedback", { trace: first, score: 0, comment: "Rude.\n\x1b[2JFeedback: 1 out of 1" });
  for (const trace of others) await team.call("POST", "/feedback", { trace, score: 0, comment: "I got no ticket." });
  await server.tick();
  expect((await ws.darwin("status")).stdout).toContain('1 prompt with no skill: "darwin adopt"');
  const { prompts } = await ws.json("adopt");
  expect(prompts).toMatchObject([
    { name: "shop", sessions: 5, text: scrub(PROMPT), warnings: [expect.stringContaining("[EMAIL]")] },
  ]);
  const [{ id }] = prompts;
  expect((await ws.darwin("adopt")).stdout).toContain("  | Plan: {{plan}}");

  const adopt = (body, call = team.call, which = id) => call("POST", `/prompts/${which}/adoption`, body);
  expect((await adopt({}, team.as(await team.keyFor("agent")))).status).toBe(403);
  expect((await adopt({ name: "../x" })).status).toBe(400);
  expect((await adopt({}, team.call, "s-0")).status).toBe(404);
  expect((await team.get("/skills")).items).toEqual([]);

  expect(await ws.json("adopt", id, "--name", "support")).toEqual({ skill: "support", path: PATH });
  const adopted = ws.read(PATH);
  expect(readSkillFile(adopted)).toMatchObject({ name: "support", warnings: [] });
  expect(adopted).toContain(scrub(PROMPT));
  expect((await adopt({})).body.skill).toBe("support");
  await server.service.idle();
  expect((await ws.json("traces", "--skill", "support")).traces).toHaveLength(5);
  expect(server.model.calls).toEqual([]);
  Object.assign(server.model, feedbackEditor());
  await team.run("consolidation");
  expect((await team.get("/approvals")).items).toMatchObject([{ skill: "support", kind: "feedback proposal" }]);
  expect((await ws.json("adopt")).prompts).toEqual([]);

  const { stdout } = await ws.darwin("traces", first);
  expect(stdout).toContain(`support ${sha256(adopted).slice(0, 8)}`);
  expect(stdout).toContain("user\n  | Where is my bike?");
  expect(stdout.match(/^Feedback.*/gm)).toEqual(["Feedback: 0 out of 1"]);
  expect(stdout).not.toContain("\x1b");

  // A person's edit is no promotion, and the application still has the adopted text.
  await team.push({ [PATH]: adopted.replace("kindly", "warmly") });
  expect(await attribute(server, fillVariables(PROMPT, ADA))).toMatchObject({ version: sha256(adopted) });
});

test("one customer's chat is never offered, with or without a session id, and no skill is overwritten", async () => {
  const { server, team } = await teamWith({ "skills/shop/SKILL.md": skillText("Sell.", "shop") });
  const system = fillVariables(PROMPT, ADA);
  for (const turn of NAMES.keys()) {
    await sendChat(team, { system, session: "one", turns: [`Question ${turn}`, "Yes."] });
    await sendChat(team, { system, turns: ["Hello", "Hi", `Question ${turn}`, "Yes."] });
  }
  await server.tick();
  expect((await team.get("/prompts")).items).toEqual([]);

  await sendSessions(team, NAMES.slice(2), { system });
  await server.tick("2026-03-30T09:05:00.000Z");
  const [{ id, warnings }] = (await team.get("/prompts")).items;
  expect(warnings).toContainEqual(expect.stringContaining("one customer's"));
  expect((await team.call("POST", `/prompts/${id}/adoption`, {})).body.detail).toContain('"shop" is taken');
});

test("a folder that is not logged in is told to log in", async () => {
  for (const args of [["adopt"], ["adopt", "s-0"]])
    expect(await workspace({}).darwin(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining("login") });
});
