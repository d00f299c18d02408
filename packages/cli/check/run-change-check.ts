import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { InputError } from "#core/base";
import { AGENTS_MD } from "#core/formats";
import { decode } from "#core/text";
import { filesInPatch } from "#local/git/patch";
import { type Change, ChangeReader } from "#local/git/read-change";
import { type Checkout, checkoutOf, gitForReading } from "#local/git/run-git";
import { findRoot } from "#local/working-copy/working-copy";
import { readGivenFile } from "../session/find-file.js";
import type { Session } from "../session/session.js";
import { checklistFor } from "./change-checklist.js";
import { changeAnnotations, changeTests, changeView } from "./change-view.js";
import { type ChangeCheck, type ChangeResult, checkChange } from "./check-change.js";
import { reportPathFor, saveReport } from "./junit.js";
import type { CheckOptions } from "./run-check.js";
import { withoutCommands, workflowCommand } from "./workflow-commands.js";

export interface ChangeOptions extends CheckOptions {
  staged?: true;
  diff?: string;
  patch?: string;
  messageFile?: string;
  allow?: string[];
  project?: string;
}

interface Source {
  change: Change;
  checkout: Checkout;
  reader?: ChangeReader;
}

/** `darwin score` on a git change. It reads git and one checklist, and opens no store. */
export async function runChangeCheck(session: Session, options: ChangeOptions): Promise<void> {
  const { io } = session;
  const reportPath = await reportPathFor(io.cwd, options.junit);
  const result = await resultOf(session, options).catch((error: unknown) => {
    // It may quote a checklist or a path from a stranger's pull request.
    if (error instanceof Error) error.message = withoutCommands(error.message);
    throw error;
  });
  if (reportPath !== undefined) await saveReport(reportPath, changeTests(result));
  session.print(result, changeView);
  // The runner reads both streams.
  if (io.env.GITHUB_ACTIONS === "true")
    (session.printsJson ? io.stderr : io.stdout).write(changeAnnotations(result).map(workflowCommand).join(""));
  session.failIf(!result.passed);
}

async function resultOf(session: Session, options: ChangeOptions): Promise<ChangeResult> {
  const { cwd, env } = session.io;
  const { skill = AGENTS_MD, diff, patch, min, allow = [] } = options;
  const root = await findRoot(session.folder);
  const project = options.project === undefined ? root : await findRoot(resolve(cwd, options.project));
  const { change, checkout, reader } = await (patch === undefined
    ? fromGit(session, project, options)
    : fromPatch(session, project, patch));
  const checklist = await checklistFor(change, { root, top: checkout.top, skill }, reader);
  const allowed: ChangeCheck["allowed"] = [
    [env.DARWIN_ALLOW ?? "", "DARWIN_ALLOW"],
    [allow.join(), "--allow"],
  ];
  return checkChange(change, checklist, {
    skill,
    name: diff ?? patch ?? "staged",
    prefix: checkout.prefix,
    min,
    allowed,
  });
}

async function fromGit(session: Session, project: string, { diff, messageFile }: ChangeOptions): Promise<Source> {
  const reader = await ChangeReader.open(project, session.io.env, session.io.signal);
  const draft =
    messageFile === undefined ? undefined : decode((await readGivenFile(session, messageFile)).content).text;
  const change = await (diff === undefined ? reader.staged(draft) : reader.range(diff));
  return { change, checkout: reader.checkout, reader };
}

async function fromPatch(session: Session, project: string, patch: string): Promise<Source> {
  const stdin = patch === "-" ? session.io.stdin : undefined;
  if (stdin?.isTTY)
    throw new InputError('"--patch -" reads standard input, as in "git diff | darwin score --patch -".');
  const content = stdin ? await buffer(stdin) : (await readGivenFile(session, patch)).content;
  const all = filesInPatch(decode(content).text, stdin ? "Standard input" : patch);
  const checkout = (await checkoutOf(gitForReading(), project)) ?? { top: project, prefix: "" };
  return {
    change: { files: all.filter(({ path }) => path.startsWith(checkout.prefix)), commits: [], bases: [] },
    checkout,
  };
}
