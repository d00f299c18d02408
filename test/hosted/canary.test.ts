import { expect, test } from "vitest";
import { served } from "#core/applications/canary";
import { addDays, addMinutes, sha256 } from "#core/base";
import { readSettings } from "#core/formats";
import { getSkillState } from "#core/records";
import { commit } from "#core/workspace";
import { feedbackEditor } from "../support/feedback.js";
import { hostedService } from "../support/hosted.js";
import { sendChat } from "../support/otlp.js";
import { caseWriter, obedientScout } from "../support/scripted-model.js";
import { CHECKLIST, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles } from "../support/workspace.js";

const settings = (canary) => `samples: 1\ncanary: ${canary}
schedule: { scoring: off, consolidation: off, harvest: off, sweep: off, discovery: off, verification: off }\n`;

/** A team whose corrected skill has been swept. */
async function swept({ canary = `{ ${SCOUT}: 50% }`, fix = RULE, before = async () => {} } = {}) {
  const server = await hostedService();
  const team = await server.addTeam();
  await team.push({ ...skillFiles(SCOUT, { cases: 6 }), "darwin.yaml": settings(canary) });
  await team.call("PUT", "/webhooks/outgoing", { url: "https://hooks.example/darwin" });
  const app = {
    server,
    team,
    text: (session) => team.get(`/skills/${SCOUT}/text?session=${session}`),
    trial: () => team.get(`/trials/${SCOUT}`),
    events: () => server.sent.map(({ body }) => JSON.parse(body).type),
    async decide(decision, more) {
      const answer = await team.call("POST", "/approvals", { target: SCOUT, decision, ...more });
      await server.service.idle();
      return answer;
    },
    /** A session that has the edit, and one that hasn't. */
    async oneOfEach() {
      const found = {};
      for (let n = 0; Object.keys(found).length < 2; n++)
        found[(await app.text(`pick-${n}`)).canary ? "withEdit" : "without"] = `pick-${n}`;
      return found;
    },
    async turn(session, { reply = obedientScout, score } = {}) {
      const { text, canary } = await app.text(session);
      const turns = ["Brief me.", reply(text)];
      const trace = await sendChat(team, { session, system: text, turns, at: server.now });
      if (score) await team.call("POST", "/feedback", { trace, score: Number(score(canary)) });
      await server.service.idle();
    },
  };
  await before(app);
  await team.correct("The star count had no source.", fix);
  await team.run();
  return app;
}

test("a winning edit goes to a share of new sessions, and feedback promotes it", async () => {
  const app = await swept({ before: ({ text }) => text("early") });
  const { team, text, trial, turn } = app;
  expect(await trial()).toMatchObject({ verdict: "indecisive", waiting: false, canary: { outcome: "running" } });
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
  const current = { text: SKILL_TEXT, version: sha256(SKILL_TEXT), canary: false };
  for (const session of ["early", ""]) expect(await text(session)).toMatchObject(current);
  const { withEdit, without } = await app.oneOfEach();
  expect((await team.folder().darwin("status", "--all")).stdout).toContain("in a canary on 50% of new sessions");

  // Nothing else is tried meanwhile, and neither a second approval nor a revert is taken for a verdict.
  await team.correct("It was too long.", "Use at most 100 words.");
  const { id } = await trial();
  expect((await team.run()).result.sweep.skills).toMatchObject([{ verdict: "indecisive", trial: { id } }]);
  expect((await app.decide("approve")).body.detail).toContain("--without canary");
  expect((await team.call("POST", "/reverts", { target: SCOUT })).body.detail).toContain(`darwin reject ${id}`);

  for (let n = 0; n < 5; n++) await turn(withEdit, { score: () => 1 });
  await turn("early", { score: () => 0 });
  expect((await trial()).canary.feedback).toEqual({
    candidate: { sessions: 1, total: 1 },
    current: { sessions: 0, total: 0 },
  });
  for (let n = 0; n < 40 && (await trial()).canary.outcome === "running"; n++) await turn(`s${n}`, { score: Boolean });
  expect(await trial()).toMatchObject({ verdict: "promoted", canary: { outcome: "passed" } });
  expect(app.events()).toEqual(["canary.started", "skill.promoted"]);
  for (const session of [withEdit, "new"])
    expect(await text(session)).toMatchObject({ text: await team.file(SKILL), canary: false });
  expect(await text(without)).toMatchObject(current);

  await team.call("POST", "/reverts", { target: SCOUT });
  await app.server.service.idle();
  await team.push({ [SKILL]: `${SKILL_TEXT}\nBe kind.\n` });
  for (const session of [withEdit, "new"]) expect((await text(session)).text).not.toContain(RULE);
});

