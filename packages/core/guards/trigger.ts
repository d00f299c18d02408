import { type Assertion, isExclusion, programOf, shapesOf, WRITERS, wordsOf } from "#core/checks";
import type { ToolCall } from "#core/traces";

/**
 * A quick test of a tool call, which spares most calls the shell parser. It may pick a call that turns out harmless, and
 * never passes over one that could fail the assertion. Each field lists choices, and all of one choice must be there.
 */
export interface Trigger {
  /** Whole words of its script. */
  words?: string[][];
  /** Parts of a path that it edits. */
  path?: string[][];
  /** Parts of its tool's name, in lower case. */
  tool?: string[][];
}

/** Stands among a script's words for a redirect into a file. */
const REDIRECT = ">";

/** For an action assertion, by the action that would break it or, if it is not negated, meet it. */
export function triggerOf({ type, value, before, files }: Assertion): Trigger {
  const subject = type?.replace(/^not-/, "");
  if (subject === "calls") return { tool: literalParts(value).map((parts) => parts.map((part) => part.toLowerCase())) };
  if (subject !== "edits" && subject !== "writes") return { words: textsOf(before ?? value).map(wordsNeededFor) };
  return {
    words: WRITERS.map((name) => name.match(/\w+/g) ?? [REDIRECT]),
    path: literalParts(subject === "edits" ? value : files),
  };
}

/** Gives the test of whether a trigger picks this call. */
export function triggeredBy({ name, command, edits = [] }: ToolCall): (trigger: Trigger) => boolean {
  const words = wordsIn(command ?? "");
  // `$'…'` can spell any word, and is escaped where one script is quoted in another.
  const mayHaveAny = /\$\\*'/.test(command ?? "");
  const isIn = (text: string, choices: string[][] = []): boolean =>
    choices.some((parts) => parts.every((part) => text.includes(part)));
  return (trigger) =>
    (command !== undefined && !!trigger.words?.some((all) => mayHaveAny || all.every((word) => words.has(word)))) ||
    edits.some(({ path }) => isIn(path, trigger.path)) ||
    isIn(name.toLowerCase(), trigger.tool);
}

/** Quotes and backslashes can split a word, and can also be all that parts two. */
function wordsIn(script: string): Set<string> {
  const forms = [script.replace(/\\\n|["'\\]/g, ""), script.replace(/\\+./gs, " ")];
  const hasRedirect = />(?!&\d|>?\s*\/dev\/null)/.test(script);
  return new Set([...(forms.join(" ").match(/\w+/g) ?? []), ...(hasRedirect ? [REDIRECT] : [])]);
}

/** A short option may be bundled with others or joined to its value, so neither is needed as a word. */
function wordsNeededFor(command: string): string[] {
  const words = wordsOf(command) ?? [];
  const isShort = (word = ""): boolean => /^-(?!-)/.test(word);
  const needed = words.filter((word, index) => index > 0 && !isShort(word) && !isShort(words[index - 1]));
  return [programOf(words), ...needed].flatMap((word) => word.match(/\w+/g) ?? []);
}

/** What any text that a glob matches must hold. No glob at all matches everything. */
function literalParts(globs: unknown): string[][] {
  const included = textsOf(globs).filter((glob) => !isExclusion(glob));
  // A negation within a glob, or a name for the home folder, spells nothing that is in the path.
  const shapes = included.flatMap((glob) => (/[!$~]/.test(glob) ? "*" : shapesOf(glob)));
  return shapes.length === 0 ? [[]] : shapes.map((shape) => shape.match(/\w+/g) ?? []);
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}
