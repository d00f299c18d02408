import { combined, UNKNOWN } from "./shell-paths.js";

interface Wrapper {
  /** Its options whose value is the next word. */
  valued?: string;
  /** How many words of its own come before the command. */
  operands?: number;
}

// Project runners such as `npx` and `uv run` are left out: "use `uv run python`, not `python`" must stay checkable.
const WRAPPERS = new Map<string, Wrapper>([
  ["sudo", { valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir" }],
  ["doas", { valued: "-u -C" }],
  ["env", { valued: "-u -C -P --unset --chdir" }],
  ["xargs", { valued: "-I -J -n -P -L -d -E -s -a --max-args --max-procs --max-lines --delimiter --arg-file" }],
  ["time", { valued: "-f -o --format --output" }],
  ["timeout", { valued: "-s -k --signal --kill-after", operands: 1 }],
  ["gtimeout", { valued: "-s -k --signal --kill-after", operands: 1 }],
  ["nice", { valued: "-n --adjustment" }],
  ["ionice", { valued: "-c -n" }],
  ["stdbuf", { valued: "-i -o -e" }],
  ["flock", { valued: "-w -E --timeout", operands: 1 }],
  ["exec", { valued: "-a" }],
  ["nohup", {}],
  ["setsid", {}],
  ["command", {}],
  ["builtin", {}],
]);
const SHELL = /^(?:ba|z|da|k|a)?sh$/;

/** What a program starts in its turn: a command as words, or a script as text. */
export function startedBy(program: string, args: readonly string[], input: string | undefined): (string[] | string)[] {
  const optionsBefore = (rest: readonly string[]): string[] => args.slice(0, args.length - rest.length);
  if (SHELL.test(program)) {
    const rest = afterOptions(args, "-o -O --rcfile --init-file");
    const has = (flag: RegExp): boolean => optionsBefore(rest).some((arg) => flag.test(arg));
    if (has(/^-[a-z]*n[a-z]*$/)) return [];
    if (has(/^-[a-z]*c[a-z]*$/)) return rest.slice(0, 1);
    if (rest.length > 0 && !has(/^-[a-z]*s[a-z]*$/)) return [rest];
    return input === undefined ? [] : [input];
  }
  if (program === "eval") return [args.join(" ")];
  if (program === "watch") return [afterOptions(args, "-n --interval").join(" ")];
  if (program === "trap") return afterOptions(args).slice(0, -1).slice(0, 1);
  if (program === "su") return args.filter((_, index) => /^(?:-l?c|--command)$/.test(args[index - 1] ?? ""));
  if (program === "find") return executedByFind(args);
  const wrapper = WRAPPERS.get(program);
  if (wrapper === undefined) return [];
  const rest = afterOptions(args, wrapper.valued);
  // `command -v npm` only asks where it is.
  if (program === "command" && optionsBefore(rest).some((arg) => /v/i.test(arg))) return [];
  if (program === "sudo" && optionsBefore(rest).some((arg) => /^(?:-[AknS]*l+[AknS]*|--list)$/.test(arg))) return [];
  if (program === "env" && optionsBefore(rest).includes("-S")) return [rest.join(" ")];
  const start = rest.findIndex((word, index) => index >= (wrapper.operands ?? 0) && !/^\w+=/.test(word));
  return start < 0 ? [] : [rest.slice(start)];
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

/** The paths that `find` may come up with: any below where it starts, with the name that it asks for. */
export function foundBy(args: readonly string[], pathsOf: (word: string) => string[]): string[] {
  const rest = args.slice(args.findIndex((arg) => !/^-[HLPE]$/.test(arg)));
  const starts = rest.slice(
    0,
    Math.max(
      rest.findIndex((arg) => /^[-(!]/.test(arg)),
      0,
    ),
  );
  const isNarrowed = args.includes("-name") && !args.some((arg) => /^(?:-o|-or|-not|!)$/.test(arg));
  const names = isNarrowed ? pathsOf(args[args.indexOf("-name") + 1] ?? "") : [""];
  const folders = starts.length > 0 ? starts.flatMap(pathsOf) : ["."];
  return combined([folders, [`/**/${UNKNOWN}`], names.map((name) => name.replace(/^\*/, ""))]) ?? [UNKNOWN];
}

/** The text in whose place `xargs` puts what it reads. Without one, that goes at the end. */
export function placeholderOfXargs(options: readonly string[]): string | undefined {
  const index = options.findIndex((arg) => /^(?:-[0rt]*[IJi]|--replace)/.test(arg));
  const option = options[index];
  if (option === undefined) return undefined;
  return option.replace(/^(?:-[0rt]*[IJi]|--replace=?)/, "") || (/[IJ]$/.test(option) ? options[index + 1] : "{}");
}

/** What a command prints, where its words and its input spell that out. */
export function printedBy(words: readonly string[], input: string | undefined): string | undefined {
  const args = words.slice(1);
  switch (programOf(words)) {
    case "cat":
      return args.every((arg) => arg === "-") ? input : undefined;
    case "tee":
      return input;
    case "echo": {
      const options = /^-[neE]+$/.test(args[0] ?? "") ? args.shift() : "";
      const text = args.join(" ");
      return `${options?.includes("e") ? unescaped(text) : text}${options?.includes("n") ? "" : "\n"}`;
    }
    case "printf": {
      const format = unescaped(args.shift() ?? "");
      const filled = format.replace(/%[sdb]/g, () => args.shift() ?? "");
      // The format is used again for the values that are left.
      return filled + args.map((arg) => `${arg}\n`).join("");
    }
    default:
      return undefined;
  }
}

const unescaped = (text: string): string => text.replaceAll("\\n", "\n").replaceAll("\\t", "\t");

/** `/usr/bin/git` and `git.exe` are both `git`. */
export function programOf([name = ""]: readonly string[]): string {
  return name.slice(name.lastIndexOf("/") + 1).replace(/\.(?:exe|cmd)$/, "");
}

/** The words after the leading options. `valued` lists the options whose value is the next word. */
export function afterOptions(args: readonly string[], valued = ""): string[] {
  const takesValue = new Set(valued.split(" "));
  let index = 0;
  for (let arg = args[0]; arg?.startsWith("-"); arg = args[index]) {
    if (arg === "--") return args.slice(index + 1);
    const bundle = /^-[A-Za-z]+$/.test(arg) ? [...arg.slice(1)] : [];
    const isLastValued = bundle.length > 0 && bundle.findIndex((each) => takesValue.has(`-${each}`)) === arg.length - 2;
    index += takesValue.has(arg) || isLastValued ? 2 : 1;
  }
  return args.slice(index);
}

/** The words that are neither an option nor the value of a `valued` one. */
export function operandsOf(args: readonly string[], valued?: RegExp): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.filter((arg, index) => index > end || !(arg.startsWith("-") || valued?.test(args[index - 1] ?? "")));
}
