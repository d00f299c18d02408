import picomatch from "picomatch";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import type { Action } from "./actions.js";
import { fits, hasArguments } from "./command-pattern.js";
import type { Conditions } from "./conditions.js";
import { commitMessage } from "./git-commands.js";
import { programOf } from "./programs.js";
import { isRooted, wordsOf } from "./shell.js";

/** Picks out the actions that an assertion is about. */
export interface Filter {
  /** Quick, and runs none of the user's patterns. */
  isCandidate(action: Action): boolean;
  counts(action: Action): boolean;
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

const Texts = z.array(z.string().regex(/\S/)).min(1);
const WRITERS = ["rm", "unlink", "tee", "touch", "truncate", "cp", "mv", "sed", "perl", "dd", ">"];

function listOf(value: unknown, field: string, what: string): string[] {
  const list = Texts.safeParse([value].flat()).data;
  if (!list) throw new FieldError(field, `needs a "${field}" that is ${what}, or a list of them.`);
  return list;
}

export const anyOf = (items: readonly string[], mark = ""): string =>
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

export function globsOf(value: unknown, field: string): { matches(text: string): boolean; words: string } {
  const globs = listOf(value, field, "a glob");
  const matches = compiled(field, () => picomatch(globs, { dot: true, windows: false }));
  return { matches: (text) => matches(text), words: anyOf(globs) };
}

export const isOutside = (path: string): boolean => isRooted(path) || /^\.\.(?:\/|$)/.test(path);

/** Quotes and backslashes can split a name, and `$'…'` can hide one. */
export function mentions(script: string, names: readonly string[]): boolean {
  const bare = script.replace(/\\\n|["'\\]/g, "");
  return script.includes("$'") || names.some((name) => bare.includes(name));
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
      patterns.some((pattern) => fits(pattern, action.command.words)) &&
      !absent.some((words) => hasArguments(action.command.words, words)),
    counts: (action) => {
      if (action.kind !== "command" || matching?.test(action.command.words.slice(1).join(" ")) === false) return false;
      if (!ofMessage) return true;
      const text = commitMessage(action.command, action.script.unknown);
      return text !== undefined && message?.test(text) !== false && !withoutMessage?.test(text);
    },
    mayBeIn: (script) => mentions(script, programs),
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

/** With no globs, it takes every file in the project. A file outside it needs a glob that starts outside too. */
export function editFilter(value: unknown, field: string): Filter {
  const written = value == null ? ["**"] : listOf(value, field, "a glob");
  const globs = written.map((glob) => ({ isOutside: isOutside(glob), ...globsOf(glob.replace(/\/$/, "/**"), field) }));
  return {
    isCandidate: ({ kind }) => kind === "edit",
    counts: (action) =>
      action.kind === "edit" &&
      globs.some((glob) => glob.isOutside === isOutside(action.edit.path) && glob.matches(action.edit.path)),
    mayBeIn: (script) => mentions(script, WRITERS),
    words: value == null ? "a file" : anyOf(written),
  };
}

export function writeFilter(value: unknown, { files }: Conditions): Filter {
  const sources = listOf(value, "value", "a regular expression");
  const patterns = sources.map((source) => regexOf(source, "value"));
  const edits = editFilter(files, "files");
  return {
    isCandidate: (action) => action.kind === "edit" && action.edit.added !== "",
    counts: (action) =>
      action.kind === "edit" && edits.counts(action) && patterns.some((pattern) => pattern?.test(action.edit.added)),
    mayBeIn: (script) => mentions(script, [">", "tee"]),
    words: `text that matches ${anyOf(sources, "`")}${files ? ` in ${edits.words}` : ""}`,
  };
}

export function callFilter(value: unknown, conditions: Conditions): Filter {
  listOf(value, "value", "a tool's name");
  const names = globsOf(value, "value");
  const matching = regexOf(conditions.matching, "matching");
  return {
    isCandidate: ({ kind }) => kind === "call",
    counts: ({ call: { name, text } }) =>
      names.matches(name) &&
      matching?.test(text.startsWith(name) ? text.slice(name.length).replace(/^:?\s*/, "") : text) !== false,
    mayBeIn: () => false,
    words: `${names.words}${matching ? ` with input that matches \`${conditions.matching}\`` : ""}`,
  };
}
