import { opensWithVerb } from "./advice.js";
import type { Frame } from "./frame.js";
import { bare, opening, wordCount } from "./phrases.js";
import type { Stance } from "./stance.js";

/** A longer text says for itself what it is about. */
const SHORT = 10;

const NEGATION = opening(
  `never, don['’]?t, do not, avoid, stop \\p{L}+ing, under no, nie, niemals, nicht, keine?, ne, jamais, nunca, não, не, никогда`,
);
const UNSPACED_NEGATION = /^(?:不要|不得|禁止|避免|切勿|别)|(?:ない(?:こと)?|禁止|금지|말 것)$/;
const FORBIDS = /^(?:\S+ ){0,4}(?:must|should|may)(?: not|n['’]t| never)\b/i;
const OWN_LABEL = /^(?:\*\*[^*]{1,60}(?:\*\*:|:\*\*)|[^:.]{1,30}:) /;
const OWN_SIDE = /^(?:[✅✓✔]|\*{0,2}(?:do|instead|good|always)\*{0,2}:|\*{0,2}instead,)/iu;

/** A "not" further in, as in "Edit files that you don't own", is part of what is banned. */
function takesOwnSide(text: string, ban: Stance & { kind: "ban" }): boolean {
  const negates = (words: string): boolean =>
    NEGATION.test(words) ||
    UNSPACED_NEGATION.test(words) ||
    // "No tests" is an anti-pattern's name, and "No force pushes" a ban.
    (ban.command !== null && /^no /i.test(words)) ||
    (FORBIDS.test(words) && !opensWithVerb(words));
  // Such lists often hold the cure too. "Always using a mock" is none.
  const cure = /^(?:always|make sure to|be sure to|remember to) (.*)|^([^.,;:—–]* instead)\.?$/i.exec(
    text.slice(0, 200),
  );
  return (
    OWN_SIDE.test(text) ||
    opensWithVerb(cure?.[1] ?? cure?.[2] ?? "") ||
    negates(bare(text)) ||
    negates(bare(text.replace(OWN_LABEL, "")))
  );
}

/** The text as it must read once it is away from the heading that bans it. */
export function withBan(text: string, { stance }: Frame): string {
  if (stance?.kind !== "ban" || takesOwnSide(text, stance)) return text;
  const joins = stance.command !== null && /^\p{L}\p{Ll}/u.test(text) && opensWithVerb(text) && !OWN_LABEL.test(text);
  return joins ? `${stance.command} ${text.charAt(0).toLowerCase()}${text.slice(1)}` : `${stance.label}: ${text}`;
}

/** `written` is the text before any ban was put on it. */
export function withTopic(text: string, { topic }: Frame, written = text): string {
  if (topic === null || wordCount(written) > SHORT || (written.startsWith("**") && OWN_LABEL.test(written)))
    return text;
  const spaced = (words: string): string => ` ${bare(words).toLowerCase()} `;
  return spaced(written).includes(spaced(topic)) ? text : `${topic}: ${text}`;
}
