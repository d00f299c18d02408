import { bare, isCollectionTitle, isInstruction, isSessionTitle, whole, wordCount } from "./phrases.js";
import { type Stance, stanceOf } from "./stance.js";

/** What the headings and the lead-in above an entry say of it. */
export interface Frame {
  stance: Stance | null;
  topic: string | null;
  retired: boolean;
}

export const NO_FRAME: Frame = { stance: null, topic: null, retired: false };

/** Where Darwin puts its rules. It goes at the end of any file, so it belongs to no heading above it. */
export const RULES_HEADING = "Rules from corrections";

const LONGEST_TOPIC = 4;
// Words that say what kind of list this is, and nothing of what it is about.
const FILLER =
  whole(`lessons?, learnings?, learn(?:ed|t), rules?, errors, mistakes, corrections?, entries, log, journal, notes?, patterns, gotchas, pitfalls,
  decisions, issues, tips, practices, conventions, preferences, guidelines, insights, takeaways, principles, reminders, fixes, solutions,
  general, misc, miscellaneous, others?, various, common, active, current, recent, latest, new, old, past, key, core, important,
  critical, best, standing, global, known, top, golden, hard, more, additional, uncategori[sz]ed, inbox, today, yesterday, this, week,
  high, medium, low, priority, things?, stuff, approaches, what, that, which, we, i, you, our, my, your, ve, have, tried, but, and, the,
  to, in, for, on, with, from, of, must, should, will, please, do, dos, don['’]?ts?, do['’]s, always, remember, user, project, agents?,
  how, avoid, examples?, repeated, recurring, absolutely, strictly, are, is, here, these, following, list, allgemein, général, общее, 通用, 其他, 一般, その他, 일반,
  january, february, march, april, may, june, july, august, september, october, november, december, q[1-4], \\d[\\d ]*`);

const RETIRED =
  "obsoleted?|deprecated|superseded|outdated|retired|withdrawn|archived?|no longer (?:valid|true|used|appl(?:y|ies|icable)|relevant)";
const RETIRED_TITLE = new RegExp(
  `^(?:(?:old|${RETIRED}|removed|inactive|veraltet|archiv|obsolètes?|obsolet[oa]s?|архив|устаревшие|已?(?:废弃|廢棄|归档|过时)|廃止|폐기)(?: and| or)? ?){1,3}(?:rules?|lessons?|learnings?|entries|notes|items|guidelines|conventions|do not (?:use|follow)|[\\d ]+)?$|^(?:rules|lessons|learnings) (?:that (?:are )?)?(?:${RETIRED})$`,
  "iu",
);
const RETIRED_TAG = new RegExp(`[[(](?:${RETIRED})[\\])]|^~~.*~~$`, "i");

/** "Deprecated APIs" is a topic, and its rules hold. */
export const isRetiredTitle = (title: string): boolean => RETIRED_TITLE.test(bare(title)) || RETIRED_TAG.test(title);

/** The frame under a heading or a lead-in. A file's title names the log, and so is no topic. */
export function frameUnder(outer: Frame, title: string, isTitle = false): Frame {
  if (isRetiredTitle(title)) return { ...outer, retired: true };
  const said = stanceOf(title);
  // "Git rules" under "Never" are still things never to do.
  const keepsBan = outer.stance?.kind === "ban" && said?.stance.kind === "lessons" && topicOf(said.rest) !== null;
  // A file that is titled "Mistakes" holds their cures too.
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

/** The lead-ins in force after one more: a topic and a stance at most, in the order in which the writer nests them. */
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
  const tells = (each: string): boolean => bare(each) !== "" && !FILLER.test(bare(each));
  const last = words.findLastIndex(tells);
  // A version belongs to its name, as in "Python 3".
  const end = last + (/^\d[\d.]{0,2}$/.test(words[last + 1] ?? "") ? 2 : 1);
  const topic = last < 0 ? "" : words.slice(words.findIndex(tells), end).join(" ");
  const isKindOfList = wordCount(topic) <= 2 && !/^[ -~]*$/.test(topic) && isCollectionTitle(topic);
  return topic === "" || wordCount(topic) > LONGEST_TOPIC || isKindOfList ? null : topic;
}
