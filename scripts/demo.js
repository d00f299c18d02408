// Shows a guard at work, and then runs the loop once on a fresh copy of the example.
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { showGuard } from "./demo-guard.js";

const darwin = fileURLToPath(new URL("../dist/packages/cli/main.js", import.meta.url));
const workspace = mkdtempSync(join(tmpdir(), "darwin-example-"));

/** @type {(args: string[], output: "inherit" | "ignore") => void} */
function run(args, output) {
  const { status } = spawnSync(process.execPath, [darwin, ...args, "--workspace", workspace], {
    stdio: ["ignore", output, "inherit"],
  });
  if (status !== 0) process.exit(status ?? 1);
}

// With --json the loop's result must be all that is printed. The hooks need a POSIX shell.
if (!process.argv.includes("--json") && process.platform !== "win32") showGuard(darwin);

// Darwin gets the Ctrl-C too, and stops in its own time.
process.on("SIGINT", () => {});
console.error(`Running the loop on a copy of the example, in ${workspace}\n`);
run(["init", "--example"], "ignore");
run(["run", ...process.argv.slice(2)], "inherit");
console.error(`\nTo look around: node ${relative(".", darwin)} ui --workspace ${workspace}`);
