// The build makes dist/hooks/darwin-<agent>.cjs of this for each agent, so a hook loads none of the registry.
import type { HookProfile } from "#local/agents/agent";
import type { HookProtocol } from "#local/agents/protocol";
import { answerCodingAgent } from "./coding-agent.js";
import { areHooksOff, Hook } from "./hook.js";

const INPUT_WITHIN_MS = 1000;
const MAX_INPUT_BYTES = 20_000_000;

/** The event, as soon as it is whole, so a stream that is left open holds nothing up. */
function readEvent(): Promise<unknown> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const giveUp = (): void => resolve(undefined);
    // On a busy machine the input may be there and still unread when the time is up.
    const timer = setTimeout(() => setTimeout(giveUp, 50), INPUT_WITHIN_MS);
    process.stdin.on("end", giveUp).on("error", giveUp);
    process.stdin.on("data", (chunk: Buffer) => {
      timer.refresh();
      size += chunk.length;
      if (size > MAX_INPUT_BYTES) return giveUp();
      chunks.push(chunk);
      if (!/(?:^|\})\s*$/.test(chunk.subarray(-8).toString())) return;
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()));
      } catch {}
    });
  });
}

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
  answer(agent, protocol).then((output) => (output ? process.stdout.write(output, exit) : exit()), exit);
}
