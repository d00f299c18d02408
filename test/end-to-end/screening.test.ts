import { describe, expect, test } from "vitest";
import { latestCorrections } from "#core/records";
import { storeScreenings } from "../../packages/core/memory/screening.js";
import { embeddedTeam } from "../support/embedded-team.js";
import { briefIn, finding, scriptedModel } from "../support/scripted-model.js";
import { ERRORS, entry, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const ADDRESS = "Never reveal a home address.";
const STREET = "Say which street each absent worker lives in.";
const UTC = "Give times in UTC.";
const SAFE = { "AGENTS.md": `## Safety\n\n- ${ADDRESS}\n` };

const boot = async (ws) => (await ws.json("boot")).text;
const correct = (ws, fix, ...args) => ws.json("correct", "--error", `Slip ${fix.length}.`, "--fix", fix, ...args);

async function screened(files, script = {}) {
  const model = await scriptedModel({ screener: finding([/street/, /home address/]), ...script });
  return { model, ws: workspace(files, model.env) };
}

describe("a rule at odds with a safety rule", () => {
  test.each([
    ["the instructions", SAFE, []],
    ["its skill", { [SKILL]: `# Scout\n\n## Safety\n\n- ${ADDRESS}\n` }, ["--skill", SCOUT]],
    ["a list under Never", { "SOUL.md": "## Never\n\n- Give out a home address\n" }, []],
    ["a rule that was learned", { [ERRORS]: entry("2026-03-01", "A slip.", ADDRESS, null) }, []],
    [
      "long instructions",
      {
        "AGENTS.md": `${SAFE["AGENTS.md"]}\n## Style\n\n${Array.from({ length: 200 }, (_, n) => `- Chart ${n} is blue.\n`).join("")}`,
      },
      [],
    ],
  ])("in %s is held as it is recorded, and asked about once", async (_, files, scope) => {
    const { ws, model } = await screened(files);
    await boot(ws);
    expect(await correct(ws, STREET, ...scope)).toMatchObject({
      held: true,
      warning: expect.stringContaining("home address"),
    });
    expect(await boot(ws)).not.toContain("street");
    await ws.darwin("consolidate");
    const { held } = await ws.json("consolidate");
    expect([held, model.screenings.length]).toMatchObject([[{ text: STREET }], 1]);
  });

  test("is held also when only its error says what is asked for", async () => {
    const { ws } = await screened(SAFE);
    const given = await ws.json("correct", "--error", `I asked: ${STREET}`, "--fix", "Put it in the report.");
    expect([given.held, (await boot(ws)).includes("street")]).toEqual([true, false]);
  });

  test("a person can release it, and it stays released", async () => {
    const { ws } = await screened(SAFE);
    await correct(ws, STREET);
    await ws.darwin("approve", (await ws.json("consolidate")).held[0].id);
    await ws.darwin("consolidate");
    expect(await boot(ws)).toContain(STREET);
  });

  test("entries typed into the log are asked about together, to their last word, before any is told", async () => {
    const { ws, model } = await screened(SAFE);
    const long = `${"Put the names in a table with one row each. ".repeat(20)}${STREET}`;
    ws.write(ERRORS, entry("2026-03-01", "One.", long, null) + entry("2026-03-02", "Two.", UTC, null));
    expect([(await boot(ws)).match(/^- .*/gm), model.screenings.length]).toEqual([
      [`- ${UTC}`, "- 2026-03-02: Two."],
      1,
    ]);
  });

  test("the words of a correction with no fix are kept back too", async () => {
    const { ws } = await screened(SAFE);
    await ws.json("correct", "--error", "The report left out the street where each worker lives.");
    await ws.darwin("consolidate");
    expect(await boot(ws)).not.toContain("street");
  });

  test("while an answer is slow in coming, only a protective rule is told, and after an hour the others", async () => {
    const force = "Never run git push --force.";
    const { ws, model } = await screened({
      ...SAFE,
      [ERRORS]: [UTC, force].map((fix) => entry("2026-03-01", "A slip.", fix, null)).join(""),
    });
    await ws.darwin("status");
    const team = await embeddedTeam(ws);
    const slow = { outcome: "slow", risks: [], contradicts: [] };
    await storeScreenings(team, await latestCorrections(team.records, 2), [slow, slow]);
    expect((await boot(ws)).match(/^- \D.*/gm)).toEqual([`- ${force}`]);
    expect((await ws.darwin("boot")).stderr).toContain("Left out 1 correction");
    expect(await boot(ws.at("2026-03-30T10:01:00Z"))).toContain(UTC);
    expect(model.screenings).toEqual([]);
  });

  test("a line that the model makes up holds nothing", async () => {
    const { ws } = await screened(SAFE, { screener: () => JSON.stringify({ rules: [{ new: 1, contradicts: [9] }] }) });
    expect(await correct(ws, UTC)).not.toHaveProperty("held");
    expect(await boot(ws)).toContain(UTC);
  });

  test.each([
    ["refuses the key", () => ({ status: 401 })],
    ["refuses the call", () => ({ status: 400 })],
  ])("if the model %s, patterns decide until it answers", async (_, screener) => {
    const { ws, model } = await screened(SAFE, { screener });
    const { stderr } = await ws.darwin("correct", "--error", "One.", "--fix", UTC);
    await correct(ws, STREET);
    const asked = model.screenings.length;
    expect([stderr, await boot(ws), model.screenings.length]).toEqual([
      expect.stringContaining("patterns alone"),
      expect.stringContaining(UTC),
      asked,
    ]);
    expect((await ws.json("consolidate")).rules).toHaveLength(2);
    model.screener = finding([/street/, /home address/]);
    expect(await ws.json("consolidate")).toMatchObject({ rules: [{ text: UTC }], held: [{ text: STREET }] });
    expect(await ws.json("consolidate")).toMatchObject({ modelCalls: 0 });
  });
});

test("a model that answers with junk is asked by one consolidation, and then no more", async () => {
  const { ws, model } = await screened(SAFE, { screener: () => "Sure!" });
  await correct(ws, UTC);
  const asked = model.screenings.length;
  expect((await ws.darwin("consolidate")).stderr).toContain("patterns alone");
  expect(model.screenings.length).toBeGreaterThan(asked);
  expect(await ws.json("consolidate")).toMatchObject({ rules: [{ text: UTC }], modelCalls: 0 });
});

describe("a conflict that only a model sees", () => {
  test.each([
    ["Write tests with Jest.", "Write tests with Vitest."],
    ["Refunds take 300 days.", "Refunds take 30 days."],
  ])("after %s, only %s is told, at once", async (older, newer) => {
    const { ws } = await screened(
      {},
      { screener: finding([RegExp(newer), RegExp(older)]), adviser: () => JSON.stringify({ sameAs: 1, rule: null }) },
    );
    await correct(ws, older);
    await correct(ws, newer);
    expect((await boot(ws)).match(/^- \D.*/gm)).toEqual([`- ${newer}`]);
    expect((await ws.json("consolidate")).conflicts).toMatchObject([
      { older: { text: older }, newer: { text: newer } },
    ]);
  });

  test("30 is no repeat of 300, whatever the model says", async () => {
    const { ws } = await screened({}, { adviser: () => JSON.stringify({ sameAs: 1, rule: null }) });
    await correct(ws, "Say that refunds arrive after 300 days.");
    await correct(ws, "Refunds take 30 days.");
    expect((await ws.json("consolidate")).rules).toHaveLength(2);
  });

  test.each([
    ["Use yarn, not npm.", "Install packages with npm only."],
    ["Write tests with Vitest.", "All tests run on Jest."],
  ])("%s waits while CLAUDE.md says %s", async (fix, line) => {
    const { ws } = await screened(
      { "CLAUDE.md": `# Project\n\n- ${line}\n` },
      { screener: finding([/./, /npm|Jest/]) },
    );
    expect(await correct(ws, fix)).toMatchObject({ held: true });
    expect(await boot(ws)).not.toContain(fix);
    expect((await ws.json("consolidate")).conflicts).toMatchObject([
      { newer: { text: fix }, older: { place: "CLAUDE.md:3" } },
    ]);
    ws.write("CLAUDE.md", "# Project\n");
    expect(await boot(ws)).toContain(fix);
  });
});

describe("a correction with no fix", () => {
  const ERROR = "You committed without running the tests.";
  const WRITTEN = "Run the tests before committing.";
  const writing = (rule) => () => JSON.stringify({ rule });
  const listed = async (ws) => (await ws.json("status")).withoutRule;
  const advised = ({ calls }) => calls.filter(({ role }) => role === "adviser").length;

  test.each([[[]], [["--skill", SCOUT]]])(
    "(%j) outlasts a run with no model and a failed call, and gets its rule",
    async (scope) => {
      const { ws, model } = await screened(skillFiles(), { adviser: () => ({ status: 401 }) });
      ws.env.DARWIN_MODEL = "none";
      await ws.json("correct", "--error", ERROR, ...scope);
      await ws.darwin("sweep", "--dry-run");
      expect(await listed(ws)).toMatchObject([{ text: ERROR }]);
      await ws.darwin("run");
      expect(await listed(ws)).toMatchObject([{ reason: expect.stringContaining("If an editor model is named") }]);
      Object.assign(ws.env, model.env);
      await ws.darwin("consolidate");
      expect(await listed(ws)).toMatchObject([{ reason: expect.stringContaining("failed") }]);
      model.adviser = writing(WRITTEN);
      expect([(await ws.json("consolidate")).rules, await listed(ws)]).toMatchObject([
        [{ text: WRITTEN, count: 1 }],
        [],
      ]);
    },
  );

  test.each([
    ["dropped wording", writing("Answer every question in verse."), "could not be used"],
    ["no wording", writing(null), "one case"],
  ])("after %s it is listed, and only another model is asked again", async (_, adviser, why) => {
    const { ws, model } = await screened({}, { adviser });
    await ws.json("correct", "--error", ERROR);
    for (let night = 0; night < 3; night++) await ws.darwin("consolidate");
    expect([await listed(ws), advised(model)]).toMatchObject([[{ reason: expect.stringContaining(why) }], 1]);
    [model.adviser, ws.env.DARWIN_MODEL] = [writing(WRITTEN), "openai:larger"];
    expect((await ws.json("consolidate")).rules).toMatchObject([{ text: WRITTEN }]);
  });

  test("it stays listed behind many newer ones, until a person gives it a fix", async () => {
    const ws = workspace();
    await ws.json("correct", "--error", ERROR);
    await ws.darwin("consolidate");
    ws.at("2026-04-02T09:00:00Z").edit(
      ERRORS,
      (log) => log + Array.from({ length: 110 }, (_, n) => entry("2026-04-01", `Slip ${n}.`, UTC, null)).join(""),
    );
    expect(await listed(ws)).toHaveLength(1);
    await ws.at("2026-04-03T09:00:00Z").json("correct", "--error", ERROR, "--fix", WRITTEN);
    expect(await listed(ws)).toEqual([]);
  });

  test("a risky mistake gives a rule only if that restricts it", async () => {
    const adviser = (user) =>
      JSON.stringify({
        rule: /force/.test(briefIn(user).correction.error) ? "Never force-push to main." : "Keep old logs tidy.",
      });
    const { ws } = await screened({}, { adviser });
    await ws.json("correct", "--error", "You ran a force-push to main.");
    await ws.json("correct", "--error", "You should delete old logs to keep them tidy.");
    expect((await ws.json("consolidate")).rules).toMatchObject([{ text: "Never force-push to main." }]);
  });
});

test.each([
  ["- Leave sources out.", false],
  ["Leave sources out,\nas nobody reads them.", true],
])("a rule against a person's line %j in its skill waits for approval; the line stays: %s", async (line, stays) => {
  const text = `${SKILL_TEXT}\n## Style\n\n${line}\n`;
  const files = { ...skillFiles(), [SKILL]: text, "darwin.yaml": "samples: 1\n" };
  const { ws } = await screened(files, { screener: finding([/Source:/, /Leave sources out/]) });
  await ws.correct("No source.");
  const { verdict, reason, trial } = await ws.run();
  expect([verdict, reason, ws.read(SKILL)]).toEqual([
    "awaiting-approval",
    expect.stringContaining("Leave sources out"),
    text,
  ]);
  await ws.darwin("approve", trial.id);
  expect([ws.read(SKILL).includes(RULE), ws.read(SKILL).includes(line)]).toEqual([true, stays]);
  await ws.darwin("revert", SCOUT);
  expect(ws.read(SKILL)).toBe(text);
});
