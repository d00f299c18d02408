import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { COMMAND_PREFIX } from "#models/catalogue";
import { ARMS } from "./run.js";
import { HOME } from "./store.js";
import { TASK_NAMES } from "./tasks.js";

/**
 * @typedef {object} Options
 * @property {string[]} arms
 * @property {string[]} tasks
 * @property {string} [ifeval]
 * @property {number} budget
 * @property {number} seed
 * @property {string} results
 * @property {boolean} [report]
 * @property {string} agent
 * @property {string} [reflector]
 * @property {number} agentTokens
 * @property {number} jobs
 * @property {number} threads
 */

/** @param {number} least */
const wholeFrom = (least) => (/** @type {string} */ text) => {
  if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

/** @param {string} flags @param {string} description @param {string[]} names */
const someOf = (flags, description, names) => new Option(flags, description).choices(names).default(names, "all");

/** @returns {Options} */
export function readOptions() {
  const command = new Command("npm run bench:gepa --")
    .description("Runs Darwin and GEPA on the same tasks, and reports scores on unseen cases against calls and tokens.")
    .addOption(someOf("--arms <names...>", 'the optimisers; "-rule" is with the person\'s fix', Object.keys(ARMS)))
    .addOption(someOf("--tasks <names...>", "the tasks", TASK_NAMES))
    .option("--ifeval <folder>", "holds IFEval's input_data.jsonl")
    .option("--reflector <model>", "GEPA's reflection and Darwin's editor, such as 'command:claude -p'")
    .option("--agent <model>", "runs the skill", "HuggingFaceTB/SmolLM2-360M-Instruct")
    .option("--agent-tokens <n>", "the limit on its reply", wholeFrom(1), 64)
    .option("--budget <calls>", "each arm runs with this many model calls, and with a third", wholeFrom(3), 150)
    .option("--seed <n>", "deals the cases, and seeds GEPA", wholeFrom(0), 1)
    .option("--results <folder>", "where each run's result, log and calls go", join(HOME, "runs"))
    .option("--report", "run nothing, and report the stored results")
    .option("--jobs <n>", "arms at a time; they take turns on the agent's model", wholeFrom(1), 1)
    .option("--threads <n>", "for the agent's model; more than the idle cores is very slow", wholeFrom(1), 1)
    .parse();
  const { report, reflector = "", tasks, ifeval } = command.opts();
  if (!report && reflector !== "scripted" && !reflector.startsWith(COMMAND_PREFIX))
    command.error("Name a command as the reflector, such as --reflector 'command:claude -p'.");
  if (!report && tasks.includes("ifeval") && !(ifeval && existsSync(join(ifeval, "input_data.jsonl"))))
    command.error("The task ifeval needs --ifeval with a folder that holds input_data.jsonl. See docs/figures.md.");
  return command.opts();
}
