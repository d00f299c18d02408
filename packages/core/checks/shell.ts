import { forEachChild, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";
import { foundBy, placeholderOfXargs, printedBy, programOf, startedBy } from "./programs.js";
import { combined, pathFrom, UNKNOWN, withBracesOpened } from "./shell-paths.js";

/** One simple command. A wrapper such as `sudo` is one, and what it starts is the next. */
export interface Command {
  /** With quotes removed. An expansion that only the shell could work out stays as it was written. */
  words: string[];
  /** What a word may stand for as a path, with braces opened and variables filled in or `UNKNOWN`. */
  pathsOf(word: string): string[];
  /** Whether `xargs` adds arguments to these. */
  takesMore: boolean;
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

/** Nested functions can make the number of commands grow exponentially. */
const MAX_COMMANDS = 10_000;
const MAX_REDIRECTS = 32;
const MAX_NESTING = 32;

const TEMPORARY = `/tmp/${UNKNOWN}`;
const MAX_VARIABLES = 200;
const LONGEST_PATH = 1000;
const KNOWN_VARIABLES: Variables = new Map([
  ["PWD", ["./."]],
  ["HOME", ["~"]],
  ["TMPDIR", [TEMPORARY]],
]);

/** The simple commands that a script runs, as words. */
export function commandsIn(script: string): string[][] {
  return readScript(script).commands.flatMap(({ words }) => (words.length > 0 ? [words] : []));
}

/** Never throws. For a broken script it gives what could be read, and the fault. */
export function readScript(script: string): Script {
  const reader = new Reader();
  try {
    const shell = {
      folder: ".",
      lastFolder: UNKNOWN,
      variables: KNOWN_VARIABLES,
      stopsOnError: false,
      hasPipefail: false,
    };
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

/** The paths that each may hold. */
type Variables = ReadonlyMap<string, string[]>;

/** What a command takes from the constructs around it. */
interface Scope extends Pick<Command, "input" | "redirects" | "decidesStatus"> {
  /** A subshell gets a copy. */
  shell: { folder: string; lastFolder: string; variables: Variables; stopsOnError: boolean; hasPipefail: boolean };
  /** The paths that `find` or `xargs` hands over, and the text that they replace. */
  handed?: { paths: string[]; placeholder: string | undefined } | undefined;
  /** Within an `if`, a `case` or the like. */
  isConditional?: boolean;
  pipeline?: number;
  nesting: number;
}

const subshell = (scope: Scope): Scope => ({ ...scope, shell: { ...scope.shell } });

/** Whether it ends the script with a failure, when it comes after `||`. */
function exitsFailing(node: SyntaxNode | undefined, isAlone = true): boolean {
  if (node?.type === "BraceGroup") return exitsFailing(node.body.commands.at(-1)?.command, false);
  if (node?.type !== "Command" || node.name?.value !== "exit") return false;
  const status = node.args[0]?.text ?? "$?";
  return /^[1-9]\d?$/.test(status) || (isAlone && status === "$?");
}

const endsOnFailure = (node: SyntaxNode): boolean =>
  node.type === "AndOr" && node.operators.at(-1) === "||" && exitsFailing(node.commands.at(-1));

class Reader {
  readonly commands: Command[] = [];
  readonly unknown = new Set<string>();
  fault: string | undefined;
  /** What each word stood for as a path, when it was last read. */
  private readonly paths = new Map<string, string[]>();
  private readonly functions = new Map<string, SyntaxNode>();

  /** Gives what the node prints, where the script spells that out. */
  visit(node: SyntaxNode, scope: Scope): string | undefined {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        if (node.type === "Script") this.fault ??= node.errors?.[0]?.message;
        const printed = node.commands.map(({ command, background }, index) => {
          // `set -e` lets a failure before `&&` go by.
          const stops = command.type === "AndOr" ? endsOnFailure(command) : scope.shell.stopsOnError;
          const decides = !background && (stops || index === node.commands.length - 1);
          return this.visit(command, { ...scope, decidesStatus: scope.decidesStatus && decides });
        });
        return printed.includes(undefined) ? undefined : printed.join("");
      }
      case "AndOr": {
        const lastOr = node.operators.slice(0, endsOnFailure(node) ? -1 : undefined).lastIndexOf("||");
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
      case "For": {
        const inner = { ...scope, decidesStatus: false };
        const values = node.wordlist?.flatMap((word) => this.paths.get(this.textOf(word, inner)) ?? []);
        this.assign(node.name.value, values, scope);
        this.visit(node.body, inner);
        return undefined;
      }
      case "Assignment": {
        const { name, value, append, index } = node;
        const mayKeepOld = append || index || (scope.isConditional && scope.shell.variables.has(name));
        if (value.type === "Word" && !mayKeepOld) this.assign(name, this.paths.get(this.textOf(value, scope)), scope);
        else {
          forEachChild(node, (child) => void this.visit(child, { ...scope, decidesStatus: false }));
          this.assign(name, undefined, scope);
        }
        return undefined;
      }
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
        forEachChild(node, (child) => void this.visit(child, { ...scope, decidesStatus: false, isConditional: true }));
        return undefined;
    }
  }

  private run(words: string[], scope: Scope): string | undefined {
    if (this.commands.length >= MAX_COMMANDS || scope.nesting > MAX_NESTING) throw new RangeError();
    const { shell, input, redirects, decidesStatus, pipeline = this.commands.length } = scope;
    if (words.length + redirects.length === 0) return "";
    const { handed } = scope;
    const paths = new Map(words.map((word) => [word, this.paths.get(word)]));
    const pathsOf = (word: string): string[] =>
      (paths.get(word) ?? [word]).flatMap((path) => {
        const { placeholder = "", paths = [] } = handed ?? {};
        return placeholder && path.includes(placeholder)
          ? paths.map((each) => path.split(placeholder).join(each))
          : path;
      });
    const takesMore = handed !== undefined && handed.placeholder === undefined;
    this.commands.push({ words, pathsOf, takesMore, input, redirects, folder: shell.folder, pipeline, decidesStatus });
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
    if (name === "cd" || name === "pushd" || name === "popd") {
      const [target = UNKNOWN, ...others] = pathsOf(args.find((arg) => !/^-./.test(arg)) ?? "~");
      const folder = name === "popd" || target === "-" ? shell.lastFolder : pathFrom(shell.folder, target);
      shell.lastFolder = name === "popd" ? UNKNOWN : shell.folder;
      shell.folder = others.length > 0 ? UNKNOWN : folder;
    }
    if (name === "read") for (const arg of args) this.assign(arg, undefined, scope);
    if (name === "set") {
      const isOn = !args[0]?.startsWith("+");
      if (args.some((arg) => /^[-+][a-z]*e|^errexit$/.test(arg))) shell.stopsOnError = isOn;
      if (args.includes("pipefail")) shell.hasPipefail = isOn;
    }
    const program = programOf(words);
    for (const started of startedBy(program, args, input)) {
      if (program === "find") inner.handed = { paths: foundBy(args, pathsOf), placeholder: "{}" };
      if (program === "xargs")
        inner.handed = { paths: [UNKNOWN], placeholder: placeholderOfXargs(args.slice(0, -started.length)) };
      if (typeof started === "string") {
        const inScript = inner.handed?.placeholder === undefined ? undefined : inner.handed;
        this.visit(parse(started), { ...subshell(inner), input: undefined, handed: inScript });
      } else this.run(started, { ...inner, pipeline });
    }
    const printed = printedBy(words, input);
    if (printed !== undefined && [...args, input ?? ""].some((text) => this.unknown.has(text)))
      this.unknown.add(printed);
    return printed;
  }

  private assign(name: string, paths: string[] | undefined, { shell }: Scope): void {
    if (shell.variables.size >= MAX_VARIABLES && !shell.variables.has(name)) return;
    // What came from `$PWD` would be misplaced after a `cd`.
    const isKept = (path: string): boolean => path.length <= LONGEST_PATH && !path.startsWith("./.");
    const kept = paths && combined([paths])?.map((path) => (isKept(path) ? path : UNKNOWN));
    shell.variables = new Map(shell.variables).set(name, kept ?? [UNKNOWN]);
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
        const paths = this.paths.get(target) ?? [];
        for (const path of paths.length > MAX_REDIRECTS / 2 ? [UNKNOWN] : paths)
          if (redirects.push({ path, isStandardOutput }) > MAX_REDIRECTS) throw new RangeError();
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
    this.paths.set(text, parts ? pathsOfParts(parts, scope.shell.variables) : [text]);
    return text;
  }
}

function pathsOfParts(parts: readonly WordPart[], variables: Variables): string[] {
  const choices = parts.map((part) => {
    if (part.type === "DoubleQuoted" || part.type === "LocaleString") return pathsOfParts(part.parts, variables);
    if (part.type === "ProcessSubstitution") return [part.text];
    if (part.type === "BraceExpansion") return part.parts ? [UNKNOWN] : withBracesOpened(part.text);
    if ("value" in part) return [part.value];
    if (/^(?:\$\(|`)mktemp(?: -[dqtu]+)*[)`]$/.test(part.text)) return [TEMPORARY];
    const name = part.text === "$(pwd)" ? "PWD" : /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
    return variables.get(name ?? "") ?? [UNKNOWN];
  });
  return combined(choices) ?? [UNKNOWN];
}