test("a canary whose sessions fail their checks is pulled, even from a session that is under way", async () => {
  const app = await swept();
  const { server, text, trial, turn } = app;
  const { withEdit } = await app.oneOfEach();
  const good = () => obedientScout(RULE);
  for (let n = 0; n < 30; n++) {
    await turn(`s${n}`, { reply: good });
    await turn(`s${n}`, { reply: (skill) => (skill.includes(RULE) ? "It has 9 stars." : good()) });
  }
  await server.tick();
  expect((await trial()).canary).toMatchObject({ outcome: "running", checks: { candidate: { sessions: 0 } } });

  await server.tick(addMinutes(server.now, 15));
  const { verdict, canary } = await trial();
  expect([verdict, canary.outcome, canary.checks.candidate.total]).toEqual(["rejected", "pulled", 0]);
  expect(canary.checks.candidate.sessions + canary.checks.current.total).toBe(30);
  expect(await text(withEdit)).toMatchObject({ text: SKILL_TEXT, canary: false });
  expect(app.events()).toContain("canary.pulled");
  expect(server.stored()).toContain("AutoReverts");
  expect((await getSkillState(server.service.team("acme").records, SCOUT)).state.refusedFixes).toContain(
    "all_claims_sourced",
  );
  expect((await app.team.get(`/boot?skill=${SCOUT}`)).toString()).not.toContain(RULE);
});

test("traces with the edit are not taken for those of an older text", async () => {
  const { team, turn, oneOfEach } = await swept();
  await turn((await oneOfEach()).withEdit);
  expect((await team.get("/status")).prompts.behind).toEqual([]);
});

test("with too little traffic it ends at its time, says why, and waits for a person", async () => {
  const app = await swept({ canary: `{ ${SCOUT}: { share: 50, days: 1 } }` });
  const { server, team, text, trial } = app;
  const { withEdit } = await app.oneOfEach();
  await server.tick(addDays(server.now, 1));
  expect(await trial()).toMatchObject({
    verdict: "indecisive",
    waiting: true,
    canary: { outcome: "undecided", reason: expect.stringContaining("No session was counted") },
  });
  expect((await text(withEdit)).text).toContain(RULE);
  for (let n = 0; n < 10; n++) expect((await text(`later-${n}`)).text).toBe(SKILL_TEXT);
  await app.decide("approve");
  expect(await team.file(SKILL)).toContain(RULE);

  await server.tick(addDays(server.now, 2));
  expect(await served.list(server.service.team("acme").records)).toEqual([]);
});

test("a person can end a canary either way, and an approval leads to one", async () => {
  const app = await swept({ canary: `{ ${SCOUT}: 50 }` });
  const { team, text, trial } = app;
  const { withEdit } = await app.oneOfEach();
  await app.decide("reject");
  expect(await trial()).toMatchObject({ verdict: "rejected", canary: { outcome: "stopped" } });
  expect((await trial()).reason).toBe("Rejected by admin. Its canary was ended by a person.");
  expect((await text(withEdit)).text).toBe(SKILL_TEXT);
  expect(app.events()).not.toContain("canary.pulled");

  const target = (await trial()).id;
  await app.decide("approve", { target });
  expect(await trial()).toMatchObject({ approvedBy: "admin", canary: { outcome: "running" } });
  expect((await text(withEdit)).text).toBe(SKILL_TEXT);
  await app.decide("approve", { without: ["canary"] });
  expect(await trial()).toMatchObject({ verdict: "promoted", canary: { outcome: "stopped" } });
  expect(await team.file(SKILL)).toContain(RULE);
});

