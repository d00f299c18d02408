import { distance } from "fastest-levenshtein";

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** What is left of a text when case, emphasis, list marks, spacing and a closing full stop are set aside. */
export function gist(text: string): string {
  const unmarked = text
    .normalize("NFKC")
    .replace(/^[ \t]*(?:[-*+]|\d+[.)])[ \t]+/gm, "")
    .replace(/\*\*|__|[`\\]/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');
  return oneLine(unmarked).toLowerCase().replace(/\.$/, "");
}

/** From 0, nothing in common, to 1, the same gist. */
export function similarity(a: string, b: string): number {
  const [left, right] = [gist(a), gist(b)];
  return left === right ? 1 : 1 - distance(left, right) / Math.max(left.length, right.length);
}

/** Whether `line` holds the `original` words, or is still half like them. */
export function isRewording(original: string, line: string): boolean {
  return gist(line).includes(gist(original)) || similarity(original, line) >= 0.5;
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text
    .slice(0, length - 1)
    .replace(/[\ud800-\udbff]$/, "")
    .trimEnd()}…`;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}
