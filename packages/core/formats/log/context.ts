// What a heading or lead-in means for the text under it: a ban, a topic, or that it is retired.

import {
  containing,
  exactly,
  isCollectionTitle,
  isInstruction,
  isSessionTitle,
  startingWith,
  startsWithVerb,
  wordCount,
  wordsOnly,
} from "./phrases.js";

/** How the unlabelled text under a heading or a lead-in is meant. */
export type Stance =
  | { kind: "lessons" | "mistakes" | "pitfalls" }
  /** `command` goes before a verb, as in "Never edit", and `label` before anything else. */
  | { kind: "ban"; command: string | null; label: string };

const THESE =
  "(?: ever)?(?: (?:to )?(?:do|doing|repeat|make))?(?: any of)?(?: (?:this|that|these|the following)(?: things| mistakes| patterns)?)?(?: again| list| ever| at all costs)?";
const WHERE = "(?= (?:in|when|with|for|on|during|while) |$)";
const NOT = "(?:did|does|do)(?: not|n['’]?t)";

const ban = (pattern: string, command: string | null, label: string): [RegExp, Stance] => [
  new RegExp(`(?<![^ ])(?:${pattern})`, "iu"),
  { kind: "ban", command, label },
];
const BANS = [
  ban(
    `(?<=^|(?:what|that|which|but|and) )(?:${NOT} (?:work|help)|not working)${WHERE}|(?<=(?:tried|tried (?:that|but|and)|approaches that|things that) )failed$|failed (?:approach|attempt|experiment|idea)e?s${WHERE}|dead ends${WHERE}|rejected (?:approach|idea|alternative)e?s$`,
    null,
    "Avoid (it did not work)",
  ),
  ban(
    `anti ?patterns${WHERE}|^anti ?pattern$|(?:bad|worst) (?:practice|habit|pattern|idea)s${WHERE}|^bad$`,
    null,
    "Avoid",
  ),
  ban(`never${THESE}$|never (?:to )?do${WHERE}`, "Never", "Never"),
  ban(`(?<!how )to avoid${WHERE}|(?<!how to )avoid${THESE}$`, "Don't", "Avoid"),
  ban(
    `(?:don['’]?t|do not|(?:must|should)(?: not|n['’]t)|stop(?= doing))${THESE}$|(?:don['’]?ts|do nots|not to do|not do)${WHERE}|(?:forbidden|prohibited|banned|disallowed|not allowed|off limits|no nos)(?: (?:action|command|pattern|practice|thing|operation)s)?$`,
    "Don't",
    "Avoid",
  ),
];
const FOREIGN_BAN =
  exactly(`nie(?:mals)?, nicht tun, (?:zu )?vermeiden, verboten, jamais, à éviter, (?:à )?ne (?:pas|jamais)(?: faire)?, interdit, nunca,
  (?:qué )?no hacer, (?:a )?evitar, prohibido, não fa(?:zer|ça), proibido, никогда, нельзя, не делать, запрещено, антипаттерны,
  禁止(?:事项|事項)?, 不要做?, 避免, 反模式, アンチパターン, やってはいけないこと, 금지(?: ?사항)?, 하지 말 것`);
const MISTAKES =
  /(?<![^ ])(?:mistakes|failures|blunders|incidents|went wrong|did wrong|fehler|erreurs|errores|erros|ошибки)(?: (?:i |we )?made| log)?$/iu;
const PITFALLS = /^(?:(?:common|known|past|recent) )?(?:errors|pitfalls|traps|problems|issues|bugs)$/i;
const LESSONS =
  containing(`lessons?, learnings?, learned, learnt, rules, gotchas, tips, (?<!bad |worst )practices, conventions, preferences, guidelines, insights,
  takeaways, principles, (?<!anti |bad )patterns, fixes, solutions, regeln, lektionen, erkenntnisse, leçons, règles, lecciones, reglas, lições,
  regras, уроки, правила, .{0,8}(?:教训|教訓|经验|經驗|规则|規則|学び|ルール|교훈|규칙).{0,4}`);
