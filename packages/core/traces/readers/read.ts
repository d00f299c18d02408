import type { Problem } from "#core/base";
import { beforeTheCut, lineAt, parseJson, plural } from "#core/text";
import { Trace, traceOfReply } from "#core/traces";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import { hasOtherRole, messages } from "./messages.js";
import { type Format, Recorder } from "./recorder.js";
import { isRow, type Row, rowsOf } from "./rows.js";

const FORMATS = [claudeCode, codex, gemini, cursor, messages];
const MOST_ROWS_BEFORE_A_KNOWN_ONE = 200;
const MOST_WARNINGS = 20;

export const NO_TRANSCRIPT =
  "this is not a transcript. Darwin reads the chats of Claude Code, Codex and Gemini CLI, and lists of OpenAI- or Anthropic-style messages.";

export interface Transcript {
  trace: Trace;
  warnings: Problem[];
}

/** Undefined for text that is no transcript. The trace is whole, and not yet redacted. */
export function readTrace(text: string, projectRoot?: string): Transcript | undefined {
  const start = text.trimStart();
  if (!/^[^\n]*\n?[[{]/.test(start)) return undefined;
  const reader = new TranscriptReader(projectRoot);
  const whole = /^[[{]/.test(start) ? parseJson(start) : undefined;
  if (whole !== undefined) reader.readValue(whole);
  else
    for (const [line] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
      reader.readLine(line);
      if (reader.hasGivenUp) break;
    }
  return reader.finish() ?? (whole === undefined ? readCutList(text, projectRoot) : undefined);
}

function readCutList(text: string, projectRoot: string | undefined): Transcript | undefined {
  const start = text.trimStart();
  const kept = start.includes('"role"') ? beforeTheCut(start) : undefined;
  if (!kept) return undefined;
  const reader = new TranscriptReader(projectRoot);
  reader.readValue(kept.value);
  const trace = reader.finish()?.trace;
  // One message that nobody answers could be any broken output.
  if (!trace || (trace.steps.length < 2 && !/"role"\s*:\s*"assistant"/.test(start.slice(kept.end)))) return undefined;
  const line = lineAt(text, text.length - start.length + kept.end);
  return {
    trace,
    warnings: [{ line, message: "the list is cut off, so only the whole messages up to here were read." }],
  };
}

/** A transcript's steps, or else the text as one reply. */
export function traceOf(text: string): Trace {
  return readTrace(text)?.trace ?? traceOfReply(text);
}

/** Reads a transcript a line at a time. The first row that a format recognises decides whose it is. */
export class TranscriptReader {
  readonly chat: Recorder;
  private read: ((row: Row) => void) | undefined;
  private client: string | null = null;
  private line = 0;
  private unknownRows = 0;
  private otherRoles = 0;
  private damagedLines = 0;
  private startsAsText = false;
  private readonly warnings: Problem[] = [];

  /** With the project's root, the paths of a chat that started in one of its folders are from that root. */
  constructor(projectRoot?: string) {
    this.chat = new Recorder(projectRoot);
  }

  /** There is no point in reading on. */
  get hasGivenUp(): boolean {
    return !this.read && (this.damagedLines > 1 || this.unknownRows > MOST_ROWS_BEFORE_A_KNOWN_ONE);
  }

  readLine(line: string): void {
    const text = line.trim();
    const value = text === "" ? null : parseJson(text);
    if (value === undefined) {
      if (!this.read && !text.startsWith('{"')) this.startsAsText = true;
      this.skipLine("this line is cut off or damaged, so it was not read.");
    } else {
      this.line += 1;
      if (value !== null) this.readValue(value);
    }
  }

  skipLine(message: string): void {
    this.line += 1;
    if (++this.damagedLines <= MOST_WARNINGS) this.warnings.push({ line: this.line, message });
  }

  /** A row, a list of rows, an object that holds such a list, or a trace that Darwin wrote. */
  readValue(value: unknown): void {
    if (!isRow(value)) {
      this.unknownRows += 1;
      for (const row of rowsOf(value)) this.readRow(row);
      return;
    }
    const list = this.client === null ? (value.messages ?? value.steps ?? value.trace) : undefined;
    const own = list !== undefined && !this.read ? Trace.safeParse(value).data : undefined;
    if (own) {
      this.begin({ ...messages, client: own.client });
      this.chat.session = own.session;
      this.chat.steps = own.steps;
    } else if (Array.isArray(list) && rowsOf(list).some((row) => FORMATS.some(({ recognises }) => recognises(row))))
      this.readValue([{ role: "system", content: value.system }].filter(({ content }) => content).concat(list));
    else this.readRow(value);
  }

  finish(): Transcript | undefined {
    const { session, steps } = this.chat;
    if (!this.read) return undefined;
    // Prose that quotes a message is no chat, and neither is a list of people of whom one is a "user".
    const isDoubtful = this.otherRoles > 0 && !steps.some(({ type }) => type === "assistant" || type === "tool");
    if (this.client === null && (this.startsAsText || isDoubtful)) return undefined;
    const more = this.damagedLines - MOST_WARNINGS;
    const summary = more > 0 ? [{ line: null, message: `${plural(more, "more line")} could not be read.` }] : [];
    return { trace: { client: this.client, session, steps }, warnings: [...this.warnings, ...summary] };
  }

  private readRow(row: Row): void {
    if (this.client === null && hasOtherRole(row)) this.otherRoles += 1;
    const format = this.read ? undefined : FORMATS.find(({ recognises }) => recognises(row));
    if (format) this.begin(format);
    if (this.read) this.read(row);
    else this.unknownRows += 1;
  }

  private begin(format: Format): void {
    this.client = format.client;
    this.read = format.start(this.chat);
  }
}
