import type { View } from "../../screen/terminal.js";
import { columns, indent } from "../../views/layout.js";
import type { CodingAgent } from "../quick/coding-agent.js";
import { CODEX_REVIEW, CODING_AGENTS } from "./coding-agents.js";

export interface ChatUse {
  correctionsOnly: boolean;
  sharesTraces: boolean;
}

interface Connected extends ChatUse {
  connected: boolean;
  changed: boolean;
  workspace: string;
  settings: string;
}

interface ConnectedGateway extends Connected {
  hook: string | null;
  agents: { agent: string; folder: string }[];
  owners: string[];
}

export const codingAgentView: View<Connected & { tool: CodingAgent }> = (result) => {
  const { tool, connected, changed, workspace, settings } = result;
  const { title } = CODING_AGENTS[tool];
  if (!connected)
    return [changed ? `Took Darwin's hooks out of ${settings}.` : `${settings} has no hooks of Darwin's.`];
  return [
    ...(changed
      ? [
          `Connected ${title} to ${workspace}, from its next session.`,
          `The hooks are in ${settings}, which names paths on this machine: keep it out of git.`,
        ]
      : [`${title} is already connected to ${workspace}.`]),
    ...chatLines(result),
    ...(tool === "codex" ? [CODEX_REVIEW] : []),
  ];
};

export const openClawView: View<ConnectedGateway> = (result) => {
  const { connected, changed, workspace, hook, agents, owners } = result;
  if (hook === null)
    return [changed ? "Took Darwin's hook out. Restart the gateway." : "OpenClaw has no hook of Darwin's."];
  return [
    changed || !connected ? `The hook is in ${hook}. Restart the gateway.` : "OpenClaw is already connected.",
    `These agents share ${workspace}:`,
    ...indent(columns(agents.map(({ agent, folder }) => [agent, folder]))),
    ...(owners.length > 0
      ? [`Chats are read only with ${owners.join(", ")}.`, ...chatLines(result)]
      : ["No chat is read until you name yourself, in commands.ownerAllowFrom or with --owner."]),
  ];
};

function chatLines({ correctionsOnly, sharesTraces }: ChatUse): string[] {
  const kept = correctionsOnly ? "No chat is kept once it has been read" : "Chats are kept, redacted";
  const sent = sharesTraces ? "chat text may go to your team's server" : "no chat text goes to a team's server";
  return [`${kept}, and ${sent}.`, 'Once you have run "darwin learn", a model proposes rules from each new chat.'];
}
