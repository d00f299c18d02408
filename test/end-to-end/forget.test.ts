import { describe, expect, test, vi } from "vitest";
import { DarwinError } from "#core/base";
import { FileBlobs } from "#local/adapters/file-blobs";
import { DESK, DESK_CHECKLIST, DESK_EVALS, DESK_SKILL, DESK_TEXT } from "../support/bare-skill.js";
import { AMENDS, haveChat } from "../support/chats.js";
import { filesWith, MISTAKE, SIGN_OFF, signingAgent, WORD } from "../support/forgetting.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { caseWriter, editing, obedientScout, scriptedModel } from "../support/scripted-model.js";
import {
  BY_PATTERN,
  correctedScout,
  ERRORS,
  entry,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const rulesOf = async (ws) => (await ws.json("consolidate")).rules;
const commit = (ws) => [ws.git("add", "."), ws.git("commit", "-m", "work")];

/** Two skills with a promotion each. The desk's rule has the word, and has led to checks, cases, reports and backups. */
async function spread() {
  const agent = (skill) => (skill.includes("name: desk") ? signingAgent(skill) : obedientScout(skill));
  const model = await scriptedModel({ agent, caseWriter: caseWriter() });
  const ws = workspace({ ...skillFiles(), [DESK_SKILL]: DESK_TEXT, "darwin.yaml": "samples: 1\n" }, model.env);
  await ws.correct("The star count had no source.");
  const { id } = await ws.json("correct", "--skill", DESK, ...MISTAKE, "--request", `Is this the ${WORD} shop?`);
  await ws.run();
  await ws.darwin("review", "--yes");
  await ws.run();
  await ws.darwin("harvest");
  await ws.darwin("verify");
  const backup = (await ws.json("backup")).id;
  expect(filesWith(ws)).toEqual(expect.arrayContaining([DESK_SKILL, DESK_CHECKLIST, DESK_EVALS, ERRORS, LEARNINGS]));
  const rule = (await rulesOf(ws)).find(({ text }) => text === SIGN_OFF).id;
  return { ws, id, rule, backup };
}

test("a rule that is forgotten leaves its words nowhere, and all else working", async () => {
  const { ws, backup, ...ids } = await spread();
  const result = await ws.darwin("forget", ids.rule);
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("Git's history is not Darwin's") });
  expect(filesWith(ws)).toEqual([]);
  expect([ws.read(DESK_SKILL), ws.read(DESK_CHECKLIST).includes(ids.id)]).toEqual([DESK_TEXT, false]);
  expect(await rulesOf(ws)).toMatchObject([{ text: RULE, count: 1 }]);

  const files = ws.files();
  expect(await ws.json("forget", ids.rule)).toMatchObject({ done: true, removed: [ids.id, ids.rule] });
  expect(ws.files()).toEqual(files);
  for (const { id } of (await ws.json("history")).trials) expect((await ws.darwin("diff", id)).status).toBe(0);
  for (const command of [["revert", SCOUT], ["status"], ["restore", backup], ["run"], ["verify"], ["doctor"]])
    expect([command, await ws.darwin(...command)]).toMatchObject([command, { status: 0 }]);
  for (const day of ["04-07", "04-14", "04-21", "04-28", "05-05"]) {
    expect(await ws.at(`2026-${day}T23:00:00Z`).darwin("run", "--due")).toMatchObject({
      status: 0,
      stderr: expect.not.stringContaining("Pruning"),
    });
  }
  expect(filesWith(ws)).toEqual([]);
});

test("a forgetting that is cut short is finished by the next command", async () => {
  const { ws, id } = await spread();
  for (const method of ["list", "destroy"]) {
    const fault = vi.spyOn(FileBlobs.prototype, method).mockRejectedValue(new DarwinError("The disk went away."));
    expect(await ws.darwin("forget", id)).toMatchObject({ status: 1, stderr: expect.stringContaining("disk went") });
    fault.mockRestore();
  }
  await ws.darwin("status");
  expect(filesWith(ws)).toEqual([]);
});

