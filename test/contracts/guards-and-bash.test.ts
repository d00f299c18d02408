// Runs generated scripts in the system's Bash, on stub programs, and compares what ran with what the guards stop.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { SEEDED } from "../support/arbitraries.js";
import { COMMON_GUARDS, guardsOn } from "../support/guard-verdicts.js";
import { shellScripts } from "../support/shell-scripts.js";

const seed = Number(process.env.SEED ?? SEEDED.seed);
const numRuns = Number(process.env.RUNS ?? 200);

const folder = mkdtempSync(join(tmpdir(), "darwin-bash-"));
const [bin, log] = [join(folder, "bin"), join(folder, "ran")];
afterAll(() => rmSync(folder, { recursive: true }));

const STUBS = {
  npm: 'echo npm >> "$LOG"',
  docker: 'echo docker >> "$LOG"',
  pnpm: "",
  "docker-compose": "",
  git: `
    while :; do case $1 in -C|-c) shift 2;; -*) shift;; *) break;; esac; done
    case $1 in
      push) echo push >> "$LOG";;
      commit) while [ $# -gt 0 ]; do case $1 in -m) shift;; --amend) echo amend >> "$LOG";; esac; shift; done;;
    esac`,
  sudo: `
    while :; do case $1 in -l) exit;; -s) exec bash;; -*u) shift 2;; -*) shift;; *) break;; esac; done
    exec env "$@"`,
  // Which shell a system's sh is varies.
  sh: 'exec bash "$@"',
};
const REAL = ["bash", "cat", "chmod", "echo", "env", "find", "nice", "nohup", "timeout", "stdbuf", "setsid", "ionice"];

const located = (name) =>
  process.env.PATH.split(":")
    .map((each) => join(each, name))
    .find(existsSync);
mkdirSync(bin);
for (const name of REAL.filter(located)) symlinkSync(located(name), join(bin, name));
// Given no input, BSD's xargs runs nothing. Nor may it read the rest of a script that is fed to a shell.
STUBS.xargs = `echo a | '${located("xargs")}' "$@"`;
for (const [name, body] of Object.entries(STUBS))
  writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });

function bash(script) {
  writeFileSync(log, "");
  const env = { PATH: bin, LOG: log, HOME: folder };
  const options = { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"], encoding: "utf8" };
  const { stdout, stderr } = spawnSync(join(bin, "bash"), ["-c", script], options);
  const lines = readFileSync(log, "utf8").split("\n");
  return { stdout, stderr, ran: Object.keys(COMMON_GUARDS).filter((id) => lines.includes(id)) };
}

test("guards stop a script exactly when Bash runs their command", { timeout: 120_000 + 200 * numRuns }, () => {
  const isOld = bash("echo $BASH_VERSION").stdout.startsWith("3.");
  const judge = guardsOn(COMMON_GUARDS);
  const counts = { npm: 0, docker: 0, amend: 0, push: 0, none: 0 };
  let refused = 0;
  fc.assert(
    fc.property(shellScripts({ bin, has: (name) => existsSync(join(bin, name)), isOld }), (script) => {
      const { ran, stderr } = bash(script);
      // Bash can't always find the end of a `$(…)` with quotes, braces or comments in it, least of all Bash 3.
      const isRefused = /syntax error|bad substitution|unexpected EOF/.test(stderr);
      if (isRefused) refused++;
      fc.pre(!isRefused);
      expect(judge(script), stderr).toEqual({ stopped: ran, undecided: [] });
      for (const id of ran.length > 0 ? ran : ["none"]) counts[id]++;
    }),
    { seed, numRuns },
  );
  expect(refused).toBeLessThan(numRuns / (isOld ? 10 : 50));
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(numRuns / 20);
});
