import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const DIST = join(dirname(createRequire(import.meta.url).resolve("darwin-loop/package.json")), "dist");

export const WORKER = join(DIST, "packages", "cli", "hooks", "worker", "main.js");

export function builtHook(client: string): string {
  return join(DIST, "hooks", `darwin-${client}.cjs`);
}
