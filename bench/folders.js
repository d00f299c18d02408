// Temporary workspaces, and the built command.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

export const CLI = join(import.meta.dirname, "../dist/packages/cli/main.js");

/** @template T @param {(folder: string) => Promise<T>} work */
export async function inTempFolder(work) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "darwin-bench-")));
  return work(folder).finally(() => rmSync(folder, { recursive: true }));
}

/** @param {string} root @param {Record<string, string | Uint8Array>} files */
export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/**
 * Runs `darwin` with none of the user's own settings, and times it from start to exit.
 * @param {string} root @param {string[]} args @param {Record<string, string>} [variables]
 * @param {Record<string, string | undefined>} [given] The variables that it may inherit.
 */
export async function darwin(root, args, variables = {}, given = process.env) {
  const inherited = Object.entries(given).filter(([name]) => !/^(?:DARWIN|OPENAI)_/.test(name));
  const own = { XDG_CONFIG_HOME: join(root, ".config"), DARWIN_MODEL: "none" };
  const options = { cwd: root, env: { ...Object.fromEntries(inherited), ...own, ...variables }, maxBuffer: 2 ** 30 };
  const started = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, ...args, "--json"], options);
  return { seconds: (performance.now() - started) / 1000, result: JSON.parse(stdout) };
}
