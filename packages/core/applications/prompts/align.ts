import { diffArrays } from "diff";

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{M}\p{N}_]`;
/** With what joins the parts of a date, a price or an order's number, so that this year is not taken for a constant. */
const WORD = String.raw`${LETTER}(?:${LETTER}|[-./](?=${LETTER})|(?<=\d)[:,](?=\d)){0,200}`;
/** A `{{variable}}`, a mask, a word, a ruled line, or any other sign. */
const TOKEN = String.raw`\{\{\w{1,64}\}\}|\[[A-Z]{1,10}\]|${WORD}|[-=#]{2,200}|\n|\S`;
/** A longer stretch with no phrase that all the texts have is free text, where a common "the" is chance. */
const LONGEST_VALUE = 10;
const PHRASE = 3;
/** Bounds the diff's time, which grows with the square of this. */
const MAX_EDITS = 600;

interface Token {
  text: string;
  start: number;
  end: number;
}

export function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(new RegExp(TOKEN, "gu")), ({ 0: text, index }) => ({
    text,
    start: index,
    end: index + text.length,
  }));
}

/** The phrase that starts at each token. */
export function phrasesOf(tokens: readonly Token[]): string[] {
  return tokens.slice(PHRASE - 1).map((_, at) =>
    tokens
      .slice(at, at + PHRASE)
      .map(({ text }) => text)
      .join(" "),
  );
}

/**
 * Cuts texts at the same places: before and after each token that they all have. A piece holds each text's part, so
 * joining any one text's parts gives it back.
 */
export function alignTexts(texts: readonly string[]): string[][] {
  const all = withoutFreeText(texts.map(tokensOf));
  const base = all.reduce((shortest, each) => (each.length < shortest.length ? each : shortest));
  const places = all.map((tokens) => placesOf(base, tokens));
  const pieces: string[][] = [];
  let ends = texts.map(() => 0);
  for (const [at, { text }] of base.entries()) {
    const tokens = places.flatMap((each) => each[at] ?? []);
    if (tokens.length < texts.length) continue;
    pieces.push(
      texts.map((each, which) => each.slice(ends[which], tokens[which]?.start)),
      texts.map(() => text),
    );
    ends = tokens.map(({ end }) => end);
  }
  return [...pieces, texts.map((each, which) => each.slice(ends[which]))];
}

function withoutFreeText(texts: readonly Token[][]): Token[][] {
  const phrases = texts.map(phrasesOf);
  const sets = phrases.map((each) => new Set(each));
  return texts.map((tokens, which) => {
    const kept: Token[] = [];
    let [stretch, commonUntil]: [Token[], number] = [[], 0];
    const endStretch = (): void => {
      if (stretch.length <= LONGEST_VALUE) kept.push(...stretch);
      stretch = [];
    };
    for (const [at, token] of tokens.entries()) {
      const phrase = phrases[which]?.[at] ?? "";
      if (sets.every((set) => set.has(phrase))) commonUntil = at + PHRASE;
      if (at >= commonUntil) stretch.push(token);
      else {
        endStretch();
        kept.push(token);
      }
    }
    endStretch();
    return kept;
  });
}

/** For each token of the base, the same token in the other text, if it has it. */
function placesOf(base: readonly Token[], other: readonly Token[]): (Token | undefined)[] {
  const words = (tokens: readonly Token[]): string[] => tokens.map(({ text }) => text);
  let at = 0;
  return (diffArrays(words(base), words(other), { maxEditLength: MAX_EDITS }) ?? []).flatMap(
    ({ added, removed, value }) => {
      if (!added) return value.map(() => (removed ? undefined : other[at++]));
      at += value.length;
      return [];
    },
  );
}
