import { posix } from "node:path";
import { forEachChild, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";
import { printedBy, programOf, startedBy } from "./programs.js";

/** One simple command. A wrapper such as `sudo` is one, and what it starts is the next. */
export interface Command {
  /** With quotes removed. An expansion that only the shell could work out stays as it was written. */
  words: string[];
  /** Its standard input, where the script spells that out. */
  input: string | undefined;
  /** The files that its output is redirected to. */
  redirects: { path: string; isStandardOutput: boolean }[];
  /** Where `cd` has led, from the folder in which the script started. */
  folder: string;
  /** The commands of one pipeline run at once, and share this number. */
  pipeline: number;
  /** Whether the script can succeed only if this does. Not so before `| tail` or `|| true`. */
  decidesStatus: boolean;
}

export interface Script {
  /** In the order in which they run. */
  commands: Command[];
  /** The words and inputs that hold an expansion, so that their real text is not known. */
  unknown: Set<string>;
  /** Why some commands may be missing. */
  fault: string | undefined;
}

/** Functions that each call the next twice double at each step. */
const MAX_COMMANDS = 10_000;
const MAX_REDIRECTS = 32;
const MAX_NESTING = 32;

/** The simple commands that a script runs, as words. */
export function commandsIn(script: string): string[][] {
  return readScript(script).commands.flatMap(({ words }) => (words.length > 0 ? [words] : []));
}

/** Never throws. Of a broken script it gives what could be read, and the fault. */
export function readScript(script: string): Script {
  const reader = new Reader();
  try {
    const shell = { folder: ".", stopsOnError: false, hasPipefail: false };
    reader.visit(parse(script), { shell, input: undefined, redirects: [], decidesStatus: true, nesting: 0 });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.fault = "it is too long or too deeply nested";
  }
  return { commands: reader.commands, unknown: reader.unknown, fault: reader.fault };
}

/** Undefined unless the text is a program and its arguments, and nothing more. */
export function wordsOf(text: string): string[] | undefined {
  const { commands, errors } = parse(text);
  const only = commands.length === 1 && !errors?.length ? commands[0]?.command : undefined;
  if (only?.type !== "Command" || !only.name || only.prefix.length + only.redirects.length > 0) return undefined;
  return [only.name, ...only.args].map((word) => (word.type === "Word" ? word.value : word.text));
}

/** What a command takes from the constructs around it. */
interface Scope extends Pick<Command, "input" | "redirects" | "decidesStatus"> {
  /** A subshell gets a copy. */
  shell: { folder: string; stopsOnError: boolean; hasPipefail: boolean };
  pipeline?: number;
  nesting: number;
}

const subshell = (scope: Scope): Scope => ({ ...scope, shell: { ...scope.shell } });

class Reader {
  readonly commands: Command[] = [];
  readonly unknown = new Set<string>();
  fault: string | undefined;
  private readonly functions = new Map<string, SyntaxNode>();

  /** Gives what the node prints, where the script spells that out. */
  visit(node: SyntaxNode, scope: Scope): string | undefined {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        if (node.type === "Script") this.fault ??= node.errors?.[0]?.message;
        const printed = node.commands.map(({ command, background }, index) => {
          // `set -e` lets a failure before `&&` go by.
          const stops = scope.shell.stopsOnError && command.type !== "AndOr";
          const decides = !background && (stops || index === node.commands.length - 1);
          return this.visit(command, { ...scope, decidesStatus: scope.decidesStatus && decides });
        });
        return printed.includes(undefined) ? undefined : printed.join("");
      }
      case "AndOr": {
        const lastOr = node.operators.lastIndexOf("||");
        for (const [index, command] of node.commands.entries())
          this.visit(command, { ...scope, decidesStatus: scope.decidesStatus && (lastOr < 0 || index > lastOr + 1) });
        return undefined;
      }
      case "Pipeline": {
        const pipeline = scope.pipeline ?? this.commands.length;
        const decides = scope.decidesStatus && !node.prefixes.some(({ type }) => type === "Negation");
        return node.commands.reduce((input, command, index) => {
          const decidesStatus = decides && (scope.shell.hasPipefail || index === node.commands.length - 1);
          return this.visit(command, { ...subshell(scope), input, pipeline, decidesStatus });
        }, scope.input);
      }
      case "Subshell":
        return this.visit(node.body, subshell(scope));
      case "BraceGroup":
        return this.visit(node.body, scope);
      case "Redirected":
        return this.visit(node.command, this.redirected(node.redirects, scope));
      case "Function":
        this.functions.set(node.name.value, node.body);
        return undefined;
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution": {
        // The parser goes over the text again at each level.
        const nesting = scope.nesting + 1;
        if (nesting > MAX_NESTING || !node.script) throw new RangeError();
        return this.visit(node.script, { ...subshell(scope), redirects: [], decidesStatus: false, nesting });
      }
      case "Command": {
        for (const each of node.prefix) if (each.type === "Assignment") this.visit(each, scope);
        const words = [...(node.name ? [node.name] : []), ...node.args].map((word) => {
          if (word.type === "Word") return this.textOf(word, scope);
          this.visit(word, scope);
          return word.text;
        });
        return this.run(words, this.redirected(node.redirects, scope));
      }
      default:
        forEachChild(node, (child) => void this.visit(child, { ...scope, decidesStatus: false }));
        return undefined;
    }
  }

  private run(words: string[], scope: Scope): string | undefined {
    if (this.commands.length >= MAX_COMMANDS || scope.nesting > MAX_NESTING) throw new RangeError();
    const { shell, input, redirects, decidesStatus, pipeline = this.commands.length } = scope;
    if (words.length + redirects.length === 0) return "";
    this.commands.push({ words, input, redirects, folder: shell.folder, pipeline, decidesStatus });
    const [name = "", ...args] = words;
    const inner = { ...scope, redirects: [], nesting: scope.nesting + 1 };
    const body = this.functions.get(name);
    if (body) {
      // Inside its own body the name is left alone, which ends recursion.
      this.functions.delete(name);
      this.visit(body, inner);
      this.functions.set(name, body);
      return undefined;
    }
    if (name === "cd" || name === "pushd")
      shell.folder = pathFrom(shell.folder, args.find((arg) => !/^-./.test(arg))?.replace(/^-$/, "$OLDPWD") ?? "~");
    if (name === "set") {
      const isOn = !args[0]?.startsWith("+");
      if (args.some((arg) => /^[-+][a-z]*e|^errexit$/.test(arg))) shell.stopsOnError = isOn;
      if (args.includes("pipefail")) shell.hasPipefail = isOn;
    }
    for (const started of startedBy(programOf(words), args, input)) {
      if (typeof started === "string") this.visit(parse(started), { ...subshell(inner), input: undefined });
      else this.run(started, { ...inner, pipeline });
    }
    const printed = printedBy(words, input);
    if (printed !== undefined && [...args, input ?? ""].some((text) => this.unknown.has(text)))
      this.unknown.add(printed);
    return printed;
  }

  private redirected(redirections: readonly Redirection[], scope: Scope): Scope {
    let { input } = scope;
    const redirects = [...scope.redirects];
    for (const each of redirections) {
      if (each.type === "HereDoc") {
        const text = this.textOf({ value: each.body.text, parts: each.body.parts }, scope);
        input = each.operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
        if (this.unknown.has(text)) this.unknown.add(input);
        continue;
      }
      const target = each.target ? this.textOf(each.target, scope) : "";
      if (each.type === "HereString") input = target;
      else if (each.operator.startsWith("<")) input = undefined;
      else if (each.operator !== ">&" || !/^\d*-?$/.test(target)) {
        const isStandardOutput = each.descriptor?.type !== "FileDescriptor" || each.descriptor.value === 1;
        if (redirects.push({ path: target, isStandardOutput }) > MAX_REDIRECTS) throw new RangeError();
      }
    }
    return { ...scope, input, redirects };
  }

  /** Also takes in the commands that the word's expansions run. */
  private textOf({ value, parts }: Pick<Word, "value" | "parts">, scope: Scope): string {
    let isKnown = true;
    const ofPart = (part: WordPart): string => {
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") return part.parts.map(ofPart).join("");
      if ("value" in part && !("parts" in part && part.parts)) return part.value;
      const printed = this.visit(part, scope);
      const isSpelledOut = part.type === "CommandExpansion" && printed !== undefined;
      isKnown &&= isSpelledOut && !this.unknown.has(printed);
      return isSpelledOut ? printed.trimEnd() : part.text;
    };
    const text = parts?.map(ofPart).join("") ?? value;
    if (!isKnown) this.unknown.add(text);
    return text;
  }
}

/** Whether a path starts somewhere other than the current folder: at the root, at home or in a variable. */
export function isRooted(path: string): boolean {
  return /^(?:[/~$]|[A-Za-z]:[/\\])/.test(path);
}

export function pathFrom(folder: string, path: string): string {
  return posix.join(isRooted(path) ? "" : folder, path);
}
