import { styleText } from "node:util";
import type { Progress } from "#core/base";
import type { Environment } from "#models/catalogue";
import { wrap } from "./width.js";

export interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

export type Paint = (style: "bold" | "dim" | "green" | "red" | "yellow", text: string) => string;

const BAR_WIDTH = 20;
const REDRAW_MS = 80;
/** Work that ends sooner than this shows no progress. */
const QUIET_MS = 400;
/** Where the line can't be redrawn, as in a log, the wait between lines starts at this and doubles. */
const LOG_EVERY_MS = 5000;
const LONGEST_WAIT_MS = 60_000;

export function painterFor(stream: Stream, env: Environment): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = env;
  const wanted = FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : stream.isTTY === true && TERM !== "dumb";
  const coloured = wanted && !NO_COLOR;
  return (style, text) => (coloured ? styleText(style, text, { validateStream: false }) : text);
}

/** Users' text must not move the cursor or retitle the window. */
export function printable(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** Progress and warnings, on standard error. */
export class TerminalProgress implements Progress {
  private readonly warned = new Set<string>();
  private current = { task: "", nextAt: 0 };
  private log = { wait: LOG_EVERY_MS, nextAt: 0 };
  private drawn = false;
  private logged = true;

  constructor(private readonly stream: Stream) {}

  /** From now on, progress is shown only on a terminal. Warnings still are, anywhere. */
  keepOutOfLogs(): void {
    this.logged = false;
  }

  update(task: string, done: number, total: number, unit?: "bytes"): void {
    if (done === total) this.clear();
    const now = Date.now();
    if (task !== this.current.task) this.current = { task, nextAt: done === 0 ? now : now + QUIET_MS };
    if (done === total || now < this.current.nextAt) return;
    const filled = Math.floor((BAR_WIDTH * done) / total);
    const count = unit === "bytes" ? `${Math.round(done / 1e6)}/${Math.round(total / 1e6)} MB` : `${done}/${total}`;
    const line = `[${"#".repeat(filled).padEnd(BAR_WIDTH, "-")}] ${count} ${printable(task)}`;
    if (this.stream.isTTY) {
      this.stream.write(`\r\x1b[K${wrap(line, (this.stream.columns || 80) - 1)[0]}`);
      this.current.nextAt = now + REDRAW_MS;
      this.drawn = true;
    } else if (this.logged && now >= this.log.nextAt) {
      this.stream.write(`${line}\n`);
      this.log = { wait: Math.min(this.log.wait * 2, LONGEST_WAIT_MS), nextAt: now + this.log.wait };
    }
  }

  /** Several warnings may end in one cause, which is said only the first time. */
  warn(message: string): void {
    const [first = "", ...rest] = message.split(/(?<=\.) /);
    const isCauseKnown = this.warned.has(rest.join(" "));
    if (this.warned.has(message)) return;
    this.warned.add(message).add(rest.join(" "));
    this.say(isCauseKnown ? first : message);
  }

  /** A line that stays on the screen. */
  say(message: string): void {
    this.clear();
    const { isTTY, columns } = this.stream;
    const lines = printable(message).split("\n");
    this.stream.write(`${lines.flatMap((line) => (isTTY && columns ? wrap(line, columns) : line)).join("\n")}\n`);
  }

  clear(): void {
    if (this.drawn) this.stream.write("\r\x1b[K");
    this.drawn = false;
  }
}

export interface Io {
  env: Environment;
  cwd: string;
  stdin?: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: Stream;
  stderr: Stream;
  signal: AbortSignal;
}

/** The lines that show a result to a person. */
export type View<T> = (result: T, paint: Paint) => string[];
