import { shellQuote } from "#core/text";
import { clipped, columns } from "../screen/tables.js";

export { clipped, columns };

/** Text that a narrow terminal breaks between words, keeping its indent. */
export function prose(...texts: readonly string[]): string[] {
  return columns(texts.map((text) => [text]));
}

export function indent(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.split("\n")).map((line) => line && `  ${line}`);
}

/** The groups that have any lines, with a blank line between them. */
export function paragraphs(...groups: readonly (readonly string[])[]): string[] {
  return groups
    .filter((group) => group.length > 0)
    .flatMap((group) => ["", ...group])
    .slice(1);
}

/** An ISO time to the minute. */
export function when(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}

/** A line to paste into a shell. */
export function commandLine(...args: readonly string[]): string {
  return ["darwin", ...args.map((word) => (/^[\w.:/=-]+$/.test(word) ? word : shellQuote(word)))].join(" ");
}