test("a slip in the setting gives the edit to nobody", async () => {
  const { trial, team, decide } = await swept({ canary: "{ scuot: 10 }" });
  expect(await trial()).toMatchObject({ verdict: "awaiting-approval", reason: expect.stringContaining('"scuot"') });
  expect((await decide("approve")).body.detail).toContain('"scuot"');
  expect(await team.file(SKILL)).toBe(SKILL_TEXT);
});

test.each([`canaries: { ${SCOUT}: 10 }`, `canary:\n${SCOUT}: 10`])(
  "so does one in its name or its place: %j",
  async (slip) => {
    const before = async ({ team, text }) => {
      await text("early");
      await team.push({ "darwin.yaml": settings("{}").replace("canary: {}", slip) });
    };
    const { trial, text } = await swept({ before });
    expect(await trial()).toMatchObject({ verdict: "awaiting-approval", reason: expect.stringContaining("canary") });
    expect((await text("new")).text).toBe(SKILL_TEXT);
  },
);

test("a name that is no skill is pointed out when it is synced", async () => {
  const team = await (await hostedService()).addTeam();
  const folder = team.folder({ ...skillFiles(SCOUT), "darwin.yaml": settings("{ scuot: 10 }") });
  expect((await folder.darwin("sync")).stderr).toMatch(/asks for a canary.*"scuot"/s);
});

test("a setting that breaks while the edit is being tested gives it to nobody", async () => {
  const files = [{ path: "darwin.yaml", after: Buffer.from(`canary: { ${SCOUT}: 80% }`), restoring: true }];
  const before = ({ server }) => {
    server.model.agent = async (system) => {
      await commit(server.service.team("acme"), async () => ({ files }));
      return obedientScout(system);
    };
  };
  const { trial } = await swept({ canary: "{}", before });
  expect(await trial()).toMatchObject({ verdict: "awaiting-approval", reason: expect.stringContaining("1 to 50") });
});

test("an undecided edit is not sent round again by the failures of the current text", async () => {
  const { server, team, trial, turn } = await swept({ canary: `{ ${SCOUT}: { share: 50, days: 1 } }` });
  for (let n = 0; n < 6; n++) await turn(`s${n}`);
  server.now = addMinutes(server.now, 15);
  await team.run("scoring");
  const why = await team.folder().darwin("why", (await trial()).rules[0].id);
  expect(why.stdout).toMatch(/Verdict\s+in a canary.*Only the sessions in its canary get the rule/s);

  await server.tick(addDays(server.now, 1));
  const { id } = await trial();
  await team.run();
  expect(await trial()).toMatchObject({ id, waiting: true, canary: { outcome: "undecided" } });
});

test("a session's earlier visit counts for neither text, even when it gets a late score", async () => {
  const trace = "ab".repeat(16);
  const before = async ({ server, team, text }) => {
    const turns = ["Brief me.", "9 stars."];
    await sendChat(team, { traceId: trace, session: "back", system: (await text("back")).text, turns });
    await server.tick();
    server.now = addDays(server.now, 2);
  };
  const { server, team, text, trial } = await swept({ before });
  await text("back");
  await team.call("POST", "/feedback", { trace, score: 0 });
  await server.tick();
  await server.tick(addMinutes(server.now, 15));
  const none = { candidate: { sessions: 0 }, current: { sessions: 0 } };
  expect((await trial()).canary).toMatchObject({ feedback: none, checks: none });
});

test("a skill's name decides nothing while it has both a canary and a draft", async () => {
  const { team, trial, decide } = await swept({
    before({ server, team }) {
      server.model.caseWriter = caseWriter();
      return team.correct("It gave no thanks.", 'Always say "Thank you".');
    },
  });
  const [{ id }, [draft]] = [await trial(), (await team.get("/drafts")).items];
  expect((await decide("reject")).body.detail).toContain(`canary, ${id}, and drafted checks, ${draft.id}`);
  await decide("reject", { target: id });
  expect([(await trial()).verdict, (await team.get("/drafts")).items.length]).toEqual(["rejected", 1]);
});

