import type { Assertion } from "#core/checks";

// The assertions about words that an instruction quotes. Each gives nothing for words that it can't take to the letter.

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
