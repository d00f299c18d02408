import type { Agent } from "#local/agents/agent";
import { columns, indent, prose } from "./layout.js";

export interface ChatUse {
  correctionsOnly: boolean;
  sharesTraces: boolean;
}

export interface Gateway {
  /** The hook's folder. Null once it has been removed. */
  hook: string | null;
  agents: { agent: string; folder: string }[];
  owners: string[];
}

export interface Connected extends ChatUse {
  tool: string;
  connected: boolean;
  changed: boolean;
  workspace: string;
  settings: string;
}

export function connectView(agent: Agent, result: Connected | (Connected & Gateway)): string[] {
  if ("hook" in result) return gatewayLines(agent, result);
  const { connected, changed, workspace, settings } = result;
  if (!connected)
    return [changed ? `Took Darwin's hooks out of ${settings}.` : `${settings} has no hooks of Darwin's.`];
  return prose(
    ...(changed
      ? [
          `Connected ${agent.title} to ${workspace}, from its next session.`,
          `The hooks are in ${settings.replace(`${workspace}/`, "")}, which names paths on this machine: keep it out of git.`,
        ]
      : [`${agent.title} is already connected to ${workspace}.`]),
    ...chatLines(result),
    ...(agent.hooks.nextStep ? [agent.hooks.nextStep] : []),
  );
}

function gatewayLines({ title, hooks }: Agent, result: Connected & Gateway): string[] {
  const { connected, changed, workspace, hook, agents, owners } = result;
  if (hook === null)
    return [changed ? "Took Darwin's hook out. Restart the gateway." : `${title} has no hook of Darwin's.`];
  return [
    changed || !connected ? `The hook is in ${hook}. Restart the gateway.` : `${title} is already connected.`,
    `These agents share ${workspace}:`,
    ...indent(columns(agents.map(({ agent, folder }) => [agent, folder]))),
    ...(owners.length > 0 ? [`Chats are read only with ${owners.join(", ")}.`] : []),
    ...(hooks.owners && owners.length === 0
      ? [`No chat is read until you name yourself, in ${hooks.owners.setting} or with --owner.`]
      : chatLines(result)),
  ];
}

function chatLines({ correctionsOnly, sharesTraces }: ChatUse): string[] {
  const kept = correctionsOnly ? "No chat is kept once it has been read" : "Chats are kept, redacted";
  const sent = sharesTraces ? "chat text may go to your team's server" : "no chat text goes to a team's server";
  return [
    `${kept}, and ${sent}.`,
    'A model reads each new chat for corrections only if you agreed to that in "darwin learn".',
  ];
}
