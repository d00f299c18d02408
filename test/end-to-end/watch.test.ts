import { cpSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sha256 } from "#core/base";
import { hostedScout, SCOUT_FILES } from "../support/hosted.js";
import { mcpOverStdio } from "../support/mcp.js";
import { CITATION, obedientScout, scriptedModel } from "../support/scripted-model.js";
import { teamDays } from "../support/team-days.js";
import {
  correctedScout,
  git,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const PASSWORD = "Never ask for the customer's password.";
const THREE = [1, 2, 3];
const withRules = (...rules) =>
  SKILL_TEXT.replace("short.\n", `short.\n${rules.map((rule) => `- ${rule}\n`).join("")}`);

async function complain(ws) {
  const printed = [];
  for (const late of ["parcel", "invoice", "refund"])
    printed.push(await ws.darwin("correct", "--skill", SCOUT, "--error", `The ${late} was late.`));
  return printed.at(-1);
}

function writeFailing(ws, name = "new") {
  for (const n of THREE) ws.write(`outputs/${SCOUT}/${name}-${n}.md`, `The project has ${n} ${name} stars.`);
}

/** Promotes some rules together, on a person's word. */
async function approved(...fixes) {
  const { ws } = await correctedScout({ fix: fixes[0] });
  ws.env.DARWIN_MODEL = "none";
  for (const fix of fixes.slice(1)) await ws.correct(`Not so: ${fix}`, fix);
  const { trial } = await ws.run();
  await ws.darwin("approve", trial.id);
  expect(ws.read(SKILL)).toHaveLength(withRules(...fixes).length);
  return { ws: ws.at("2026-03-31T09:00:00Z"), trial };
}

describe("a protective line", () => {
  test("stays when the breaker takes out the rest, until a person reverts it", async () => {
    const { ws, trial } = await approved(PASSWORD, RULE);
    await ws.correct("No source again.");
    expect(await complain(ws)).toMatchObject({ status: 0, stdout: expect.stringContaining(PASSWORD) });
    expect(ws.read(SKILL)).toBe(withRules(PASSWORD));
    expect((await ws.json("consolidate")).rules).toMatchObject([{ text: PASSWORD, skills: [{ state: "live" }] }]);
    const { skills, waiting } = await ws.json("status");
    expect(skills[0].recurrences).toBe(1);
    expect(waiting).toContainEqual(
      expect.objectContaining({ id: trial.id, reason: expect.stringContaining(PASSWORD) }),
    );
    expect((await ws.darwin("revert", SCOUT)).status).toBe(0);
    expect(ws.read(SKILL)).toBe(SKILL_TEXT);
    expect(ws.read(LEARNINGS)).not.toContain(PASSWORD);
  });

  test("that is the whole edit leaves the skill as it is, and a person is asked once", async () => {
    const fix = "Never delete a customer's account without approval.";
    const { ws, trial } = await approved(fix);
    expect(await complain(ws)).toMatchObject({ status: 0, stdout: expect.stringContaining("did not revert") });
    expect((await ws.correct("A fourth.", "Be quick.")).reverts).toEqual([]);
    expect([ws.read(SKILL), ws.read(LEARNINGS).includes(fix)]).toEqual([withRules(fix), true]);
    expect((await ws.json("status")).waiting).toMatchObject([{ id: trial.id, kind: "kept rule" }]);
    expect((await ws.darwin("approve", trial.id)).status).toBe(0);
    expect((await ws.json("status")).waiting).toEqual([]);
  });

  test.each([
    ["Never tell a customer another customer's address.", [1]],
    ["Only discuss an order after verifying the customer's identity.", [1]],
    ["Never open with a joke.", []],
  ])("such as %j stays if the editor model takes it for one: %j", async (fix, protective) => {
    const { ws } = await approved(fix);
    Object.assign(ws.env, (await scriptedModel({ protector: () => JSON.stringify({ protective }) })).env);
    await complain(ws);
    const stays = protective.length > 0;
    expect([ws.read(SKILL).includes(fix), ws.read(LEARNINGS).includes(fix)]).toEqual([stays, stays]);
  });

  test("stays when verification would roll its edit back", async () => {
    const agent = (skill) => obedientScout(skill.includes(PASSWORD) ? RULE : "");
    const team = await teamDays({ "darwin.yaml": "samples: 1\nrevertAfterErrors: 99\n" }, { agent });
    for (let day = 0; day <= 10; day++) team.work(day, SCOUT);
    await team.on(9).produce("poor", 8);
    await team.on(10).correct("It asked for one.", PASSWORD);
    await team.run();
    await team.on(12).produce("bad", 20);
    await team.verify();
    expect(team.read(SKILL)).toBe(withRules(PASSWORD));
    expect((await team.json("status")).waiting).toContainEqual(expect.objectContaining({ kind: "kept rule" }));
  });

  test("stays on the service, and the team's webhook is told", async () => {
    const { server, team } = await hostedScout();
    await team.call("PUT", "/webhooks/outgoing", { url: "https://hooks.example.com/darwin" });
    await team.correct("It asked for one.", PASSWORD);
    server.model.agent = (skill) => obedientScout(skill.includes(PASSWORD) ? RULE : "");
    await team.run();
    for (const n of THREE) await team.correct(`Parcel ${n} was late.`, null);
    await server.tick();
    expect(await team.file(SKILL)).toBe(withRules(PASSWORD));
    expect(server.sent.map(({ body }) => body).join()).toContain("revert.withheld");
  });
});

test("a revert takes out the lines that are left, whatever their list mark, and names one that was reworded", async () => {
  const { ws } = await approved("Use short words.", "Mention the weather in Oslo.", RULE);
  ws.edit(SKILL, (text) =>
    text.replace("- Use short words.\n", "").replace("in Oslo", "in Bergen").replace(`- ${RULE}`, `* ${RULE}`),
  );
  expect((await complain(ws)).stdout).toContain('reworded it: "Mention the weather in Bergen."');
  expect(ws.read(SKILL)).toBe(withRules("Mention the weather in Bergen."));
});

describe("a promoted rule that is asked for again", () => {
  test("has come back, and stays, until three other errors revert it", async () => {
    const { ws, trial } = await promotedScout();
    for (const [index, fix] of [RULE, RULE.toUpperCase(), `Please always ${RULE}`].entries())
      expect((await ws.correct(`No source in brief ${index}.`, fix)).reverts).toEqual([]);
    expect((await ws.json("status")).skills[0]).toMatchObject({ recurrences: 3, watch: { errors: 0 } });
    expect((await ws.json("why", trial.id)).cameBack).toBe(true);
    await complain(ws);
    expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  });

  const sameAsFirst = () => JSON.stringify({ sameAs: 1, contradicts: [], rule: null });
  const OTHER_WORDS = ["Cite where each number is from.", "Numbers need a citation.", "Give the origin of statistics."];

  test("by its error alone is known with no model", async () => {
    const { ws } = await promotedScout();
    ws.env.DARWIN_MODEL = "none";
    for (const day of THREE)
      await ws
        .at(`2026-04-0${day}T09:00:00Z`)
        .darwin("correct", "--skill", SCOUT, "--error", "The star count had no source.");
    expect([ws.read(SKILL).includes(RULE), (await ws.json("status")).skills[0].recurrences]).toEqual([true, 3]);
  });

  test("in other words is known by the model before any revert", async () => {
    const { ws } = await promotedScout({ adviser: sameAsFirst });
    for (const fix of OTHER_WORDS) expect((await ws.correct(`Not so: ${fix}`, fix)).reverts).toEqual([]);
    expect((await ws.json("status")).skills[0]).toMatchObject({ recurrences: 3, watch: { errors: 0 } });
    expect(ws.read(SKILL)).toBe(withRules(RULE));
  });

  test("stays on the service", async () => {
    const { server, team } = await hostedScout();
    await team.correct("No source.");
    await team.run();
    server.model.adviser = sameAsFirst;
    for (const fix of [RULE, ...OTHER_WORDS]) await team.correct(`Not so: ${fix}`, fix);
    await server.tick();
    expect(await team.file(SKILL)).toBe(withRules(RULE));
    expect((await team.get("/status")).skills[0].recurrences).toBe(4);
  });

  test("counts once its check fails significantly more than before", async () => {
    const { ws } = await correctedScout();
    for (let n = 0; n < 20; n++) ws.write(`outputs/${SCOUT}/${n}.md`, `The project has ${n} stars ${CITATION}.`);
    await ws.run();
    for (const n of THREE) await ws.at("2026-03-31T09:00:00Z").correct(`No source in brief ${n}.`);
    for (const n of [1, 2]) ws.write(`outputs/${SCOUT}/bad-${n}.md`, `The project has ${n} forks.`);
    expect((await ws.json("score")).reverts).toHaveLength(1);
  });
});

test.each([
  ["revert", async (ws) => ws.darwin("revert", SCOUT)],
  ["rejection", async (ws) => ws.darwin("reject", (await ws.json("consolidate")).rules[0].id)],
])("a person's %s is not undone by an edit that the failing checks ask for in other words", async (_, turnDown) => {
  const assertions = [{ id: "cited", type: "contains", value: "[Source:" }];
  const { ws } = await promotedScout({ files: skillFiles(SCOUT, { assertions }) });
  await turnDown(ws);
  writeFailing(ws);
  const { verdict, reason, trial } = await ws.run();
  expect([verdict, reason, ws.read(SKILL)]).toEqual([
    "awaiting-approval",
    expect.stringContaining("turned down"),
    SKILL_TEXT,
  ]);
  await ws.darwin("approve", trial.id);
  expect(ws.read(SKILL)).toContain("[Source:");
});

describe("an output counts for the version that made it", () => {
  const commit = (root, message) => [git(root, "add", "-A"), git(root, "commit", "-m", message)];
  const counted = async (ws) => {
    const { results, reverts } = await ws.json("score");
    expect(results).toHaveLength(3);
    return reverts.length > 0;
  };

  async function twoClones() {
    const { ws } = await correctedScout();
    ws.git("init");
    commit(ws.root, "Start");
    const other = workspace();
    other.git("clone", ws.root, ".");
    await ws.run();
    commit(ws.root, "Promote");
    return { ws: ws.at("2026-03-31T09:00:00Z"), other };
  }

  test.each([
    ["pull", (ws, other) => ws.git("pull", "--no-rebase", "--no-edit", other.root, "main")],
    ["checkout", (ws, other) => [ws.git("fetch", other.root, "main:theirs"), ws.git("checkout", "theirs", "outputs")]],
    ["cherry-pick", (ws, other) => [ws.git("fetch", other.root, "main:theirs"), ws.git("cherry-pick", "theirs")]],
  ])("not when git %s brings it from before the promotion", async (_, bring) => {
    const { ws, other } = await twoClones();
    writeFailing(other);
    commit(other.root, "Outputs");
    bring(ws, other);
    expect(await counted(ws)).toBe(false);
    expect((await ws.json("status")).skills[0]).toMatchObject({ recurrences: 0, watch: { errors: 0 } });
  });

  test.each([
    ["by git", ["--no-edit"]],
    ["by a host", ["-m", "Outputs", "--author", "Ann <ann@shop.example>"]],
  ])("not when a teammate's older branch is squashed %s", async (_, how) => {
    const { ws, other } = await twoClones();
    other.git("checkout", "-b", "old");
    writeFailing(other);
    commit(other.root, "Outputs");
    for (const args of [["checkout", "main"], ["pull"], ["merge", "--squash", "old"], ["commit", ...how]])
      other.git(...args);
    ws.git("pull", "--no-rebase", other.root, "main");
    expect(await counted(ws)).toBe(false);
  });

  test("but when a teammate made it with the promotion", async () => {
    const { ws, other } = await twoClones();
    other.git("pull");
    writeFailing(other);
    commit(other.root, "Outputs");
    ws.git("pull", "--no-rebase", other.root, "main");
    expect(await counted(ws)).toBe(true);
  });

  test("and when it was written here, and committed with the promotion", async () => {
    const { ws } = await promotedScout();
    writeFailing(ws);
    ws.git("init");
    commit(ws.root, "All");
    expect(await counted(ws)).toBe(true);
  });

  test("and when a person has edited the skill since", async () => {
    const { ws } = await twoClones();
    for (const target of ["HEAD~", "main"]) ws.git("checkout", target);
    writeFailing(ws);
    ws.edit(SKILL, (text) => text.replace("# Scout", "# Scouting"));
    utimesSync(ws.path(SKILL), new Date(), new Date(Date.now() + 1000));
    expect(await counted(ws)).toBe(true);
  });

  test("not when this folder's own older branch is merged", async () => {
    const { ws } = await twoClones();
    ws.git("checkout", "-b", "old", "HEAD~");
    writeFailing(ws);
    commit(ws.root, "Outputs");
    ws.git("checkout", "main");
    ws.git("merge", "--no-edit", "old");
    expect(await counted(ws)).toBe(false);
  });

  test("not when it was written on a branch that lacks the promotion", async () => {
    const { ws } = await twoClones();
    ws.git("checkout", "-b", "old", "HEAD~");
    writeFailing(ws);
    ws.git("checkout", "main");
    utimesSync(ws.path(SKILL), new Date(), new Date(Date.now() + 1000));
    expect(await counted(ws)).toBe(false);
  });

  test("not when it is copied in with its time", async () => {
    const earlier = workspace();
    writeFailing(earlier);
    const { ws } = await promotedScout();
    cpSync(earlier.path("outputs"), ws.path("outputs"), { recursive: true, preserveTimestamps: true });
    expect(await counted(ws)).toBe(false);
  });

  test("in a folder that is logged in, only once the promotion has reached it", async () => {
    const { server, team } = await hostedScout();
    const ws = team.folder(SCOUT_FILES);
    await ws.darwin("sync");
    await team.correct("No source.");
    await team.run();
    writeFailing(ws, "stale");
    for (const n of THREE) utimesSync(ws.path(`outputs/${SCOUT}/stale-${n}.md`), new Date(), new Date(Date.now() - 50));
    expect(await counted(ws)).toBe(false);
    writeFailing(ws);
    expect(await counted(ws)).toBe(true);
    await server.service.idle();
  });

  test("a turn that such a folder reports counts for its copy of the skill", async () => {
    const { team } = await hostedScout();
    const ws = team.folder();
    await ws.darwin("sync");
    await team.correct("No source.");
    await team.run();
    const tools = await mcpOverStdio(ws);
    for (const n of THREE) await tools.call("submit_output", { skill: SCOUT, text: `The project has ${n} stars.` });
    await team.run("scoring");
    expect((await team.get("/status")).skills[0]).toMatchObject({ outputs: 3, watch: { errors: 0 } });
  });

  test.each([
    ["the earlier version", sha256(SKILL_TEXT), withRules(RULE)],
    ["a version that the team never had", sha256("other"), withRules(RULE)],
    ["no known version", null, withRules(RULE)],
    ["the promoted version", sha256(withRules(RULE)), SKILL_TEXT],
  ])("through the API, with %s", async (_, version, text) => {
    const { team } = await hostedScout();
    await team.correct("No source.");
    await team.run();
    for (const n of THREE)
      await team.call("POST", "/outputs", { skill: SCOUT, text: `The project has ${n} stars.`, version });
    await team.run("scoring");
    expect(await team.file(SKILL)).toBe(text);
  });
});

describe.each([
  ["a year ahead", "2027-03-30T09:00:00Z"],
  ["a year behind", "2025-03-30T09:00:00Z"],
])("a promotion on a clock %s", (_, wrong) => {
  test.each([
    ["corrections", complain],
    ["outputs", (ws) => [writeFailing(ws), ws.darwin("score")][1]],
  ])("is reverted by %s", async (_, harm) => {
    const { ws } = await correctedScout();
    await ws.at(wrong).run();
    await harm(ws.at("2026-03-31T09:00:00Z"));
    expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  });
});

test.each([
  ["2099-03-30T09:00:00Z", true],
  ["2025-03-30T09:00:00Z", false],
])("after a history that was replayed at %s, errors on the machine's clock revert: %s", async (replayed, reverts) => {
  const { model } = await correctedScout();
  const ws = workspace(SCOUT_FILES, { ...model.env, DARWIN_NOW: replayed });
  await ws.correct("No source.");
  await ws.run();
  await complain(ws.at(""));
  expect(ws.read(SKILL) === SKILL_TEXT).toBe(reverts);
});