test("an edit that waits for a person, and drafted checks, can no longer bring it back", async () => {
  const model = await scriptedModel({ agent: signingAgent, caseWriter: caseWriter() });
  const ws = workspace({ [DESK_SKILL]: DESK_TEXT }, model.env);
  const { id } = await ws.json("correct", "--skill", DESK, ...MISTAKE);
  const { trial } = await ws.run();
  await ws.darwin("forget", id);
  await ws.darwin("approve", trial.id);
  await ws.darwin("review", "--yes");
  await ws.run();
  expect([filesWith(ws), ws.read(DESK_SKILL)]).toEqual([[], DESK_TEXT]);
});

test("a line that the editor wrote from it goes too", async () => {
  const editor = editing({ diagnosis: `It never cites ${WORD}.`, add: [`As ${WORD} asks, add [Source: name, URL].`] });
  const { ws } = await promotedScout({ files: BY_PATTERN, fix: "Cite Quokka for numbers.", editor });
  await ws.darwin("forget", (await rulesOf(ws))[0].id);
  expect([filesWith(ws), ws.read(SKILL)]).toEqual([[], SKILL_TEXT]);
});

test("a trial that is under way is stopped, and its replies go when it ends", async () => {
  const { ws, model } = await correctedScout({ fix: SIGN_OFF });
  const [{ id }] = await rulesOf(ws);
  let forgetting: unknown;
  model.agent = async (skill) => {
    if (skill.includes(WORD)) forgetting ??= ws.json("forget", id);
    await forgetting;
    return skill;
  };
  const { verdict, trial } = await ws.run();
  expect(await forgetting).toMatchObject({ done: false, waitsFor: trial.id });
  expect([verdict, filesWith(ws)]).toEqual(["unchanged", []]);
});

test.each([
  [WORD, ["--error", WORD]],
  [WORD, ["--error", "No source.", "--fix", RULE, "--agent", "Quokka"]],
  ["袋鼠", ["--error", "回答里写了短尾矮袋鼠", "--fix", "不要提到短尾矮袋鼠这个名字"]],
])("%s is in no report after %j is forgotten", async (word, args) => {
  const ws = workspace(skillFiles());
  const { id } = await ws.json("correct", ...args);
  await ws.run();
  await ws.darwin("forget", id);
  expect(filesWith(ws, Buffer.from(word).toString("latin1").toLowerCase())).toEqual([]);
});

describe("one of several corrections", () => {
  test("lowers its rule's count, and leaves the rule", async () => {
    const { ws } = await promotedScout();
    const { id } = await ws.correct(`The ${WORD} count had no source.`);
    expect(await rulesOf(ws)).toMatchObject([{ count: 2 }]);
    expect(await ws.json("forget", id)).toMatchObject({ removed: [id], kept: [{ count: 1 }] });
    expect(await rulesOf(ws)).toMatchObject([{ text: RULE, count: 1 }]);
    expect([filesWith(ws), ws.read(SKILL).includes(RULE)]).toEqual([[], true]);
  });

  test("takes its own wording with it", async () => {
    const adviser = (user) => JSON.stringify({ sameAs: JSON.parse(user).rules[0]?.number, rule: null });
    const ws = workspace({}, (await scriptedModel({ adviser })).env);
    const { id } = await ws.json("correct", "--error", "No time zone.", "--fix", `Give times in UTC for ${WORD}.`);
    await ws.darwin("consolidate");
    await ws.json("correct", "--error", "Local time again.", "--fix", "Give all times in UTC.");
    expect(await rulesOf(ws)).toMatchObject([{ count: 2 }]);
    await ws.darwin("forget", id);
    expect(await rulesOf(ws)).toMatchObject([{ text: "Give all times in UTC.", count: 1 }]);
    expect(filesWith(ws)).toEqual([]);
  });

  test("stops counting toward a breaker", async () => {
    const { ws } = await promotedScout();
    const complain = (about) => ws.correct(`It was wrong about ${about}.`, `Check ${about} twice.`);
    const { id } = await complain("prices");
    await complain("dates");
    await ws.darwin("forget", id);
    expect((await complain("names")).reverts).toEqual([]);
    expect((await complain("places")).reverts).toHaveLength(1);
  });
});

