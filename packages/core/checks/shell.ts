import { forEachChild, parse, type Redirection, type SyntaxNode, type Word } from "unbash";
import { foundBy, locatedBy, printedBy, programOf } from "./programs.js";
import { WrittenFiles } from "./shell-files.js";
import { UNKNOWN } from "./shell-paths.js";
import { ShellState } from "./shell-state.js";
import { type Variable, Words } from "./shell-words.js";
import { builtByXargs, placeholderOfXargs, STANDARD_INPUT, type Started, startedBy } from "./wrappers.js";

/** One simple command. A wrapper such as `sudo` is one, and what it starts is the next. */
export interface Command {
  /** With quotes removed. An expansion that only the shell could work out stays as it was written. */
  words: string[];
  /** What a word may stand for as a path, with braces opened and variables filled in or `UNKNOWN`. */
  pathsOf(word: string): string[];
  /** For a word that is not known, the script's words that it was made from, and so may turn out to be. */
  hintsOf(word: string): string[] | undefined;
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
  unknown: Pick<ReadonlySet<string>, "has">;
  /** Why some commands may be missing. */
  fault: string | undefined;
}

/** Nested functions can make the number of commands grow exponentially. */
const MAX_COMMANDS = 10_000;
const MAX_REDIRECTS = 32;
const MAX_NESTING = 32;
/** How often loops over spelled-out words may have one body read. */
const MAX_ROUNDS = 64;

/** The simple commands that a script runs, as words. */
export function commandsIn(script: string): string[][] {
  return readScript(script).commands.flatMap(({ words }) => (words.length > 0 ? [words] : []));
}

/** Never throws. For a broken script it gives what could be read, and the fault. */
export function readScript(script: string): Script {
  const reader = new Reader();
  try {
    const shell = new ShellState(reader.words);
    const scope = { shell, input: undefined, redirects: [], decidesStatus: true, nesting: 0, rounds: 1 };
    reader.visit(parse(script), scope);
    for (const trap of reader.traps) trap();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    reader.fault = "it is too long or too deeply nested";
  }
  return { commands: reader.commands, unknown: reader.words.unknown, fault: reader.fault };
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
  shell: ShellState;
  /** The paths that `find` or `xargs` hands over, and the text that they replace. */
  handed?: { paths: string[]; hints: string[]; placeholder: string | undefined } | undefined;
  /** The script's texts that an unknown input is made from. */
  sources?: (() => string[]) | undefined;
  /** How often the loops around it are read. */
  rounds: number;
  pipeline?: number;
  nesting: number;
}

const NO_INPUT = { input: undefined, sources: undefined };

const subshell = (scope: Scope): Scope => ({ ...scope, shell: scope.shell.subshell() });

/** Whether it ends the script with a failure, when it comes after `||`. */
function exitsFailing(node: SyntaxNode | undefined, isAlone = true): boolean {
  if (node?.type === "BraceGroup") return exitsFailing(node.body.commands.at(-1)?.command, false);
  if (node?.type !== "Command" || node.name?.value !== "exit") return false;
  const status = node.args[0]?.text ?? "$?";
  return /^[1-9]\d?$/.test(status) || (isAlone && status === "$?");
}

/** What a `for` with no list goes over. */
function allArguments(): readonly Word[] {
  const loop = parse('for each in "$@"; do :; done').commands[0]?.command;
  return (loop?.type === "For" && loop.wordlist) || [];
}

const endsOnFailure = (node: SyntaxNode): boolean =>
  node.type === "AndOr" && node.operators.at(-1) === "||" && exitsFailing(node.commands.at(-1));

class Reader {
  readonly commands: Command[] = [];
  readonly words = new Words();
  /** Read last, since they may call a function that is defined after them. */
  readonly traps: (() => void)[] = [];
  fault: string | undefined;
  private readonly files = new WrittenFiles(this.words);
  /** The functions that have been called and have not returned. */
  private readonly running = new Set<SyntaxNode>();

