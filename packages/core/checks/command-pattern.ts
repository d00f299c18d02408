import { splitArguments } from "./git-commands.js";
import { programOf } from "./programs.js";

/** Their options are words after one dash, so `-cover` is no bundle that holds `-v`. */
const WITHOUT_BUNDLES = /^(?:find|go|gofmt|java|javac|terraform|tofu|gcc|g\+\+|clang|openssl|ffmpeg|xcodebuild)$/;
const BUNDLE = /^-[A-Za-z]+$/;

/** Whether the command runs the pattern's program with all of its other words, in any order. */
export function fits(pattern: readonly string[], words: readonly string[]): boolean {
  if (programOf(pattern) !== programOf(words)) return false;
  // A pattern that gives a folder means that copy of the program, as in `.venv/bin/python`.
  const path = pattern[0]?.replace(/^\.\//, "") ?? "";
  if (path.includes("/") && words[0] !== path && !words[0]?.endsWith(`/${path}`)) return false;
  return hasArguments(words, pattern.slice(1));
}

/** `-f` is found in `-fu`, `-rf` in `-r -f`, and `--tag next` in `--tag=next`. `--force` is not `--force-with-lease`. */
export function hasArguments(words: readonly string[], wanted: readonly string[]): boolean {
  const { args, texts } = splitArguments(words);
  const letters = WITHOUT_BUNDLES.test(programOf(words)) ? "" : args.filter((arg) => BUNDLE.test(arg)).join("");
  const hasValue = (option: string, value: string): boolean =>
    args.some((arg, index) => arg === `${option}=${value}` || (arg === option && args[index + 1] === value)) ||
    texts.some(([name, text]) => name === option && text === value);
  return wanted.every((word, index) => {
    if (args.includes(word)) return true;
    if (BUNDLE.test(word) && [...word].every((letter) => letters.includes(letter))) return true;
    if (!word.startsWith("-")) return hasValue(wanted[index - 1] ?? "", word);
    const [option = "", ...value] = word.split("=");
    return value.length > 0 ? hasValue(option, value.join("=")) : args.some((arg) => arg.startsWith(`${word}=`));
  });
}