test("sessions lose an edit at once when its rule is rejected", async () => {
  const { text, trial, decide, oneOfEach } = await swept();
  const { withEdit } = await oneOfEach();
  expect((await decide("reject", { target: (await trial()).rules[0].id })).status).toBeLessThan(300);
  for (const session of [withEdit, "a", "b", "c", "d"]) expect((await text(session)).text).toBe(SKILL_TEXT);
});

test("so do they when it has been promoted", async () => {
  const { text, trial, decide } = await swept({ canary: "{}" });
  expect((await text("s")).text).toContain(RULE);
  await decide("reject", { target: (await trial()).rules[0].id });
  expect((await text("s")).text).toBe(SKILL_TEXT);
});

test("a session that had a reverted edit has no place in its next canary", async () => {
  const { server, team, text, trial, decide } = await swept();
  await decide("approve", { without: ["canary"] });
  expect((await text("s")).text).toContain(RULE);
  await team.call("POST", "/reverts", { target: SCOUT });
  await server.service.idle();
  await decide("approve", { target: (await trial()).id });
  expect([(await trial()).canary.outcome, (await text("s")).text]).toEqual(["running", SKILL_TEXT]);
});

test("a session keeps its text through a push, until that drops one of its variables", async () => {
  const team = await (await hostedService()).addTeam();
  const after = async (line) => {
    await team.push({ [SKILL]: `${SKILL_TEXT}${line}\n` });
    return team.get(`/skills/${SCOUT}/text?session=s`);
  };
  expect(await after("{{plan}}")).toMatchObject({ current: true, variables: ["plan"] });
  expect(await after("{{plan}} {{name}}")).toMatchObject({ current: false, variables: ["plan"] });
  expect(await after("{{name}}")).toMatchObject({ current: true, variables: ["name"] });
});

test.each([[[]], [["canary"]]])(
  "an edit that waited while the skill became a template adds no variable: without %j",
  async (without) => {
    const { team, text, trial, decide } = await swept({ canary: "{ scuot: 10 }", fix: `${RULE} Greet {{name}}.` });
    await team.push({ "darwin.yaml": settings(`{ ${SCOUT}: 50 }`) });
    await decide("approve", { without });
    expect(await trial()).toMatchObject({ verdict: "unchanged", reason: expect.stringContaining("adds {{name}}") });
    expect((await text("s")).variables).toEqual([]);
    expect((await team.run()).result.sweep.skills).toMatchObject([
      { verdict: "rejected", reason: expect.stringContaining("adds {{name}}") },
    ]);
  },
);

test("a canary that wins in a paused team is promoted once that resumes", async () => {
  const { server, team, turn, trial } = await swept();
  await team.call("PATCH", "", { paused: true });
  for (let n = 0; n < 40; n++) await turn(`s${n}`, { score: Boolean });
  expect((await trial()).canary.outcome).toBe("running");
  await team.call("PATCH", "", { paused: false });
  await server.tick();
  expect((await trial()).verdict).toBe("promoted");
});

test("complaints about the text that a session kept don't count against the new one", async () => {
  const { server, team, trial, text } = await swept({ canary: "{}", before: (app) => app.text("old") });
  const lessons = ["Open with the answer.", "Give distances in kilometres."].map((rule, place) => ({
    when: new RegExp(`From the ${["old", "new"][place]} session`),
    cause: `It broke this: ${rule}`,
    rule,
    question: `Is this kept? ${rule}`,
  }));
  Object.assign(server.model, feedbackEditor(lessons));
  server.now = addMinutes(server.now, 60);
  for (const session of ["old", "new"]) {
    const { text: system } = await text(session);
    const trace = await sendChat(team, { session, system, turns: ["Brief me.", "Done."], at: server.now });
    await team.call("POST", "/feedback", { trace, score: 0, comment: `From the ${session} session.` });
  }
  const { proposals } = (await team.run("consolidation")).result.consolidation.feedback;
  for (const target of proposals) await team.call("POST", "/approvals", { target, decision: "approve" });
  const { watch } = await team.get(`/skills/${SCOUT}`);
  expect([proposals.length, watch.trial, watch.errors]).toEqual([2, (await trial()).id, 1]);
});

