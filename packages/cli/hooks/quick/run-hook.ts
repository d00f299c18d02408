// The build makes dist/hooks/darwin-<agent>.cjs of this for each agent, so a hook loads none of the registry.
import { writeFileSync } from "node:fs";
import type { HookProfile } from "#local/agents/agent";
import type { HookProtocol } from "#local/agents/protocol";
import { answerCodingAgent } from "./coding-agent.js";
import { areHooksOff, Hook } from "./hook.js";
import { readEvent } from "./read-event.js";

async function answer(agent: HookProfile, protocol: HookProtocol): Promise<string> {
  const [worker, root, ...flags] = process.argv.slice(2);
  if (areHooksOff() || !worker || !root) return "";
  const project = flags.find((_, index) => flags[index - 1] === "--project") ?? root;
  const connection = { root, project, node: process.execPath, worker, keepsAll: !flags.includes("--corrections-only") };
  const event = protocol.read(await readEvent());
  if (event === undefined) return "";
  const hook = new Hook(connection, event.session, event.agent ?? agent.name);
  return protocol.write(event, await answerCodingAgent(agent, hook, event));
}

/** A hook's whole process, whose arguments are WORKER WORKSPACE [--corrections-only] [--project DIR]. It always exits with 0. */
export function runHook(agent: HookProfile, protocol: HookProtocol): void {
  const exit = (): never => process.exit(0);
  process.on("uncaughtException", exit);
  answer(agent, protocol)
    .then((output) => writeFileSync(1, output))
    .then(exit, exit);
}
