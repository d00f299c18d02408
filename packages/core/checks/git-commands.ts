import { afterOptions, programOf } from "./programs.js";
import type { Command } from "./shell.js";

/** The subcommand and its arguments. Empty for another program. */
export function gitArguments(words: readonly string[]): string[] {
  return programOf(words) === "git" ? afterOptions(words.slice(1), "-C -c --git-dir --work-tree --namespace") : [];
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

/** The message of a `git commit`. Undefined where the script doesn't spell all of it out. */
export function commitMessage({ words, input }: Command, unknown: ReadonlySet<string>): string | undefined {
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
  if (paragraphs.length === 0 || isJoinedUnknown || [...paragraphs, ...trailers].some(isUnknown)) return undefined;
  const footer = trailers.map((trailer) => trailer.replace(/^([\w-]+)\s*[=:]\s*/, "$1: "));
  if (args.some((arg) => /^(?:--signoff$|-[aeinqv]*s)/.test(arg))) footer.push("Signed-off-by: ");
  return [...paragraphs.map((text) => text?.trim()), footer.join("\n")].filter(Boolean).join("\n\n");
}

/**
 * The branch that a command moves to, if it moves. Null when it doesn't name the branch.
 * `printed` settles whether `git checkout x` meant a branch or a file.
 */
export function branchAfter({ words }: Command, printed: string): string | null | undefined {
  if (programOf(words) === "gh" && words[1] === "pr" && words[2] === "checkout") return null;
  const [subcommand, ...args] = gitArguments(words);
  if (subcommand !== "checkout" && subcommand !== "switch") return undefined;
  const created = args.findIndex((arg) => /^(?:-[qf]*[bBcC]|--create|--force-create|--orphan)$/.test(arg));
  const operands = args.filter((arg) => arg === "-" || !arg.startsWith("-"));
  const name = created < 0 ? operands[0] : args[created + 1];
  if (name === undefined) return undefined;
  if (created < 0 && subcommand === "checkout" && !printed.includes(`branch '${name}'`)) {
    const isOfFiles = args.some((arg) => /^(?:--|-p|--patch|--ours|--theirs)$/.test(arg)) || operands.length > 1;
    if (isOfFiles || /^\.|\/$|\*|\.[A-Za-z]\w*$/.test(name) || /^Updated \d+ path/m.test(printed)) return undefined;
  }
  if (args.includes("--detach") || /[$`]/.test(name)) return null;
  return created < 0 && args.some((arg) => arg === "-t" || arg === "--track") ? name.replace(/^[^/]*\//, "") : name;
}
