import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "#core/base";
import { darwinArm } from "./arms/darwin.js";
import { gepaArm } from "./arms/gepa.js";
import { mark } from "./marking.js";
import { startServer } from "./server.js";
import { runName } from "./store.js";
import { deal, digest } from "./tasks.js";

/**
 * @typedef {{ task: string, arm: string, budget: number }} Run The budget is in model calls, of any kind.
 * @typedef {{ text: string, verdict?: string, reason?: string }} Outcome `text` is the skill that was left.
 * @typedef {{ task: import("./tasks.js").Task, callsLeft: () => number, seed: number, url: string, log: number }} Job
 * @typedef {(job: Job) => Promise<Outcome>} Arm
 * @typedef {Awaited<ReturnType<typeof runOnce>>} Result
 */

/** @type {Record<string, Arm>} */
export const ARMS = {
  gepa: gepaArm({ withRule: false }),
  "gepa-rule": gepaArm({ withRule: true }),
  darwin: darwinArm({ withRule: false }),
  "darwin-rule": darwinArm({ withRule: true }),
};

/**
 * Lets one arm improve one skill within a budget, then scores the skill before and after on the unseen cases.
 * @param {Run} run
 * @param {import("./server.js").Models} models
 * @param {import("./options.js").Options} options
 */
export async function runOnce(run, models, options) {
  const { task, unseen } = deal(run.task, options);
  const path = join(options.results, runName(run));
  mkdirSync(options.results, { recursive: true });
  const log = openSync(`${path}.log`, "w");
  const { url, calls, close } = await startServer(models, run.budget);
  const callsLeft = () => run.budget - calls.length;
  const outcome = await ARMS[run.arm]({ task, callsLeft, seed: options.seed, url, log }).finally(() => {
    close();
    closeSync(log);
    writeFileSync(`${path}.calls.jsonl`, calls.map((call) => `${JSON.stringify(call)}\n`).join(""));
  });

  /** Goes round the server, as these calls are the benchmark's and not the optimiser's. @param {string} system */
  const scoresOf = async (system) => {
    const scores = [];
    for (const { prompt, assertions } of unseen) {
      const { text } = await models.agent({ system, user: prompt });
      scores.push(100 * mark([...task.checklist, ...assertions], text).score);
    }
    return scores;
  };
  /** @param {import("./server.js").Role} role */
  const usageOf = (role) => {
    const own = calls.filter((call) => call.role === role);
    return { calls: own.length, tokens: sum(own.map(({ promptTokens, replyTokens }) => promptTokens + replyTokens)) };
  };
  return {
    ...run,
    ...outcome,
    setup: digest([task, unseen, options.agent, options.agentTokens, options.reflector]),
    agent: usageOf("agent"),
    reflector: usageOf("reflector"),
    before: await scoresOf(task.text),
    after: await scoresOf(outcome.text),
  };
}
