// Makes a bare or outdated clone ready to run. It is plain JavaScript because nothing is installed yet.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);

/** @type {(path: string) => number} */
const changedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies…");
  // No dependency needs its install script, and the build follows below.
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    cwd: fileURLToPath(root),
    stdio: ["ignore", 2, 2],
  });
}
await import("./build.js");
