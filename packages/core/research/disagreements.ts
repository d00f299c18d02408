import { type Claim, figuresIn, isAmong, isDeniedBy, NEGATION, namesIn, withoutFigures } from "#core/research/checking";
import { keywordsIn, overlap, topicsOf } from "#core/text";
import type { ResearchContext } from "./context.js";
import { asData, DATA_WARNING, linesOf } from "./replies.js";

/** How much of their wording two claims must share for the model's verdict on them to count. */
const SAME_MATTER = 0.2;
const MOST = 10;

const COMPARER = `You compare claims from different sources. For each two that can't both be true, write one line:
Conflict: <number> and <number>
If there are none, reply NONE.
${DATA_WARNING}`;

/** Indexes into the list of claims. */
export type Pair = [number, number];

export function plainDisagreements(claims: readonly Claim[]): Pair[] {
  return pairsOf(claims, (a, b) => clash(a.text, b.text));
}

/** Those that code can see, and those that the model finds among claims on one matter. */
export async function disagreements(context: ResearchContext, claims: readonly Claim[]): Promise<Pair[]> {
  const possible = pairsOf(claims, (a, b) => isSameMatter(a.text, b.text) && a.quote !== b.quote, Infinity);
  if (possible.length === 0) return [];
  const shown = Object.fromEntries([...new Set(possible.flat())].map((index) => [index + 1, claims[index]?.text]));
  const named = linesOf(await context.ask(COMPARER, asData("Claims", shown)), ["conflict"]).flatMap(
    ({ label, text }) => {
      const numbers = /^\[?(\d+)\]? (?:and|vs\.?) \[?(\d+)\b/.exec(text)?.slice(1) ?? [];
      return label === "" ? [] : String(numbers.map((each) => Number(each) - 1).sort((a, b) => a - b));
    },
  );
  const found = new Set([...plainDisagreements(claims).map(String), ...named]);
  return possible.filter((pair) => found.has(String(pair))).slice(0, MOST);
}

function pairsOf(claims: readonly Claim[], isPair: (a: Claim, b: Claim) => boolean, most = MOST): Pair[] {
  const pairs = claims.flatMap((a, first) =>
    claims.flatMap((b, second): Pair[] =>
      first < second && a.source !== b.source && isPair(a, b) ? [[first, second]] : [],
    ),
  );
  return pairs.slice(0, most);
}

function isSameMatter(a: string, b: string): boolean {
  return Math.min(overlap(a, b), overlap(b, a)) >= SAME_MATTER;
}

/** The same words about something named, but for one figure or a negation. All else takes understanding. */
function clash(a: string, b: string): boolean {
  const wordsOf = (text: string): string => topicsOf(withoutFigures(text).replace(NEGATION, " ")).sort().join();
  if (wordsOf(a) !== wordsOf(b) || !keywordsIn(namesIn(`so ${a}`).join(" ")).length) return false;
  const only = (text: string, other: string): number =>
    figuresIn(text).filter((each) => !isAmong(each, figuresIn(other))).length;
  const differing = [only(a, b), only(b, a)];
  return differing.every((count) => count === 1) || (differing.every((count) => count === 0) && isDeniedBy(a, b));
}
