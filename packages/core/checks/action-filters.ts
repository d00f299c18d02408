import { InputError, messageOf } from "#core/base";
import { hasGap, type ToolCall } from "#core/traces";
import type { Action } from "./actions.js";
import { commitMessage, fits, hasArguments, mayFit, mayHaveArguments } from "./commands.js";
import type { Conditions } from "./conditions.js";
import { isExclusion, matcherOf, pathGlob } from "./globs.js";
import { foundIn } from "./masked.js";
import { programOf } from "./programs.js";
import { wordsOf } from "./shell.js";
import type { ShellEdit } from "./shell-edits.js";
import { isOutside, UNKNOWN } from "./shell-paths.js";

/** Undefined where the trace doesn't show enough to tell. */
export type Answer = boolean | undefined;

const all = (...answers: Answer[]): Answer =>
  answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
const not = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);
const any = (answers: Answer[]): Answer => not(all(...answers.map(not)));

/** Picks out the actions that an assertion is about. */
export interface Filter {
  /** Quick, and runs none of the user's patterns. */
  isCandidate(action: Action): boolean;
  /** Whether each of them counts. */
  count(candidates: readonly Action[]): Answer[];
  /** With none of the user's patterns to run, it needs no time limit. */
  isPlain?: boolean;
  /** False for a script that can't hold such an action, which then isn't parsed. */
  mayBeIn(script: string): boolean;
  /** As words that follow "must". */
  words: string;
}

/** An unusable field. The message follows the assertion's name. */
export class FieldError extends InputError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** A script that edits a file has one of these words. */
export const WRITERS = [
  ...["rm", "unlink", "tee", "touch", "truncate", "cp", "mv", "sed", "gsed", "perl", "dd"],
  ...["restore", "checkout", "-delete", ">"],
];

/** Hooks load this file for a single call, and have no time to load zod. */
function listOf(value: unknown, field: string, what: string): string[] {
  const list = [value].flat();
  if (list.length > 0 && list.every((each): each is string => typeof each === "string" && /\S/.test(each))) return list;
  throw new FieldError(field, `needs a "${field}" that is ${what}, or a list of them.`);
}

const anyOf = (items: readonly string[], mark = ""): string =>
  items.map((item) => `${mark}${item}${mark}`).join(" or ");

function compiled<T>(field: string, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    throw new FieldError(field, `has a pattern in "${field}" that can't be read. ${messageOf(error)}`);
  }
}

function regexOf(source: string | null | undefined, field: string): RegExp | undefined {
  return source ? compiled(field, () => new RegExp(source)) : undefined;
}

interface Globs {
  matches(text: string): boolean;
  words: string;
}

/** A name is not a path, so `*` matches a slash too. Clients spell the same tool in different cases. */
const NAME_OPTIONS = { bash: true, nocase: true };

/** A glob that starts with `!` takes away from the others, or from everything if there are none. */
function withExclusions<Glob>(globs: readonly string[], field: string, compile: (glob: string) => Glob) {
  const [wanted, unwanted] = [
    globs.filter((glob) => !isExclusion(glob)),
    globs.filter(isExclusion).map((glob) => glob.slice(1)),
  ];
  const included = wanted.length > 0 ? wanted : ["**"];
  return {
    included: compiled(field, () => included.map(compile)),
    excluded: compiled(field, () => unwanted.map(compile)),
    words: anyOf(included) + (unwanted.length > 0 ? ` other than ${anyOf(unwanted)}` : ""),
  };
}

export function globsOf(value: unknown, field: string, options = {}): Globs {
  const { included, excluded, words } = withExclusions(listOf(value, field, "a glob"), field, (glob) =>
    matcherOf(glob, options),
  );
  return { matches: (text) => included.some((has) => has(text)) && !excluded.some((has) => has(text)), words };
}

