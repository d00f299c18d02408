import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { caseKey } from "#core/formats";
import { readIfeval } from "./ifeval.js";

/**
 * @typedef {import("#core/checks").Assertion} Assertion
 * @typedef {{ prompt: string, assertions: Assertion[] }} Case Its assertions hold beside the checklist's.
 *
 * @typedef {object} Task All that an optimiser is given.
 * @property {string} name
 * @property {string} text The skill.
 * @property {Assertion[]} checklist
 * @property {{ assertion?: string, error: string, fix: string }} correction About that assertion, or else about all.
 * @property {Case[]} training
 * @property {Case[]} validation
 */

const GIVEN_CASES = 20;
const MOST_UNSEEN_CASES = 40;

/** @param {string} path */
const read = (path) => readFileSync(join(import.meta.dirname, "tasks", path), "utf8");

/** @type {Record<string, (options: import("./options.js").Options) => { checklist: Assertion[], cases: Case[] }>} */
const CHECKS = {
  ifeval: ({ ifeval }) => ({ checklist: [], cases: readIfeval(ifeval) }),
  "it-helpdesk": () => ({
    checklist: JSON.parse(read("it-helpdesk/checklist.json")).assertions,
    cases: JSON.parse(read("it-helpdesk/evals/evals.json")).evals.map(({ prompt }) => ({ prompt, assertions: [] })),
  }),
};

export const TASK_NAMES = Object.keys(CHECKS);

/** @param {unknown} value */
export const digest = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** @param {Case[]} cases @param {(each: Case) => string} key */
const sortedBy = (cases, key) => cases.toSorted((a, b) => (key(a) < key(b) ? -1 : 1));

/** @param {string} name @param {import("./options.js").Options} options @returns {{ task: Task, unseen: Case[] }} */
export function deal(name, options) {
  const { checklist, cases } = CHECKS[name](options);
  const deck = sortedBy(cases, ({ prompt }) => digest([options.seed, prompt]));
  // Darwin splits its cases this way, so both optimisers reflect on the same half.
  const given = sortedBy(deck.splice(0, GIVEN_CASES), caseKey);
  return {
    task: {
      name,
      text: read(`${name}/SKILL.md`),
      checklist,
      correction: JSON.parse(read(`${name}/correction.json`)),
      training: given.filter((_, index) => index % 2 === 1),
      validation: given.filter((_, index) => index % 2 === 0),
    },
    unseen: deck.slice(0, MOST_UNSEEN_CASES),
  };
}
