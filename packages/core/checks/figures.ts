import { CITATION, sentencesOf } from "./sentences.js";

const MONTH_NAME = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;

/** A sentence, list item or table row that states a figure. */
export interface Claim {
  figure: string;
  sourced: boolean;
  dated: boolean;
}

const URL = /https?:\/\/[^\s\])>]*[^\s\])>.,;]/g;
const ATTRIBUTION = /\b(?:[Aa]ccording to|reported by|[Pp]ublished by) (?:the )?\p{Lu}/u;
const TEMPLATE_WORDS = /sources?:|\b(?:name|url|yyyy-mm-dd|unknown|none|n\/a|tbd|todo)\b/gi;
const YEAR = String.raw`(?:19|20)\d\d`;
const YEARS = String.raw`${YEAR}(?:(?:[-–]|, | and | or | to )${YEAR})*\b(?![,.]\d|%)`;
const ORDINAL = String.raw`\d\d?(?:st|nd|rd|th)?`;
const DATE = new RegExp(
  [
    String.raw`\b${YEAR}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?:T[\d:.]+Z?)?\b`,
    String.raw`\b${YEAR}/\d\d?/\d\d?\b`,
    String.raw`\b\d\d?[/.]\d\d?[/.]${YEAR}\b`,
    String.raw`\b(?:${ORDINAL} )?${MONTH_NAME}(?: ${ORDINAL})?,? ${YEAR}\b`,
    String.raw`\b(?:Q[1-4]|H[12]|FY|as of|in) ?${YEARS}`,
  ].join("|"),
  "gi",
);
// Digits that name or place something and claim nothing: times, days, years, versions, references.
const NOT_A_FIGURE = new RegExp(
  [
    String.raw`\b\d\d?:\d\d(?::\d\d)?\b|\b\d\d? ?[ap]\.?m\b`,
    String.raw`\b${ORDINAL} ${MONTH_NAME}|\b${MONTH_NAME} ${ORDINAL}\b(?![,.]?\d|%)`,
    String.raw`\b\d+(?:\.\d+){2,}\b`,
    String.raw`\b(?:version|step|section|figure|table|page|chapter|part|phase|top|no\.) \d+(?:\.\d+)?\b(?!%)`,
    String.raw`(?:\b(?:since|by|until|from|between|during|before|after|the|for|early|late|mid)[ -]|\()${YEARS}`,
    String.raw`\[\^?\d+\]|#\d+`,
  ].join("|"),
  "gi",
);
// A small number right after a name, as in Python 3.12. A capital that only opens the sentence makes no name.
const SMALL = String.raw`\d\d?(?:\.\d+)?(?![\p{L}\d%]|[,.]\d| [mb]illion| percent)`;
const NAMED_VERSION = new RegExp(
  String.raw`(?<=[\p{Ll},] )\p{Lu}\p{L}{1,30} ${SMALL}|\p{Lu}\p{L}{1,30} ${SMALL}(?= (?:is|was|has|and)\b)`,
  "gu",
);
const UNIT = "[kmbx]|bn|[mb]illion|ms|s|secs?|mins?|h|hrs?|[kmgt]b|km|kg";
const FIGURE = new RegExp(
  String.raw`(?<![\p{L}\d_.,/]|(?<!\b(?:sub|over|under))-(?<=\p{L}-))[$€£¥]?\d(?:[\d,.]*\d)?(?:%|(?:${UNIT})\b)?\+?(?![\p{L}\d])`,
  "iu",
);

export function findClaims(output: string): Claim[] {
  return sentencesOf(output).flatMap((sentence) => {
    const words = [CITATION, URL, DATE, NAMED_VERSION, NOT_A_FIGURE].reduce(
      (rest, pattern) => rest.replace(pattern, " "),
      sentence,
    );
    const figure = FIGURE.exec(words)?.[0];
    if (figure === undefined) return [];
    const cited = sentence.match(CITATION)?.some((citation) => /\p{L}/u.test(citation.replace(TEMPLATE_WORDS, "")));
    const sourced = cited === true || sentence.search(URL) >= 0 || ATTRIBUTION.test(sentence);
    return [{ figure, sourced, dated: sentence.replace(URL, " ").search(DATE) >= 0 }];
  });
}