/** A quick test before parsing. Quotes and backslashes can split a name, and `$'…'` or truncation can hide one. */
export function mayMention(script: string, names: readonly string[]): boolean {
  const bare = script.replace(/\\\n|["'\\]/g, "");
  return /\$\\*'/.test(script) || hasGap(script) || names.some((name) => bare.includes(name));
}

export function commandFilter(value: unknown, field: string, conditions: Conditions = {}): Filter {
  const commands = listOf(value, field, "a command");
  const asWords = (text: string, name: string): string[] => {
    const words = wordsOf(text);
    if (words) return words;
    throw new FieldError(
      name,
      `has "${text}" in "${name}", which must be one program and its words, with no pipe, list, redirect or variable.`,
    );
  };
  const patterns = commands.map((command) => asWords(command, field));
  const programs = patterns.map(programOf);
  const without = [conditions.without ?? []].flat();
  const absent = without.map((words) => asWords(`: ${words}`, "without").slice(1));
  const matching = regexOf(conditions.matching, "matching");
  const message = regexOf(conditions.message, "message");
  const withoutMessage = regexOf(conditions.withoutMessage, "withoutMessage");
  const ofMessage = message ? "message" : withoutMessage && "withoutMessage";
  if (ofMessage && !programs.includes("git"))
    throw new FieldError(ofMessage, `has "${ofMessage}", which is a commit's, so its "value" must be a git commit.`);
  return {
    isCandidate: (action) =>
      action.kind === "command" &&
      patterns.some((pattern) => mayFit(pattern, action.command)) &&
      !absent.some((words) => hasArguments(action.command.words, words)),
    count: (candidates) =>
      candidates.map((action) => {
        if (action.kind !== "command") return false;
        const { command } = action;
        const isSure =
          patterns.some((pattern) => fits(pattern, command.words)) &&
          !absent.some((words) => mayHaveArguments(command, words));
        const hasMatch = all(isSure || undefined, !matching || foundIn(command.words.slice(1).join(" "), matching));
        if (!ofMessage) return hasMatch;
        const given = commitMessage(command, action.script.unknown);
        if (!given) return false;
        const says = (pattern: RegExp): Answer =>
          any([foundIn(given.text, pattern), given.isWhole ? false : undefined]);
        return all(hasMatch, !message || says(message), !withoutMessage || not(says(withoutMessage)));
      }),
    isPlain: !matching && !ofMessage,
    mayBeIn: (script) => mayMention(script, programs),
    words: [
      anyOf(commands, '"'),
      without.length > 0 && `without ${anyOf(without)}`,
      matching && `with arguments that match \`${conditions.matching}\``,
      message && `with a message that matches \`${conditions.message}\``,
      withoutMessage && `with a message that doesn't match \`${conditions.withoutMessage}\``,
    ]
      .filter(Boolean)
      .join(" "),
  };
}

/** With no globs, it takes all of the project but `.git`. A file outside it needs a glob that starts outside too. */
export function editFilter(value: unknown, field: string): Filter {
  const globs = value == null ? undefined : withExclusions(listOf(value, field, "a glob"), field, pathGlob);
  const counts = (edit: ShellEdit): Answer => {
    if (!globs) return edit.path.startsWith(UNKNOWN) || !isOutside(edit.path);
    if (globs.excluded.some((glob) => glob.covers(edit.path))) return false;
    const mayBeExcluded = globs.excluded.some((glob) => glob.meets({ ...edit, folder: undefined }) === undefined);
    return all(any(globs.included.map((glob) => glob.meets(edit))), mayBeExcluded ? undefined : true);
  };
  return {
    isCandidate: (action) => action.kind === "edit" && (value != null || !action.edit.path.startsWith(".git/")),
    isPlain: value == null,
    count: (candidates) => candidates.map((action) => action.kind === "edit" && counts(action.edit)),
    mayBeIn: (script) => mayMention(script, WRITERS),
    words: globs?.words ?? "a file",
  };
}

export function writeFilter(value: unknown, { files }: Conditions): Filter {
  const sources = listOf(value, "value", "a regular expression");
  const patterns = sources.flatMap((source) => regexOf(source, "value") ?? []);
  const edits = editFilter(files, "files");
  return {
    isCandidate: (action) => action.kind === "edit" && action.edit.added !== "",
    count: (candidates) => {
      const isInFiles = edits.count(candidates);
      return candidates.map((action, index) => {
        if (action.kind !== "edit" || isInFiles[index] === false) return false;
        return all(isInFiles[index], any(patterns.map((pattern) => foundIn(action.edit.added, pattern))));
      });
    },
    mayBeIn: (script) => mayMention(script, [">", "tee", "sed", "perl"]),
    words: `text that matches ${anyOf(sources, "`")}${files ? ` in ${edits.words}` : ""}`,
  };
}

export function callFilter(value: unknown, conditions: Conditions): Filter {
  const namesOf = (names: unknown, field: string): Globs =>
    globsOf(listOf(names, field, "a name"), field, NAME_OPTIONS);
  const names = namesOf(value, "value");
  const skills = conditions.skill ? namesOf(conditions.skill, "skill") : undefined;
  const earlier = [conditions.after ?? []].flat().map((name) => namesOf(name, "after"));
  const matching = regexOf(conditions.matching, "matching");
  const counts = ({ name, text, command, skill }: ToolCall): Answer => {
    if (!names.matches(name) || skills?.matches(skill ?? "") === false) return false;
    const input = command ?? (text.startsWith(name) ? text.slice(name.length).replace(/^:?\s*/, "") : text);
    return !matching || foundIn(input, matching);
  };
  return {
    isCandidate: ({ kind }) => kind === "call",
    count: (candidates) => {
      let seen = 0;
      return candidates.map(({ call }) => {
        if (seen === earlier.length) return counts(call);
        if (earlier[seen]?.matches(call.name)) seen++;
        return false;
      });
    },
    mayBeIn: () => false,
    words: [
      names.words === "*" ? "a tool" : names.words,
      skills && `to load the skill ${skills.words}`,
      matching && `with input that matches \`${conditions.matching}\``,
      earlier.length > 0 && `after ${earlier.map(({ words }) => words).join(", then ")}`,
    ]
      .filter(Boolean)
      .join(" "),
  };
}
