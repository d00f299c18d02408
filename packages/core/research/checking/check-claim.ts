import { overlap } from "#core/text";
import { figuresIn } from "./figures.js";
import type { Passage } from "./passages.js";
import { type Fault, faultIn } from "./support.js";
import { bareWords } from "./words.js";

const FEWEST_WORDS = 4;
/** A quote with this much in common with a span of the page is taken for a miscopy of it. */
const MISCOPIED = 0.7;
const CANDIDATES = 3;

/** What a model says that a page says. */
export interface Statement {
  text: string;
  quote: string | null;
}

export interface Checked {
  verified?: { text: string; quote: string };
  /** Why the model's own words were refused. */
  fault?: Fault;
}

interface Span {
  quote: string;
  /** With the words that lead into it, if it is an item of a list. */
  whole: string;
  passage: Passage;
}

/**
 * Finds the sentences that a statement rests on, even where its quote is miscopied or missing. What is kept is the page's
 * own text, in whole sentences, because trimming or reordering can reverse it. The model's wording stands only if it is
 * the same but for a name from the context in place of "it".
 */
export function checkStatement({ text, quote }: Statement, title: string, passages: readonly Passage[]): Checked {
  const spans = passages.flatMap(spansOf);
  const quoted = locate(quote ?? text, spans);
  const alike = spans
    .map((span) => ({ span, share: overlap(text, span.whole) }))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share || a.span.quote.length - b.span.quote.length)
    .slice(0, CANDIDATES);
  const faults: Fault[] = [];
  for (const span of [...(quoted ? [quoted] : []), ...alike.map((each) => each.span)]) {
    const fault = faultOn(span, text, title);
    if (fault === undefined)
      return {
        verified: { text: namesItsSubject(text, span.whole) ? text : span.whole, quote: quoteOf(span) },
      };
    faults.push(fault);
  }
  const [fault = { reason: "the source does not say this" }] = faults;
  if (quoted) return { verified: { text: quoted.whole, quote: quoteOf(quoted) }, fault };
  return { fault: quote === null ? fault : { reason: "its quote is not in the source" } };
}

function faultOn({ quote, whole, passage }: Span, text: string, title: string): Fault | undefined {
  if (!isSubstantial(text) || /[?:]$/.test(text)) return { reason: "it states nothing", isWording: true };
  const before = passage.sentences.join(" ").split(quote)[0];
  return faultIn(text, { passage: whole.replace(":", ""), context: `${title}. ${passage.heading}. ${before}` });
}

function namesItsSubject(text: string, whole: string): boolean {
  const [pronoun] = /^(?:It|They|He|She)\b/.exec(whole) ?? [];
  return pronoun !== undefined && bareWords(text).endsWith(bareWords(whole.slice(pronoun.length)));
}

function quoteOf({ quote, passage: { lead } }: Span): string {
  return figuresIn(lead).length > 0 ? `${lead} … ${quote}` : quote;
}

/** Every run of sentences, shortest first. */
function spansOf(passage: Passage): Span[] {
  const { sentences, lead, joiner } = passage;
  return sentences
    .flatMap((_, from) => sentences.slice(from).map((__, more) => sentences.slice(from, from + more + 1)))
    .sort((a, b) => a.length - b.length)
    .map((run) => ({ quote: run.join(joiner), whole: `${lead} ${run.join(joiner)}`.trim(), passage }))
    .filter(({ whole }) => isSubstantial(whole) && !/[?:]$/.test(whole));
}

function locate(quote: string, spans: readonly Span[]): Span | undefined {
  const words = bareWords(quote);
  if (words.trim().length < 10) return undefined;
  return (
    spans.find((each) => bareWords(each.whole).includes(words)) ??
    spans.find((each) => Math.min(overlap(quote, each.whole), overlap(each.quote, quote)) >= MISCOPIED)
  );
}

/** Scripts with no spaces are measured by length. */
function isSubstantial(text: string): boolean {
  const words = bareWords(text).trim();
  return (
    words.split(" ").length >= FEWEST_WORDS || /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Thai}]{6}/u.test(words)
  );
}
