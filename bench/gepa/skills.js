import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {object} Skill
 * @property {string} name
 * @property {string} text
 * @property {import("#core/checks").Assertion[]} assertions
 * @property {{ assertion: string, error: string, fix: string }} correction About one assertion alone.
 * @property {string[]} pool Every case's prompt.
 *
 * @typedef {{ training: string[], validation: string[], test: string[] }} Deal
 */

const FOLDER = join(import.meta.dirname, "skills");
const CASES = { training: 10, validation: 10, test: 20 };

export const SKILL_NAMES = readdirSync(FOLDER).sort();

/** @param {string} name @returns {Skill} */
export function readSkill(name) {
  const read = (/** @type {string} */ file) => readFileSync(join(FOLDER, name, file), "utf8");
  return {
    name,
    text: read("SKILL.md"),
    assertions: JSON.parse(read("checklist.json")).assertions,
    correction: JSON.parse(read("correction.json")),
    pool: JSON.parse(read("evals/evals.json")).evals.map((/** @type {{ prompt: string }} */ { prompt }) => prompt),
  };
}

/** @param {unknown} value */
export const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** @param {Skill} skill @param {number} seed @returns {Deal} */
export function deal({ pool }, seed) {
  const deck = pool.toSorted((a, b) => (digest([seed, a]) < digest([seed, b]) ? -1 : 1));
  return {
    training: deck.splice(0, CASES.training),
    validation: deck.splice(0, CASES.validation),
    test: deck.splice(0, CASES.test),
  };
}
