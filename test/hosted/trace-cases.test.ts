import { describe, expect, it } from "vitest";
import { ruleId } from "#core/formats";
import { takeInTraces } from "#core/jobs/capture";
import { openBudget, Slice } from "#core/llm";
import { Proposal, proposals, trials } from "#core/records";
import { chooseTraces, setupFor } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";
import { hostedService } from "../support/hosted.js";
import { sendChat } from "../support/otlp.js";
import { briefIn } from "../support/scripted-model.js";

const PATH = "skills/support/SKILL.md";
const EVALS = "skills/support/evals/evals.json";
const BODY = "You answer customers of a garden shop, briefly and politely.\n\n- The customer is on the {{tier}} plan.";
const RULE = "End each reply with a ticket number.";
const TICKET = { id: "has_ticket", type: "contains", value: "Ticket", fix: RULE };
const TOOLS = [{ name: "find_order", description: "Finds an order.", parameters: { type: "object", properties: {} } }];
const FOUND = { name: "find_order", input: { id: "A1" }, result: "shipped on Monday" };

async function shop({ assertions = [TICKET], files = {} } = {}) {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({
    [PATH]: `---\nname: support\ndescription: Answers customers.\n---\n\n${BODY}\n`,
    "skills/support/checklist.json": JSON.stringify({ assertions }),
    "darwin.yaml": "samples: 1\n",
    ...files,
  });
  server.model.agent = (system) => (system.includes("ticket") ? "Quagga it is. Ticket 1." : "Quagga it is.");
  let sent = 0;
  async function chats(count, options = {}) {
    const ids = [];
    for (const end = sent + count; sent < end; sent++) {
      const system = `Today is Monday.\n${BODY.replace("{{tier}}", `level${sent}`)}\nSign as Fern.`;
      const turns = ["Hello.", "How can I help?", `My neighbour Zebulon took parcel ${sent} again.`, "Sorry."];
      ids.push(await sendChat(team, { session: `s${sent}`, system, turns, tools: TOOLS, ...options }));
    }
    await server.service.idle();
    await takeInTraces(server.service.team("acme"));
    return ids;
  }
  async function sweep() {
    server.now = new Date(Date.parse(server.now) + 1000).toISOString();
    await team.run();
    const [trial] = (await team.get("/trials?limit=1")).items;
    return { verdict: trial.verdict, reason: trial.reason, trial };
  }
  const calls = (role = "agent") => server.model.calls.filter((call) => call.role === role);
  const correct = (fix = RULE) => team.correct("It was wrong.", fix, "support");
  return { server, team, chats, sweep, calls, correct };
}

