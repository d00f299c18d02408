import { createRequire } from "node:module";
import { type Io, type Paint, painterFor } from "../screen/terminal.js";
import { GROUPS } from "./groups.js";

// Nothing here may load the commands, zod or the store, which take several times as long as Node does to start.

export const { version: VERSION }: { version: string } = createRequire(import.meta.url)("darwin-loop/package.json");

export const GLOBAL_OPTIONS = {
  "--workspace <dir>": "the workspace (default: the current folder)",
  "--json": "print one JSON value; progress goes to standard error",
};

export const START_HERE = {
  "darwin learn": "find the corrections in your past chats",
  "darwin connect claude-code": "have your agent told, and stopped by guards",
  "darwin status": "see which mistakes stopped, and which came back",
};

const EVERY_DAY = ["correct", "approve", "why", "run", "ui"];
const STORY = "Darwin keeps the mistakes that you corrected, and says whether each has stopped.";

type Rows = Readonly<Record<string, string>>;

function section(paint: Paint, title: string, rows: Rows, width = widest(rows)): string[] {
  const lines = Object.entries(rows).map(([name, text]) => `  ${name.padEnd(width)}  ${text}`);
  return ["", paint("bold", `${title}:`), ...lines];
}

function widest(...tables: Rows[]): number {
  return Math.max(...tables.flatMap(Object.keys).map(({ length }) => length));
}

/** What `darwin` alone shows. */
function frontPage(paint: Paint): string {
  const all = new Map(Object.values(GROUPS).flatMap(Object.entries<string>));
  const everyDay = Object.fromEntries(EVERY_DAY.map((name) => [`darwin ${name}`, all.get(name) ?? ""]));
  return [
    STORY,
    ...section(paint, "Start here, in your project's folder", START_HERE),
    ...section(paint, "Then, as you need them", everyDay),
    "",
    'Codex, Gemini CLI, Cursor and OpenClaw connect too: "darwin connect --help".',
    'To look around an example first: "darwin ui --example".',
    '"darwin help" lists every command, and "darwin help <command>" explains one.',
    "",
  ].join("\n");
}

export function everyCommand(paint: Paint): string {
  const options = { ...GLOBAL_OPTIONS, "--version": "print the version", "-h, --help": "show a command's options" };
  const width = widest(...Object.values(GROUPS));
  return [
    STORY,
    "",
    `${paint("bold", "Usage:")} darwin <command> [options]`,
    ...Object.entries(GROUPS).flatMap(([title, rows]) => section(paint, title, rows, width)),
    ...section(paint, "Options", options),
    "",
    '"darwin help <command>" has its options and examples.',
    "",
  ].join("\n");
}

/** Prints the front page, the list of commands or the version, if that is all that is asked. */
export function answeredAtOnce(args: readonly string[], { stdout, env }: Pick<Io, "stdout" | "env">): boolean {
  const [only] = args;
  if (args.length > 1 || ![undefined, "--help", "-h", "help", "--version"].includes(only)) return false;
  const page = only === undefined ? frontPage : everyCommand;
  stdout.write(only === "--version" ? `${VERSION}\n` : page(painterFor(stdout, env)));
  return true;
}
