import { gitArguments } from "./commands.js";
import { afterOptions, operandsOf, programOf, SHELL } from "./programs.js";

/** What a program starts in its turn. A script's `args` begin with its `$0`. */
export type Started = { command: string[] } | { script: string; args?: string[] } | { file: string; args?: string[] };

export const STANDARD_INPUT = "/dev/stdin";

interface Wrapper {
  /** Its options whose value is the next word. */
  valued?: string;
  /** How many words of its own come before the command. */
  operands?: number;
  /** With such an option it starts nothing, as in `command -v npm`. */
  idle?: RegExp;
}

const TIMEOUT: Wrapper = { valued: "-s -k --signal --kill-after", operands: 1 };

// Project runners such as `npx` and `uv run` are left out: "use `uv run python`, not `python`" must stay checkable.
// Nothing looks inside `ssh`, `tmux`, containers, aliases or other script files.
const WRAPPERS = new Map<string, Wrapper>([
  [
    "sudo",
    {
      valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --command-timeout",
      idle: /^(?:-[AknS]*[elvV]+[AknS]*|--list|--edit|--validate)$/,
    },
  ],
  ["doas", { valued: "-u -C" }],
  ["pkexec", { valued: "--user" }],
  ["env", { valued: "-u -C -P -S --unset --chdir --split-string" }],
  ["cross-env", {}],
  ["xargs", { valued: "-I -J -n -P -L -R -S -d -E -s -a --max-args --max-procs --max-chars --delimiter --arg-file" }],
  ["time", { valued: "-f -o --format --output" }],
  ["timeout", TIMEOUT],
  ["gtimeout", TIMEOUT],
  ["nice", { valued: "-n --adjustment" }],
  ["ionice", { valued: "-c -n --class --classdata" }],
  ["taskset", { operands: 1 }],
  ["chrt", { valued: "-T -P -D", operands: 1 }],
  ["stdbuf", { valued: "-i -o -e --input --output --error" }],
  ["flock", { valued: "-w -E --wait --timeout --conflict-exit-code", operands: 1 }],
  ["script", { valued: "-c -t -T -I -O -B -E --command", operands: 1 }],
  ["strace", { valued: "-a -b -e -E -I -o -O -p -P -s -S -u -X --output" }],
  ["caffeinate", { valued: "-t -w" }],
  ["arch", { valued: "-arch -d -e" }],
  ["xvfb-run", { valued: "-e -f -n -p -s -w --server-args --server-num" }],
  ["exec", { valued: "-a" }],
  ["command", { idle: /^-p*[vV]/ }],
  ...["nohup", "setsid", "builtin", "busybox", "chronic", "unbuffer"].map((name) => [name, {}] as const),
]);

export function startedBy(words: readonly string[]): Started[] {
  const [program, args] = [programOf(words), words.slice(1)];
  if (SHELL.test(program)) return startedByShell(args);
  switch (program) {
    case "eval":
      return [{ script: args.slice(args[0] === "--" ? 1 : 0).join(" ") }];
    case "source":
    case ".":
      return args.slice(0, 1).map((file) => (args.length > 1 ? { file, args } : { file }));
    case "watch":
      return [{ script: afterOptions(args, "-n --interval").join(" ") }];
    case "trap":
      return scripts(afterOptions(args).slice(0, -1).slice(0, 1));
    case "su":
    case "sg":
    case "newgrp": {
      const given = program === "sg" ? operandsOf(args).slice(1, 2) : valuesOf(args, GIVES_SCRIPT);
      return given.length > 0 ? scripts(given) : [{ file: STANDARD_INPUT }];
    }
    case "find":
      return executedByFind(args).map((command) => ({ command }));
    case "parallel":
      return startedByParallel(args);
    case "git":
      return startedByGit(gitArguments(words));
    default: {
      const wrapper = WRAPPERS.get(program);
      return wrapper ? startedByWrapper(program, args, wrapper) : [];
    }
  }
}

const GIVES_SCRIPT = /^(?:-[aeflmpq]*c|--command(?:=|$))/;
const scripts = (texts: readonly string[]): Started[] => texts.map((script) => ({ script }));
const before = (rest: readonly string[], args: readonly string[]): string[] => args.slice(0, args.length - rest.length);

/** The values of an option, whether joined to it or in the next word. */
function valuesOf(args: readonly string[], option: RegExp): string[] {
  return args.flatMap((arg, index) => (option.test(arg) ? arg.replace(option, "") || (args[index + 1] ?? []) : []));
}

