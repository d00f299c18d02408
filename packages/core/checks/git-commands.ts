import { posix } from "node:path";
import { afterOptions, programOf } from "./programs.js";
import type { Command } from "./shell.js";
import { pathFrom, UNKNOWN } from "./shell-paths.js";

/** The subcommand and its arguments. Empty for another program. */
export function gitArguments(words: readonly string[]): string[] {
  return programOf(words) === "git" ? afterOptions(words.slice(1), "-C -c --git-dir --work-tree --namespace") : [];
}

/** Where a command works, from the folder in which its script started. Git's own options can move that. */
export function gitFolder({ words, folder, pathsOf }: Command): string {
  const options = programOf(words) === "git" ? words.slice(0, words.length - gitArguments(words).length) : [];
  if (options.some((word) => /^--(?:git-dir|work-tree)/.test(word))) return UNKNOWN;
  return options.reduce((from, word, index) => {
    if (options[index - 1] !== "-C") return from;
    const [path = UNKNOWN, ...others] = pathsOf(word);
    return others.length > 0 ? UNKNOWN : pathFrom(from, path);
  }, folder);
}

/** The subcommands whose `-m` is a message. */
const WITH_MESSAGE = new Set(["commit", "tag", "merge", "stash", "notes"]);

/** A command's arguments, with the free text that git's options take set apart: `-m "push"` pushes nothing. */
export function splitArguments(words: readonly string[]): { args: string[]; texts: [option: string, text: string][] } {
  const [subcommand] = gitArguments(words);
  if (subcommand === undefined) return { args: words.slice(1), texts: [] };
  const takesText = WITH_MESSAGE.has(subcommand)
    ? /^(?:(--message|--file|--trailer)(?:=|$)|(-[aeinqsv]*[mF]))/
    : /^(--grep)(?:=|$)/;
  const split: ReturnType<typeof splitArguments> = { args: [], texts: [] };
  for (let index = 1; index < words.length; index++) {
    const word = words[index] ?? "";
    const [start, long, short] = takesText.exec(word) ?? [];
    split.args.push(long ?? short ?? word);
    if (start !== undefined)
      split.texts.push([
        long ?? `-${short?.at(-1)}`,
        word === (long ?? short) ? (words[++index] ?? "") : word.slice(start.length),
      ]);
  }
  return split;
}

/** As much of a `git commit`'s message as the script spells out. Undefined if it gives none, as with `--no-edit`. */
export function commitMessage(
  { words, input }: Command,
  unknown: ReadonlySet<string>,
): { text: string; isWhole: boolean } | undefined {
  if (gitArguments(words)[0] !== "commit") return undefined;
  const { args, texts } = splitArguments(words);
  const given = (...options: string[]): string[] =>
    texts.flatMap(([option, text]) => (options.includes(option) ? text : []));
  const fromFiles = given("-F", "--file").map((path) => (path === "-" || path === "/dev/stdin" ? input : undefined));
  const paragraphs = [...given("-m", "--message"), ...fromFiles];
  const trailers = given("--trailer");
  // A text that is joined to its option, as in `--message="$x"`, is no word of its own.
  const isJoinedUnknown = words.some((word) => /^(?:--message=|--trailer=|-[a-z]*m.)/.test(word) && unknown.has(word));
  const isUnknown = (text: string | undefined): boolean => text === undefined || unknown.has(text);
  if (paragraphs.length + trailers.length === 0) return undefined;
  const isWhole = paragraphs.length > 0 && !isJoinedUnknown && ![...paragraphs, ...trailers].some(isUnknown);
  const footer = trailers.map((trailer) => trailer.replace(/^([\w-]+)\s*[=:]\s*/, "$1: "));
  if (args.some((arg) => /^(?:--signoff$|-[aeinqv]*s)/.test(arg))) footer.push("Signed-off-by: ");
  const text = [...paragraphs.map((each) => each?.trim() ?? UNKNOWN), footer.join("\n")].filter(Boolean).join("\n\n");
  return { text: paragraphs.length > 0 ? text : `${UNKNOWN}\n\n${text}`, isWhole };
}

const isSpelledOut = (name: string): boolean => !/[$`]/.test(name);

/** The folder that `git worktree add` makes, and its branch if the command shows that. */
export function worktreeAdded({ words, pathsOf }: Command): { path: string; branch: string | undefined } | undefined {
  const [subcommand, verb, ...args] = gitArguments(words);
  if (subcommand !== "worktree" || verb !== "add") return undefined;
  const created = args.find((_, index) => /^-[bB]$/.test(args[index - 1] ?? ""));
  const [folder, start] = args.filter((arg, index) => !arg.startsWith("-") && !/^-[bB]$/.test(args[index - 1] ?? ""));
  const [path] = folder === undefined ? [] : pathsOf(folder);
  if (folder === undefined || path === undefined || path.includes(UNKNOWN)) return undefined;
  const branch = created ?? start ?? posix.basename(folder);
  const isKnown = isSpelledOut(branch) && !args.some((arg) => arg === "-d" || arg === "--detach");
  return { path: path.replace(/(?<=.)\/$/, ""), branch: isKnown ? branch : undefined };
}

/**
 * The branch that a command moves to, if it moves. Null when the trace doesn't show where it ends up.
 * What was `printed`, and the `names` of known branches, settle whether `git checkout x` meant a branch or a path.
 */
export function branchAfter(
  { words }: Command,
  { printed, current, names }: { printed: string; current: string | undefined; names: ReadonlySet<string> },
): string | null | undefined {
  if (programOf(words) === "gh" && words[1] === "pr" && words[2] === "checkout") return null;
  const [subcommand, ...args] = gitArguments(words);
  const operands = args.filter((arg) => arg === "-" || !arg.startsWith("-"));
  if (subcommand === "branch" && args.some((arg) => /^(?:-[mM]|--move)$/.test(arg))) {
    const [name, old = current] = operands.toReversed();
    if (name === undefined || (old !== current && isSpelledOut(old ?? ""))) return undefined;
    return old === current && isSpelledOut(name) ? name : null;
  }
  if (subcommand !== "checkout" && subcommand !== "switch") return undefined;
  const created = args.findIndex((arg) => /^(?:-[qf]*[bBcC]|--create|--force-create|--orphan)$/.test(arg));
  const name = created < 0 ? operands[0] : args[created + 1];
  if (name === undefined) return undefined;
  const tracks = args.some((arg) => arg === "-t" || arg === "--track");
  const isShown = printed.includes(`branch '${name}'`) || printed.includes(`Already on '${name}'`);
  if (created < 0 && subcommand === "checkout" && !isShown && !tracks) {
    if (args.some((arg) => /^(?:--|-p|--patch|--ours|--theirs)$/.test(arg)) || operands.length > 1) return undefined;
    if (name !== "-" && !names.has(name))
      return /^\.|\/$|\*|\.[A-Za-z]\w*$/.test(name) || /^Updated \d+ path/m.test(printed) ? undefined : null;
  }
  if (args.includes("--detach") || !isSpelledOut(name)) return null;
  return created < 0 && tracks ? name.replace(/^[^/]*\//, "") : name;
}
