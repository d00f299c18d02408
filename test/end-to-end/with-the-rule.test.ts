import { expect, test } from "vitest";
import { seeded, times } from "../simulation/support.js";
import { briefIn, editing } from "../support/scripted-model.js";
import { correctedScout, SCOUT, SKILL, SKILL_TEXT, skillFiles } from "../support/workspace.js";

const WORDS = ["alpha", "beta"];
const RULE = "Mention alpha.";
const files = skillFiles(SCOUT, { cases: 20, assertions: WORDS.map((value) => ({ id: value, type: "regex", value })) });
const UNSEEN = times(200, (n) => `Brief me on something else ${n}.`);

/**
 * Scripted. Each request has a seeded difficulty for each word. The editor's line always brings the word, and the
 * person's rule brings "alpha" on the share `reach` of requests.
 */
const agentOf =
  (seed, { reach, known = [], isInTheWay = false }) =>
  (skill, prompt) => {
    const hasRule = skill.includes(RULE);
    const says = (word) =>
      known.includes(word) ||
      (skill.includes(`Always say ${word}`) && !(isInTheWay && hasRule)) ||
      (hasRule && word === "alpha" && seeded(`${seed} ${prompt}`)() < reach);
    return ["So.", ...WORDS.filter(says)].join(" ");
  };

/** Scripted: asks for up to `most` of the words that are missing, and adds `extra`. */
const editorOf =
  (most, extra = []) =>
  (brief) => {
    const missing = briefIn(brief).failedChecks.slice(0, most);
    return editing({ add: [...missing.map((check) => `Always say ${check.split(" ")[0]}.`), ...extra] })();
  };

async function outcome(fix, agent, editor) {
  const { ws, model } = await correctedScout({ fix, files, agent, editor });
  const { reason } = await ws.run();
  const text = ws.read(SKILL);
  const said = UNSEEN.flatMap((prompt) => WORDS.filter((word) => agent(text, prompt).includes(word)));
  const calls = model.calls.filter(({ role }) => role === "agent").length;
  return { text, reason, calls, score: (100 * said.length) / (WORDS.length * UNSEEN.length) };
}

const WORLDS = [
  ["mends its assertion, and leaves another", { reach: 1 }, 2],
  ["mends most of the only failing assertion", { reach: 0.65, known: ["beta"] }, 2],
  ["mends most of its assertion, and leaves another", { reach: 0.65 }, 2],
  ["does so, and the editor mends one thing at a time", { reach: 0.65 }, 1],
  ["helps too seldom to win", { reach: 0.1 }, 2],
  ["does nothing", { reach: 0 }, 2],
  ["keeps the agent from following any other line", { reach: 1, isInTheWay: true }, 2],
];

/** The seed decides only which requests a rule reaches. */
const seedsFor = ({ reach }) => (Number.isInteger(reach) ? [1] : [1, 2]);

test.each(WORLDS.flatMap(([name, world, most]) => seedsFor(world).map((seed) => [name, seed, world, most])))(
  "with a rule that %s, the skill ends no worse than with no rule (seed %i)",
  async (_, seed, world, most) => {
    const [agent, editor] = [agentOf(seed, world), editorOf(most)];
    const [without, withRule] = [await outcome("", agent, editor), await outcome(RULE, agent, editor)];
    expect(without.score).toBe(100);
    expect(withRule.score, withRule.reason).toBeGreaterThanOrEqual(without.score);
    expect(withRule.text.includes(RULE)).toBe(world.reach > 0.5 && !world.isInTheWay);
  },
);

test("a line that has too few cases left to win beside the rule is proved without it, and an idle one is cut", async () => {
  const agent = agentOf(1, { reach: 0.65, known: ["beta"] });
  const { text, reason } = await outcome(RULE, agent, editorOf(1, ["Be upbeat."]));
  expect(text).toBe(SKILL_TEXT.replace("short.\n", `short.\n- ${RULE}\n- Always say alpha.\n`));
  expect(reason).toContain('Left out, as the gain holds without: "Be upbeat."');
});

test("a line that helps beside the rule on a few cases, and not without it, stays out", async () => {
  const reaching = (reach) => agentOf(1, { reach, known: ["beta"] });
  const agent = (skill, prompt) => reaching(skill.includes("Be upbeat") ? 1 : 0.65)(skill, prompt);
  const { text, calls } = await outcome(RULE, agent, editing({ add: ["Be upbeat."] }));
  expect(text).toBe(SKILL_TEXT.replace("short.\n", `short.\n- ${RULE}\n`));
  // Both versions on every case, the edit on every case, and the line by itself on the held-out half.
  expect(calls).toBe(2 * 20 + 20 + 10);
});
