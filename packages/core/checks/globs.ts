import picomatch from "picomatch";
import type { ShellEdit } from "./shell-edits.js";
import { homeOf, isOutside, UNKNOWN, withBracesOpened } from "./shell-paths.js";

const OPTIONS = { dot: true, windows: false };
/** Web frameworks name folders and files `(group)`, `[id]` and `[[...rest]]`. */
const NAME_IN_BRACKETS = /(?<![@!+*?\\])\([^()|]*\)|(?<=^|\/)\[\[?(?:\.\.\.)?[A-Za-z_]\w+(?:-\w\w+)*\]\]?(?=$|[/.])/g;
const WILD = /[*?…]/;

export const isExclusion = (glob: string): boolean => /^!(?!\()/.test(glob);

export function matcherOf(glob: string, options = {}): (text: string) => boolean {
  const escaped = glob.replace(NAME_IN_BRACKETS, (name) => name.replace(/[()[\].]/g, "\\$&"));
  const matches = picomatch(escaped, { ...OPTIONS, ...options });
  return (text) => matches(text);
}

/** Compares a glob with the files of an edit, whose path may have wildcards and unknown parts. */
export interface PathGlob {
  /** It matches whichever files they are. */
  covers(path: string): boolean;
  /** It matches one of them. Undefined if that depends on what the trace doesn't show. */
  meets(edit: ShellEdit): boolean | undefined;
}

export function pathGlob(written: string): PathGlob {
  const glob = written.replace(/^(?:\.\/)+|^(\$HOME|\$\{HOME\})/, (_, home) => (home ? "~" : "")).replace(/\/$/, "/**");
  const matches = matcherOf(glob);
  const shapes = shapesOf(glob);
  const formOf = (path: string): string => (glob.startsWith("~") ? path.replace(homeOf(path) ?? "~", "~") : path);
  const isOnSameSide = (path: string): boolean => isOutside(glob) === isOutside(path);
  const covers = (given: string): boolean => {
    const path = formOf(given);
    if (path.startsWith(UNKNOWN) || !isOnSameSide(path)) return false;
    if (!WILD.test(path)) return matches(path);
    // A wildcard of the glob matches a star, and nothing else in it does.
    return [path.replaceAll("**/", "").replaceAll(UNKNOWN, "*"), path.replace(/\*\*|…/g, "*/*")].every(matches);
  };
  const meets = ({ path: given, folder }: ShellEdit): boolean | undefined => {
    if (covers(given)) return true;
    const path = formOf(given);
    if (!WILD.test(path) && folder === undefined) return false;
    if (!path.startsWith(UNKNOWN) && !isOnSameSide(path)) return false;
    const inside = path === "." ? "**" : `${path}/**`;
    if (!path.includes(UNKNOWN)) {
      // The command aims at a name that the glob spells out. The shell's wildcards pass over a leading dot.
      const isAimedAt = matcherOf(path, { dot: false });
      const named = (shape: string): string[] =>
        shape.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
      const names = (folder === "removed" ? shapes.flatMap(named) : shapes).filter((name) => !name.includes("*"));
      if (names.some(isAimedAt)) return true;
    }
    const reached = (folder === undefined ? [path] : [path, inside]).flatMap(shapesOf);
    return reached.some((each) => shapes.some((shape) => overlap(each, shape))) ? undefined : false;
  };
  return { covers, meets };
}

/** Patterns whose only wildcards are `*` and `**`, and which together match at least what the glob does. */
export function shapesOf(glob: string): string[] {
  const plain = glob
    .replace(
      new RegExp(`(${NAME_IN_BRACKETS.source})|[@!+*?]?\\([^()]*\\)|\\[[^\\]]*\\]|\\?`, "g"),
      (_, name) => name ?? "*",
    )
    .replaceAll("\\", "");
  return withBracesOpened(plain.replaceAll("**/", "{,**/}")).map((shape) => shape.replaceAll(UNKNOWN, "**"));
}

/** Whether some path fits both shapes. */
function overlap(first: string, second: string): boolean {
  const [a = [], b = []] = [first, second].map((shape) => shape.match(/\*\*+|./gs) ?? []);
  const isStar = (token = ""): boolean => token.startsWith("*");
  const takes = (star = "", token = ""): boolean => isStar(star) && (star !== "*" || token !== "/");
  // Whether the first i tokens of a and the first j of b can have been used on the same text.
  let above: boolean[] = [];
  for (let i = 0; i <= a.length; i++) {
    const row: boolean[] = [];
    for (let j = 0; j <= b.length; j++)
      row[j] =
        i + j === 0 ||
        (!!above[j - 1] && a[i - 1] === b[j - 1]) ||
        (!!above[j] && (isStar(a[i - 1]) || takes(b[j], a[i - 1]))) ||
        (!!row[j - 1] && (isStar(b[j - 1]) || takes(a[i], b[j - 1])));
    above = row;
  }
  return above[b.length] === true;
}
