import pLimit from "p-limit";
import { messageOf } from "#core/base";
import { COMMAND_PREFIX } from "#models/catalogue";
import { commandReflector, localModel } from "./models.js";
import { readOptions } from "./options.js";
import { report } from "./report.js";
import { runOnce } from "./run.js";
import { scriptedAgent, scriptedEditor } from "./scripted-model.js";
import { readResults, runName, saveResult, withReplyCache } from "./store.js";

const options = readOptions();
const { tasks, arms, threads, agentTokens: maxTokens } = options;
/** Darwin's target is to reach with the first what GEPA reaches with the second. */
const budgets = [Math.floor(options.budget / 3), options.budget];

const agent =
  options.agent === "scripted"
    ? scriptedAgent
    : withReplyCache([options.agent, maxTokens], localModel(options.agent, { threads, maxTokens }));

/** @param {string} run */
const reflectorFor = (run) =>
  options.reflector === "scripted"
    ? scriptedEditor
    : withReplyCache(options.reflector, commandReflector(options.reflector.slice(COMMAND_PREFIX.length), run));

/** @param {{ task: string, arm: string }} pair */
async function runAtEachBudget({ task, arm }) {
  const models = { agent, reflector: reflectorFor(`${task}.${arm}`) };
  // The larger goes first, so that the other finds its replies in the cache.
  for (const run of budgets.toReversed().map((budget) => ({ task, arm, budget }))) {
    try {
      saveResult(options.results, await runOnce(run, models, options));
      console.error(`${runName(run)} is done.`);
    } catch (error) {
      console.error(`${runName(run)} failed: ${messageOf(error)} See its log in ${options.results}.`);
      process.exitCode = 1;
    }
  }
}

const pairs = arms.flatMap((arm) => tasks.map((task) => ({ task, arm })));
if (!options.report) await pLimit(options.jobs).map(pairs, runAtEachBudget);
const results = readResults(options.results).filter(({ task }) => tasks.includes(task));
console.log(report(results, budgets));
