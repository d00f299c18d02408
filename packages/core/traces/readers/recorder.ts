import { type Context, type Edit, keepInPlace, type Step, type ToolCall } from "#core/traces";
import { SENT_BACK } from "./added-blocks.js";
import { type Place, placedEdits, stepOfCall } from "./call-step.js";
import { resolved, rootOf } from "./paths.js";
import type { Row } from "./rows.js";
import type { Action } from "./tools.js";

const IDS_REMEMBERED = 100_000;
export const TYPED_COMMAND = /^\/([\w:-]+)(?:\s+|$)/;

/** What each client's module gives. */
export interface Format {
  client: string | null;
  /** Whether a file with this row is of this format. */
  recognises(row: Row): boolean;
  /** Gives the function that takes each row in turn. */
  start(chat: Recorder): (row: Row) => void;
}

/** Collects the steps that a reader finds. Steps are only added at the end, so a file that grows keeps its earlier ones. */
export class Recorder {
  steps: Step[] = [];
  session: string | null = null;
  branch: string | undefined;
  /** The time of the row that is being read. */
  at: string | null = null;
  /** The folder that the chat started in. */
  firstFolder: string | undefined;
  /** Where the paths of its edits start. */
  root: string | undefined;
  /** Another agent started this chat, and wrote its prompts. */
  isSubagent = false;
  /** The name of the folder beside the transcript that holds those of its subagents, if the transcript gives it. */
  subagentFolder: string | undefined;
  private folder: string | undefined;
  private readonly calls = new Map<string, ToolCall>();
  private ids = new Set<string>();
  private olderIds = new Set<string>();

  constructor(readonly project?: string) {}

  movedTo(folder: string | undefined): void {
    if (folder === undefined) return;
    this.folder = folder;
    this.firstFolder ??= folder;
    this.root ??= rootOf(resolved(folder), this.project && resolved(this.project));
  }

  /** True from the second time that an id is given. */
  isRepeat(id: string | undefined): boolean {
    if (id === undefined) return false;
    if (this.ids.has(id) || this.olderIds.has(id)) return true;
    if (this.ids.size === IDS_REMEMBERED) [this.olderIds, this.ids] = [this.ids, new Set()];
    this.ids.add(id);
    return false;
  }

  say(type: "user" | "assistant" | "context", words: string, midTurn = false): void {
    const text = words.trim();
    if (text !== "") this.steps.push(midTurn ? { type, text, at: this.at, midTurn } : { type, text, at: this.at });
  }

  /** What was sent as a prompt, which may be a slash command. */
  prompt(words: string, midTurn = false): void {
    const command = TYPED_COMMAND.exec(words);
    if (command?.[1]) this.slashCommand(command[1], words.slice(command[0].length), midTurn);
    else if (words.startsWith(SENT_BACK)) this.say("context", words);
    else this.say("user", words, midTurn);
  }

  slashCommand(skill: string, typed: string, midTurn = false): void {
    const step: Context = { type: "context", text: `/${skill} ${typed}`.trim(), at: this.at, skill };
    this.steps.push({ ...step, ...(typed !== "" && { typed }), ...(midTurn && { midTurn }) });
  }

  call(id: string | undefined, name: string, action: Action): ToolCall {
    const step = { ...stepOfCall(name, action, this.place()), at: this.at };
    if (this.branch !== undefined) step.branch = this.branch;
    return this.add(id, step);
  }

  add(id: string | undefined, step: ToolCall): ToolCall {
    this.steps.push(step);
    if (id !== undefined) this.calls.set(id, step);
    return step;
  }

  callWith(id: string | undefined): ToolCall | undefined {
    return id === undefined ? undefined : this.calls.get(id);
  }

  /** Gives the edits with their paths from the project's root. */
  placed(edits: readonly Edit[], folder?: string): Edit[] {
    return placedEdits(edits, folder, this.place());
  }

  private place(): Place {
    return { folder: this.folder && resolved(this.folder), root: this.root };
  }

  /** Brings the steps so far into the form that is stored, and lets go of the rest. */
  shrink(): void {
    this.steps = keepInPlace(this.steps);
    const kept = new Set(this.steps);
    for (const [id, call] of this.calls) if (!kept.has(call)) this.calls.delete(id);
  }
}
