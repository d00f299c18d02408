import { messageOf } from "#core/base";
import { localModel } from "./models.js";
import { readOptions } from "./options.js";
import { report } from "./report.js";
import { runOnce } from "./run.js";
import { scriptedModel } from "./scripted-model.js";
import { readResults, runName, saveResult, withReplyCache } from "./store.js";

const options = readOptions();
const { arms, skills, seeds } = options;
const runs = arms.flatMap((arm) => seeds.flatMap((seed) => skills.map((skill) => ({ arm, skill, seed }))));

/** @param {string} id @param {number} maxTokens */
const model = (id, maxTokens) => ({
  generate: withReplyCache(id, id === "scripted" ? scriptedModel : localModel(id, options.threads)),
  maxTokens,
});

/** Takes runs until none is left, on models of its own. @param {import("./run.js").Run[]} queue */
async function work(queue) {
  const models = {
    agent: model(options.agent, options.agentTokens),
    reflector: model(options.reflector, options.reflectorTokens),
  };
  for (let run = queue.shift(); run; run = queue.shift()) {
    const started = Date.now();
    try {
      const result = await runOnce(run, models, options);
      saveResult(options.results, result);
      const scores = result.steps.map(({ score }) => score.toFixed(1)).join(" → ");
      console.error(
        `${runName(run)}: ${scores} in ${result.calls} calls, ${Math.round((Date.now() - started) / 1000)} s`,
      );
    } catch (error) {
      console.error(`${runName(run)} failed: ${messageOf(error)} See its log in ${options.results}.`);
      process.exitCode = 1;
    }
  }
}

const queue = options.report ? [] : [...runs];
await Promise.all(Array.from({ length: options.jobs }, () => work(queue)));
console.log(
  report(readResults(options.results).filter(({ skill, seed }) => skills.includes(skill) && seeds.includes(seed))),
);
