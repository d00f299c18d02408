import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { COMMAND_PREFIX, type Environment } from "#models/catalogue";
import { AGENTS } from "../agents/registry.js";

/** The agent's CLI to offer to someone who has named no model, as they would write it in darwin.yaml. It runs nothing. */
export function findAgentCli(env: Environment): { name: string; model: string } | undefined {
  // A relative entry would find a program that came with the project.
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const clis = AGENTS.flatMap(({ cli }) =>
    cli ? { name: cli.programs[0], model: COMMAND_PREFIX + cli.suggestion } : [],
  );
  return clis.find(({ name }) => folders.some((folder) => isProgram(join(folder, name))));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
