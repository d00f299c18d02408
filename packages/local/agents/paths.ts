import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Environment } from "#models/catalogue";

const DIST = join(dirname(createRequire(import.meta.url).resolve("darwin-loop/package.json")), "dist");

// Users' settings name these built files, so they must never move.
export const WORKER = join(DIST, "packages", "cli", "hooks", "worker", "main.js");

export function builtHook(agent: string): string {
  return join(DIST, "hooks", `darwin-${agent}.cjs`);
}

export function userHome(env: Environment): string {
  return env.HOME || env.USERPROFILE || homedir();
}

/** The first of these paths that the folder has. */
export function firstIn(folder: string, ...paths: string[]): string | undefined {
  return paths.find((path) => existsSync(join(folder, path)));
}