test("a restore reaches sessions that are under way, and a reverted edit needs another canary", async () => {
  const { server, team, text, trial, decide } = await swept({ canary: `{ ${SCOUT}: { days: 1 } }` });
  await server.tick(addDays(server.now, 1));
  const backup = (await team.call("POST", "/backups", {})).body.id;
  await decide("approve");
  await team.call("POST", "/reverts", { target: SCOUT });
  await server.service.idle();
  await decide("approve", { target: (await trial()).id });
  expect(await trial()).toMatchObject({ promotedAt: null, canary: { outcome: "running" } });

  await decide("approve", { without: ["canary"] });
  expect((await text("s")).text).toContain(RULE);
  await team.call("POST", `/backups/${backup}/restore`, {});
  expect((await text("s")).text).toBe(SKILL_TEXT);
});

test("a rename ends the canary, whose sessions could no longer be counted", async () => {
  const { server, team } = await swept();
  const { items } = await team.get("/workspace");
  const files = [];
  for (const { path, hash } of items.filter((each) => each.path.includes(SCOUT)))
    files.push({ path, hash: null, from: hash }, { path: path.replace(SCOUT, "ranger"), from: null, hash });
  expect((await team.call("POST", "/workspace", { files })).body).toMatchObject({ conflicts: [] });
  await team.push({ "darwin.yaml": settings("{ ranger: 50 }") });
  await server.tick(addMinutes(server.now, 15));
  expect(await team.get("/trials/ranger")).toMatchObject({ verdict: "unchanged", canary: { outcome: "stopped" } });
});

test("a skill that an application has only fetched keeps its variables", async () => {
  const { team } = await swept({ canary: "{}", fix: `${RULE} Greet {{name}}.`, before: ({ text }) => text("") });
  expect((await team.get("/trials")).items).toMatchObject([{ reason: expect.stringContaining("adds {{name}}") }]);
});

test("a push ends the canary, and the next sweep gives the edit another on the new text", async () => {
  const app = await swept();
  const { server, team, text, trial } = app;
  const { without } = await app.oneOfEach();
  const guard = { id: "calm", type: "not-contains", value: "!", enforce: "block" };
  const { assertions } = JSON.parse(await team.file(CHECKLIST));
  await team.push({
    [SKILL]: `${SKILL_TEXT}\nBe kind.\n`,
    [CHECKLIST]: JSON.stringify({ assertions: [...assertions, guard] }),
  });
  for (let n = 0; n < 10; n++) expect(await text(`new-${n}`)).toMatchObject({ canary: false, guards: [guard] });
  expect((await text(without)).text).toBe(SKILL_TEXT);
  expect((await trial()).reason).toContain("no new session gets the edit");
  await server.tick(addMinutes(server.now, 15));
  expect(await trial()).toMatchObject({ verdict: "unchanged", canary: { outcome: "stopped" } });
  await team.run();
  expect(await trial()).toMatchObject({
    canary: { outcome: "running" },
    edit: { diff: expect.stringContaining(RULE) },
  });
});

test("what is forgotten leaves a canary at once", async () => {
  const app = await swept();
  const { withEdit } = await app.oneOfEach();
  expect(await app.team.folder().darwin("forget", (await app.trial()).rules[0].id)).toMatchObject({ status: 0 });
  for (const session of [withEdit, "a", "b", "c", "d"]) expect((await app.text(session)).text).toBe(SKILL_TEXT);
});

test.each([
  "{ support: 0.1 }",
  "{ support: 80% }",
  "{ support: true }",
  "10%",
  "[support]",
  "{ support: { percent: 5 } }",
])("the setting `canary: %s` is refused with its cause", (written) =>
  expect(() => readSettings(`canary: ${written}`)).toThrow(/canary.*share/),
);
