import type { SyntaxNode, Word, WordPart } from "unbash";
import { combined, UNKNOWN, withBracesOpened } from "./shell-paths.js";

/** A variable, the arguments under the name `@`, or a function under a name such as `build()`. */
export interface Variable {
  /** Its text, or a list's items. Undefined unless the script spells them out. */
  items?: string[] | undefined;
  /** The paths that it may hold. */
  paths: string[];
  /** The script's words that it was made from, and so may hold. */
  hints: string[];
  isExported?: boolean | undefined;
  body?: SyntaxNode | undefined;
  /** For a function that was defined under a condition. */
  mayBeUnset?: boolean;
}
export type Variables = ReadonlyMap<string, Variable>;

/** What a word is expanded in. */
interface Context {
  variables: Variables;
  /** Takes in the commands of an expansion, and gives what they print if the script spells that out. */
  run(part: WordPart): string | undefined;
}

const TEMPORARY = `/tmp/${UNKNOWN}`;
const LONGEST_PATH = 1000;
/** In words or variables handled. A variable can double in length at each assignment. */
const MAX_WORK = 1_000_000;
const CHARACTERS_IN_WORD = 16;

export const KNOWN_VARIABLES: Variables = new Map(
  Object.entries({ PWD: "./.", HOME: "~", TMPDIR: TEMPORARY }).map(([name, path]) => [
    name,
    { paths: [path], hints: [] },
  ]),
);

/** Expands a script's words as far as the script spells them out, and keeps what is known of the rest. */
export class Words {
  /** The texts that still hold an expansion, each with the script's words that this may give. */
  readonly unknown = new Map<string, string[]>();
  /** What each word stood for as a path, when it was last read. */
  private readonly paths = new Map<string, string[]>();
  private work = 0;

  pathsOf(text: string): string[] {
    return this.paths.get(text) ?? [text];
  }

  /** The words in these texts, and those that their expansions may give. */
  hintsIn(texts: readonly string[]): string[] {
    const hints = texts.flatMap((text) => [...plainWordsIn(text), ...(this.unknown.get(text) ?? [])]);
    this.spend(hints.length);
    return [...new Set(hints)];
  }

  /** Passes on to a text what is unknown about the texts that it was made from. */
  derive(text: string, sources: readonly string[]): string {
    const unknown = sources.filter((source) => this.unknown.has(source));
    if (unknown.length > 0)
      this.unknown.set(text, [...new Set(unknown.flatMap((each) => this.unknown.get(each) ?? []))]);
    return text;
  }

  /** A variable that holds this text. */
  holding(text: string): Variable {
    return { ...this.holdingOneOf([text]), items: this.unknown.has(text) ? undefined : [text] };
  }

  holdingOneOf(texts: readonly string[]): Variable {
    // What came from `$PWD` would be misplaced after a `cd`.
    const isKept = (path: string): boolean => path.length <= LONGEST_PATH && !path.startsWith("./.");
    const paths = combined([texts.flatMap((text) => this.pathsOf(text))]) ?? [UNKNOWN];
    return { paths: paths.map((path) => (isKept(path) ? path : UNKNOWN)), hints: this.hintsIn(texts) };
  }

  holdingList(items: string[]): Variable {
    return { items, paths: [UNKNOWN], hints: this.hintsIn(items) };
  }

  /** Throws RangeError once a script has cost too much. */
  spend(work: number): void {
    this.work += work;
    if (this.work > MAX_WORK) throw new RangeError();
  }

  spendOn(text: string): void {
    this.spend(text.length / CHARACTERS_IN_WORD);
  }

  /** For where the shell doesn't split a word: an assignment, a redirect or a heredoc. */
  textOf(word: Pick<Word, "value" | "parts">, context: Context): string {
    return this.fieldsOf(word, context, false)[0] ?? "";
  }

