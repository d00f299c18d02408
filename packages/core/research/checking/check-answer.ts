import { bareLines, oneLine, overlap, shorten } from "#core/text";
import type { Claim, Unverified } from "./claim.js";
import { faultIn, inventionIn, unsupportedWordsIn } from "./support.js";
import { bareWords, HEADING_WORDS, sentencesIn } from "./words.js";

const REFERENCE = /\s*\[\^?(\d{1,3}(?:\s*[,–-]\s*\d{1,3})*)\]/g;
/** The model was given no source to cite, so any that it writes is its own. */
const OWN_CITATION = /\s*\[(?:Source:[^\]]{0,600}|n)\]/gi;
const MOST_LINES = 80;
const HEADING = /^(?:#{1,6} +([^[]{1,80}?)|\*\*([^*[.]{1,60})\*\*:?|([\p{L} -]{1,30}):)$/u;
const LEAD =
  /^(?<mark>(?:[-*+]|\d{1,2}[.)]) +)?(?<label>\*\*[^*[]{1,30}(?::\*\*|\*\*:) +|\p{Lu}[\p{L};-]+(?: \p{L}+){0,2}: +)?/u;

export interface Sentence {
  text: string;
  /** Indexes into the list of claims. */
  claims: number[];
  /** It leans on the words of the question, so no source says it. */
  isConclusion?: boolean;
}

export type AnswerLine = { heading: string } | { lead: string; sentences: Sentence[] };

export interface CheckedAnswer {
  lines: AnswerLine[];
  unverified: Unverified[];
}

export interface AnswerSources {
  question: string;
  claims: readonly Claim[];
  /** The indexes of the counter-arguments. */
  against: readonly number[];
  /** The team's writing instructions. A phrase that they put in quotation marks needs no source. */
  instructions: string;
}

/** Keeps a written answer's layout. A sentence that its claims don't support is replaced by those claims. */
export function checkAnswer(reply: string, sources: AnswerSources): CheckedAnswer {
  const { question, claims, against, instructions } = sources;
  const phrases = [...instructions.matchAll(/["“]([^"“”\n]+)["”]/g)].map(([phrase]) => bareWords(phrase));
  const labelWords = [...HEADING_WORDS, ...phrases, question, ...claims.map(({ text }) => text)].join(" ");
  const isLabel = (text: string): boolean =>
    !inventionIn(text, "") && unsupportedWordsIn(text, labelWords).length === 0;
  const unverified: Unverified[] = [];
  const said = new Set<string>();
  const isNew = ({ text }: Sentence): boolean => !said.has(bareWords(text)) && !!said.add(bareWords(text));
  let isCounter = false;

  function check(written: string): Sentence[] {
    const text = oneLine(written.replace(REFERENCE, "").replace(OWN_CITATION, ""));
    if (!/\p{L}/u.test(text)) return [];
    if (/^(?:yes|no)\W*$/i.test(text) || (text.includes(" ") && phrases.some((each) => each.includes(bareWords(text)))))
      return inventionIn(text, instructions) ? [] : [{ text, claims: [] }];
    const numbers = numbersIn(written);
    const usable = claims
      .map((claim, index) => ({ claim, index, share: overlap(text, `${claim.text} ${claim.quote}`) }))
      .filter(({ index, share }) => share > 0 && (!isCounter || against.includes(index)));
    const cited = usable.filter(({ index }) => numbers.includes(index + 1));
    const closest = usable.toSorted((a, b) => b.share - a.share).slice(0, 1);
    // A wrong or missing number is repaired if one claim does support the sentence.
    const tries = [cited, closest].filter((each) => each.length > 0);
    const faults = tries.map((each) =>
      faultIn(text, {
        passage: each
          .map(({ claim }) => (claim.text.includes(claim.quote) ? claim.text.replace(":", "") : claim.quote))
          .join(". "),
        context: [question, ...each.flatMap(({ claim }) => [claim.title, claim.text])].join(". "),
      }),
    );
    const supporting = tries[faults.indexOf(undefined)];
    if (supporting) {
      const known = supporting.map(({ claim }) => `${claim.title} ${claim.text} ${claim.quote}`).join(" ");
      return [
        {
          text,
          claims: supporting.map(({ index }) => index),
          isConclusion: unsupportedWordsIn(text, known).length > 0,
        },
      ];
    }
    unverified.push({ text: shorten(text, 500), source: null, reason: faults[0]?.reason ?? "it rests on no claim" });
    return cited.map(({ claim, index }) => ({ text: claim.text, claims: [index] }));
  }

  const lines = bareLines(reply)
    .map(oneLine)
    .filter(Boolean)
    .slice(0, MOST_LINES)
    .flatMap((line): AnswerLine[] => {
      const heading = HEADING.exec(line)?.slice(1).find(Boolean)?.replace(/:$/, "");
      if (heading !== undefined) {
        isCounter = /^counter/i.test(heading);
        return isLabel(heading) ? [{ heading }] : [];
      }
      const { mark = "", label = "" } = LEAD.exec(line)?.groups ?? {};
      const lead = mark + (isLabel(label) ? label : "");
      // A table's row can't stand without its head, so its cells are run together.
      const body = line
        .slice(lead.length)
        .replace(/^[#>| ]+|[| ]+$/g, "")
        .replaceAll(" | ", ": ");
      const sentences = citedSentencesIn(body).flatMap(check).filter(isNew);
      return sentences.length > 0 ? [{ lead, sentences }] : [];
    });
  const isEmptySection = (line: AnswerLine, index: number): boolean =>
    "heading" in line && "heading" in (lines[index + 1] ?? line);
  const kept = lines.filter((line, index) => !isEmptySection(line, index));
  const hasClaim = kept.some((line) => "lead" in line && line.sentences.some((each) => each.claims.length > 0));
  return { lines: hasClaim ? kept : [], unverified };
}

/** A number after the full stop belongs to the sentence before it, and ends it whatever follows. */
function citedSentencesIn(text: string): string[] {
  return text
    .replace(/([.!?]\**)((?:\s*\[\^?\d[\d, –-]*\])+)\.?/g, "$2$1")
    .split(/(?<=\][.!?]\*{0,2})\s+/)
    .flatMap(sentencesIn)
    .map((sentence) => (sentence.split("**").length % 2 === 0 ? sentence.replaceAll("**", "") : sentence));
}

function numbersIn(sentence: string): number[] {
  return [...sentence.matchAll(REFERENCE)].flatMap(([, list = ""]) =>
    list.split(",").flatMap((range) => {
      const [from = 0, to = from] = range.split(/[–-]/).map(Number);
      return Array.from({ length: Math.max(0, to - from + 1) }, (_, step) => from + step);
    }),
  );
}