describe("an application's traces as cases", () => {
  it("prove a rule with their own values, history and tools, and leave none of their text behind", async () => {
    const { server, team, chats, sweep, calls, correct } = await shop();
    await chats(6, { calls: [FOUND] });
    await chats(2, { session: "s0" });
    await correct();
    const { verdict, reason, trial } = await sweep();

    expect({ verdict, draft: trial.draft }).toEqual({ verdict: "promoted", draft: null });
    expect(reason).toContain("6 cases, with 6 replayed traces");
    expect(calls()).toHaveLength(12);
    expect(calls().find(({ system }) => system.includes("level3") && system.includes(RULE))).toMatchObject({
      system: `Today is Monday.\n${BODY.replace("{{tier}}", "level3")}\n\n## Learned rules\n\n- ${RULE}\nSign as Fern.`,
      user: "Hello.",
      replay: {
        tools: TOOLS,
        history: [
          { role: "assistant", text: "How can I help?" },
          { role: "user", text: "My neighbour Zebulon took parcel 3 again." },
          { role: "tool", call: { name: "find_order", input: { id: "A1" } }, result: FOUND.result },
        ],
      },
    });
    expect(await team.file(PATH)).toContain("{{tier}}");
    expect(await team.file(EVALS)).toBeUndefined();

    const examples = async () => (await team.get(`/trials/${trial.id}/examples`)).examples;
    expect(await examples()).toHaveLength(6);
    const { blobs, records } = server.service.team("acme");
    const kept = await Promise.all((await blobs.list(undefined)).map((hash) => blobs.get(hash)));
    expect(Buffer.concat(kept).toString()).not.toMatch(/Quagga|Zebulon/);
    for (const day of ["2026-04-06", "2026-04-13"]) await server.tick(`${day}T23:00:00.000Z`);
    expect(await examples()).toEqual([]);
    expect((await records.query("reply", { limit: 1 })).items).toEqual([]);
  });

  it("are retaken from the user's message for a check on calls, with the recorded results", async () => {
    const fix = "Look the order up before you answer.";
    const assertions = [
      { id: "looks_up", type: "calls", value: "find_order", fix },
      { id: "answers", type: "contains", value: "Done" },
    ];
    const evals = JSON.stringify({ evals: [{ prompt: "Where is it?", vars: { tier: "gold" } }] });
    const { server, chats, sweep, calls, correct } = await shop({ assertions, files: { [EVALS]: evals } });
    server.model.agent = (system, _, replay) =>
      system.includes(fix) && replay?.history.at(-1).role === "user"
        ? { calls: [{ name: "find_order", input: { id: "B2" } }] }
        : "Done.";
    await chats(5);
    await chats(1, { calls: [FOUND] });
    await correct(fix);

    expect(await sweep()).toMatchObject({
      verdict: "promoted",
      reason: expect.stringMatching(/7 cases, with 6 replayed traces/),
    });
    const results = calls().flatMap(({ replay }) => replay?.history.at(-1).result ?? []);
    expect(results.filter((result) => result === FOUND.result)).toHaveLength(1);
    expect(results.filter((result) => result.includes("no result"))).toHaveLength(5);
  });

  it("reopen a trial only in steps, and keep room for sessions that went well", async () => {
    const { server, team, chats, sweep, calls, correct } = await shop();
    server.model.agent = () => "Sorry.";
    const gone = await chats(3);
    await correct();
    const few = await sweep();
    expect(few).toMatchObject({ verdict: "indecisive", trial: { draft: null } });
    expect(few.reason).toContain("3 traces");
    await chats(1);
    expect((await sweep()).trial.id).toBe(few.trial.id);
    await chats(2);
    const enough = await sweep();
    expect(enough.trial.id).not.toBe(few.trial.id);
    for (const id of gone) expect((await team.call("DELETE", `/traces/${id}`)).status).toBeLessThan(300);
    expect((await sweep()).trial.id).toBe(enough.trial.id);
    await chats(6);
    expect((await sweep()).trial.id).toBe(enough.trial.id);

    const [liked] = await chats(1, { turns: ["All is well.", "Ticket 9."] });
    expect((await team.call("POST", "/feedback", { trace: liked, score: 1 })).status).toBeLessThan(300);
    await chats(10);
    expect((await sweep()).reason).toContain("17 replayed traces");
    expect(calls().some(({ user }) => user === "All is well.")).toBe(true);
  });

  it("reopen no trial whose test could have passed by chance", async () => {
    const { server, chats, sweep, correct } = await shop();
    server.model.agent = (system) => (system.includes(RULE) === /level[0-2] /.test(system) ? "Ticket 1." : "Sorry.");
    await chats(6);
    await correct();
    const { trial } = await sweep();
    expect(trial).toMatchObject({ verdict: "indecisive", sandbox: { wins: 3, losses: 3 } });
    await chats(10);
    expect((await sweep()).trial.id).toBe(trial.id);
  });

  it("take with them the stored answers that may quote them", async () => {
    const { server, team, chats, sweep, correct } = await shop({
      assertions: [TICKET, { id: "fits_plan", check: "Does it fit the customer's plan?" }],
    });
    const [first, second] = await chats(6);
    await team.run("scoring");
    await correct();
    await sweep();
    const { records } = server.service.team("acme");
    const stored = async () =>
      JSON.stringify(await Promise.all(["reply", "judgment"].map((each) => records.query(each, { limit: 99 }))));
    expect(await stored()).toContain(first);
    await team.call("DELETE", `/traces/${first}`);
    expect(await stored()).not.toContain(first);
    expect(await stored()).toContain(second);

    await team.push({ "darwin.yaml": "schedule: { scoring: off, harvest: off, sweep: off }\n" });
    await server.tick("2026-05-01T09:00:00.000Z");
    expect(await stored()).not.toContain("end-users");
  });

  it("show the judge of a real turn its values and the chat before it", async () => {
    const { team, chats, calls } = await shop({ assertions: [{ id: "fits_plan", check: "Does it fit the plan?" }] });
    await chats(1);
    await team.run("scoring");
    expect(calls("judge")[0].user).toMatch(/"task":.*tier: .*level0.*How can I help.*parcel 0/);
  });

  it("start with those behind the rule's proposal, then those that fail, then other low-scored ones", async () => {
    const { server, team, chats, sweep, correct } = await shop();
    const passing = { turns: ["Well?", "Ticket 9."] };
    const [behind, low, liked, unrated] = await chats(4, passing);
    const [failing] = await chats(1);
    expect((await team.call("POST", "/feedback", { trace: low, score: 0 })).status).toBeLessThan(300);
    expect((await team.call("POST", "/feedback", { trace: liked, score: 1 })).status).toBeLessThan(300);
    await correct();
    await takeInTraces(server.service.team("acme"));
    const { records } = server.service.team("acme");
    const kept = {
      id: "p-000000000001",
      status: "kept",
      rule: RULE,
      ruleId: ruleId(RULE),
      createdAt: server.now,
      traces: [behind],
    };
    await records.transact([proposals.put(kept.id, Proposal.parse(kept))]);
    const { trial } = await sweep();

    expect((await trials.find(records, trial.id)).traces).toEqual([behind, failing, low, liked, unrated]);
  });

  it("go as text, and without tools, to an agent that can't take a replay", async () => {
    const { server, chats } = await shop();
    await chats(1, { calls: [FOUND] });
    const requests = [];
    const complete = async (request) => ({ text: String(requests.push(request)), incomplete: null, tokens: 1 });
    const agent = {
      name: "command:agent",
      endpoint: "",
      concurrency: 1,
      hasTools: true,
      ready: async () => {},
      complete,
    };
    const team = { ...server.service.team("acme"), models: { choose: () => agent } };
    const workspace = await Workspace.current(team);
    const skill = workspace.skill("support");
    const scope = { trial: "t", budget: "b", traces: (await chooseTraces(team, workspace, skill)).ids };
    await openBudget(team, "b", {}, workspace.settings);
    const { sandbox, file, cases } = await setupFor(team, workspace, skill, scope, new Slice(team));
    await sandbox.run("", [file.text], [...cases.values()], 1);

    expect(requests).toMatchObject([{ withoutTools: true, project: undefined, replay: undefined }]);
    expect(requests[0].user).toMatch(/User: "Hello.".*parcel 0.*Tool find_order \{"id":"A1"\} gave: "shipped/s);
  });

  it("lend their values to a case that has none, and show the judge what it needs", async () => {
    const assertions = [TICKET, { id: "fits_plan", check: "Does it fit the customer's plan?" }];
    const files = { [EVALS]: JSON.stringify({ evals: [{ prompt: "Where is it?" }] }) };
    const { chats, sweep, calls, correct } = await shop({ assertions, files });
    await chats(5, { calls: [FOUND] });
    await correct();
    await sweep();

    expect(calls().find(({ user }) => user === "Where is it?").system).toMatch(/on the level\d plan/);
    const tasks = calls("judge").map(({ user }) => JSON.parse(user.split("\n\nYour last")[0]).task);
    expect(tasks).toContainEqual(expect.stringMatching(/tier: "level2".*How can I help.*parcel 2.*shipped on Monday/s));
  });

  it("leave an edit waiting for approval even once it has been cut down", async () => {
    const { server, team, chats, sweep } = await shop({ assertions: [{ ...TICKET, fix: undefined }] });
    server.model.editor = () =>
      JSON.stringify({ diagnosis: "None.", add: ["Always give a ticket.", "Keep a warm tone."] });
    await chats(16);
    await team.correct("It was wrong.", "Be helpful.", "support");
    expect(await sweep()).toMatchObject({
      verdict: "awaiting-approval",
      reason: expect.stringMatching(/Left out.*warm tone.*written from end users' chats/),
    });
  });

  it("are not copied by the editor, whose edit waits for approval and retells none of them", async () => {
    const { server, chats, sweep, calls, correct } = await shop({
      assertions: [{ id: "has_ticket", type: "regex", value: "Ticket" }],
    });
    const edits = ["Give a ticket to anyone whom Zebulon robs.", "Give a ticket to {{name}}.", "Always give a ticket."];
    server.model.editor = () => JSON.stringify({ diagnosis: "Zebulon steals.", add: [edits.shift()] });
    await chats(12);
    await correct("Be helpful.");
    const result = await sweep();

    expect(result).toMatchObject({
      verdict: "awaiting-approval",
      reason: expect.stringMatching(/written from end users' chats/),
    });
    expect(result.trial.edit.diff).toContain("Always give a ticket.");
    expect(JSON.stringify(result)).not.toContain("Zebulon");
    expect(briefIn(calls("editor").at(-1).user).alreadyTried.slice(1)).toMatchObject([
      { outcome: expect.stringMatching(/from an end user's chat/) },
      { outcome: "It adds {{name}}, which the application would not fill." },
    ]);
    expect(calls().filter(({ system }) => /Zebulon|\{\{/.test(system))).toEqual([]);
  });
});
