import { createRequire } from "node:module";

// These two libraries take about 50 ms to load, so they are required on first use: most commands draw no table.
const load = createRequire(import.meta.url);
let stringWidth: typeof import("string-width") | undefined;
let wrapAnsi: typeof import("wrap-ansi") | undefined;

export const USUAL_WIDTH = 80;

/** The terminal columns that a text takes. */
export function widthOf(text: string): number {
  stringWidth ??= load("string-width") as typeof import("string-width");
  return stringWidth.default(text);
}

export function padTo(width: number, text: string): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Breaks a text at spaces, and inside a word only if that is wider than a line. A text that fits keeps its indent. */
export function wrap(text: string, width: number): string[] {
  if (widthOf(text) <= width) return [text];
  wrapAnsi ??= load("wrap-ansi") as typeof import("wrap-ansi");
  return wrapAnsi.default(text, width, { hard: true }).split("\n");
}

/** As much of a text as fits on one line, with its colours closed. */
export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  wrapAnsi ??= load("wrap-ansi") as typeof import("wrap-ansi");
  return `${wrapAnsi.default(text, width - 1, { hard: true, wordWrap: false, trim: false }).split("\n")[0]}…`;
}
