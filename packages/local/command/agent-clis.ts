import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { COMMAND_PREFIX, type Environment } from "#models/catalogue";
import type { AgentName } from "./agent-line.js";

export interface AgentCli {
  name: AgentName;
  /** As a user writes it in darwin.yaml. */
  model: string;
}

const AGENT_CLIS: readonly AgentCli[] = [
  { name: "claude", model: `${COMMAND_PREFIX}claude -p --no-session-persistence` },
  { name: "codex", model: `${COMMAND_PREFIX}codex exec --skip-git-repo-check --ephemeral -` },
];

/** The agent's CLI to offer to someone who has named no model. It runs nothing. */
export function findAgentCli(env: Environment): AgentCli | undefined {
  // A relative entry would find a program that came with the project.
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return AGENT_CLIS.find(({ name }) => folders.some((folder) => isProgram(join(folder, name))));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
