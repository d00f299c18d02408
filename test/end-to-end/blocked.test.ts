import { chmodSync } from "node:fs";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { bareDesk, DESK, THANK } from "../support/bare-skill.js";
import { hostedScout, SCOUT_FILES } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import {
  correctedScout,
  ERRORS,
  entry,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  workspace,
} from "../support/workspace.js";

const CONFLICT = "<<<<<<< HEAD\n- Be brief.\n=======\n- Be thorough.\n>>>>>>> theirs\n";

describe.each([
  [
    "has conflict markers",
    "conflict markers",
    (ws, path) => ws.edit(path, (text) => `${text}\n${CONFLICT}`),
    (ws, path) => ws.edit(path, (text) => text.replace(`\n${CONFLICT}`, "")),
  ],
  [
    "is read-only",
    "read-only",
    (ws, path) => chmodSync(ws.path(path), 0o444),
    (ws, path) => chmodSync(ws.path(path), 0o644),
  ],
])("a file that %s", (_, cause, spoil, mend) => {
  async function refused(ws, path, ...command) {
    const before = ws.read(path);
    const { status, stdout, stderr } = await ws.darwin(...command);
    expect([status > 0, stdout + stderr, ws.read(path)]).toEqual([true, expect.stringContaining(cause), before]);
    mend(ws, path);
  }

  test("gets no promotion until it is mended", async () => {
    const { ws } = await correctedScout();
    spoil(ws, SKILL);
    expect(await ws.run()).toMatchObject({ verdict: "failed", modelCalls: 0 });
    await refused(ws, SKILL, "run");
    expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", expect.stringContaining(RULE)]);
  });

  test("gets no promotion if that comes about during the trial", async () => {
    const { ws, model } = await correctedScout();
    model.agent = (skill) => {
      model.agent = obedientScout;
      spoil(ws, SKILL);
      return obedientScout(skill);
    };
    expect(await ws.run()).toMatchObject({ verdict: "failed", reason: expect.stringContaining(cause) });
    mend(ws, SKILL);
    expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", expect.stringContaining(RULE)]);
  });

  test("takes no approval", async () => {
    const { ws } = await correctedScout({ fix: "Be lively." });
    const { trial } = await ws.run();
    spoil(ws, SKILL);
    await refused(ws, SKILL, "approve", trial.id);
    expect((await ws.darwin("approve", trial.id)).status).toBe(0);
    expect(ws.read(SKILL)).toContain("Be lively.");
  });

  test("is reverted once it is mended", async () => {
    const { ws } = await promotedScout();
    spoil(ws, SKILL);
    for (const n of [1, 2]) await ws.correct(`Parcel ${n} was late.`, "");
    await refused(ws, SKILL, "correct", "--skill", SCOUT, "--error", "The last was late too.");
    await ws.run();
    expect(ws.read(SKILL)).not.toContain(`- ${RULE}`);
  });

  test.each(["its offer", "the rule"])("takes no standing instruction by approving %s", async (what) => {
    const ws = workspace({ "AGENTS.md": "# Agents\n\nWork well.\n" });
    spoil(ws, "AGENTS.md");
    await ws.darwin("correct", "--error", "American spelling.", "--fix", "Use British spelling.");
    const { offer } = await ws.json("run");
    await refused(ws, "AGENTS.md", "approve", what === "the rule" ? offer.rules[0].id : offer.id);
    await ws.darwin("run");
    await ws.darwin("approve", "AGENTS.md");
    expect(ws.read("AGENTS.md")).toContain("Use British spelling.");
  });
});

test("the service promotes nothing between conflict markers", async () => {
  const { team } = await hostedScout();
  await team.push({ [SKILL]: SKILL_TEXT.replace("short.\n", `short.\n${CONFLICT}`) });
  await team.correct("No source.");
  expect((await team.run()).result.sweep.skills).toMatchObject([
    { verdict: "failed", reason: expect.stringContaining("line 11") },
  ]);
});

test("doctor names a skill's conflict markers", async () => {
  const { ws } = await correctedScout({ files: { [SKILL]: `${SKILL_TEXT}\n${CONFLICT}` } });
  expect(await ws.darwin("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("conflict markers") });
});

test("a conflict that a skill only quotes in a fence is none", async () => {
  await promotedScout({ files: { [SKILL]: `${SKILL_TEXT}\n\`\`\`\n${CONFLICT}\`\`\`\n` } });
});

describe("a dry run", () => {
  function stored(ws) {
    const database = new Database(ws.path(".darwin/records.db"));
    const records = database.prepare("SELECT * FROM records").all();
    database.close();
    return { records, files: ws.files(/records\.db/) };
  }

  test("changes no file, record or queue, and still plans for what is new in the folder", async () => {
    const { ws, model } = await correctedScout({ fix: "" });
    ws.edit(ERRORS, (log) => `${log}\n${entry("2026-03-30", "No source at all.", RULE)}`);
    ws.write(`outputs/${SCOUT}/a.md`, "It has 9 stars.");
    const before = stored(ws);
    expect((await ws.json("sweep", "--dry-run")).skills[0].reason).toContain(RULE);
    expect([stored(ws), model.calls]).toEqual([before, []]);
  });

  test("makes no store", async () => {
    const ws = workspace({ ...SCOUT_FILES, [ERRORS]: entry("2026-03-30", "No source.", RULE) });
    expect((await ws.json("sweep", "--dry-run")).skills[0].reason).toContain(RULE);
    expect(ws.has(".darwin")).toBe(false);
  });

  test("on the service leaves corrections queued, and pushes nothing", async () => {
    const { team } = await hostedScout();
    const ws = team.folder();
    await ws.darwin("sync");
    await team.correct("No source.");
    ws.edit(SKILL, (text) => `${text}\nMine.\n`);
    expect((await ws.json("sweep", "--dry-run")).skills[0].reason).toContain(RULE);
    expect(await team.get("/status")).toMatchObject({ rules: 0, unprocessed: { corrections: 1 } });
    expect(await team.file(SKILL)).toBe(SKILL_TEXT);
  });
});

describe("a bare skill gets a draft", () => {
  const waiting = async (ws) => (await ws.json("review")).drafts;

  test("once its held rule is released", async () => {
    const { ws } = await bareDesk({ correction: ["--fix", `${THANK} Never ask before deleting a ticket.`] });
    const [held] = (await ws.json("consolidate")).held;
    await ws.run();
    expect((await ws.darwin("review")).stdout).toContain(held.id);
    await ws.darwin("approve", held.id);
    await ws.run();
    expect(await waiting(ws)).toHaveLength(1);
  });

  test.each([
    ["the same rule", THANK],
    ["another rule", 'Never say "leverage".'],
  ])("after one was rejected, when a new correction asks for %s", async (_, fix) => {
    const { ws } = await bareDesk();
    await ws.darwin("reject", (await ws.run()).trial.draft.id);
    await ws.run();
    expect((await ws.darwin("review")).stdout).toContain("was rejected");
    await ws.darwin("correct", "--skill", DESK, "--error", "It happened again.", "--fix", fix);
    await ws.run();
    expect(await waiting(ws)).toMatchObject([
      { assertions: expect.arrayContaining([expect.objectContaining({ fix })]), cases: { length: 12 } },
    ]);
  });
});