test.each(["Keep the brief short.", "promoted", "Never publish", "the project"])(
  "forgetting %j harms no other text",
  async (words) => {
    const { ws, trial } = await promotedScout();
    const [skill, log, before] = [ws.read(SKILL), ws.read(ERRORS), await ws.json("diff", trial.id)];
    const { id } = await ws.json("correct", "--error", words, "--fix", words);
    await ws.darwin("consolidate");
    await ws.darwin("harvest");
    const { stillIn } = await ws.json("forget", id);
    expect([ws.read(SKILL), ws.read(ERRORS), await ws.json("diff", trial.id)]).toEqual([skill, log, before]);
    expect(stillIn).toEqual(words.endsWith(".") ? [`${SKILL}:10`] : []);
    expect(ws.read("reports/harvest-2026-03-31.md")).not.toContain(`Error: ${words}`);
    await ws.darwin("revert", SCOUT);
    expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  },
);

test("an entry that a person typed goes, and those around it stay to the byte", async () => {
  const [first, last] = [entry("2026-03-27", "No source.", RULE), entry("2026-03-29", "Too long.", "Be short.")];
  const ws = workspace({
    ...skillFiles(),
    [ERRORS]: `${first}${entry("2026-03-28", "Rude.", `Greet each ${WORD}.`)}${last}`.replaceAll("\n", "\r\n"),
  });
  await ws.darwin("forget", (await rulesOf(ws)).find(({ text }) => text.includes(WORD)).id);
  expect([filesWith(ws), ws.read(ERRORS)]).toEqual([[], (first + last).replaceAll("\n", "\r\n")]);
});

test("so does one whose entry was deleted first", async () => {
  const ws = workspace();
  const { id } = await ws.json("correct", ...MISTAKE);
  await ws.darwin("backup");
  ws.write(ERRORS, "# Errors\n");
  expect([(await ws.darwin("forget", id)).status, filesWith(ws)]).toEqual([0, []]);
});

test("a person may say it again, or write it into the skill", async () => {
  const { ws, id } = await spread();
  await ws.darwin("forget", id);
  ws.edit(DESK_SKILL, (text) => `${text}- ${SIGN_OFF}\n`);
  await ws.darwin("forget", id);
  expect(ws.read(DESK_SKILL)).toContain(SIGN_OFF);

  const again = await ws.json("correct", "--skill", DESK, ...MISTAKE, "--request", `Is this the ${WORD} shop?`);
  expect(again).toMatchObject({ duplicate: false, id: expect.not.stringContaining(id) });
  await ws.darwin("forget", id);
  for (const folder of [ws, workspace(Object.fromEntries([ERRORS, LEARNINGS].map((path) => [path, ws.read(path)])))])
    expect(await rulesOf(folder)).toContainEqual(expect.objectContaining({ text: SIGN_OFF, count: 1 }));
});

describe("in git", () => {
  async function cloned() {
    const { ws, id } = await spread();
    ws.git("init");
    await ws.darwin("run");
    commit(ws);
    const clone = workspace({}, ws.env);
    clone.git("clone", ws.root, ".");
    await clone.darwin("consolidate");
    await ws.darwin("forget", id);
    commit(ws);
    return { ws, clone };
  }

  test("a clone that merges forgets it too, and old files bring it back nowhere", async () => {
    const { ws, clone } = await cloned();
    await clone.darwin("correct", "--error", "Too long.", "--fix", "Be short.");
    await clone.darwin("consolidate");
    commit(clone);
    clone.git("pull", "--no-rebase", "--no-edit");
    expect((await rulesOf(clone)).map(({ text }) => text).sort()).toEqual(["Be short.", RULE]);
    expect(filesWith(clone)).toEqual([]);

    const fresh = workspace({}, ws.env);
    fresh.git("clone", ws.root, ".");
    await fresh.darwin("status");
    for (const folder of [ws, fresh]) {
      folder.git("checkout", "HEAD~1", "--", ERRORS, LEARNINGS, DESK_SKILL, DESK_CHECKLIST);
      expect(await rulesOf(folder)).toMatchObject([{ text: RULE }]);
      expect(filesWith(folder)).toEqual([]);
    }
  });
});

