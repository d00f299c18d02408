import { bareLines, cellsOf, columnNames, ITEM_MARK, parseMarkdown } from "#core/text";

const NOT_ABBREVIATED = String.raw`(?<!\b(?:\p{Lu}|vs|Inc|Ltd|Dr|Mr|Mrs|Ms|St|approx|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec))`;
const SOURCE = "(?:[Ss]ources?|SOURCES?):";

/** In brackets, or bare up to the end of its sentence. */
export const CITATION = new RegExp(
  [
    String.raw`\[${SOURCE}(?:[^\[\]]|\[[^\]]{0,300}\]){0,600}\]`,
    String.raw`\(${SOURCE}[^)]{0,600}\)`,
    String.raw`\b(?<![Oo]pen[ -])${SOURCE}.*?(?=${NOT_ABBREVIATED}\.\s+\p{Lu}|$)`,
  ].join("|"),
  "gu",
);
const SENTENCE_END = new RegExp(
  String.raw`${NOT_ABBREVIATED}[.!?]["”)]?(?: ?_+(?!_)\.?){0,9}\s+(?=[\p{Lu}\d$€£"“])`,
  "gu",
);
const FOOTNOTE = /^\s*(?:[-*] )?(\[\^?\w+\]):?\s+(\S.*)/;

/** The sentences, items and table rows outside code and headings, each with the citations that cover it. */
export function sentencesOf(output: string): string[] {
  const footnotes = new Map<string, string>();
  const body = bareLines(output).filter((line) => {
    const [, mark, source = ""] = FOOTNOTE.exec(line) ?? [];
    if (mark === undefined || !/\d|\^/.test(mark)) return true;
    footnotes.set(mark, citing(source));
    return false;
  });
  const cited = (passage: string): string =>
    passage.replace(/\[\^?\w+\](?!\()/g, (mark) => footnotes.get(mark) ?? mark);
  return passagesOf(body.join("\n")).map(cited).flatMap(split);
}

function passagesOf(text: string): string[] {
  const { lines, blocks } = parseMarkdown(text);
  // A citation on a line of its own covers the group above it: one passage, or all the rows of a table.
  const groups: string[][] = [];
  for (const { kind, start, end } of blocks.filter((block) => block.kind !== "code" && block.kind !== "heading")) {
    const own = lines.slice(start, end).map((line) => line.replace(/`[^`]*`|\*\*/g, ""));
    const rows = kind === "table" ? own.filter((line) => line.includes("|")) : [];
    if (rows.length > 0) groups.push(tableRows(rows));
    for (const [offset, line] of own.slice(rows.length).entries()) {
      const words = line.replace(ITEM_MARK, "").replace(/^[\s>]+/, "");
      const startsAfresh = offset === 0 || ITEM_MARK.test(line) || /^\p{Lu}[\p{L} ]{0,30}: /u.test(words);
      const continues = !startsAfresh || words.replace(/^[*_]/, "").search(CITATION) === 0;
      groups.push(((continues && groups.pop()) || [""]).map((passage) => joined(passage, words.trim())));
    }
  }
  return groups.flat();
}

/** Avoids `trim` and `join`, which would copy the whole passage for each line. */
function joined(passage: string, words: string): string {
  return passage && words ? `${passage} ${words}` : passage || words;
}

/** A row's cell in a column headed Source is its citation. */
function tableRows([head = "", _rule, ...rows]: readonly string[]): string[] {
  const column = columnNames(cellsOf(head)).findIndex((name) => /^sources?$/.test(name));
  const cited = (row: string): string[] => cellsOf(row).map((cell, index) => (index === column ? citing(cell) : cell));
  return rows.map((row) => `| ${cited(row).join(" | ")} |`);
}

function citing(source: string): string {
  return `[Source: ${source.replace(/[[\]]/g, " ")}]`;
}

/** A full stop inside a citation or after an abbreviation ends no sentence, and a citation belongs to what it follows. */
function split(passage: string): string[] {
  const masked = passage.replace(CITATION, (citation) => "_".repeat(citation.length));
  const ends = [...masked.matchAll(SENTENCE_END)].map((found) => found.index + found[0].length);
  return [0, ...ends].map((start, index) => passage.slice(start, ends[index]));
}
