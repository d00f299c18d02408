import { oneLine, shorten } from "../text/wording.js";
import { fromRoot } from "../traces/readers/paths.js";
import type { Edit, ToolCall, Trace } from "../traces/trace.js";
import { branchAfter } from "./git-commands.js";
import { type Command, pathFrom, readScript, type Script } from "./shell.js";
import { editsBy } from "./shell-edits.js";

const SHOWN_CHARACTERS = 160;

/** One thing that an agent did or tried: a tool call, or a command or an edit within one. */
export type Action = {
  step: number;
  call: ToolCall;
  /** Rises through the trace. What one pipeline does shares a number. */
  order: number;
  /** Undefined where the trace doesn't show it. */
  branch: string | undefined;
} & (
  | { kind: "call" }
  | { kind: "command"; command: Command; script: Script }
  | { kind: "edit"; edit: Edit }
  | { kind: "unread"; fault: string }
);

const scripts = new WeakMap<ToolCall, Script>();

/** The actions of a trace, in order. A script is parsed only if `mayMatter` says so. */
export function actionsIn({ steps }: Trace, mayMatter: (script: string) => boolean): Action[] {
  const actions: Action[] = [];
  const branches = new Branches();
  for (const [step, call] of steps.entries()) {
    if (call.type !== "tool") continue;
    branches.start(call);
    const start = { step, call, order: (actions.at(-1)?.order ?? 0) + 1, branch: branches.current };
    actions.push({ ...start, kind: "call" });
    for (const edit of call.edits ?? []) actions.push({ ...start, kind: "edit", edit });
    if (call.command === undefined || !mayMatter(call.command)) continue;
    const script = scripts.get(call) ?? readScript(call.command);
    scripts.set(call, script);
    if (script.fault !== undefined) actions.push({ ...start, kind: "unread", fault: script.fault });
    for (const command of script.commands) {
      const place = { ...start, order: start.order + 1 + command.pipeline, branch: branches.current };
      actions.push({ ...place, kind: "command", command, script });
      for (const { path, added } of editsBy(command)) {
        const edit = { path: fromRoot(pathFrom(call.folder ?? ".", path), call.root), added };
        actions.push({ ...place, kind: "edit", edit });
      }
      branches.follow(command, call);
    }
  }
  return actions;
}

/** Follows the git branch. A client's report lags behind the agent's own switches, so only a new report is believed. */
class Branches {
  current: string | undefined;
  private previous: string | undefined;
  private reported: string | undefined;
  /** The branches that the agent has moved to, and the client has yet to report. */
  private unreported: (string | undefined)[] = [];
  /** Where the last call leaves things, if its switches didn't take place. */
  private undone: [string | undefined, string | undefined] | undefined;

  start({ branch }: ToolCall): void {
    if (this.undone) [this.current, this.previous] = this.undone;
    this.undone = undefined;
    if (branch === undefined || branch === this.reported) return;
    this.reported = branch;
    const caughtUp = this.unreported.indexOf(branch) + 1;
    this.unreported = caughtUp > 0 ? this.unreported.slice(caughtUp) : [];
    if (this.unreported.length === 0 && branch !== this.current) this.moveTo(branch);
  }

  follow(command: Command, { outcome, result }: ToolCall): void {
    const named = branchAfter(command, result);
    if (named === undefined) return;
    const branch = named === "-" ? this.previous : (named ?? undefined);
    const tookPlace = outcome === "failed" ? result.includes(`branch '${branch}'`) : outcome !== "refused";
    this.undone = tookPlace ? undefined : (this.undone ?? [this.current, this.previous]);
    if (tookPlace) this.unreported.push(branch);
    this.moveTo(branch);
  }

  private moveTo(branch: string | undefined): void {
    [this.current, this.previous] = [branch, this.current];
  }
}

/** The command, the path or the call, in one short line. */
export function showAction(action: Action): string {
  if (action.kind === "edit") return inShort(action.edit.path);
  if (action.kind !== "command") return inShort(action.call.text);
  return inShort(action.command.words.map((word) => (/^$|\s/.test(word) ? `"${word}"` : word)).join(" "));
}

export function inShort(text: string): string {
  return shorten(oneLine(text.trimStart().slice(0, 4 * SHOWN_CHARACTERS)), SHOWN_CHARACTERS);
}
