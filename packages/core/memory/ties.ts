// Finds the paths and commands that a text names, by their form alone. Something that only looks like one, such as
// `console.log`, does no harm: no call touches it.
import { z } from "zod";
import { readScript } from "#core/checks";
import { redact, remembering, withoutPrivate } from "#core/text";

export const Ties = z.object({
  paths: z.array(z.string()).describe("Each is a file, a folder or a glob, at any depth unless it starts with `./`."),
  commands: z.array(z.string()).describe("Each is a program, and words that must be among its arguments."),
});
export type Ties = z.infer<typeof Ties>;

export const NO_TIES: Ties = { paths: [], commands: [] };

const MOST_OF_A_RULE = 8;
const MOST_OF_A_STORY = 2;
const LONGEST_READ = 4000;
const LONGEST_SPAN = 300;
/** Each more makes a glob slower on a long name that nearly matches. */
const MOST_STARS = 3;
const MOST_SUBCOMMANDS = 2;
/** More plain words than this after the first are a message that is being quoted. */
const MOST_PLAIN_WORDS = 3;

const CODE = /(?:```\w+\s(?=[^`]*\s```)|`+)([^`]+)`+/g;
const PLACEHOLDER = /<[\w -]+>/g;
/** As in `main.rs:12` or `README.md#install`. */
const PLACE_IN_FILE = /[:#].*/;
const NAME = /^(?:(?:[\p{L}\p{N}_@.*+~-]|\{[\w.-]+(?:,[\w.-]+)+\})+|\([\w-]+\)|\[[\w.-]+\](?:\.\w+)?)$/u;
/** Not `e.g` or `v2.1`. */
const FILE_NAME = /(?:[^/]{2}|\*)\.(?:[a-z][a-z\d]{0,5}|\{[\w,]+\})$|(?:^|\/)(?:\.[a-z][\w.-]+|[A-Z][a-z]+file)$/;
const PROGRAM = /^[a-z][a-z\d_+-]+$/;
const SUBCOMMAND = /^[a-z][a-z\d:-]*$/;
const OPTION = /^--?[A-Za-z][\w-]*/;
const OPERATOR = /\s[!:=+*/<-]?=+>?\s|\s->\s/;

export function hasTies({ paths, commands }: Ties): boolean {
  return paths.length + commands.length > 0;
}

export const tiesIn = remembering((given): Ties => {
  const text = redact(withoutPrivate(given)).slice(0, LONGEST_READ).replace(PLACEHOLDER, "*");
  const spans = [...text.matchAll(CODE)].map(([, code = ""]) => code.trim());
  const inCode = spans.filter(({ length }) => length <= LONGEST_SPAN).map(tiesInCode);
  const inProse = wordsOfProse(text.replace(CODE, " ")).flatMap((word) => pathIn(word, false));
  // Beside other source code, a word by itself is more often a variable or a field than a program.
  const commands = inCode
    .flatMap((each) => each.commands)
    .filter((each) => inCode.every(hasTies) || !spans.includes(each) || each.includes(" "));
  return firstOf({ paths: [...inCode.flatMap(({ paths }) => paths), ...inProse], commands }, MOST_OF_A_RULE);
});

/** The account of a mistake names much in passing, so only the first and the plainest of that counts. */
export function tiesInStory(story: string): Ties {
  const { paths, commands } = tiesIn(story);
  return firstOf({ paths, commands: commands.filter((command) => command.includes(" ")) }, MOST_OF_A_STORY);
}

/** The globs, from the project's root, of all that a path of a tie stands for. */
export function globsOfTie(path: string): string[] {
  if (/^[~/]|^\.\//.test(path)) return [path];
  // `.env` is a name, and `.py` the end of one.
  const glob = `**/${/^\.\w+$/.test(path) ? "*" : ""}${path.replace(/^\*\*\/|\/$/g, "")}`;
  return FILE_NAME.test(path) && !path.startsWith(".") ? [glob] : [glob, `${glob}/**`];
}

function firstOf({ paths, commands }: Ties, most: number): Ties {
  return { paths: [...new Set(paths)].slice(0, most), commands: [...new Set(commands)].slice(0, most) };
}

function tiesInCode(code: string): Ties {
  // By itself, a name with an underscore is far more often a variable's.
  if (!/\s/.test(code)) return { paths: pathIn(code, true), commands: code.includes("_") ? [] : commandIn([code]) };
  const { commands, fault } = readScript(code);
  if (fault !== undefined || OPERATOR.test(code)) return NO_TIES;
  // A filter after a pipe, or a wrapper such as `sudo`, is not what the words are about.
  const main = commands.filter(({ words, pipeline }, index) => {
    const wraps = (outer: readonly string[] = [], inner: readonly string[] = []): boolean =>
      inner.length > 0 && outer.join(" ").endsWith(` ${inner.join(" ")}`);
    const before = commands[index - 1];
    return !wraps(words, commands[index + 1]?.words) && (before?.pipeline !== pipeline || wraps(before.words, words));
  });
  return {
    paths: main.flatMap(({ words }) => words.flatMap((word) => pathIn(word, false))),
    commands: main.flatMap(({ words }) => commandIn(words)),
  };
}

/** The agent reads a reminder once the call has run, so a rule about `git push --force` is tied to any `git push`. */
function commandIn([program = "", ...args]: readonly string[]): string[] {
  const end = args.findIndex((word) => !SUBCOMMAND.test(word));
  const plain = end < 0 ? args : args.slice(0, end);
  if (!PROGRAM.test(program) || plain.length > MOST_PLAIN_WORDS) return [];
  const subcommands = plain.slice(0, MOST_SUBCOMMANDS);
  const option = OPTION.exec(args[0] ?? "")?.[0];
  if (subcommands.length > 0 || option) return [[program, ...(option ? [option] : subcommands)].join(" ")];
  // `python scripts/seed.py` is about that script.
  return args.some((word) => pathIn(word, false).length > 0) ? [] : [program];
}

function wordsOfProse(text: string): string[] {
  return text
    .split(/[\s"'“”‘’，。；：、（）]+|\]\(/)
    .filter(({ length }) => length <= LONGEST_SPAN)
    .map((word) => word.replace(/^[([]+|[)\],.;:!?]+$/g, "").replace(/^(\*\*?)([^*]+)\1$|\*\*$(?<!\/\*\*)/, "$2"));
}

/** A slash alone makes a path only in code, since prose has "and/or". One in front is as often a URL's or a slash command's. */
function pathIn(word: string, isCode: boolean): string[] {
  const path = word.replace(PLACE_IN_FILE, "").replace(/^(?:\.\.\/)+/, "");
  const names = path.replace(/^\/|\/$/g, "").split("/");
  const isWellFormed =
    /\p{L}/u.test(path) &&
    names.every((name) => NAME.test(name) && !/\.\.|.@/.test(name)) &&
    (path.match(/\*+|\{/g)?.length ?? 0) <= MOST_STARS;
  const isPath =
    FILE_NAME.test(path) || /\/\**$|^[.~]\/|^\.\w+\//.test(path) || (isCode && names.length > 1 && !/^[/@]/.test(path));
  return isWellFormed && isPath ? [path] : [];
}
