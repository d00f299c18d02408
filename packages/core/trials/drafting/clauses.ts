import { oneLine } from "#core/text";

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
