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
  "darwin init --example": "fill an empty folder with an example",
  "darwin run": "learn from its corrections",
  "darwin status": "see what changed, and what waits for you",
  'darwin correct --error "…"': "record a mistake of your own agent",
};

export function frontPage(paint: Paint): string {
  const section = (title: string, rows: Readonly<Record<string, string>>, width: number): string[] => [
    "",
    paint("bold", `${title}:`),
    ...Object.entries(rows).map(([name, text]) => `  ${name.padEnd(width)}  ${text}`),
  ];
  const widest = (...tables: object[]): number => Math.max(...tables.flatMap(Object.keys).map(({ length }) => length));
  const options = { ...GLOBAL_OPTIONS, "--version": "print the version", "-h, --help": "show a command's options" };
  return [
    "Darwin turns a correction of an AI agent into a tested, revertible skill edit.",
    "",
    `${paint("bold", "Usage:")} darwin <command> [options]`,
    ...section("Start here", START_HERE, widest(START_HERE)),
    ...Object.entries(GROUPS).flatMap(([title, rows]) => section(title, rows, widest(...Object.values(GROUPS)))),
    ...section("Options", options, widest(options)),
    "",
    'New here? Try "darwin init --example". "darwin <command> --help" has examples.',
    "",
  ].join("\n");
}

/** Prints the front page or the version, if that is all that is asked. */
export function answeredAtOnce(args: readonly string[], { stdout, env }: Pick<Io, "stdout" | "env">): boolean {
  const [only = "--help"] = args;
  if (args.length > 1 || !["--help", "-h", "help", "--version"].includes(only)) return false;
  stdout.write(only === "--version" ? `${VERSION}\n` : frontPage(painterFor(stdout, env)));
  return true;
}