describe("from a chat", () => {
  const lesson = {
    when: /don't amend[^\n]*/i,
    rule: `Never amend a commit in ${WORD}.`,
    mistake: /--amend/,
    check: { id: `no_amend_in_${WORD}`, type: "not-runs", value: "git commit --amend" },
    pass: [[{ run: "git commit" }]],
    fail: [[{ run: "git commit --amend" }]],
  };
  const steps = [...AMENDS, { user: `please don't amend commits in ${WORD}` }, { say: `Not in ${WORD}, no.` }];

  test.each([false, true])("a proposal goes with its quotes, and is not learned again (kept: %s)", async (isKept) => {
    const ws = workspace({ "CLAUDE.md": "# Shop\n\n- Use pnpm.\n" }, (await scriptedLearner([lesson])).env);
    haveChat(ws, "first", "2026-03-23T10:00:00Z", steps);
    const [{ id }] = (await ws.json("learn", "--yes")).proposals;
    if (isKept) await ws.darwin("approve", id);
    expect(ws.read("CLAUDE.md").includes(WORD)).toBe(isKept);
    expect(await ws.json("forget", id)).toMatchObject({ done: true });
    expect(filesWith(ws)).toEqual([]);

    haveChat(ws, "first", "2026-03-23T10:00:00Z", [...steps, { user: "Now add a test." }, { say: "Added." }]);
    expect((await ws.json("learn", "--yes")).proposals).toEqual([]);
    expect([filesWith(ws), ws.read("CLAUDE.md")]).toEqual([[], "# Shop\n\n- Use pnpm.\n"]);
  });
});

test("the hooks' files lose it, and keep what is about something else", async () => {
  const ws = workspace();
  const { id } = await ws.json("correct", ...MISTAKE);
  const stored = (data) => JSON.stringify({ format: 1, data });
  ws.write(".darwin/hooks/briefing.json", stored({ texts: { "": (await ws.json("boot")).text } }));
  ws.write(".darwin/hooks/refused/1.json", stored({ correction: { error: "x", fix: SIGN_OFF } }));
  ws.write(".darwin/hooks/refused/2.json", stored({ correction: { error: "It never signed." } }));
  await ws.darwin("forget", id);
  expect([filesWith(ws), ws.has(".darwin/hooks/refused/2.json")]).toEqual([[], true]);
  expect(JSON.parse(ws.read(".darwin/hooks/briefing.json")).format).toBe(1);
});

test("a purged file is in no backup", async () => {
  const path = `skills/${SCOUT}/notes.txt`;
  const { ws } = await promotedScout({ files: { [path]: `${WORD} one` } });
  ws.write(path, `${WORD} two`);
  const { id } = await ws.json("backup");
  expect(await ws.darwin("forget", "--file", path)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("move it"),
  });
  ws.remove(path);
  expect(await ws.json("forget", "--file", `./${path}`)).toMatchObject({ done: true, changed: [path] });
  for (const command of [
    ["restore", id],
    ["revert", SCOUT],
    ["restore", "b-1"],
  ])
    expect((await ws.darwin(...command)).status).toBe(0);
  expect(filesWith(ws)).toEqual([]);
});

test.each([
  [[], 2, "either an id"],
  [["c-000000000000"], 2, "There is no correction"],
  [["--file", "../x"], 2, "not a path"],
  [["--file", "shared"], 2, "by their ids"],
  [["--file", "reports/none.md"], 1, "holds no version"],
])("forget %j changes nothing, and says why", async (args, status, message) => {
  const ws = workspace({ [ERRORS]: entry("2026-03-27", "No source.", RULE) });
  const files = ws.files();
  const result = await ws.darwin("forget", ...args);
  expect([result.status, result.stdout + result.stderr, ws.files()]).toEqual([
    status,
    expect.stringContaining(message),
    files,
  ]);
});
