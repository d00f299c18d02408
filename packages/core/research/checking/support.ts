import { keywordsIn, overlap, shorten, stem, topicsOf } from "#core/text";
import { figuresIn, isAmong, withoutFigures } from "./figures.js";
import { bareWords, clausesOf, closestClauses, HEDGE, isDeniedBy, LOADED, linksIn, NEUTRAL, namesIn } from "./words.js";

/** The share of a statement's keywords that must come from the passage, and not from its context. */
const LEAST_FROM_PASSAGE = 1 / 3;

export interface Support {
  passage: string;
  /** What says who or what the passage is about, such as its heading and its page's title. */
  context: string;
}

export interface Fault {
  reason: string;
  /** It may be a fair paraphrase, which code has no way to tell. */
  isWording?: boolean;
}

/**
 * Why the passage does not support the statement. Code can't tell a synonym from an opposite, so a statement may
 * shorten and rearrange its passage, and may bring in no word of its own.
 */
export function faultIn(text: string, { passage, context }: Support): Fault | undefined {
  const known = `${passage} ${context}`;
  const invention = inventionIn(text, passage) ?? unsupportedNameIn(text, known);
  if (invention) return { reason: `it has ${invention}, which is not in the passage` };
  if (isDeniedBy(text, passage)) return { reason: "the passage says the opposite" };
  if (movesAFigure(text, passage)) return { reason: "the passage gives that figure for something else" };
  const unsupported = unsupportedWordsIn(text, known);
  if (unsupported.length > 0) return reworded(`the passage does not say ${unsupported.slice(0, 6).join(", ")}`);
  const stated = keywordsIn(text).filter((word) => !NEUTRAL.has(word));
  if (overlap(stated.join(" "), passage) < LEAST_FROM_PASSAGE) return reworded("the passage does not say this");
  const hedge = droppedHedgeIn(text, passage);
  return hedge === undefined ? undefined : reworded(`it leaves out the passage's "${hedge}"`);
}

function reworded(reason: string): Fault {
  return { reason: shorten(reason, 200), isWording: true };
}

/** A link, a figure or a quotation that `text` has and `passage` has not, in words. */
export function inventionIn(text: string, passage: string): string | undefined {
  const links = linksIn(passage).flatMap((link) => [link, URL.canParse(link) ? new URL(link).host : link]);
  if (linksIn(text).some((link) => !links.includes(link))) return "a link";
  const known = figuresIn(passage);
  const figure = figuresIn(text).find((each) => !isAmong(each, known));
  if (figure) return `the figure ${shorten(figure.written, 40)}`;
  const quotations = [...text.matchAll(/["“«]([^"“”«»]+)["”»]|(?<!\S)['‘](.+?)['’](?![\p{L}\d])/gu)];
  const words = bareWords(passage);
  return quotations.some(([quoted]) => !words.includes(bareWords(quoted).trimEnd())) ? "a quotation" : undefined;
}

export function unsupportedNameIn(text: string, known: string): string | undefined {
  const words = bareWords(known);
  const name = namesIn(text).find((each) => !words.includes(bareWords(each).replace(/s? $/, "")));
  return name && `the name ${shorten(name, 40)}`;
}

export function unsupportedWordsIn(text: string, known: string): string[] {
  const [topics, plain] = [new Set(topicsOf(known)), bareWords(known)];
  const own = withoutFigures(text);
  const keywords = keywordsIn(own).filter((word) => !NEUTRAL.has(word) && !topics.has(stem(word)));
  const loaded = bareWords(own.replace(/\bone (?:source|report)\b|['’]\p{L}+/giu, ""))
    .split(" ")
    .filter((word) => (LOADED.has(word) || /^[b-hj-z]$/.test(word)) && !plain.includes(` ${word} `));
  return [...new Set([...keywords, ...loaded])];
}

/** As in "360 cars", where the passage has 120 cars and 360 passengers. */
function movesAFigure(text: string, passage: string): boolean {
  const theirs = figuresIn(passage);
  return figuresIn(text).some(({ value, counts }) => {
    const alike = theirs.filter((each) => counts !== null && each.counts === counts);
    return alike.length > 0 && !alike.some((each) => each.value === value);
  });
}

function droppedHedgeIn(text: string, passage: string): string | undefined {
  const words = bareWords(text);
  return clausesOf(text)
    .flatMap((clause) => closestClauses(clause, passage).slice(0, 1))
    .flatMap((clause) => clause.match(HEDGE) ?? [])
    .find((hedge) => !words.includes(bareWords(hedge)));
}
