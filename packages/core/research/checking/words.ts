import { overlap, topicsOf } from "#core/text";

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** They join or attribute statements, and add nothing to them. */
export const NEUTRAL = words(
  `according additionally although another anyway besides both despite finally first furthermore gives hand however
  instead itself meanwhile moreover notes overall puts reported reports said says second short source sources states
  still such summary therefore though thus whereas whether while yes yet via within per its called
  disagree differ differs claims documentation docs am has having make makes can't cannot doesn't isn't aren't won't`,
);

/** Too common to tell what a text is about, and yet each can change what it says. */
export const LOADED = words("after all always before every more must never off one only over some very");

/** A statement may not leave one of these out of the clause that it repeats. */
export const HEDGE =
  /\b(?:up to|at (?:least|most)|may|might|could|allegedly|reportedly|estimated|expected|planned|if|unless|except|only|until|sometimes)\b/gi;

export const NEGATION = /\b(?:not|no|never|cannot|without|none|neither|nor|except|unless|unable|zero)\b|n['’]t\b/i;

export const HEADING_WORDS = words(
  `answer argument arguments background bottom caveat caveats conclusion cons context counter details direct disagreement
  disagreements dr evidence finding findings key limitations limits line main next overview points pros recommendation
  result results risks side steps takeaway takeaways tl verdict`,
);

const SENTENCE_END =
  /(?<=(?<!\b(?:\p{Lu}|e\.g|i\.e|vs|Inc|Ltd|Dr|Mr|Mrs|Ms|St|No|approx))[.!?]["”)*]{0,3})\s+(?=[\p{Lu}\d$€£"“(`*])|(?<=[。！？])/u;
const LINK =
  /\b(?:(?:[a-z][a-z\d+.-]{1,20}:\/\/|www\.|mailto:|javascript:)[^\s<>"\])]*[^\s<>"\]).,;:!?]|(?:[a-z\d-]{1,63}\.){1,5}(?:com|org|net|gov|edu|io|co|ai|dev|info|example|uk|de)\b(?:\/[^\s<>"\])]*[^\s<>"\]).,;:!?])?)/gi;
const CLAUSE_END = /[.,;:!?](?:\s|$)|[()]|\s(?:but|and|while|whereas|although|because|so|[-–—])\s/i;

export function sentencesIn(paragraph: string): string[] {
  return paragraph.split(SENTENCE_END).flatMap((sentence) => sentence.trim() || []);
}

/** Only its letters and digits, with a space around each word. */
export function bareWords(text: string): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\d]+/gu);
  return ` ${words?.join(" ") ?? ""} `;
}

export function linksIn(text: string): string[] {
  return text.match(LINK) ?? [];
}

/** Words with a capital, other than the first of a sentence, and those with digits or a dot inside. */
export function namesIn(text: string): string[] {
  return sentencesIn(text).flatMap((sentence) =>
    [...sentence.matchAll(/\p{L}[\p{L}\d]*(?:[.@]\p{L}[\p{L}\d]+)*/gu)].flatMap(({ 0: word, index }) => {
      const opens = /(?:^|[:"“])[^\p{L}\d]*$/u.test(sentence.slice(Math.max(0, index - 8), index));
      const isName = (opens ? /.\p{Lu}/u : /\p{Lu}/u).test(word) || /^[a-z]+[\d.@]/i.test(word);
      return isName && word.length > 1 ? word : [];
    }),
  );
}

export function clausesOf(text: string): string[] {
  return text.split(CLAUSE_END).filter((clause) => topicsOf(clause).length > 0);
}

/** The clauses of `other` that have most of this one's words, if that is half of them. */
export function closestClauses(clause: string, other: string): string[] {
  const theirs = clausesOf(other);
  const shares = theirs.map((each) => overlap(clause, each));
  const best = Math.max(0.5, ...shares);
  return theirs.filter((_, index) => shares[index] === best);
}

/** Whether a clause of one denies what the most like clause of the other states. English only. */
export function isDeniedBy(text: string, other: string): boolean {
  return clausesOf(text).some((clause) => {
    const closest = closestClauses(clause, other);
    if (closest.length === 0) return NEGATION.test(clause) && !NEGATION.test(other);
    return closest.every((each) => NEGATION.test(each) !== NEGATION.test(clause));
  });
}
