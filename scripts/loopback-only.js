// Runs a command in a network namespace that has only loopback, where the system allows one.
import { spawnSync } from "node:child_process";

const ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
/** @type {(words: string[], stdio: "ignore" | "inherit") => number} */
const run = ([program = "", ...args], stdio) => spawnSync(program, args, { stdio }).status ?? 1;

const canIsolate = run([...ISOLATED, "true"], "ignore") === 0;
if (!canIsolate)
  console.error("This system allows no network namespace, so only their settings keep the clients offline.");
process.exit(run([...(canIsolate ? ISOLATED : []), ...process.argv.slice(2)], "inherit"));
