import type { Assertion } from "#core/checks";
import { oneLine } from "#core/text";

// Splits an instruction into clauses, and makes assertions about the words that it quotes, where those are meant literally.

const ID_WORDS = 3;
const PLACEHOLDER = /<[^<>]+>|\{[^{}]+\}|\[[^\][]+\]|\.{3}|…/g;
const CITATION = /^\[(\w+): .*\]$/;
/** Each one more makes a failing match slower by the length of a line. */
const MAX_PLACEHOLDERS = 2;

export function made(id: string, check: string, type: string, value: Assertion["value"]): Assertion {
  return { id, check, type, value, fix: null };
}

export function placed(place: "opens" | "ends", quotes: readonly string[], isBanned: boolean): Assertion[] {
  const choice = choiceOf(quotes);
  if (choice === undefined) return [];
  // A label has its text after it, to the end of the line.
  const end = quotes.some((quote) => quote.trimEnd().endsWith(":")) ? "[^\\n]*\\s*$" : "\\W*$";
  return [
    made(
      idOf(isBanned ? `never_${place}` : place, quotes[0] ?? ""),
      `Does it ${isBanned ? "never " : ""}${place.slice(0, -1)} with ${either(quotes)}?`,
      isBanned ? "not-regex" : "regex",
      place === "opens" ? `^[\\s*_#>"]*${choice}` : choice + end,
    ),
  ];
}

export function required(quotes: readonly string[]): Assertion[] {
  const [choice, [first = ""]] = [choiceOf(quotes), quotes];
  if (choice === undefined) return [];
  const [id, check] = [idOf("has", first), `Does it say ${either(quotes)}?`];
  return [
    quotes.length > 1 || isTemplate(first)
      ? made(id, check, "regex", choice)
      : made(id, check, "icontains", bare(first)),
  ];
}

export function banned(quote: string): Assertion[] {
  const [id, check, text] = [idOf("no", quote), `Is it free of ${either([quote])}?`, bare(quote)];
  const choice = choiceOf([quote]);
  if (isTemplate(quote)) return choice === undefined ? [] : [made(id, check, "not-regex", choice)];
  // A short word turns up inside longer ones.
  if (!/^[a-z]{1,5}$/i.test(text)) return [made(id, check, "not-icontains", text)];
  const initial = text.charAt(0);
  return [made(id, check, "not-regex", `\\b[${initial.toUpperCase()}${initial.toLowerCase()}]${text.slice(1)}\\b`)];
}

export function idOf(prefix: string, text: string): string {
  const words = (text.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).slice(0, ID_WORDS);
  return [prefix, ...words].join("_").slice(0, 60);
}

function isTemplate(quote: string): boolean {
  return quote.search(PLACEHOLDER) >= 0 || quote.includes("YYYY-MM-DD");
}

function choiceOf(quotes: readonly string[]): string | undefined {
  const patterns = quotes.map(patternOf);
  return patterns.includes(undefined) ? undefined : `(${patterns.join("|")})`;
}

function patternOf(quote: string): string | undefined {
  const label = CITATION.exec(quote)?.[1];
  if (label) return `\\[${label}: [^\\]]+\\]`;
  const literals = bare(quote).split(PLACEHOLDER);
  if (literals.join("").trim() === "" || literals.length > MAX_PLACEHOLDERS + 1) return undefined;
  const pattern = literals.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join(".{1,80}");
  return pattern.replaceAll("YYYY-MM-DD", "\\d{4}-\\d\\d-\\d\\d") + (/\w$/.test(pattern) ? "\\b" : "");
}

/** Whether the closing stop belongs to the quotation or to the sentence around it can't be known. */
function bare(quote: string): string {
  return quote.replace(/(?<=[^.])[.,!]$/, "").trim() || quote;
}

function either(quotes: readonly string[]): string {
  return quotes.map((quote) => `"${quote}"`).join(" or ");
}

const QUOTED = new RegExp(
  [
    String.raw`"([^"\n]{1,200})"`,
    String.raw`“([^”\n]{1,200})”`,
    "`([^`\\n]{1,200})`",
    String.raw`(?<![\p{L}\d])['‘]([^'’\n]{1,200})['’](?![\p{L}\d])`,
    // These are plainly meant to the letter, quoted or not: [Source: name], STATUS: and #tag.
    String.raw`(\[\w{1,30}: [^\][\n]{1,200}\]|(?<=\bwith (?:a |the )?(?:line |word |label )?)\p{Lu}\p{L}{1,30}:|(?<=\s)#\p{L}\w+)`,
  ].join("|"),
  "gu",
);
const SENTENCE_END = /(?<=[.;!])\s+/;
const NEXT_DEMAND =
  /,? (?:and|but) (?=(?:never|don't|do not|no|always|avoid|keep|start|begin|open|end|close|finish|use|include|leave|say|sign)\b)|, (?=(?:never|don't|do not|no)\b)/;
const CONDITION = /\b(?:if|when|whenever|unless|except|where|until|otherwise)\b|^(?:for|in|on|after|before)\b/;

/** Where a quotation stood in a clause's words. */
export const QUOTE = "\ufffc";

export interface Clause {
  /** In lower case, with no closing stop. */
  words: string;
  quotes: string[];
}

/** Takes an instruction apart into the things that it always asks for. What is inside quotes never splits it. */
export function clausesOf(text: string): Clause[] {
  const quotes: string[] = [];
  const masked = text
    .replaceAll(QUOTE, "")
    .replace(/^\s*(?:[-*+]|\d+[.)])\s+/, "")
    .replace(QUOTED, (whole, ...groups: unknown[]) => {
      const inner = groups.find((group) => typeof group === "string") ?? whole;
      quotes.push(inner);
      return /[.!?]$/.test(inner) ? `${QUOTE}\0` : QUOTE;
    })
    // A full stop inside the quotes ends the sentence too, if another follows.
    .replace(/\0(?=\s+\p{Lu})/gu, ".")
    .replace(/\0|\*\*/g, "");
  return oneLine(masked)
    .replaceAll("’", "'")
    .toLowerCase()
    .split(SENTENCE_END)
    .flatMap((sentence) => {
      const clauses = sentence
        .replace(/[.;!]$/, "")
        .split(NEXT_DEMAND)
        .map((words) => ({ words, quotes: quotes.splice(0, words.split(QUOTE).length - 1) }));
      return CONDITION.test(sentence) ? [] : clauses;
    });
}
