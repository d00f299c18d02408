import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "#models/catalogue";
import { withoutWaysBack } from "./variables.js";

const MAX_OUTPUT_BYTES = 200_000_000;

export type Git = (folder: string, args: readonly string[], input?: string) => Promise<string>;

/** Git that finds its repository by the folder alone, and starts no monitor and takes no lock just to read. */
export function gitWith(env: Environment, signal: AbortSignal): Git {
  const variables = { ...withoutWaysBack(env), GIT_OPTIONAL_LOCKS: "0", GIT_DEFAULT_REF_FORMAT: "files" };
  return async (cwd, args, input = "") => {
    const options = { cwd, env: variables, signal, maxBuffer: MAX_OUTPUT_BYTES };
    const running = promisify(execFile)("git", ["-c", "core.fsmonitor=", ...args], options);
    running.child.stdin?.on("error", () => {}).end(input);
    return (await running).stdout;
  };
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
