import { fitTables } from "./tables.js";
import { USUAL_WIDTH, widthOf } from "./width.js";

/** A screen has 24 lines, and the last is the prompt's. */
const HEIGHT = 23;

/** A list that gives way when the screen is full. */
export interface Section {
  title?: readonly string[];
  /** The lines of each, the most important first. */
  items: readonly (readonly string[])[];
  /** Stands for those that are left out. */
  more?(count: number): string;
}

/** Paragraphs, with as many of their items as fit. The lists take turns, and each shows its first item whatever its length. */
export function onOneScreen(...paragraphs: readonly (Section | readonly string[])[]): string[] {
  const sections = paragraphs.map(
    (each): Section => ("items" in each ? each : { items: each.length > 0 ? [each] : [] }),
  );
  const draw = (counts: readonly number[]): string[] =>
    sections
      .flatMap(({ title = [], items, more }, index) => {
        const shown = items.slice(0, counts[index]);
        const rest = more && shown.length < items.length ? [more(items.length - shown.length)] : [];
        return items.length > 0 ? ["", ...title, ...shown.flat(), ...rest] : [];
      })
      .slice(1);
  let counts = sections.map(() => 1);
  for (let round = 1; round < HEIGHT; round++)
    for (const [index, { items }] of sections.entries()) {
      if (counts[index] !== round || round >= items.length) continue;
      const grown = counts.with(index, round + 1);
      if (heightOf(draw(grown)) <= HEIGHT) counts = grown;
    }
  return draw(counts);
}

function heightOf(lines: readonly string[]): number {
  return fitTables(lines, USUAL_WIDTH).reduce((sum, line) => sum + (Math.ceil(widthOf(line) / USUAL_WIDTH) || 1), 0);
}
