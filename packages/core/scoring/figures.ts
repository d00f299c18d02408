import { parseMarkdown } from "../text/markdown.js";
import { MONTH_NAME } from "../workspace/formats/dates.js";

/** A sentence, list item or table row that states a figure. */
export interface Claim {
  figure: string;
  sourced: boolean;
  dated: boolean;
}

const CITATION = /\[Sources?:(?:[^[\]]|\[[^\]]{0,300}\]){0,600}\]|\(Sources?:[^)]{0,600}\)|\bSources?:.*/gi;
const URL = /https?:\/\/[^\s\])>]*[^\s\])>.,;]/g;
const ATTRIBUTION = /\b(?:[Aa]ccording to|reported by|[Pp]ublished by) (?:the )?\p{Lu}/u;
const TEMPLATE_WORDS = /sources?:|\b(?:name|url|yyyy-mm-dd|unknown|none|n\/a|tbd|todo)\b/gi;
const YEAR = String.raw`(?:19|20)\d\d`;
const ORDINAL = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = new RegExp(
  [
    String.raw`\b${YEAR}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?:T[\d:.]+Z?)?\b`,
    String.raw`\b${YEAR}/\d\d?/\d\d?\b`,
    String.raw`\b\d\d?[/.]\d\d?[/.]${YEAR}\b`,
    String.raw`\b(?:${ORDINAL} )?${MONTH_NAME}(?: ${ORDINAL})?,? ${YEAR}\b`,
    String.raw`\b(?:Q[1-4]|H[12]|FY|as of|in) ?${YEAR}\b`,
  ].join("|"),
  "gi",
);
// Digits that name or place something and claim nothing: times, days, years, versions, references.
const NOT_A_FIGURE = new RegExp(
  [
    String.raw`\b\d\d?:\d\d(?::\d\d)?\b`,
    String.raw`\b${ORDINAL} ${MONTH_NAME}|\b${MONTH_NAME} ${ORDINAL}\b(?![,.]?\d|%)`,
    String.raw`\b\d+(?:\.\d+){2,}\b`,
    String.raw`\b(?:version|step|section|figure|table|page|chapter|part|phase|no\.) \d+(?:\.\d+)?\b`,
    String.raw`\b(?:since|by|until|from|during|the|for|early|late|mid)[ -]${YEAR}\b|(?<![$€£¥.,])\b${YEAR}\b(?! ?[\p{L}%+]|[.,]\d)`,
    String.raw`\[\^?\d+\]|#\d+`,
  ].join("|"),
  "giu",
);
const FIGURE =
  /(?<![\p{L}\d_.,/]|\p{L}-)[$€£¥]?\d(?:[\d,.]*\d)?(?:%|[kmbx]\b|bn\b|[mb]illion|ms\b|s\b|[kmgt]b\b)?\+?(?![\p{L}\d])/iu;

export function findClaims(output: string): Claim[] {
  return passagesOf(output)
    .flatMap(sentencesOf)
    .flatMap((sentence) => {
      const words = sentence.replace(CITATION, " ").replace(URL, " ").replace(DATE, " ").replace(NOT_A_FIGURE, " ");
      const figure = FIGURE.exec(words)?.[0];
      if (figure === undefined) return [];
      const cited = sentence.match(CITATION)?.some((citation) => /\p{L}/u.test(citation.replace(TEMPLATE_WORDS, "")));
      const sourced = cited === true || sentence.search(URL) >= 0 || ATTRIBUTION.test(sentence);
      return [{ figure, sourced, dated: sentence.replace(URL, " ").search(DATE) >= 0 }];
    });
}

/** Prose outside code and headings: each item, row or paragraph, with a citation that stands alone below it. */
function passagesOf(output: string): string[] {
  const { lines, blocks } = parseMarkdown(output);
  const passages: string[] = [];
  for (const { kind, start, end } of blocks) {
    if (kind === "code" || kind === "heading") continue;
    for (const [offset, line] of lines.slice(start, end).entries()) {
      const words = line.replace(/^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?/, "").replace(/`[^`]*`|\*\*/g, "");
      const startsAfresh = offset === 0 || kind === "table" || /^\s*(?:[-*+]|\d+[.)])\s/.test(line);
      const continues = passages.length > 0 && (!startsAfresh || /^[[(]?Sources?:/i.test(words));
      passages.push(continues ? `${passages.pop()} ${words}` : words);
    }
  }
  return passages;
}

/** A full stop inside a citation or after an abbreviation ends no sentence, and a citation belongs to what it follows. */
function sentencesOf(passage: string): string[] {
  const masked = passage.replace(CITATION, (citation) => "_".repeat(citation.length));
  const breaks = masked.matchAll(
    /(?<!\b(?:\p{Lu}|vs|Inc|Ltd|Dr|Mr|Mrs|Ms|St|approx|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec))[.!?]["”)]?(?: ?_+\.?)?\s+(?=[\p{Lu}\d$€£"“])/gu,
  );
  const ends = [...breaks].map((found) => found.index + found[0].length);
  return [0, ...ends].map((start, index) => passage.slice(start, ends[index]));
}
