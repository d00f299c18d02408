import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "#core/base";
import { stamp } from "#core/store";
import type { Environment } from "#models/catalogue";
import { writeAtomically } from "../files/files.js";
import { configFolder } from "./environment.js";

// Trust is kept in the user's own settings, where a cloned repository can't grant it to itself.

export function isTrusted(env: Environment, folder: string, model: string): boolean {
  return existsSync(trustPath(env, folder, model));
}

export function trust(env: Environment, folder: string, model: string): Promise<void> {
  return writeAtomically(trustPath(env, folder, model), stamp({ folder, model }));
}

function trustPath(env: Environment, folder: string, model: string): string {
  return join(configFolder(env), "trusted", `${sha256(JSON.stringify([folder, model]))}.json`);
}
