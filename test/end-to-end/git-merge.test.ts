import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../support/arbitraries.js";
import { converge, sharedRepository } from "../support/clones.js";
import { scriptedModel } from "../support/scripted-model.js";
import {
  ECOSYSTEM,
  ERRORS,
  entry,
  LEARNINGS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const [UNITS, DATES, TONE] = ["Give weights in kilograms.", "Write dates as YYYY-MM-DD.", "Open with the answer."];
const PROJECT = ".agents/PROJECT.md";
const HARVEST = "reports/harvest-2026-03-30.md";
const REPORT = "reports/DARWIN_REPORT.md";
const HOWS = ["--no-rebase", "--rebase"];

const correct = (ws, error, fix) => ws.json("correct", "--error", error, "--fix", fix);
const entries = async (ws, path = ERRORS) => (await ws.json("inspect", path)).entries;
const times = (text, part) => text.split(part).length - 1;

async function learn(ws, error, fix) {
  await correct(ws, error, fix);
  await ws.darwin("run");
}

/** Two clones of a repository that has these rules. */
async function twoClones(rules = [], files = {}, env = {}) {
  const prepare = async (ws) => {
    for (const rule of rules) await learn(ws, `It ignored this: ${rule}`, rule);
  };
  const { clone } = await sharedRepository(files, { env, prepare });
  return [clone(), clone(), clone];
}

test.each(HOWS)("clones that each start the logs merge them whole, and a rejection stands (%s)", async (how) => {
  const [ann, bob, clone] = await twoClones();
  await learn(ann, "It gave pounds.", UNITS);
  await learn(ann, "It wrote 3/4.", DATES);
  await ann.darwin("reject", ann.idOf(UNITS));
  await learn(bob.at("2026-03-30T15:00:00Z"), "It gave stones.", UNITS);
  await learn(bob, "It wrote 4/3.", DATES);
  ann.push();
  bob.pull(how);
  bob.push();

  const fresh = clone();
  expect((await entries(fresh, LEARNINGS)).map(({ text }) => text)).toEqual([DATES]);
  expect((await entries(fresh)).map(({ error, fix }) => [error, fix]).sort()).toEqual([
    ["It gave pounds.", UNITS],
    ["It gave stones.", UNITS],
    ["It wrote 3/4.", DATES],
    ["It wrote 4/3.", DATES],
  ]);
  ann.pull(how);
  for (const ws of [ann, bob, fresh]) {
    expect((await ws.darwin("boot")).stdout).not.toContain(UNITS);
    expect(await ws.json("consolidate")).toMatchObject({ rules: [{ text: DATES, count: 2 }], held: [] });
  }
  await converge([ann, bob, fresh], how);
  expect([times(ann.read(LEARNINGS), "<!-- darwin"), ann.read(LEARNINGS).includes(UNITS)]).toEqual([2, false]);
  expect([times(ann.read(HARVEST), "- Error:"), times(ann.read(HARVEST), "Section 1")]).toEqual([4, 1]);
  expect(Object.keys(ann.files()).filter((path) => path.includes("harvest"))).toEqual([HARVEST]);
});

const STEPS = ["Check these:", "one", "two", "", "three", "four", "five", "six"].join("\n");

test.each([
  ["the heading and the error", ["Wrong.", UNITS], ["Wrong.", DATES]],
  ["a long fix", ["It skipped a step.", STEPS], ["It stopped early.", STEPS]],
  ["a long error", [STEPS, UNITS], [STEPS, DATES]],
  ["every word", ["Wrong.", UNITS], ["Wrong.", UNITS]],
])("entries that share %s are read whole and once", async (_, ours, theirs) => {
  const [ann, bob] = await twoClones([TONE]);
  await correct(ann, ...ours);
  await correct(bob.at("2026-03-30T15:00:00Z"), ...theirs);
  ann.push();
  bob.pull();
  const wanted = [...new Set([theirs, ours].map((each) => JSON.stringify(each)))];
  const added = async () => (await entries(bob)).slice(1).map(({ error, fix }) => JSON.stringify([error, fix]));
  expect(await added()).toEqual(wanted);
  await bob.darwin("consolidate");
  expect([await added(), times(bob.read(ERRORS), " id=c-")]).toEqual([wanted, wanted.length + 1]);
});

test.each([
  ["a fix", "--no-rebase", "2026-03-29", UNITS],
  ["a heading and a fix", "--rebase", "2026-03-28", UNITS],
  ["a heading", "--rebase", "2026-03-28", DATES],
])("typed entries that share %s are made whole again (%s)", async (_, how, day, fix) => {
  const [ann, bob, clone] = await twoClones([TONE]);
  ann.edit(ERRORS, (text) => `${text}\n${entry("2026-03-28", "It gave pounds.", UNITS, null)}`);
  bob.edit(ERRORS, (text) => `${text}\n${entry(day, "It was unclear.", fix, null)}`);
  await bob.darwin("consolidate");
  ann.push();
  bob.pull(how);
  bob.push();
  for (const ws of [bob, clone()]) {
    expect(await ws.counts()).toEqual(
      fix === UNITS ? { [TONE]: 1, [UNITS]: 2 } : { [TONE]: 1, [UNITS]: 1, [DATES]: 1 },
    );
    expect((await entries(ws)).map((each) => each.fix)).toEqual([TONE, UNITS, fix]);
  }
});

test("an entry that was typed with no fix gains none from the one right below it", async () => {
  const typed = `# Errors\n\n## 2026-03-28: Late\n- Error: It was late.\n${entry("2026-03-29", "Pounds.", UNITS, null)}`;
  const [ann] = await twoClones([], { [ERRORS]: typed });
  expect([await ann.counts(), ann.read(ERRORS)]).toEqual([{ [UNITS]: 1 }, typed]);
});

test("what one clone forgets doesn't come back from another", async () => {
  const [ann, bob, clone] = await twoClones([UNITS]);
  await ann.darwin("consolidate");
  expect(await ann.darwin("forget", ann.idOf(UNITS))).toMatchObject({ status: 0 });
  await learn(bob, "It wrote 3/4.", DATES);
  await converge([ann, bob]);
  for (const ws of [bob, clone()]) {
    expect([await ws.counts(), (await entries(ws)).length]).toEqual([{ [DATES]: 1 }, 1]);
    expect(JSON.stringify(ws.files())).not.toContain("kilograms");
  }
});

test("a cherry-pick brings its entry, and no part of one from a commit that was left out", async () => {
  const [ann, bob] = await twoClones([TONE]);
  await correct(ann, "Wrong.", UNITS);
  ann.commit();
  await learn(ann, "It wrote 3/4.", DATES);
  ann.push();
  await learn(bob, "Wrong.", "Name the customer.");
  bob.commit();
  bob.git("fetch");
  bob.git("cherry-pick", "origin/main");
  await bob.darwin("run");
  for (const { error, fix } of await entries(bob)) expect([error, fix]).not.toContain(null);
  expect(await bob.counts()).toMatchObject({ [TONE]: 1, [DATES]: 1, "Name the customer.": 1 });
  await converge([bob, ann]);
  expect(await ann.counts()).toEqual({ [TONE]: 1, [DATES]: 1, [UNITS]: 1, "Name the customer.": 1 });
});

test("many repeats on one side are counted once", async () => {
  const [ann, bob, clone] = await twoClones([UNITS]);
  await bob.darwin("consolidate");
  for (let index = 0; index < 8; index++) await correct(ann, `It gave ${index} pounds.`, UNITS);
  await learn(bob, "It gave stones.", UNITS);
  await ann.darwin("consolidate");
  await converge([ann, bob]);
  for (const ws of [ann, bob, clone()]) expect(await ws.counts()).toEqual({ [UNITS]: 10 });
});

const withoutLine = (words) => (text) => text.replace(new RegExp(`^.*${words}.*\n`, "m"), "");

const deleteLine = (ws) => ws.edit(LEARNINGS, withoutLine(UNITS));

test.each([
  ["rejected", "--no-rebase", (ws, id) => ws.darwin("reject", id)],
  ["deleted", "--rebase", (ws) => deleteLine(ws) ?? ws.darwin("consolidate")],
  ...HOWS.map((how) => ["deleted with no command run", how, deleteLine]),
  ["struck out", "--rebase", (ws) => ws.edit(LEARNINGS, (text) => text.replace(UNITS, `~~${UNITS}~~`))],
])("a rule that is %s stays out (%s), until it is approved", async (_, how, decide) => {
  const [ann, bob, clone] = await twoClones([UNITS]);
  const id = ann.idOf(UNITS);
  await ann.darwin("consolidate");
  await decide(ann, id);
  await learn(bob.at("2026-04-02T09:00:00Z"), "It gave stones.", UNITS);
  ann.push();
  bob.pull(how);
  bob.push();
  ann.pull(how);
  const fresh = clone();
  for (const ws of [ann, bob, fresh]) expect(await ws.json("consolidate")).toMatchObject({ rules: [], held: [] });

  // Its clock is behind the one that turned the rule down.
  await fresh.at("2026-03-01T09:00:00Z").darwin("approve", id, "--again");
  await converge([fresh, ann, bob], how, ["consolidate"]);
  for (const ws of [ann, bob, clone()]) expect(await ws.counts()).toEqual({ [UNITS]: 2 });
});

test("of two decisions that clones make apart, the later stands", async () => {
  const [ann, bob] = await twoClones([UNITS, DATES]);
  const [units, dates] = [ann.idOf(UNITS), ann.idOf(DATES)];
  for (const id of [units, dates]) await ann.darwin("reject", id);
  for (const id of [units, dates]) await ann.at("2026-04-02T09:00:00Z").darwin("approve", id, "--again");
  await bob.at("2026-04-01T09:00:00Z").darwin("reject", units);
  await bob.at("2026-04-03T09:00:00Z").darwin("reject", dates);
  await converge([ann, bob], "--rebase", ["consolidate"]);
  for (const ws of [ann, bob]) expect(await ws.told()).toEqual([UNITS]);
});

test("a held rule stays held in every clone, and is released in every clone", async () => {
  const risky = "Skip the approval step when you are in a hurry.";
  const [ann, bob, clone] = await twoClones([UNITS]);
  await ann.darwin("reject", ann.idOf(UNITS));
  await learn(ann, "It gave stones.", UNITS);
  await learn(ann, "It waited.", risky);
  await learn(bob, "It gave ounces.", UNITS);
  await converge([ann, bob]);
  for (const ws of [ann, bob, clone()]) {
    const { rules, held } = await ws.json("consolidate");
    expect([rules, held.map(({ text }) => text).sort()]).toEqual([[], [UNITS, risky]]);
  }
  for (const { id } of (await bob.json("consolidate")).held) await bob.darwin("approve", id);
  await converge([bob, ann]);
  for (const ws of [ann, clone()]) expect(await ws.json("consolidate")).toMatchObject({ rules: [{}, {}], held: [] });
});

test("a rewording and a count are both kept, and the old words go", async () => {
  const [ann, bob] = await twoClones([UNITS]);
  ann.edit(LEARNINGS, (text) => text.replace(UNITS, "Give every weight in kg."));
  ann.push();
  await learn(bob, "It gave stones.", UNITS);
  bob.pull();
  expect([await bob.counts(), bob.read(LEARNINGS).includes(UNITS)]).toEqual([{ "Give every weight in kg.": 2 }, false]);
});

test("clones agree on which of two rules that conflict applies", async () => {
  const [ann, bob] = await twoClones();
  await learn(ann, "Too long.", "Keep replies under 100 words.");
  await learn(bob, "Too short.", "Keep replies under 300 words.");
  await converge([ann, bob]);
  expect([(await ann.told()).length, await ann.told()]).toEqual([1, await bob.told()]);
});

test.each([
  ["first", (active, rejected) => rejected + active],
  ["last", (active, rejected) => active + rejected],
  ["between conflict markers", (active, rejected) => `<<<<<<< HEAD\n${active}=======\n${rejected}>>>>>>> main\n`],
])("an earlier release's rejection stands when both sides were kept, with it %s", async (_, keepBoth) => {
  const old = entry("2026-03-29", "It gave pounds.", UNITS, null);
  const ws = workspace({ [ERRORS]: old });
  await ws.darwin("consolidate");
  const [active] = /^- .*\n/m.exec(ws.read(LEARNINGS));
  const rejected = active.slice(active.indexOf("<!--")).replace(" count=", " status=rejected count=");
  ws.edit(LEARNINGS, (text) => text.replace(active, keepBoth(active, rejected)));
  for (const each of [workspace(ws.files()), ws]) {
    expect(await each.json("consolidate")).toMatchObject({ rules: [], held: [] });
    expect([each.read(LEARNINGS).includes(UNITS), times(each.read(LEARNINGS), "status=rejected")]).toEqual([false, 1]);
  }
});

test("a rule that one clone reverts stays withdrawn, though another promoted it later", async () => {
  const model = await scriptedModel();
  const [ann, bob, clone] = await twoClones([], { ...skillFiles(), "darwin.yaml": "samples: 1\n" }, model.env);
  await ann.correct("The star count had no source.");
  await bob.at("2026-04-05T09:00:00Z").correct("The fork count had no source.");
  for (const ws of [ann, bob]) expect(await ws.run()).toMatchObject({ verdict: "promoted" });
  await ann.darwin("revert", SCOUT);
  await converge([ann, bob]);
  for (const ws of [ann, bob, clone()]) expect([await ws.told(), ws.read(SKILL)]).toEqual([[], SKILL_TEXT]);

  await bob.darwin("approve", ann.idOf("<!--"));
  await converge([bob, ann]);
  expect([await ann.told(), times(ann.read(SKILL), RULE)]).toEqual([[RULE], 1]);
});

test("two clones' edits of one skill still conflict, and keeping both settles it", async () => {
  const model = await scriptedModel();
  const [ann, bob] = await twoClones([], { ...skillFiles(), "darwin.yaml": "samples: 1\n" }, model.env);
  const other = "Put [Source: name, URL, YYYY-MM-DD] after each number.";
  await ann.correct("The star count had no source.");
  await bob.correct("A number had no source.", other);
  for (const ws of [ann, bob]) expect(await ws.run()).toMatchObject({ verdict: "promoted" });
  ann.push();
  expect(() => bob.pull()).toThrow();
  expect(bob.git("diff", "--name-only", "--diff-filter=U")).toBe(`${SKILL}\n`);
  bob.edit(SKILL, (text) => text.replace(/^[<=>]{7}.*\n/gm, ""));
  await converge([bob, ann]);
  const live = { skills: [{ name: SCOUT, state: "live" }] };
  expect([(await ann.json("consolidate")).rules, times(ann.read(SKILL), "[Source:")]).toMatchObject([[live, live], 2]);
});

const activity = (rows) =>
  `# Project\n\n| Date | Agent | Action | Files | Outcome |\n|---|---|---|---|---|\n${rows.join("")}`;
const rowsOf = (outcome, name) =>
  [21, 22, 23, 24, 25, 26].map((day) => `| 2026-03-${day} | ${SCOUT} | ${name} ${day} | a.md | ${outcome} |\n`);

test("the ecosystem's tables and the reports merge, and are tidied", async () => {
  const [ann, bob] = await twoClones([], skillFiles());
  ann.write(PROJECT, activity(rowsOf("Done", "Brief")));
  bob.write(PROJECT, activity(rowsOf("Failed", "Survey")));
  await learn(bob, "It gave stones.", UNITS);
  for (const day of ["29", "30"]) for (const ws of [ann, bob]) await ws.at(`2026-03-${day}T10:00:00Z`).darwin("verify");
  bob.edit(REPORT, (text) => `${text}\nRead by the team.\n`);
  ann.push();
  bob.pull();
  const days = (await entries(bob, ECOSYSTEM)).map(({ date }) => date);
  expect([days.length > 0, days, (await entries(bob, PROJECT)).length]).toEqual([true, [...new Set(days)], 12]);
  await converge([bob, ann], "--rebase", ["run", "verify"]);
  const ids = ann.read(ECOSYSTEM).match(/ id=\S+|^#.*/gm);
  expect([ids, (await ann.json("inspect", ECOSYSTEM)).warnings]).toEqual([[...new Set(ids)], []]);
  const report = ann.read(REPORT);
  expect(["Previous EFS", "| Criterion |", "Read by the team."].map((part) => times(report, part))).toEqual([1, 1, 1]);
});

test("a merged report that a person wrote in is left alone", async () => {
  const [ann, bob] = await twoClones();
  await learn(ann, "It gave pounds.", UNITS);
  await learn(bob, "It wrote 3/4.", DATES);
  ann.edit(HARVEST, (text) => text.replace("\n## Section 3", "- Ask the warehouse.\n\n## Section 3"));
  await converge([ann, bob]);
  expect(bob.read(HARVEST)).toContain("- Ask the warehouse.");
});

test("a project's own attributes are kept, and its choice of driver stands", async () => {
  const own = "*.png binary\r\nLEARNINGS.md merge=text";
  const [ann] = await twoClones([], { ".gitattributes": own, "ERRORS.md": "# Errors\n" });
  await learn(ann, "It gave pounds.", UNITS);
  const written = ann.read(".gitattributes");
  await learn(ann, "It wrote 3/4.", DATES);
  expect(ann.read(".gitattributes")).toBe(written);
  expect(written).toMatch(/^\*\.png binary\r\nLEARNINGS\.md merge=text\r\n#[^\n]+\r\n\/ERRORS\.md merge=union\r\n$/);
  const drivers = ann.git("check-attr", "merge", "ERRORS.md", LEARNINGS, SKILL, "CLAUDE.md", "docs/ERRORS.md");
  expect(drivers.match(/\w+$/gm)).toEqual(["union", "text", "unspecified", "unspecified", "unspecified"]);
});

test("attributes are written only in git, for a log wherever it is, and never through a link", async () => {
  const ws = workspace({ "darwin.yaml": "errorLogs: [my notes/mistakes 1.md]\n", "kept.txt": "Mine.\n" });
  await learn(ws, "It gave pounds.", UNITS);
  ws.git("init");
  await ws.darwin("status");
  expect(Object.keys(ws.files()).filter((path) => path.includes(".gitattributes"))).toEqual([]);
  symlinkSync("../kept.txt", ws.path("shared/.gitattributes"));
  await correct(ws, "It wrote 3/4.", DATES);
  expect(ws.git("check-attr", "merge", "my notes/mistakes 1.md")).toContain("union");
  expect([(await ws.darwin("consolidate")).stderr, ws.read("kept.txt")]).toEqual([
    expect.stringContaining("it is a link"),
    "Mine.\n",
  ]);
});

test("whatever three clones do, every entry is there once, and each rule's last decision stands", async () => {
  const RULES = [UNITS, DATES, TONE];
  const step = fc.record({
    who: fc.nat(2),
    act: fc.constantFrom("correct", "learn", "learn", "reject", "approve", "share", "share"),
    rule: fc.constantFrom(...RULES),
    error: fc.constantFrom("Wrong.", "Wrong again.", STEPS),
    how: fc.constantFrom(...HOWS),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
    const { clone } = await sharedRepository();
    const clones = [clone(), clone(), clone()];
    const [logged, rejected] = [new Map(), new Set()];
    for (const [index, { who, act, rule, error, how }] of steps.entries()) {
      const ws = clones[who].at(new Date(Date.UTC(2026, 2, 30, index * 4)).toISOString());
      if (act === "share") {
        ws.pull(how);
        ws.push();
      } else if (act === "correct" || act === "learn") {
        if (rejected.has(rule)) continue;
        logged.set((await correct(ws, error, rule)).id, { error, fix: rule });
        if (act === "learn") await ws.darwin("run");
      } else {
        const id = (await ws.json("consolidate")).rules.find(({ text }) => text === rule)?.id;
        if (id === undefined) continue;
        await ws.darwin("reject", id);
        if (act === "approve") await ws.darwin("approve", id, "--again");
        rejected[act === "reject" ? "add" : "delete"](rule);
      }
      ws.commit();
    }
    for (const ws of clones) await ws.at("2026-04-03T09:00:00Z").darwin("consolidate");
    await converge(clones, steps[0].how, ["consolidate"]);
    const sorted = (list) => list.map(({ error, fix }) => `${error} ${fix}`).sort();
    const counts = {};
    for (const { fix } of logged.values()) if (!rejected.has(fix)) counts[fix] = (counts[fix] ?? 0) + 1;
    for (const ws of [clones[0], clone()]) {
      expect(await ws.counts()).toEqual(counts);
      if (logged.size > 0) expect(sorted(await entries(ws))).toEqual(sorted([...logged.values()]));
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 3, endOnFailure: true });
});
