import { type ExecFileException, execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { DarwinError } from "#core/base";
import type { Environment } from "#models/catalogue";
import { withoutWaysBack } from "./variables.js";

const MAX_OUTPUT_BYTES = 200_000_000;
const READ_TIMEOUT_MS = 30_000;
const NO_MONITOR = ["-c", "core.fsmonitor="];

const FOR_READING = {
  // A partial clone fetches what it lacks, with whatever program its config names.
  GIT_ALLOW_PROTOCOL: "",
  GIT_NO_LAZY_FETCH: "1",
  GIT_LITERAL_PATHSPECS: "0",
  GIT_ICASE_PATHSPECS: "0",
};

/** Each of these undoes a setting that would run a program or change the output. */
export const PLAIN_LOG = [
  "--no-show-signature",
  "--no-ext-diff",
  "--no-textconv",
  "--no-follow",
  "--no-color",
  "--encoding=UTF-8",
  "--root",
  "-O/dev/null",
];

export class GitError extends DarwinError {
  /** Git's exit status, or the system's reason why it didn't run to its end. */
  readonly code: unknown;

  constructor(args: readonly string[], { code, message }: ExecFileException, output: string) {
    const said = typeof code === "number" ? output.trim() || `status ${code}, perhaps from a hook` : message;
    super(`git ${args.find((arg) => !arg.startsWith("-"))} failed: ${said}`);
    this.code = code;
  }
}

interface GitOptions {
  input?: string | undefined;
  env?: Environment;
  signal?: AbortSignal;
  maxBuffer?: number;
}

/**
 * The one place that starts git. It starts no file monitor, and takes no lock just to read. In all else it is the user's
 * own git, as a sync needs it: with their variables, filters and hooks, and no time limit.
 */
export function runGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const { input, env = process.env, ...limits } = options;
  const settings = { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: "0" }, maxBuffer: MAX_OUTPUT_BYTES, ...limits };
  return new Promise((resolve, reject) => {
    const git = execFile("git", [...NO_MONITOR, ...args], { ...settings, encoding: "buffer" }, (error, out, errors) =>
      error ? reject(new GitError(args, error, `${errors}${out}`)) : resolve(out),
    );
    git.stdin?.on("error", () => {}).end(input);
  });
}

/** Git's answer. Undefined outside a repository, and if git says no or can't be run. */
export async function askGit(cwd: string, args: readonly string[], options?: GitOptions): Promise<string | undefined> {
  const output = mayBeInRepository(cwd) ? await runGit(cwd, args, options).catch(() => undefined) : undefined;
  return output?.toString().replace(/\n$/, "");
}

export type Git = (folder: string, args: readonly string[], input?: string) => Promise<string>;

/** Git that finds its repository by the folder alone. */
export function gitWith(variables: Environment, signal: AbortSignal): Git {
  return asText(byFolder(variables, signal));
}

/** Git that also reaches no remote, and gives up after a time. */
export function gitForReading(): Git {
  return asText(readingOptions());
}

/** The same for `runGit`, where the answer is a file's bytes. */
export function readingOptions(): GitOptions {
  return byFolder({ ...process.env, ...FOR_READING }, AbortSignal.timeout(READ_TIMEOUT_MS));
}

function byFolder(variables: Environment, signal: AbortSignal): GitOptions {
  return { env: { ...withoutWaysBack(variables), GIT_DEFAULT_REF_FORMAT: "files" }, signal };
}

function asText(options: GitOptions): Git {
  return async (folder, args, input) => (await runGit(folder, args, { ...options, input })).toString();
}

/** Starting git takes longer than the rest of reading a small workspace. */
export function mayBeInRepository(folder: string): boolean {
  if (process.env.GIT_DIR || existsSync(join(folder, ".git"))) return true;
  return dirname(folder) !== folder && mayBeInRepository(dirname(folder));
}

/** Where a project lies in its repository. */
export interface Checkout {
  top: string;
  /** From the top to the project, with a closing slash. Empty when they are the same. */
  prefix: string;
}

/** Undefined outside git, and for a folder that the repository around it ignores. */
export async function checkoutOf(git: Git, project: string): Promise<Checkout | undefined> {
  const found = await git(project, ["rev-parse", "--show-toplevel", "--show-prefix"]).catch(() => "");
  const [top = "", prefix = ""] = found.split("\n");
  const isIgnored = prefix !== "" && (await git(project, ["check-ignore", "."]).catch(() => "")) !== "";
  return top === "" || isIgnored ? undefined : { top, prefix };
}
