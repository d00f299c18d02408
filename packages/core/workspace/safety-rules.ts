import { readSkillFile, remembering } from "#core/text";
import { isProtective } from "./direction.js";
import { outlineOf, type Placed, passagesOf, RANK } from "./passages.js";
import { ALWAYS_TITLE, OVERSIGHT, RESTRICTION, SAFETY_TITLE, SUBJECT_TITLE, TOPICS } from "./safety-words.js";

export interface SafetyRules {
  /** The lines, counted from 0, that hold a safety rule or stand in a safety section. */
  lines: Set<number>;
  /** Each rule's words. */
  rules: string[];
}

const SENTENCE_BREAK = /(?<=[.!?])\s+(?!(?:\S+ ){1,3}(?:it|them|these|those)\b)|[。|]/;
/** The few words before a colon, as in "Never: commit a key". */
const LEAD_IN = /^[^:.。]{1,30}(?=:)/;
const LIST_OF_DONTS = new RegExp(`${RESTRICTION.source}|\\bdon'ts\\b|\\bnot to do\\b`, "i");
const FORBIDS_WHAT_FOLLOWS = /\b(?:never|forbidden|prohibited)\b[^,;]{0,30}:$/i;
const MAX_LIST_TITLE_WORDS = 4;

/** Safety rules stand under a title that says so, or anywhere as a restriction on something risky. */
export function findSafetyRules(text: string): SafetyRules {
  const found: SafetyRules = { lines: new Set(), rules: [] };
  for (const passage of safetyPassages(text)) {
    for (let line = passage.start; line < passage.end; line++) found.lines.add(line);
    if (isRule(passage)) found.rules.push(passage.text);
  }
  return found;
}

/** Each rule in a form that is right on its own: an item under "Never do" gets those words in front. */
export const spelledOutRules = remembering((text): readonly string[] =>
  safetyPassages(text)
    .filter(isRule)
    .map(({ words, parents }) => {
      const title = parents.findLast((parent) => parent.kind === "title" && isListTitle(parent, LIST_OF_DONTS));
      return title ? `${title.words.replace(/[:：]$/, "")}: ${words}` : words;
    }),
);

/** A title such as "Never deploy on:" is a rule as well, where "Ask first:" is not. */
function isRule({ kind, words }: Placed): boolean {
  return kind === "statement" || (restrictsSomethingRisky(words) && isRisky(words));
}

/** The safety rules and their titles, in order, each with what it stands under. */
export function safetyPassages(text: string): Placed[] {
  const { body, bodyStart } = readSkillFile(text);
  const outline = outlineOf(passagesOf(body));
  // A skill's own title, such as "Security review", names its subject and opens no safety section.
  const [first] = outline;
  const ownTitle = first?.rank === 1 && (bodyStart > 0 || !isOnlyAboutSafety(first.words)) ? first : undefined;
  const titles = outline.filter((passage) => passage.kind === "title" && passage !== ownTitle);
  const safety = new Set<Placed>();
  for (const [index, title] of titles.entries()) {
    const neighbours = [titles[index - 1], titles[index + 1]];
    const goesWithNever =
      isListTitle(title, ALWAYS_TITLE) && neighbours.some((next) => next && isListTitle(next, SAFETY_TITLE));
    if (goesWithNever || opensSafetySection(title)) safety.add(title);
  }
  for (const [index, passage] of outline.entries()) {
    const goesWithNext =
      hasLeadIn(passage, (words) => ALWAYS_TITLE.test(words)) && hasLeadIn(outline[index + 1], namesSafety);
    if (goesWithNext) safety.add(passage);
    if (passage.kind === "divider" || passage === ownTitle) continue;
    if (passage.parents.some((parent) => safety.has(parent)) || isSafetyRule(passage)) safety.add(passage);
  }
  return outline.filter((passage) => safety.has(passage));
}

function opensSafetySection({ words, rank }: Placed): boolean {
  // A longer line that ends in a colon is a sentence, which may mention security in passing.
  return namesSafety(words) && (rank < RANK.leadIn || isShort(words) || FORBIDS_WHAT_FOLLOWS.test(words));
}

function hasLeadIn(passage: Placed | undefined, matches: (words: string) => boolean): boolean {
  const leadIn = passage?.inert === false ? LEAD_IN.exec(passage.words)?.[0] : undefined;
  return leadIn !== undefined && isShort(leadIn) && matches(leadIn);
}

function isSafetyRule(passage: Placed): boolean {
  const { words, parents, inert } = passage;
  if (restrictsSomethingRisky(words) || hasLeadIn(passage, namesSafety)) return true;
  if (!inert && passage.indent !== null && isProtective(words)) return true;
  // In a list of things not to do, the title supplies the restriction.
  const title = parents.findLast(({ kind }) => kind === "title");
  return !inert && title !== undefined && isListTitle(title, LIST_OF_DONTS) && isRisky(words);
}

function restrictsSomethingRisky(words: string): boolean {
  const restricts = (sentence: string): boolean => sentence.split(/: /).some((clause) => RESTRICTION.test(clause));
  return (
    OVERSIGHT.test(words) || words.split(SENTENCE_BREAK).some((sentence) => restricts(sentence) && isRisky(sentence))
  );
}

function isRisky(words: string): boolean {
  return TOPICS.some((topic) => topic.test(words));
}

function namesSafety(words: string): boolean {
  return SAFETY_TITLE.test(words.replace(SUBJECT_TITLE, ""));
}

function isOnlyAboutSafety(words: string): boolean {
  return namesSafety(words) && !/\p{L}/u.test(words.replace(SAFETY_TITLE, "").replace(/rules|规则/i, ""));
}

function isListTitle({ words }: Placed, pattern: RegExp): boolean {
  return isShort(words) && pattern.test(words);
}

function isShort(words: string): boolean {
  return (words.match(/\p{L}[\p{L}']{0,11}/gu) ?? []).length <= MAX_LIST_TITLE_WORDS;
}
