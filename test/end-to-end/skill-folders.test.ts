import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { scriptedModel } from "../support/scripted-model.js";
import { ERRORS, entry, RULE, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const skillsOf = async (ws) => (await ws.json("status")).skills.map(({ skill }) => skill);
const at = (...homes) => Object.fromEntries(homes.map((home) => [`${home}/SKILL.md`, SKILL_TEXT]));
const checkedAt = (home) =>
  Object.fromEntries(Object.entries(skillFiles("x")).map(([path, text]) => [path.replace("skills/x", home), text]));

test("skills are found in categories and plugins, but not among a skill's samples", async () => {
  const ws = workspace({
    ...at("skills/flat", "skills/money/ledger", ".claude/skills/a/b/deep", "skills/flat/examples/sample"),
    ...at("plugins/shop/skills/stock", "plugins/tools/git/skills/commit", "plugins/shop/skills/post/label"),
    "plugins/bot/skills/greet.py": "print()",
  });
  symlinkSync("../../plugins/shop/skills/stock", ws.path(".claude/skills/stock"));
  expect(await skillsOf(ws)).toEqual(["commit", "deep", "flat", "label", "ledger", "stock"]);
  expect((await ws.json("backup")).files).toBe(7);
});

test.each(["plugins/shop/skills/ledger", "skills/shop/ledger", "skills/ledger"])(
  "shop:ledger names the skill in %s, whose rule goes to no other",
  async (home) => {
    const ws = workspace({
      ...at(home, "skills/other"),
      [ERRORS]: entry("2026-03-29", "No source.", RULE, "shop:ledger"),
    });
    await ws.correct("Rounded early.", "Round only the total.", "/shop:ledger");
    await ws.darwin("consolidate");
    const boot = async (skill) => (await ws.darwin("boot", "--skill", skill)).stdout;
    for (const rule of [RULE, "Round only the total."]) {
      expect(await boot("shop:ledger")).toContain(rule);
      expect(await boot("other")).not.toContain(rule);
    }
  },
);

test("two skills of one name are told apart by their plugins, and only the one that was corrected changes", async () => {
  const [shop, bank] = ["shop", "bank"].map((plugin) => `plugins/${plugin}/skills/ledger`);
  const model = await scriptedModel({});
  const ws = workspace({ ...checkedAt(shop), ...at(bank), "darwin.yaml": "samples: 1\n" }, model.env);
  expect(await skillsOf(ws)).toEqual(["bank:ledger", "shop:ledger"]);
  expect((await ws.correct("No source.", RULE, "ledger")).error).toContain("Name one of bank:ledger, shop:ledger.");
  expect((await ws.correct("No source.", RULE, "post:ledger")).error).toContain('There is no skill "post:ledger"');
  await ws.correct("No source.", RULE, "shop:ledger");
  expect(await ws.json("run")).toMatchObject({
    skills: [{ verdict: "unchanged" }, { skill: "shop:ledger", verdict: "promoted" }],
  });
  expect([ws.read(`${shop}/SKILL.md`).includes(RULE), ws.read(`${bank}/SKILL.md`)]).toEqual([true, SKILL_TEXT]);
});

test("a skill keeps its rules when a namesake arrives", async () => {
  const ws = workspace(at("skills/shop/ledger"));
  await ws.correct("No source.", RULE, "ledger");
  await ws.darwin("consolidate");
  ws.write("skills/bank/ledger/SKILL.md", SKILL_TEXT);
  expect((await ws.darwin("boot", "--skill", "shop:ledger")).stdout).toContain(RULE);
  expect((await ws.darwin("boot", "--skill", "bank:ledger")).stdout).not.toContain(RULE);
});

test("a backup with no plugin in it removes none", async () => {
  const ws = workspace(at("skills/flat"));
  const { id } = await ws.json("backup");
  ws.write("plugins/shop/skills/ledger/SKILL.md", SKILL_TEXT);
  expect(await ws.json("restore", id)).toMatchObject({ removed: [] });
});

test("doctor names a skill that is in no place where Darwin looks", async () => {
  const ws = workspace(at("skills/flat", ".codex/skills/flat", "tools/ledger"));
  expect((await ws.darwin("doctor", "--json")).stdout).toContain("Darwin doesn't read tools/ledger/SKILL.md.");
});

test("doctor names a sample that belongs to no skill, and not one that does", async () => {
  const ws = workspace(at("skills/flat", "skills/flat/examples/demo", "skills/writing/templates"));
  expect((await ws.darwin("doctor", "--json")).stdout).toContain("doesn't read skills/writing/templates/SKILL.md.");
});
