import { oneLine, shorten } from "#core/text";
import { isAdvice, isPlaceholder, isPlainAdvice, opensWithVerb } from "./advice.js";
import { withBan, withTopic } from "./framed-text.js";
import { BACKGROUND_ROLES, ERROR_ROLES, FIX_ROLES, type Role, readLabelledLine, tellsFix } from "./labels.js";
import { fieldOf, type Note } from "./notes.js";
import { isInstruction } from "./phrases.js";
import { stanceOf } from "./stance.js";

const BACKWARD_LOOKING: readonly Role[] = ["fix", "resolution"];
const FORWARD_LOOKING = FIX_ROLES.filter((role) => !BACKWARD_LOOKING.includes(role));
const LESSON_ID = /^(?:rule|lesson|learning|LRN|LES|L-?\d|lektion|leçon|lección|lição|урок|教[训訓]|교훈)/i;
const SHORT_COMMAND = /^(?:always|never|don['’]t|avoid) \S+$/i;
const LONGEST_LESSON = 500;

interface Meaning {
  error: string | null;
  fix: string | null;
}

/** What went wrong, and the text most worth giving an agent as a rule. `isLesson` is for files that hold nothing else. */
export function errorAndFix(note: Note, isLesson = false): Meaning {
  const stated = fieldOf(note, ...ERROR_ROLES);
  const advice = fieldOf(note, ...FORWARD_LOOKING);
  const remedy = fieldOf(note, "fix") ?? withoutBookkeeping(fieldOf(note, "resolution"));
  if (note.isProtocol) return { error: fieldOf(note, "error") ?? stated, fix: advice ?? remedy };
  const { title } = note;
  const prose = note.prose || null;
  const heading = note.hasHeading && title !== null && stanceOf(title)?.stance.kind !== "ban" ? title : null;
  const instruction =
    heading !== null && (isInstruction(heading) || SHORT_COMMAND.test(heading)) ? withBan(heading, note.frame) : null;
  const inline = advice === null && remedy === null ? splitAtFix(stated ?? prose ?? "") : null;
  if (inline !== null) return inline;
  // A heading that tells what to do says more than how this one case was mended.
  const fix = advice ?? (stated === null ? (instruction ?? remedy) : remedy);
  const background = fieldOf(note, ...BACKGROUND_ROLES);
  if (fix !== null) {
    const spare = [fieldOf(note, "correction"), fieldOf(note, "lesson")].find((text) => text !== null && text !== fix);
    const error = stated ?? prose ?? spare ?? background;
    return { error, fix: error === null && !note.hasHeading ? withTopic(fix, note.frame) : fix };
  }

  if (stated !== null) return { error: stated, fix: instruction };
  const text = prose ?? fieldOf(note, "pattern");
  const cause = prose === null ? fieldOf(note, "cause", "context") : null;
  // Beside a label for the fix that was left empty, the rest tells what happened.
  const isUnmended = note.fields.some((field) => field.exact && tellsFix(field));
  const told =
    text === null || isUnmended
      ? null
      : unlabelledFix(text, heading, note, isLesson || prose === null || LESSON_ID.test(note.id ?? ""));
  return { error: told === null ? (cause ?? text) : cause, fix: told };
}

/** The rule in a text that no label calls one, if it holds any. */
function unlabelledFix(
  text: string,
  heading: string | null,
  { frame, hasHeading }: Note,
  isLesson: boolean,
): string | null {
  if (isPlaceholder(text)) return null;
  const kind = frame.stance?.kind;
  if (kind === "ban" && heading !== null) return `${withBan(heading, frame).replace(/[.。]$/, "")}. ${text}`;
  const isRule =
    kind === "mistakes" ? isPlainAdvice(text) : kind === "ban" || kind === "lessons" || isLesson || isAdvice(text);
  if (!isRule) return null;
  if (kind === "pitfalls" && !isAdvice(text)) return isLesson ? `Pitfall: ${text}` : null;
  const whole = withBan(text, frame);
  return hasHeading ? whole : withTopic(whole, frame, text);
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
    if (!found?.label.exact || !tellsFix(found.label)) continue;
    const fix = text.slice(Math.min(from + 80, text.length) - found.rest.length).trim();
    const error = text.slice(0, mark.startsWith(" ") ? index : index + 1).trim() || null;
    if (fix !== "") return { error, fix: isPlaceholder(fix) ? null : fix };
  }
  return null;
}

/** The one line of a note that is worth showing an agent. */
export function lessonOf(note: Note): string {
  const { title, hasHeading, fields } = note;
  if (!hasHeading && fields.length === 0) {
    const isWhole = splitAtFix(note.prose)?.fix;
    return oneLine(isWhole ? note.prose : (unlabelledFix(note.prose, null, note, true) ?? asMistake(note.prose)));
  }
  const { error, fix } = errorAndFix(note, true);
  const advice = withoutCode(fix ?? "");
  const summary = fieldOf(note, "summary") ?? title;
  // Alone, the words that led into a code block, or the text under a mere topic, don't say what they are about.
  const needsSubject = /[:：]$/.test(advice) || fix === note.prose;
  const said =
    needsSubject && summary
      ? `${summary.replace(/[.。]$/, "")}: ${advice}`
      : advice || unmended(note, summary, withoutCode(error ?? ""));
  return shorten(oneLine(said).replace(/[:：]$/, ""), LONGEST_LESSON);
}

/** With no fix, the words left may name the very thing not to do. */
function unmended(note: Note, summary: string | null, error: string): string {
  const { frame, title } = note;
  const text = (title !== null && summary === title && stanceOf(title)?.rest === "" ? error : summary) || error;
  if (text === "") return text;
  if (frame.stance?.kind === "ban") return withBan(text, frame);
  if (text === error && fieldOf(note, "mistake") !== null) return `Mistake to avoid: ${text}`;
  return frame.stance?.kind === "mistakes" && !isPlainAdvice(text) ? asMistake(text) : text;
}

function asMistake(text: string): string {
  if (isPlaceholder(text)) return "";
  // "Test first" may be the cure and "Skip the tests" the mistake, so neither is told as a ban.
  return `${opensWithVerb(text) ? "Noted as a mistake or its cure" : "Mistake to avoid"}: ${text}`;
}

function withoutCode(text: string): string {
  const [before = ""] = text.split(/^[ \t]{0,8}(?:```|~~~)/m);
  return oneLine(
    before
      .replace(/^[-*+] /, "")
      .replace(/(\S?)\n{1,2}[-*+] /g, (_, last: string) => (/[.:;。：]/.test(last) ? `${last} ` : `${last}; `)),
  );
}