  /** Gives what the node prints, where the script spells that out. */
  visit(node: SyntaxNode, scope: Scope): string | undefined {
    this.words.spend(1);
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        if (node.type === "Script") this.fault ??= node.errors?.[0]?.message;
        const printed = node.commands.map(({ command, background }, index) => {
          // `set -e` lets a failure before `&&` go by.
          const stops = command.type === "AndOr" ? endsOnFailure(command) : scope.shell.stopsOnError;
          const decides = !background && (stops || index === node.commands.length - 1);
          const inner = background ? subshell(scope) : scope;
          return this.visit(command, { ...inner, decidesStatus: scope.decidesStatus && decides });
        });
        return printed.every((text) => text !== undefined) ? this.words.derive(printed.join(""), printed) : undefined;
      }
      case "AndOr": {
        const lastOr = node.operators.slice(0, endsOnFailure(node) ? -1 : undefined).lastIndexOf("||");
        let sure = scope.shell.variables;
        for (const [index, command] of node.commands.entries()) {
          if (node.operators[index - 1] === "||") {
            scope.shell.doubtSince(sure);
            sure = scope.shell.variables;
          }
          this.visit(command, { ...scope, decidesStatus: scope.decidesStatus && (lastOr < 0 || index > lastOr + 1) });
          if (index === 0) sure = scope.shell.variables;
        }
        scope.shell.doubtSince(sure);
        return undefined;
      }
      case "Pipeline": {
        const first = this.commands.length;
        const pipeline = scope.pipeline ?? first;
        const decides = scope.decidesStatus && !node.prefixes.some(({ type }) => type === "Negation");
        return node.commands.reduce((input, command, index) => {
          const decidesStatus = decides && (scope.shell.hasPipefail || index === node.commands.length - 1);
          const end = this.commands.length;
          const earlier = (): string[] =>
            this.commands.slice(first, end).flatMap((each) => [...each.words, each.input ?? ""]);
          const inner = node.commands.length > 1 ? subshell(scope) : scope;
          const sources = index > 0 ? earlier : scope.sources;
          return this.visit(command, { ...inner, input, sources, pipeline, decidesStatus });
        }, scope.input);
      }
      case "Subshell":
        return this.visit(node.body, subshell(scope));
      case "BraceGroup":
        return this.visit(node.body, scope);
      case "Redirected":
        return this.redirected(node.redirects, scope, (inner) => this.visit(node.command, inner));
      case "For": {
        const inner = { ...scope, decidesStatus: false };
        const items = (node.wordlist ?? allArguments()).flatMap((word) => this.fieldsOf(word, inner));
        const rounds = scope.rounds * items.length;
        const isOpened = rounds > 0 && rounds <= MAX_ROUNDS;
        const values = isOpened ? items.map((item) => this.words.holding(item)) : [this.words.holdingOneOf(items)];
        for (const each of values) {
          scope.shell.assign(node.name.value, each);
          this.visit(node.body, isOpened ? { ...inner, rounds } : inner);
        }
        return undefined;
      }
      case "Assignment":
        scope.shell.assign(node.name, this.assigned(node, scope));
        return undefined;
      case "Function":
        scope.shell.assign(`${node.name.value}()`, { paths: [], hints: [], body: node.body });
        return "";
      case "CommandExpansion":
      case "ArithmeticCommandExpansion":
      case "ProcessSubstitution": {
        // The parser goes over the text again at each level.
        const nesting = scope.nesting + 1;
        if (nesting > MAX_NESTING || !node.script) throw new RangeError();
        const printed = this.visit(node.script, { ...subshell(scope), redirects: [], decidesStatus: false, nesting });
        if (node.type === "ProcessSubstitution") this.files.write(node.text, scope.shell.folder, printed);
        return printed && this.words.derive(printed.slice(0, printed.search(/(?<!\n)\n*$/)), [printed]);
      }
      case "Command":
        return this.command(node, scope);
      default:
        forEachChild(node, (child) => {
          const before = scope.shell.variables;
          this.visit(child, { ...scope, decidesStatus: false });
          scope.shell.doubtSince(before);
        });
        return undefined;
    }
  }

  private command(node: Extract<SyntaxNode, { type: "Command" }>, scope: Scope): string | undefined {
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === "Word") return this.fieldsOf(word, scope);
      this.visit(word, scope);
      return word.text;
    });
    return this.redirected(node.redirects, scope, (inner) => {
      const before = scope.shell.variables;
      const names = node.prefix.flatMap((each) => {
        if (each.type !== "Assignment") return [];
        this.visit(each, scope);
        return each.name;
      });
      if (words.length === 0) return this.run(words, inner);
      // Assignments before a command hold for it alone.
      scope.shell.export(names);
      const printed = this.call(words, inner);
      for (const name of names) scope.shell.replace(name, before.get(name));
      return printed;
    });
  }

  /** Runs a function of that name, or else the program. */
  private call(words: string[], scope: Scope): string | undefined {
    const { variables } = scope.shell;
    const { body, mayBeUnset } = variables.get(`${words[0]}()`) ?? {};
    if (!body) return this.run(words, scope);
    this.run(mayBeUnset ? words : [], scope);
    if (this.running.has(body)) return undefined;
    this.running.add(body);
    scope.shell.replace("@", this.words.holdingList(words.slice(1)));
    const printed = this.visit(body, { ...scope, redirects: [], nesting: scope.nesting + 1 });
    this.running.delete(body);
    // What it assigned may have been local.
    scope.shell.doubtSince(variables);
    scope.shell.replace("@", variables.get("@"));
    return printed;
  }

  private run(given: string[], scope: Scope): string | undefined {
    if (this.commands.length >= MAX_COMMANDS || scope.nesting > MAX_NESTING) throw new RangeError();
    const { shell, input, redirects, handed, decidesStatus, pipeline = this.commands.length } = scope;
    if (given.length + redirects.length === 0) return "";
    this.words.spend(given.length);
    const words = given.map((word, index) => (index === 0 ? this.programIn(word) : word));
    const { placeholder, paths: handedPaths = [] } = handed ?? {};
    const known = new Map(words.map((word) => [word, [this.words.pathsOf(word), this.words.unknown.get(word)]]));
    const pathsOf = (word: string): string[] =>
      (known.get(word)?.[0] ?? [word]).flatMap((path) =>
        placeholder && path.includes(placeholder)
          ? handedPaths.map((each) => path.split(placeholder).join(each))
          : path,
      );
    const hintsOf = (word: string): string[] | undefined =>
      known.get(word)?.[1] ?? (word.includes(placeholder || UNKNOWN) ? handed?.hints : undefined);
    const takesMore = handed !== undefined && placeholder === undefined;
    const { folder } = shell;
    const command = { words, pathsOf, hintsOf, takesMore, input, redirects, folder, pipeline, decidesStatus };
    this.commands.push(command);
    shell.follow(command, () => this.hintsOfInput(scope));
    this.files.follow(command);
    const inner = { ...scope, redirects: [], nesting: scope.nesting + 1 };
    if (this.files.isRunBy(command)) this.start({ file: words[0] ?? "", args: words }, command, inner);
    for (const started of startedBy(words)) this.start(started, command, inner);
    return takesMore ? undefined : this.outputOf(command);
  }

  private outputOf({ words, input, folder }: Command): string | undefined {
    const [program, ...args] = words;
    const [file = "-", ...others] = program === "cat" ? args : [];
    if (file !== "-" && others.length === 0) return this.files.read(file, folder);
    const printed = locatedBy(words) ?? printedBy(words, input);
    this.words.spendOn(printed ?? "");
    return printed && this.words.derive(printed, printed === input ? [] : args);
  }

  /** A variable may hold a path of which only the start is unknown, such as `$HOME/bin/npm`. */
  private programIn(word: string): string {
    const [path = "", ...others] = this.words.pathsOf(word);
    return !word.includes("/") && others.length === 0 && /^\S*\/[\w.-]+$/.test(path) ? path : word;
  }

  private start(started: Started, parent: Command, scope: Scope): void {
    const { words, pathsOf, pipeline, input } = parent;
    const program = programOf(words);
    const args = words.slice(1);
    const inner = { ...scope };
    if (program === "find") inner.handed = { paths: foundBy(args, pathsOf), hints: [], placeholder: "{}" };
    if (program === "parallel")
      inner.handed = { paths: [UNKNOWN], hints: this.hintsOfInput(scope, args), placeholder: "{}" };
    if (!("command" in started)) {
      this.startScript(started, program, inner);
      return;
    }
    const options = args.slice(0, -started.command.length);
    let commands = [started.command];
    if (program === "xargs") {
      const isKnown = input !== undefined && !this.words.unknown.has(input);
      const built = isKnown ? builtByXargs(options, started.command, input) : undefined;
      const placeholder = placeholderOfXargs(options);
      if (built) commands = built;
      else inner.handed = { paths: [UNKNOWN], hints: this.hintsOfInput(scope), placeholder };
      Object.assign(inner, NO_INPUT);
    }
    if (program !== "command" && program !== "builtin") inner.shell = scope.shell.subshell();
    for (const option of options) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(option) ?? [];
      if (name)
        inner.shell.replace(name, { ...this.words.holding(this.words.derive(value, [option])), isExported: true });
    }
    for (const command of commands) this.run(command, { ...inner, pipeline });
  }

  private startScript(started: Exclude<Started, { command: string[] }>, program: string, scope: Scope): void {
    const { handed, shell } = scope;
    const isInput = "file" in started && started.file === STANDARD_INPUT;
    const text =
      "script" in started ? started.script : isInput ? scope.input : this.files.read(started.file, shell.folder);
    if (text === undefined) {
      const hints = isInput ? this.hintsOfInput(scope) : [];
      if (hints.length > 0) this.run([UNKNOWN], { ...scope, handed: { paths: [], hints, placeholder: UNKNOWN } });
      return;
    }
    this.words.spendOn(text);
    const takesMore = handed !== undefined && handed.placeholder === undefined;
    const inner = { ...scope, ...(isInput && NO_INPUT), ...(takesMore && { handed: undefined }) };
    if (program === "trap") {
      const read = (): void => void this.visit(parse(text), { ...subshell(inner), decidesStatus: false });
      if (/^[\w-]+$/.test(text) && !shell.variables.has(`${text}()`)) this.traps.push(read);
      else read();
      return;
    }
    const isSameShell = /^(?:eval|source|\.)$/.test(program);
    if (!isSameShell) inner.shell = shell.newShell();
    const outerArguments = shell.variables.get("@");
    const [name, ...args] = started.args ?? [];
    if (takesMore)
      for (const each of ["0", "@"])
        inner.shell.replace(each, { paths: [UNKNOWN], hints: [...handed.hints, ...this.words.hintsIn(args)] });
    else if (started.args) inner.shell.replace("@", this.words.holdingList(args));
    if (name !== undefined && !isSameShell) inner.shell.replace("0", this.words.holdingList([name]));
    this.visit(parse(text), inner);
    if (started.args) inner.shell.replace("@", outerArguments);
  }

  private hintsOfInput({ input, sources }: Scope, more: string[] = []): string[] {
    return this.words.hintsIn([...(input === undefined ? (sources?.() ?? []) : [input]), ...more]);
  }

  private assigned(
    { name, value, append, index }: Extract<SyntaxNode, { type: "Assignment" }>,
    scope: Scope,
  ): Variable {
    const { items, hints = [] } = scope.shell.variables.get(name) ?? {};
    if (index) this.textOf(index, scope);
    const isList = value.type === "ArrayValue";
    const texts = isList ? value.elements.flatMap((word) => this.fieldsOf(word, scope)) : [this.textOf(value, scope)];
    const [text = ""] = texts;
    if (!index && !append) return isList ? this.words.holdingList(texts) : this.words.holding(text);
    if (items && isList) return this.words.holdingList([...items, ...texts]);
    if (items?.length === 1 && !index && !this.words.unknown.has(text)) return this.words.holding(items[0] + text);
    return { paths: [UNKNOWN], hints: this.words.hintsIn([...hints, ...texts]) };
  }

  /** Gives what is left of the output of `run` once these redirects have taken theirs. */
  private redirected(
    redirections: readonly Redirection[],
    scope: Scope,
    run: (scope: Scope) => string | undefined,
  ): string | undefined {
    const inner = { ...scope, redirects: [...scope.redirects] };
    const { folder } = scope.shell;
    let output: { target: string; appends: boolean } | undefined;
    for (const each of redirections) {
      const number = each.descriptor && (each.descriptor.type === "FileDescriptor" ? each.descriptor.value : -1);
      if (each.type === "HereDoc") {
        const { text: written, parts } = each.body;
        // The parser takes out a body's escapes only if it has an expansion.
        const value = each.delimiter?.quoted ? written : written.replace(/\\(?:([$`\\])|\n)/g, "$1");
        const text = this.textOf({ value, parts }, scope);
        if (!number)
          inner.input = this.words.derive(each.operator === "<<-" ? text.replace(/^\t+/gm, "") : text, [text]);
        continue;
      }
      const target = each.target ? this.textOf(each.target, scope) : "";
      if (each.operator.startsWith("<")) {
        if (number) continue;
        inner.input = each.type === "HereString" ? target : this.files.read(target, folder);
        inner.sources = () => (this.words.unknown.has(target) ? [target] : []);
        continue;
      }
      const isStandardOutput = (number ?? 1) === 1;
      const isFile = each.operator !== ">&" || !/^\d*-?$/.test(target);
      if (isStandardOutput) output = { target: isFile ? target : "/dev/fd", appends: each.operator.endsWith(">>") };
      const paths = isFile ? this.words.pathsOf(target) : [];
      for (const path of paths.length > MAX_REDIRECTS / 2 ? [UNKNOWN] : paths)
        if (inner.redirects.push({ path, isStandardOutput }) > MAX_REDIRECTS) throw new RangeError();
    }
    const printed = run(inner);
    if (!output) return printed;
    this.files.write(output.target, folder, printed, output.appends);
    return "";
  }

  /** These two also take in the commands that the word's expansions run. */
  private textOf(word: Pick<Word, "value" | "parts">, scope: Scope): string {
    return this.words.textOf(word, { variables: scope.shell.variables, run: (part) => this.visit(part, scope) });
  }

  private fieldsOf(word: Word, scope: Scope): string[] {
    return this.words.fieldsOf(word, { variables: scope.shell.variables, run: (part) => this.visit(part, scope) });
  }
}
