// Interprets an entry: its error and fix, whether it is an incident, and whether it is obsolete.

import { type Block, oneLine, RETIRED, shorten } from "#core/text";
import { isRetiredTitle, RULES_HEADING, stanceOf, withBan, withTopic } from "./context.js";
import { fieldOf, type LogEntry } from "./entries.js";
import { BACKGROUND_ROLES, ERROR_ROLES, FIX_ROLES, isFixLabel, type Role, readLabelledLine } from "./labels.js";
import { isAdvice, isInstruction, isPlaceholder, isPlainAdvice, startsWithVerb } from "./phrases.js";

const BACKWARD_LOOKING: readonly Role[] = ["fix", "resolution"];
const FORWARD_LOOKING = FIX_ROLES.filter((role) => !BACKWARD_LOOKING.includes(role));
const LESSON_ID = /^(?:rule|lesson|learning|LRN|LES|L-?\d|lektion|leçon|lección|lição|урок|教[训訓]|교훈)/i;
const SHORT_COMMAND = /^(?:always|never|don['’]t|avoid) \S+$/i;
const LONGEST_LESSON = 500;

interface Meaning {
  error: string | null;
  fix: string | null;
}

/** Picks an entry's error and its fix. With `isLesson`, as in LEARNINGS.md, unlabelled text counts as a fix. */
export function errorAndFix(entry: LogEntry, isLesson = false): Meaning {
  const stated = fieldOf(entry, ...ERROR_ROLES);
  const advice = fieldOf(entry, ...FORWARD_LOOKING);
  const remedy = fieldOf(entry, "fix") ?? withoutBookkeeping(fieldOf(entry, "resolution"));
  if (entry.isProtocol) return { error: fieldOf(entry, "error") ?? stated, fix: advice ?? remedy };
  const { title } = entry;
  const prose = entry.prose || null;
  const heading = entry.hasHeading && title !== null && stanceOf(title)?.stance.kind !== "ban" ? title : null;
  const instruction =
    heading !== null && (isInstruction(heading) || SHORT_COMMAND.test(heading))
      ? withBan(heading, entry.context)
      : null;
  const inline = advice === null && remedy === null ? splitAtFix(stated ?? prose ?? "") : null;
  if (inline !== null) return inline;
  // A heading that is an instruction makes a better rule than the fix of this one case.
  const fix = advice ?? (stated === null ? (instruction ?? remedy) : remedy);
  const background = fieldOf(entry, ...BACKGROUND_ROLES);
  if (fix !== null) {
    const spare = [fieldOf(entry, "correction"), fieldOf(entry, "lesson")].find(
      (text) => text !== null && text !== fix,
    );
    const error = stated ?? prose ?? spare ?? background;
    return { error, fix: error === null && !entry.hasHeading ? withTopic(fix, entry.context) : fix };
  }

  if (stated !== null) return { error: stated, fix: instruction };
  const text = prose ?? fieldOf(entry, "pattern");
  const cause = prose === null ? fieldOf(entry, "cause", "context") : null;
  // If the fix's label was left empty, the other text describes the error.
  const hasEmptyFix = entry.fields.some((field) => field.exact && isFixLabel(field));
  const told =
    text === null || hasEmptyFix
      ? null
      : unlabelledFix(text, heading, entry, isLesson || prose === null || LESSON_ID.test(entry.id ?? ""));
  return { error: told === null ? (cause ?? text) : cause, fix: told };
}

/** An unlabelled text as a rule, or null if it is not one. */
function unlabelledFix(
  text: string,
  heading: string | null,
  { context, hasHeading }: LogEntry,
  isLesson: boolean,
): string | null {
  if (isPlaceholder(text)) return null;
  const kind = context.stance?.kind;
  if (kind === "ban" && heading !== null) return `${withBan(heading, context).replace(/[.。]$/, "")}. ${text}`;
  const isRule =
    kind === "mistakes" ? isPlainAdvice(text) : kind === "ban" || kind === "lessons" || isLesson || isAdvice(text);
  if (!isRule) return null;
  if (kind === "pitfalls" && !isAdvice(text)) return isLesson ? `Pitfall: ${text}` : null;
  const rule = withBan(text, context);
  return hasHeading ? rule : withTopic(rule, context, text);
}

/** A resolution often opens with when and where it was made. */
function withoutBookkeeping(text: string | null): string | null {
  return (
    text
      ?.replace(/^[-*] \*{0,2}(?:Resolved|Commit\/PR|Commit)\*{0,2}:.*\n?/gim, "")
      .replace(/^[-*] \*{0,2}Notes?\*{0,2}:\*{0,2} ?/im, "")
      .trim() || null
  );
}

const CLAUSE_END = /[.;!)][ \n]|[。；]| (?:[→|—–]|-{1,2}>?|=>) | (?=\*\*)/g;

/** For "Did this. Rule: do that", all on one line. */
function splitAtFix(text: string): Meaning | null {
  for (const { 0: mark, index } of text.matchAll(CLAUSE_END)) {
    const from = index + mark.length;
    const found = readLabelledLine(text.slice(from, from + 80));
    if (!found?.label.exact || !isFixLabel(found.label)) continue;
    const fix = text.slice(Math.min(from + 80, text.length) - found.rest.length).trim();
    const error = text.slice(0, mark.startsWith(" ") ? index : index + 1).trim() || null;
    if (fix !== "") return { error, fix: isPlaceholder(fix) ? null : fix };
  }
  return null;
}

/** An entry as one line, for showing to an agent. */
export function lessonOf(entry: LogEntry): string {
  const { title, hasHeading, fields } = entry;
  if (!hasHeading && fields.length === 0) {
    const isWhole = splitAtFix(entry.prose)?.fix;
    return oneLine(isWhole ? entry.prose : (unlabelledFix(entry.prose, null, entry, true) ?? asMistake(entry.prose)));
  }
  const { error, fix } = errorAndFix(entry, true);
  const advice = withoutCode(fix ?? "");
  const summary = fieldOf(entry, "summary") ?? title;
  // The introduction to a code block, or the text under a topic heading, is unclear without the summary.
  const needsSubject = /[:：]$/.test(advice) || fix === entry.prose;
  const said =
    needsSubject && summary
      ? `${summary.replace(/[.。]$/, "")}: ${advice}`
      : advice || lessonWithoutFix(entry, summary, withoutCode(error ?? ""));
  return shorten(oneLine(said).replace(/[:：]$/, ""), LONGEST_LESSON);
}

/** With no fix, the text may describe the mistake, so it must not read as an instruction. */
function lessonWithoutFix(entry: LogEntry, summary: string | null, error: string): string {
  const { context, title } = entry;
  const text = (title !== null && summary === title && stanceOf(title)?.rest === "" ? error : summary) || error;
  if (text === "") return text;
  if (context.stance?.kind === "ban") return withBan(text, context);
  if (text === error && fieldOf(entry, "mistake") !== null) return `Mistake to avoid: ${text}`;
  return context.stance?.kind === "mistakes" && !isPlainAdvice(text) ? asMistake(text) : text;
}

function asMistake(text: string): string {
  if (isPlaceholder(text)) return "";
  // "Test first" may be the fix and "Skip the tests" the mistake, so an imperative is not turned into a ban.
  return `${startsWithVerb(text) ? "Noted as a mistake or its cure" : "Mistake to avoid"}: ${text}`;
}

function withoutCode(text: string): string {
  const [before = ""] = text.split(/^[ \t]{0,8}(?:```|~~~)/m);
  return oneLine(
    before
      .replace(/^[-*+] /, "")
      .replace(/(\S?)\n{1,2}[-*+] /g, (_, last: string) => (/[.:;。：]/.test(last) ? `${last} ` : `${last}; `)),
  );
}

const CORRECTED_BY_A_PERSON = new RegExp(
  [
    String.raw`\b(?:user|human|owner|reviewer)(?:'s)?[ _](?:had to |has |then |explicitly )?(?:correct(?:ed|ion|s)?|feedback|pointed out|complained|objected|called (?:it|me|this) out|told me|reminded me)\b`,
    String.raw`\bcorrected by (?:the )?(?:user|human|owner)\b`,
    String.raw`\bcategory\W{1,6}correction\b`,
    "用[户戶](?:纠正|糾正|指出|批评)|ユーザー(?:から|に|が|の)(?:指摘|訂正)|사용자가? ?(?:지적|정정)",
    "(?:nutzer|user) (?:hat )?korrigiert|utilisateur a corrigé|usuario corrigió|usuário corrigiu|пользователь (?:поправил|указал)",
  ].join("|"),
  "i",
);
const LESSONS = /lesson|learning|correction|mistake|lektion|leçon|lecci[oó]n|liç[õã]|урок|^教[训訓]|^교훈/i;
const FAILURE =
  /\b(?:fail(?:s|ed|ure)?|crash(?:es|ed)?|timeout|not found|\w{0,40}(?:error|exception))\b|失[败敗]|报错|실패/i;
const BEHAVIOUR_ROLES: readonly Role[] = ["mistake", "rule", "correction"];
const FAULT_ROLES: readonly Role[] = ["error", "symptom", "problem"];

/** Whether an entry reports a failed tool, build or program, as opposed to a correction of the agent's behaviour. */
export function isIncident({ isProtocol, skills, source, id, title, logTitle, fields, hasHeading }: LogEntry): boolean {
  if (isProtocol || (skills.length > 0 && /\[DARWIN/i.test(source)) || CORRECTED_BY_A_PERSON.test(source)) return false;
  if (/^(?:ERR|BUG)/i.test(id ?? "")) return true;
  const has = (roles: readonly Role[]): boolean => fields.some(({ role }) => roles.includes(role));
  if (has(BEHAVIOUR_ROLES) || LESSONS.test(id ?? "") || (LESSONS.test(logTitle) && !/error|bug/i.test(logTitle)))
    return false;
  return has(FAULT_ROLES) || (hasHeading && title !== null && FAILURE.test(title) && !isInstruction(title));
}

const COUNT = /^[-*+ \t]{0,8}(?:recurrence[- ]count|occurrences|times seen)[*: \t]{1,8}(\d{1,6})\b(?!-)/gim;
const RECURRENCE = /^#{2,6} recurrence\b/gim;

/** How often the entry says that it happened. */
export function occurrencesOf({ source, marker }: LogEntry): number {
  if (marker !== null) return 1;
  const told = 1 + (source.match(RECURRENCE)?.length ?? 0);
  return [...source.matchAll(COUNT)].reduce((most, [, count]) => Math.max(most, Number(count)), told);
}

const MARKED_RETIRED = new RegExp(
  String.raw`[[(]${RETIRED}(?:[\]):,]| by | \d)|^[-*+#\d. ]{0,8}(?:~~|${RETIRED}\*{0,2}:)`,
  "i",
);
const RETIRED_STATUS = new RegExp(String.raw`^\W{0,4}${RETIRED}`, "i");

/** Whether a person's entry is marked as no longer holding. */
export function isObsolete(entry: LogEntry): boolean {
  const [firstLine = ""] = entry.source.split("\n", 1);
  return (
    entry.context.retired ||
    MARKED_RETIRED.test(firstLine) ||
    entry.title?.startsWith("~~") ||
    RETIRED_STATUS.test(fieldOf(entry, "status") ?? "")
  );
}

// A code span is matched so that a tag inside it is passed over.
const TAG = new RegExp(
  String.raw`(\x60[^\x60]{1,400}\x60)|\*{0,2}(?<!\\)\[${RETIRED}(?:[:, ][^[\]]{0,200})?\](?!\()\*{0,2}:?`,
  "gi",
);
// "~~Always~~ Never sign it" is an edit. A remark may follow a rule that is struck out whole.
const STRUCK = /^~~(?!~)(?:[-*+] )?((?:(?!~~).)+)~~(?:(?<=[.!?。] ?~~)|(?=\.?$| ?[(—–[<]| -))/;

/** Removes a person's strike-through or [OBSOLETE] tag from one of Darwin's lines. In a rule's own text they are escaped. */
export function takeRetirement(written: string): { words: string; isRetired: boolean } {
  const untagged = written.replace(TAG, (_, code: string | undefined) => code ?? "");
  const rest = untagged === written ? written : oneLine(untagged);
  const struck = STRUCK.exec(rest)?.[1]?.trim();
  return { words: struck ?? rest, isRetired: struck !== undefined || untagged !== written };
}

/** The blocks under a heading such as "Retired rules". */
export function retiredBlocks(blocks: readonly Block[]): Set<Block> {
  const retired = new Set<Block>();
  let depth: number | null = null;
  for (const block of blocks) {
    if (block.kind === "heading") {
      if (depth !== null && (block.depth <= depth || block.title === RULES_HEADING)) depth = null;
      if (depth === null && isRetiredTitle(block.title)) depth = block.depth;
    } else if (depth !== null) retired.add(block);
  }
  return retired;
}
