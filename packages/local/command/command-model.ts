import { realpath } from "node:fs/promises";
import { posix } from "node:path";
import {
  DarwinError,
  InterruptedError,
  type ModelReply,
  type ModelRequest,
  ModelUnavailableError,
  messageOf,
} from "#core/base";
import { redact } from "#core/text";
import { COMMAND_PREFIX } from "#models/catalogue";
import type { LocalContext } from "#models/local/cache";
import type { Provider } from "#models/remote";
import { GitError } from "../git/run-git.js";
import { commandVariables } from "../git/variables.js";
import { failureOf } from "./failure.js";
import { copyProject, makeEmptyFolder } from "./project-copy.js";
import { type Outcome, runCommand } from "./run-command.js";
import { makeScratch } from "./scratch.js";
import { TOOLS_OFF_VARIABLES, withToolsOff } from "./tools-off.js";

/** Each call is a whole agent, on one person's subscription. */
const CALLS_AT_ONCE = 2;
const DEFAULT_SECONDS = 300;

/** An agent's CLI. Each call runs `line` in a throwaway copy of the project, or without tools in an empty folder. */
export function commandModel(line: string, project: string, context: LocalContext): Provider {
  // The name is written into reports, and a command line may hold a key.
  const name = redact(COMMAND_PREFIX + line);
  let hasWorked = false;

  async function ready(): Promise<void> {
    if (process.platform === "win32")
      throw new ModelUnavailableError(`${name} needs a POSIX shell and process groups. Run Darwin in WSL.`);
  }

  async function call(request: ModelRequest): Promise<ModelReply> {
    const { system, user, project: overlay = new Map(), seconds = DEFAULT_SECONDS, withoutTools, signal } = request;
    const root = await realpath(project);
    const scratch = await makeScratch(root, context);
    try {
      const { folder, changes } = withoutTools
        ? { folder: await makeEmptyFolder(root, scratch.path, pathsReadBy(line)), changes: async () => [] }
        : await copyProject({ root, scratch: scratch.path, needed: pathsIn(line), overlay }, { ...context, signal });
      const env = { ...commandVariables(context.env, folder, scratch.path), ...(withoutTools && TOOLS_OFF_VARIABLES) };
      const run = async (line: string, input = ""): Promise<string> => {
        signal.throwIfAborted();
        return outputOf(await runCommand({ line, input, cwd: folder, env, seconds, signal }, scratch), seconds);
      };
      const text = await run(withoutTools ? await withToolsOff(line, scratch.path, run) : line, `${system}\n\n${user}`);
      hasWorked = true;
      return { text, incomplete: null, tokens: 0, files: await changes() };
    } finally {
      await scratch.remove();
    }
  }

  function outputOf(outcome: Outcome, seconds: number): string {
    if (outcome.ending === 0) return outcome.stdout.trimEnd();
    throw failureOf(name, outcome, seconds, hasWorked);
  }

  async function complete(request: ModelRequest): Promise<ModelReply> {
    await ready();
    try {
      return await call(request);
    } catch (error) {
      if (request.signal.aborted) throw new InterruptedError();
      if (error instanceof DarwinError && !(error instanceof GitError)) throw error;
      const message = `${name} can't be run in a copy of the project: ${redact(messageOf(error))}`;
      throw new ModelUnavailableError(message, { cause: error });
    }
  }

  return { name, endpoint: "", hasTools: true, deterministic: false, concurrency: CALLS_AT_ONCE, ready, complete };
}

/** The words of a command line as paths, since a personal script is often ignored by git. */
function pathsIn(line: string): string[] {
  const words = line.matchAll(/"([^"]+)"|'([^']+)'|[^\s"'=;|&<>()]+/g);
  return [...words].map(([word, double, single]) => posix.normalize(double ?? single ?? word).replace(/\/$/, ""));
}

/** Leaves out what the line redirects output to, which would be written through a link into the project. */
function pathsReadBy(line: string): string[] {
  const written = line.split(/>+/).flatMap((after, index) => (index === 0 ? [] : pathsIn(after).slice(0, 1)));
  return pathsIn(line).filter((path) => !written.includes(path));
}
