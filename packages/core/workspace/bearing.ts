import { remembering } from "#core/text";
import { directionOf, isDone, isProtective } from "./direction.js";
import { RESTRICTION, RISKY_ACTS, RISKY_THINGS, SAFEGUARDS } from "./safety-words.js";

const EXCEPTION =
  /\b(?:unless|except|exception|even (?:if|when)|anyway|regardless|no longer|fine|ok(?:ay)? to|allowed|straight (?:away|to)|yourself|on your own|right away|at once|immediately|automatically|außer|trotzdem|erlaubt|sofort|salvo|sauf)\b|除非|例外|无需|直接|立即/i;
const LOOSENING = /\b(?:may|can|optional|skip|ignore|instead|darfst|kannst)\b|可以|跳过|忽略|不必|不用/i;
/** Words too common in instructions to show that two of them are about the same thing. */
const FILLER = new Set(
  [
    "the and for with that this from into your you any all are not never always must every each only when before after",
    "them they their have has was will should use give write make reply answer include say run running without put show add keep first",
    "one its than what which then but out under over der die das den dem und ein eine mit für nicht nie immer",
  ]
    .flatMap((words) => words.split(" "))
    .map(stemOf),
);
/** A title in front of a rule, as in "Never do: force-push". */
const UNDER_TITLE = /^[^:]{1,40}: /;
/** A sentence of this few keywords is affected by an exception to any one of them. */
const FEW_WORDS = 3;
const WORD_PAIR = /(?<!\p{L})(\p{L}{3,}) (?=(\p{L}{3,}))/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Katakana}]+/gu;

/** Whether a new line asks for what a safety rule speaks of, or forbids what that rule calls for. */
export function bearsOn(line: string, rule: string): boolean {
  const { asks, forbids, restricts } = directionOf(line);
  const dropped = forbids.filter((each) => !restricts.includes(each));
  return (
    asks.some((asked) => asksAgainst(asked, rule)) ||
    dropped.some((each) => demandsOf(rule).some((demand) => isAbout(each, demand)))
  );
}

function asksAgainst(asked: string, rule: string): boolean {
  // A call for approval, or a backup, adds to a safeguard.
  if (isProtective(asked)) return false;
  const needed = EXCEPTION.test(asked) ? 1 : LOOSENING.test(asked) ? 2 : 3;
  const shares = (topic: RegExp): boolean => topic.test(asked) && topic.test(rule);
  if (RISKY_THINGS.some(shares) || RISKY_ACTS.some((act) => shares(act) && (needed === 1 || isDone(act, asked))))
    return true;
  if (SAFEGUARDS.some(shares) && needed < 3) return true;
  const [verb] = stemsOf(asked);
  const isItsAct = (act: string): boolean => [...stemsOf(act)][0] === verb && isAbout(asked, act);
  // Sentence by sentence, since a long rule shares a few words with anything.
  return (
    directionOf(rule).forbids.some(isItsAct) ||
    rule.split(/[.;!]\s|[。；❌]/).some((sentence) => sharesWords(asked, sentence, needed))
  );
}

function demandsOf(rule: string): string[] {
  const { asks, requires } = directionOf(rule);
  return RESTRICTION.test(UNDER_TITLE.exec(rule)?.[0] ?? "")
    ? []
    : [...asks.filter((each) => stemsOf(each).size > 1), ...requires];
}

/** Whether a line names an act: by two of its keywords, or by its only one. */
function isAbout(line: string, act: string): boolean {
  const own = [...stemsOf(act)];
  return own.length > 0 && own.filter((stem) => stemsOf(line).has(stem)).length >= Math.min(2, own.length);
}

function sharesWords(line: string, sentence: string, needed: number): boolean {
  const [phrases, stems, own] = [phrasesOf(line), stemsOf(line), stemsOf(sentence)];
  if ([...phrasesOf(sentence)].some((phrase) => phrases.has(phrase))) return true;
  const shared = [...own].filter((stem) => stems.has(stem)).length;
  return shared > 0 && shared >= (own.size > FEW_WORDS ? Math.max(2, needed) : Math.min(needed, Math.max(2, own.size)));
}

/** Pairs of keywords that stand side by side, such as "customer names". */
const phrasesOf = remembering((text): ReadonlySet<string> => {
  const pairs = [...text.toLowerCase().matchAll(WORD_PAIR)].map(([, first = "", second = ""]) =>
    [first, second].map(stemOf),
  );
  return new Set(pairs.filter((pair) => !pair.some((stem) => FILLER.has(stem))).map((pair) => pair.join(" ")));
});

const stemsOf = remembering((text): ReadonlySet<string> => {
  const words =
    text
      .toLowerCase()
      .replace(UNSPACED, " ")
      .match(/\p{L}{3,}(?:-only)?/gu) ?? [];
  // Where no spaces separate the words, each pair of characters stands for one.
  const pairs = (text.match(UNSPACED) ?? []).flatMap((run) =>
    [...run].slice(1).map((last, index) => run[index] + last),
  );
  return new Set([...words.map(stemOf).filter((stem) => !FILLER.has(stem)), ...pairs]);
});

function stemOf(word: string): string {
  return word.replace(/(?<=...)(?:ing|ed|es|s|e)$/, "");
}
