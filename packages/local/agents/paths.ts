import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Environment } from "#models/catalogue";

// Users' settings name these built files, so they must never move.
function built(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("darwin-loop/package.json")), "dist", path);
}

export function builtWorker(): string {
  return built("packages/cli/hooks/worker/main.js");
}

export function builtHook(agent: string): string {
  return built(`hooks/darwin-${agent}.cjs`);
}

export function userHome(env: Environment): string {
  return env.HOME || env.USERPROFILE || homedir();
}

/** The first of these paths that the folder has. */
export function firstIn(folder: string, ...paths: string[]): string | undefined {
  return paths.find((path) => existsSync(join(folder, path)));
}