function startedByShell(args: readonly string[]): Started[] {
  // `+e` turns off what `-e` turns on, and is as much an option.
  const asOptions = args.map((arg) => arg.replace(/^\+(?=[A-Za-z]+$)/, "-"));
  const options = before(afterOptions(asOptions, "-o -O --rcfile --init-file"), args);
  const rest = args.slice(options.length);
  const has = (letter: string): boolean => options.some((arg) => /^-[A-Za-z]+$/.test(arg) && arg.includes(letter));
  const [first, ...others] = rest;
  if (has("n") || options.some(isInquiry)) return [];
  if (has("c")) return first === undefined ? [] : [{ script: first, args: others }];
  if (first === undefined || has("s")) return [{ file: STANDARD_INPUT, args: ["sh", ...rest] }];
  return [...(first.startsWith("<(") ? [] : [{ command: rest }]), { file: first, args: rest }];
}

const isInquiry = (option: string): boolean => option === "--help" || option === "--version";

function startedByWrapper(program: string, args: readonly string[], wrapper: Wrapper): Started[] {
  const rest = afterOptions(args, wrapper.valued);
  const options = before(rest, args);
  if (options.some((option) => isInquiry(option) || wrapper.idle?.test(option))) return [];
  const [joined] = program === "env" ? valuesOf(options, /^(?:-[iv]*S|--split-string(?:=|$))/) : [];
  if (joined !== undefined) return [{ command: ["env", ...splitAtSpaces(joined), ...rest] }];
  if (program === "script" || program === "flock") {
    const [script] = valuesOf(args.slice(0, options.length + (rest[1]?.startsWith("-") ? 3 : 0)), GIVES_SCRIPT);
    if (script !== undefined) return [{ script }];
  }
  const start = rest.findIndex((word, index) => index >= (wrapper.operands ?? 0) && !/^\w+=/.test(word));
  if (start >= 0) return [{ command: rest.slice(start) }];
  const opensShell = program === "sudo" && options.some((option) => /^(?:-[EHn]*[is]|--login$|--shell$)/.test(option));
  return opensShell ? [{ file: STANDARD_INPUT }] : [];
}

function startedByGit([subcommand, ...args]: readonly string[]): Started[] {
  if (subcommand === "rebase") return scripts(valuesOf(args, /^(?:-i?x|--exec(?:=|$))/));
  if (subcommand === "bisect" && args[0] === "run") return [{ command: args.slice(1) }];
  const [verb, ...rest] = afterOptions(args);
  if (subcommand !== "submodule" || verb !== "foreach") return [];
  const command = afterOptions(rest);
  return command.length === 1 ? scripts(command) : [{ command }];
}

function startedByParallel(args: readonly string[]): Started[] {
  const rest = afterOptions(args, "-a -j -L -n -N -P --jobs --halt --joblog --timeout --retries --delay --colsep");
  const end = rest.findIndex((word) => word.startsWith(":::"));
  const template = rest.slice(0, end < 0 ? undefined : end).join(" ");
  if (template) return [{ script: template.includes("{}") ? template : `${template} {}` }];
  return end < 0 ? [{ file: STANDARD_INPUT }] : scripts(rest.slice(end + 1));
}

function executedByFind(args: readonly string[]): string[][] {
  const commands: string[][] = [];
  let open: string[] | undefined;
  for (const arg of args) {
    if (arg === ";" || (arg === "+" && open?.at(-1) === "{}")) open = undefined;
    else if (open) open.push(arg);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(arg)) {
      open = [];
      commands.push(open);
    }
  }
  return commands;
}

/** The text in whose place `xargs` puts what it reads. Without one, that goes at the end. */
export function placeholderOfXargs(options: readonly string[]): string | undefined {
  const index = options.findIndex((arg) => /^(?:-[0rt]*[IJi]|--replace)/.test(arg));
  const option = options[index];
  if (option === undefined) return undefined;
  return option.replace(/^(?:-[0rt]*[IJi]|--replace=?)/, "") || (/[IJ]$/.test(option) ? options[index + 1] : "{}");
}

/** The commands that `xargs` makes of this input. Undefined if its options part the input in some other way. */
export function builtByXargs(options: string[], command: string[], input: string): string[][] | undefined {
  if (input.trim() === "" || options.some((arg) => /^(?:-[rt]*[0adEeJLl]|--(?!replace|max-args|no-run))/.test(arg)))
    return undefined;
  const placeholder = placeholderOfXargs(options);
  if (placeholder) {
    const lines = input.split("\n").flatMap((line) => splitAtSpaces(line).join(" ") || []);
    return lines.map((line) => command.map((word) => word.split(placeholder).join(line)));
  }
  const items = splitAtSpaces(input);
  const size = Math.max(Number(valuesOf(options, /^(?:-[rt]*n|--max-args=?)/)[0]) || items.length, 1);
  return items.flatMap((_, at) => (at % size === 0 ? [[...command, ...items.slice(at, at + size)]] : []));
}

/** As `xargs` and `env -S` do it, which know quotes and backslashes but no other syntax. */
function splitAtSpaces(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/gs) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, "$1$2$3"),
  );
}