const TO_DO =
  "do(?:['’]?s)?, always(?: do)?(?: this)?, (?:do |use )?(?:this )?instead, what (?:to do|works|worked)(?: instead| well)?, good, prefer(?:red)?, must, allowed, recommended";
const RECOMMENDS = exactly(TO_DO);
const STARTS_RECOMMENDING = new RegExp(`^(?:${TO_DO.replaceAll(", ", "|")}) `, "i");
const BOTH = / (?:and|vs\.?|or|&) |\/|, /i;

/** The stance that a heading or lead-in takes, and its other words. */
export function stanceOf(title: string): { stance: Stance; rest: string } | null {
  const words = wordsOnly(title);
  if (FOREIGN_BAN.test(words)) return { stance: { kind: "ban", command: null, label: words }, rest: "" };
  const hasBoth =
    BOTH.test(title) &&
    title.split(BOTH).some((side) => RECOMMENDS.test(wordsOnly(side)) || LESSONS.test(wordsOnly(side)));
  if (RECOMMENDS.test(words) || (hasBoth && STARTS_RECOMMENDING.test(words)))
    return { stance: { kind: "lessons" }, rest: "" };
  // The items under "How to avoid anti-patterns" are fixes.
  const isFix = /^(?:how to|avoiding|fixing|preventing) /i.test(words);
  const remark = /\(([^()]*)\)$/.exec(title)?.[1] ?? "";
  for (const [pattern, stance] of hasBoth || isFix ? [] : BANS) {
    if (pattern.test(words)) return { stance, rest: words.replace(pattern, "") };
    if (remark.match(pattern)?.index === 0) return { stance, rest: words };
  }
  if (isInstruction(title) || wordCount(words) > 6) return null;
  if (LESSONS.test(words)) return { stance: { kind: "lessons" }, rest: hasBoth ? "" : title };
  if (PITFALLS.test(words)) return { stance: { kind: "pitfalls" }, rest: "" };
  return MISTAKES.test(words) ? { stance: { kind: "mistakes" }, rest: "" } : null;
}

