import { keywordsIn, stem } from "#core/text";

const LONGEST_WORD = 64;

/** A number keeps its points and commas, and an identifier its underscores. */
export function wordsIn(text: string): string[] {
  return text.match(/v?\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}_]+(?:['’]\p{L}+)?/gu) ?? [];
}

/** A word is found by its stem, better by its exact spelling, and `safeParse` by "safe" and "parse" as well. */
export function termsOf(word: string): string[] {
  if (/^v?\d[\d.,]*$/.test(word)) return [word.replace(/^v|,(?=\d{3})/g, "")];
  if (word.length > LONGEST_WORD && /^\w+$/.test(word)) return [];
  const whole = keywordsIn(word);
  const parts = keywordsIn(word.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " "));
  const exact = word.includes("_") || /^\d/.test(word) ? [word.toLowerCase()] : whole;
  // `stem` keeps six letters, which alone would make one word of "compress" and "comprehend".
  return [...new Set([...[...whole, ...parts].map(stem), ...exact.map((each) => each.replace(/(?<=.{3}[^s])s$/, ""))])];
}
