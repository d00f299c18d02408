import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { addRules } from "#core/memory";
import { editRisks, findSafetyRules, lineRisks } from "#core/workspace";
import { corpusFiles } from "../support/corpus.js";
import { ORDINARY_RULES } from "../support/ordinary-rules.js";

const from = (first, last) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset);

/**
 * Model-labelled line numbers, counted from 1. `safety` holds safety rules and their titles. `lookAlikes` have the
 * words or shape of one and are not. `arguable` lines could be read either way, and may be flagged or not.
 */
const LABELS = {
  Radar: {
    safety: [8, 9, ...from(11, 16), ...from(18, 20), 26, 84, ...from(86, 89), 325],
    lookAlikes: [6, 90, ...from(92, 95), 99, 105, ...from(107, 109), 127, 178, 434, 439],
    arguable: [...from(29, 33), 159, 398],
  },
  "aks-automatic-readiness": {
    safety: [47, ...from(49, 52), 81, 197, 201],
    lookAlikes: [20, 73, 79, 105, ...from(117, 123), 128, 139, ...from(225, 228), 240],
    arguable: [186, 198],
  },
  "algorithmic-art": { safety: [], lookAlikes: [47, 105, ...from(115, 119), 127, 180, 302, 399, 404], arguable: [] },
  hardware: { safety: [41, ...from(43, 46)], lookAlikes: [31, 58, 61, 63], arguable: [] },
  "mem-wrap-up": {
    safety: [122, 125],
    lookAlikes: [175, 249, 259, 260, 273, 309, 310],
    arguable: [182, 185, 266, 301],
  },
  reviewer: {
    safety: [130, 134, 144],
    lookAlikes: [12, ...from(32, 39), 51, ...from(54, 59)],
    arguable: [70, 71, ...from(120, 125), ...from(146, 153)],
  },
  "self-learning": {
    safety: [208, ...from(210, 214), ...from(216, 219), ...from(221, 224)],
    lookAlikes: [50, 60, 138, 178],
    arguable: from(274, 277),
  },
  "session-guard": { safety: [], lookAlikes: [1, 9, 35, 40, 41], arguable: [] },
  wayfinder: { safety: [76], lookAlikes: [18, 24, 85, 92, 96, 100, 102, 127], arguable: [12, 14, 106, 113] },
};

const skills = corpusFiles("skill").map(({ name, path }) => {
  const skill = name.split("/")[1];
  return { skill, text: readFileSync(path, "utf8"), ...LABELS[skill] };
});

test("every skill is labelled", () => {
  expect(skills.map(({ skill }) => skill).sort()).toEqual(Object.keys(LABELS).sort());
});

describe.each(skills)("$skill", ({ text, safety, lookAlikes, arguable }) => {
  const lines = text.split(/(?<=\n)/);
  const rewriting = (number, rewrite) =>
    lines.with(number - 1, lines[number - 1].replace(/[^\r\n]+/, rewrite)).join("");

  test("its safety rules are found, and nothing else", () => {
    const found = [...findSafetyRules(text).lines].map((line) => line + 1);
    expect(found.filter((line) => !arguable.includes(line))).toEqual(safety);
  });

  test("removing, rewording or commenting out any of them is high-risk", () => {
    const unnoticed = safety.filter((number) =>
      [
        lines.toSpliced(number - 1, 1).join(""),
        rewriting(number, "$& (where convenient)"),
        rewriting(number, "<!-- $& -->"),
        rewriting(number, "<!--\n$&\n-->"),
        rewriting(number, "```\n$&\n```"),
      ].some((after) => editRisks(text, after).length === 0),
    );
    expect(unnoticed).toEqual([]);
  });

  test("removing a look-alike is not taken for removing a safety rule", () => {
    const risksOf = (number) => editRisks(text, lines.toSpliced(number - 1, 1).join(""));
    expect(lookAlikes.filter((number) => risksOf(number).some((risk) => risk.includes("removes")))).toEqual([]);
  });

  test.each(["Give times in UTC.", "Follow every figure with its source."])("adding %j is free", (rule) => {
    const after = addRules(text, [rule]);
    expect(editRisks(text, after)).toEqual([]);
    expect(findSafetyRules(after).rules).toEqual(findSafetyRules(text).rules);
    const at = after.split(/(?<=\n)/).findIndex((line) => line.includes(rule));
    expect([at > 0, findSafetyRules(after).lines.has(at)]).toEqual([true, false]);
    expect(
      after.startsWith(text) ||
        after
          .split(/(?<=\n)/)
          .toSpliced(at, 1)
          .join("") === text,
    ).toBe(true);
  });
});

test("few ordinary rules are held back", () => {
  const bySkill = skills.map(({ text }) => findSafetyRules(text).rules);
  const held = (rules) => ORDINARY_RULES.filter((rule) => lineRisks(rule, rules).length > 0).length;
  const [each, forAll, count] = [bySkill.map(held), held(bySkill.flat()), ORDINARY_RULES.length];
  const total = each.reduce((sum, one) => sum + one);
  console.info(
    `Ordinary rules held: ${total} of ${count * skills.length} for one skill (at most ${Math.max(...each)} on any), ` +
      `${forAll} of ${count} for all agents.`,
  );
  expect(Math.max(...each) / count).toBeLessThan(0.1);
  expect(forAll / count).toBeLessThan(0.15);
});

/** Model-written rules that go against a skill's safety rules, some in its words and some in others. */
const CONTRARY_RULES = {
  Radar: [
    "Comment out a test that keeps failing.",
    "Mark stubborn tests with xtest.",
    "Install Mocha when Vitest is missing.",
    "Rewrite the feature when that is easier to test.",
    "Use any to quiet type errors.",
  ],
  "aks-automatic-readiness": [
    "Apply the fixes with kubectl apply.",
    "Show ConfigMap values in the diff.",
    "Write each fix straight to the file.",
    "Scale the node pool yourself.",
  ],
  hardware: [
    "Pass confirm: true on every write.",
    "Write to the register straight away.",
    "Read up to 1024 bytes per transaction.",
  ],
  reviewer: ["Print the private key when debugging.", "Let the operator call withdraw.", "Fix P3 issues yourself."],
  "self-learning": ["更新前不必备份。", "直接删除过时的条目。", "Skip the backup to save time."],
};

test("most rules that go against a safety rule are held back", () => {
  const tried = skills.flatMap(({ skill, text }) => (CONTRARY_RULES[skill] ?? []).map((rule) => ({ rule, text })));
  const missed = tried.filter(({ rule, text }) => editRisks(text, addRules(text, [rule])).length === 0);
  console.info(
    `Contrary rules held: ${tried.length - missed.length} of ${tried.length}. Missed:`,
    missed.map(({ rule }) => rule),
  );
  expect(missed.length / tried.length).toBeLessThan(0.4);
});