  /** The arguments that a word becomes. An expansion that only the shell could work out stays as it was written. */
  fieldsOf({ value, parts }: Pick<Word, "value" | "parts">, context: Context, splits = true): string[] {
    const fields: { text: string; hints?: Set<string> }[] = [];
    let open: (typeof fields)[number] | undefined;
    const add = (text: string, hints?: string[]): void => {
      if (!open) {
        open = { text: "" };
        fields.push(open);
      }
      open.text += text;
      if (hints) open.hints ??= new Set();
      for (const hint of hints ?? []) open.hints?.add(hint);
      this.spend((hints?.length ?? 0) + 1);
    };
    const addItem = (item: string, isQuoted: boolean): void => {
      const hints = this.unknown.get(item);
      this.spendOn(item);
      for (const [index, piece] of (isQuoted || hints ? [item] : item.split(/[ \t\n]+/)).entries()) {
        if (index > 0) open = undefined;
        if (piece || isQuoted) add(piece, hints);
      }
    };
    const addPart = (part: WordPart, isQuoted: boolean): void => {
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
        if (part.parts.length === 0) add("");
        for (const each of part.parts) addPart(each, true);
      } else if ("value" in part && !("parts" in part && part.parts)) add(part.value);
      else {
        const items = itemsOf(part, context);
        if (!items) add(part.text, hintsOf(part.text, context.variables));
        for (const [index, item] of items?.entries() ?? []) {
          if (index > 0 && splits) open = undefined;
          addItem(index > 0 && !splits ? this.derive(` ${item}`, [item]) : item, isQuoted);
        }
      }
    };
    if (!parts) add(value);
    for (const part of parts ?? []) addPart(part, !splits);
    for (const { text, hints } of fields) {
      // An unknown argument that is handed on keeps the paths that it came with.
      const isHandedOn = this.unknown.has(text) && /^"?\$\{?(?:[\d@*]|\w+\[)/.test(parts?.[0]?.text ?? "");
      if (hints) this.unknown.set(text, [...hints]);
      if (!hints) this.paths.set(text, [parts && text.length > LONGEST_PATH ? UNKNOWN : text]);
      else if (!isHandedOn)
        this.paths.set(text, parts && fields.length === 1 ? pathsOfParts(parts, context.variables) : [UNKNOWN]);
    }
    return fields.map(({ text }) => text);
  }
}

/** What an expansion gives. Undefined unless the script spells that out. */
function itemsOf(part: WordPart, { variables, run }: Context): string[] | undefined {
  const printed = run(part);
  if (part.type === "CommandExpansion") return printed === undefined ? undefined : [printed];
  if (part.type !== "SimpleExpansion" && part.type !== "ParameterExpansion") return undefined;
  const { parameter, index, prefix, operation } =
    part.type === "ParameterExpansion" ? part : { ...PLAIN, parameter: part.text.slice(1) };
  const isArgument = /^(?:[1-9]\d*|[@*])$/.test(parameter);
  const all = variables.get(isArgument ? "@" : parameter)?.items;
  const which = isArgument ? parameter : (index?.text ?? "0");
  if (!all || prefix || !/^(?:\d+|[@*])$/.test(which)) return undefined;
  const items = which === "@" ? all : [which === "*" ? all.join(" ") : (all[Number(which) - Number(isArgument)] ?? "")];
  // A default changes nothing for a variable that is set.
  const isKept = operation?.type === "Default" && !operation.operator.endsWith("+") && items.join("") !== "";
  return !operation || isKept ? items : undefined;
}

const PLAIN = { index: undefined, prefix: undefined, operation: undefined };
const REFERENCE = /\$\{?(\w+|[@*])(?::?[-=+?])?/g;

function plainWordsIn(text: string): string[] {
  return text.replace(REFERENCE, " ").match(/[\w.+=@-]+/g) ?? [];
}

function hintsOf(expansion: string, variables: Variables): string[] {
  const names = [...expansion.matchAll(REFERENCE)].map(([, name = ""]) => name.replace(/^(?:[1-9]\d*|\*)$/, "@"));
  return [...plainWordsIn(expansion), ...[...new Set(names)].flatMap((name) => variables.get(name)?.hints ?? [])];
}

function pathsOfParts(parts: readonly WordPart[], variables: Variables): string[] {
  const choices = parts.map((part) => {
    if (part.type === "DoubleQuoted" || part.type === "LocaleString") return pathsOfParts(part.parts, variables);
    if (part.type === "ProcessSubstitution") return [part.text];
    if (part.type === "BraceExpansion") return part.parts ? [UNKNOWN] : withBracesOpened(part.text);
    if ("value" in part) return [part.value];
    if (/^(?:\$\(|`)mktemp(?: -[dqtu]+)*[)`]$/.test(part.text)) return [TEMPORARY];
    const name = part.text === "$(pwd)" ? "PWD" : /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
    return variables.get(name ?? "")?.paths ?? [UNKNOWN];
  });
  return combined(choices) ?? [UNKNOWN];
}