/** The words of a line that only announces a list, such as "Never:" or "**Python**". */
export function leadInOf(line: string): string | null {
  const text = line.trim();
  if (text.length > 200) return null;
  const words = text
    .replace(/\*\*|__/g, "")
    .replace(/^[*_]|[*_]$/g, "")
    .replace(/^[^\p{L}\d`.]+/u, "");
  if (/(?:[:：]|\.{3}|…)$/.test(words)) return words.replace(/(?:[:：]|\.{3}|…)$/, "").trim();
  return /^[^\p{L}\d*]{0,4}\*\*[^*]+\*\*$/u.test(text) || (wordCount(words) <= 2 && stanceOf(words)?.rest === "")
    ? words
    : null;
}

/** Whether a line turns the list below it into things to do, or not to do. */
export function isDoOrDont(line: string): boolean {
  const words = leadInOf(line);
  return words !== null && (stanceOf(words)?.stance.kind === "ban" || RECOMMENDS.test(wordsOnly(words)));
}

/** What an entry inherits from the headings above it, and from a lead-in: a line such as "Never:" over a list. */
export interface Context {
  stance: Stance | null;
  topic: string | null;
  retired: boolean;
}

export const NO_CONTEXT: Context = { stance: null, topic: null, retired: false };

/** Where Darwin puts its rules. It goes at the end of any file, so it belongs to no heading above it. */
export const RULES_HEADING = "Rules from corrections";

const LONGEST_TOPIC = 4;
// Words that say what kind of list this is, and nothing of what it is about.
const FILLER =
  exactly(`lessons?, learnings?, learn(?:ed|t), rules?, errors, mistakes, corrections?, entries, log, journal, notes?, patterns, gotchas, pitfalls,
  decisions, issues, tips, practices, conventions, preferences, guidelines, insights, takeaways, principles, reminders, fixes, solutions,
  general, misc, miscellaneous, others?, various, common, active, current, recent, latest, new, old, past, key, core, important,
  critical, best, standing, global, known, top, golden, hard, more, additional, uncategori[sz]ed, inbox, today, yesterday, this, week,
  high, medium, low, priority, things?, stuff, approaches, what, that, which, we, i, you, our, my, your, ve, have, tried, but, and, the,
  to, in, for, on, with, from, of, must, should, will, please, do, dos, don['’]?ts?, do['’]s, always, remember, user, project, agents?,
  how, avoid, examples?, repeated, recurring, absolutely, strictly, are, is, here, these, following, list, allgemein, général, общее, 通用, 其他, 一般, その他, 일반,
  january, february, march, april, may, june, july, august, september, october, november, december, q[1-4], \\d[\\d ]*`);

const RETIRED_WORDS =
  "obsoleted?|deprecated|superseded|outdated|retired|withdrawn|archived?|no longer (?:valid|true|used|appl(?:y|ies|icable)|relevant)";
const RETIRED_TITLE = new RegExp(
  `^(?:(?:old|${RETIRED_WORDS}|removed|inactive|veraltet|archiv|obsolètes?|obsolet[oa]s?|архив|устаревшие|已?(?:废弃|廢棄|归档|过时)|廃止|폐기)(?: and| or)? ?){1,3}(?:rules?|lessons?|learnings?|entries|notes|items|guidelines|conventions|do not (?:use|follow)|[\\d ]+)?$|^(?:rules|lessons|learnings) (?:that (?:are )?)?(?:${RETIRED_WORDS})$`,
  "iu",
);
const RETIRED_TAG = new RegExp(`[[(](?:${RETIRED_WORDS})[\\])]|^~~.*~~$`, "i");

/** "Deprecated APIs" is a topic, and its rules hold. */
export const isRetiredTitle = (title: string): boolean =>
  RETIRED_TITLE.test(wordsOnly(title)) || RETIRED_TAG.test(title);

/** The context under a heading or a lead-in. A file's title only names the log, so it sets no topic. */
export function contextUnder(outer: Context, title: string, isTitle = false): Context {
  if (isRetiredTitle(title)) return { ...outer, retired: true };
  const said = stanceOf(title);
  // "Git rules" under "Never" are still things never to do.
  const keepsBan = outer.stance?.kind === "ban" && said?.stance.kind === "lessons" && topicOf(said.rest) !== null;
  // A file that is titled "Mistakes" holds their fixes too.
  const namesLog = isTitle && said?.stance.kind === "mistakes";
  const stance = said && !keepsBan && !namesLog ? said.stance : outer.stance;
  const own = isTitle ? null : topicOf(said?.rest ?? title);
  const topics = own && outer.topic && own !== outer.topic ? `${outer.topic}, ${own}` : (own ?? outer.topic);
  return { stance, topic: topics, retired: outer.retired };
}

export interface LeadIn {
  words: string;
  isTopic: boolean;
}

/** Adds a lead-in to those in force. At most one topic and one stance apply, in the order in which they were nested. */
export function withLeadIn(above: readonly LeadIn[], words: string, followsList: boolean): LeadIn[] {
  const isTopic = stanceOf(words) === null && !isRetiredTitle(words);
  if (isTopic && /^(?:for )?examples?$|^such as$/i.test(words)) return [...above];
  const peer = above.findIndex((each) => each.isTopic === isTopic);
  const kept = peer >= 0 ? above.slice(0, peer) : isTopic && followsList ? [] : above;
  const isSentence = isTopic && wordCount(words) > 3 && !/^(?:when|for|in|on|before|after) /i.test(words);
  return isSentence ? [...kept] : [...kept, { words, isTopic }];
}

function topicOf(title: string): string | null {
  if (isSessionTitle(title) || isInstruction(title)) return null;
  const words = title
    .slice(0, 200)
    .replace(/\([^()]*\)|[*:：]/g, "")
    .split(" ");
  const isKeyword = (each: string): boolean => wordsOnly(each) !== "" && !FILLER.test(wordsOnly(each));
  const last = words.findLastIndex(isKeyword);
  // A version belongs to its name, as in "Python 3".
  const end = last + (/^\d[\d.]{0,2}$/.test(words[last + 1] ?? "") ? 2 : 1);
  const topic = last < 0 ? "" : words.slice(words.findIndex(isKeyword), end).join(" ");
  const isKindOfList = wordCount(topic) <= 2 && !/^[ -~]*$/.test(topic) && isCollectionTitle(topic);
  return topic === "" || wordCount(topic) > LONGEST_TOPIC || isKindOfList ? null : topic;
}

/** A longer text is clear without its topic. */
const MAX_WORDS_WITH_TOPIC = 10;

const NEGATION = startingWith(
  `never, don['’]?t, do not, avoid, stop \\p{L}+ing, under no, nie, niemals, nicht, keine?, ne, jamais, nunca, não, не, никогда`,
);
const UNSPACED_NEGATION = /^(?:不要|不得|禁止|避免|切勿|别)|(?:ない(?:こと)?|禁止|금지|말 것)$/;
const FORBIDS = /^(?:\S+ ){0,4}(?:must|should|may)(?: not|n['’]t| never)\b/i;
const OWN_LABEL = /^(?:\*\*[^*]{1,60}(?:\*\*:|:\*\*)|[^:.]{1,30}:) /;
const POSITIVE_START = /^(?:[✅✓✔]|\*{0,2}(?:do|instead|good|always)\*{0,2}:|\*{0,2}instead,)/iu;

/** Whether a text has its own "never" or "always". A later "not", as in "Edit files that you don't own", doesn't count. */
function hasOwnStance(text: string, ban: Stance & { kind: "ban" }): boolean {
  const negates = (words: string): boolean =>
    NEGATION.test(words) ||
    UNSPACED_NEGATION.test(words) ||
    // "No tests" is an anti-pattern's name, and "No force pushes" a ban.
    (ban.command !== null && /^no /i.test(words)) ||
    (FORBIDS.test(words) && !startsWithVerb(words));
  // A list of bans often holds the fix too, but "Always using a mock" is not one.
  const fix = /^(?:always|make sure to|be sure to|remember to) (.*)|^([^.,;:—–]* instead)\.?$/i.exec(
    text.slice(0, 200),
  );
  return (
    POSITIVE_START.test(text) ||
    startsWithVerb(fix?.[1] ?? fix?.[2] ?? "") ||
    negates(wordsOnly(text)) ||
    negates(wordsOnly(text.replace(OWN_LABEL, "")))
  );
}

/** Adds the negation that a text inherits from a heading such as "Don't", so that it is right on its own. */
export function withBan(text: string, { stance }: Context): string {
  if (stance?.kind !== "ban" || hasOwnStance(text, stance)) return text;
  const joins = stance.command !== null && /^\p{L}\p{Ll}/u.test(text) && startsWithVerb(text) && !OWN_LABEL.test(text);
  return joins ? `${stance.command} ${text.charAt(0).toLowerCase()}${text.slice(1)}` : `${stance.label}: ${text}`;
}

/** Prefixes a short text with its topic. `written` is the text before `withBan`. */
export function withTopic(text: string, { topic }: Context, written = text): string {
  if (
    topic === null ||
    wordCount(written) > MAX_WORDS_WITH_TOPIC ||
    (written.startsWith("**") && OWN_LABEL.test(written))
  )
    return text;
  const spaced = (words: string): string => ` ${wordsOnly(words).toLowerCase()} `;
  return spaced(written).includes(spaced(topic)) ? text : `${topic}: ${text}`;
}
