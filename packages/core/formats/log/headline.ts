import { type FoundDate, findDate, oneLine } from "#core/text";
import { MARKER, readTags } from "./marker.js";
import { isSessionTitle } from "./phrases.js";

/** What a heading says besides its title. */
export interface Headline {
  title: string;
  /** Such as "ERR-20260301-002" or "Lesson 3". */
  id: string | null;
  numbered: boolean;
  date: FoundDate | null;
  skills: string[];
}

export const NO_HEADLINE: Headline = { title: "", id: null, numbered: false, date: null, skills: [] };

const NUMBER = /^#?\d{1,4}(?:[.)] |[、：]|: | [—–-] )/;
const ID =
  /^\[([A-Z]{1,10}(?:-[A-Z]{1,10})?-?\d[\w-]{0,40})\]|^((?:ERR|LRN|BUG|LES|[A-Z])-?\d[\w-]{0,30})(?=[:：.]| |$)/;
const COUNTED =
  /^((?:lesson|learning|rule|error|mistake|bug|issue|problem|entry|lektion|fehler|leçon|lección|lição|урок|ошибка|教训|教訓|错误|錯誤|问题|問題|교훈) ?#?\d{1,4})(?=[:：.]| [—–(-]|$)/i;
const ORNAMENT = /^(?:\p{Extended_Pictographic}|\ufe0f|\u200d| ){1,8}/u;
const SEPARATOR = /^[ :：|,.·—–-]{1,4}(?<=[ :：|—–])|^[:：|—–-]$/;
// A shell command that was meant to print the date, or a month with no day.
const NOT_A_DAY = /^\[?(?:(\$\(date[^()]{0,40}\))|20\d\d-(?:0\d|1[0-2])(?:-xx)?(?![\d-]))\]?/i;

export function readHeadline(written: string): Headline {
  const { skills, rest } = readTags(oneLine(written.replace(MARKER, "")));
  const plain = unemphasised(oneLine(rest).replace(ORNAMENT, ""));
  const numbered = NUMBER.test(plain) && takeLeadingDate(plain) === null;
  const first = takeId(numbered ? plain.replace(NUMBER, "") : plain);
  const dated = takeDate(first.rest);
  const second = first.id === null && dated.date !== null ? takeId(dated.rest) : { id: first.id, rest: dated.rest };
  const date = dated.date ?? dateOfId(second.id);
  return { title: unemphasised(second.rest), id: second.id, numbered, date, skills };
}

function unemphasised(text: string): string {
  return /^\*\*([^*]+)\*\*$/.exec(text)?.[1] ?? text;
}

function takeId(text: string): { id: string | null; rest: string } {
  const found = ID.exec(text) ?? COUNTED.exec(text);
  const id = found?.[1] ?? found?.[2];
  // "S3 uploads" and "V8 flags" are titles.
  if (
    !found ||
    id === undefined ||
    (/^[A-Z]-?\d\d?$/.test(found[0]) && !/^[:：.]| [—–-]/.test(text.slice(id.length, id.length + 2)))
  )
    return { id: null, rest: text };
  return { id, rest: text.slice(found[0].length).replace(SEPARATOR, "") };
}

function dateOfId(id: string | null): FoundDate | null {
  const date = id === null ? null : findDate(id);
  return date?.day ? date : null;
}

/** A date counts at either end, in brackets or between separators. Inside a sentence it is just part of the title. */
function takeDate(text: string): { date: FoundDate | null; rest: string } {
  const leading = takeLeadingDate(text);
  if (leading !== null) return leading;
  const date = findDate(text);
  if (date === null) return { date, rest: text };
  const [before, after] = [text.slice(0, date.index), text.slice(date.index + date.written.length)];
  const opener = /(?: ?[:：|,—–-] ?)?[[(（]?\*{0,2}$/.exec(before.slice(-8))?.[0] ?? "";
  const head = before.slice(0, before.length - opener.length).trim();
  if (opener === "" && after !== "" && !isSessionTitle(head) && !/^[)）\]:：]| [—–-] /.test(after.slice(0, 3)))
    return { date: null, rest: text };
  const closer = /[[(（]/.test(opener) ? /^\*{0,2}[)）\]]/.exec(after)?.[0] : "";
  // The date shares its brackets with other words, which stay together.
  if (closer === undefined || /^[)）]/.test(after.slice(closer.length))) return { date, rest: text };
  return { date, rest: [head, after.slice(closer.length).replace(SEPARATOR, "")].filter(Boolean).join(": ") };
}

/** Splits off the date that a heading, list item or line opens with. */
export function takeLeadingDate(text: string): { date: FoundDate | null; rest: string } | null {
  const [written, command] = NOT_A_DAY.exec(text) ?? [];
  if (written !== undefined) {
    return {
      date: command ? { written: command, index: 0, day: null } : null,
      rest: text.slice(written.length).replace(SEPARATOR, ""),
    };
  }
  const opener = /^[*_`]{0,2}[[(（【]?/.exec(text)?.[0] ?? "";
  const date = findDate(text.slice(opener.length, opener.length + 60));
  if (date?.index !== 0) return null;
  const after = text
    .slice(opener.length + date.written.length)
    .replace(/^[\])）】]?(?: ?\((?:[A-Z]{2,4}|[a-z]+ \d|\d)\))?:?/, "");
  const emphasis = opener.replace(/[^*_`]/, "");
  if (after.startsWith(emphasis)) return { date, rest: after.slice(emphasis.length).replace(SEPARATOR, "") };
  return { date, rest: emphasis + after.replace(SEPARATOR, "") };
}

const TAIL = 90;
const TRAILING_DATE =
  /(?:\s[—–]\s|\s--?\s|\s?[*_]?[([（])(20\d\d(?:-\d\d){0,2})(?: ?[/,] ?20\d\d(?:-\d\d){0,2}){0,3}(?:[)\]）][*_]?|\s\([^()]{1,40}\))?\.?$/;

/** Splits off a date that closes a text, after a dash or in brackets. One with no day is dropped. */
export function takeTrailingDate(text: string): { date: FoundDate | null; rest: string } {
  const [written, day = ""] = TRAILING_DATE.exec(text.slice(-TAIL)) ?? [];
  if (written === undefined) return { date: null, rest: text };
  return { date: findDate(day), rest: text.slice(0, -written.length).trimEnd() };
}

const NOT_AN_AGENT =
  /^(?:[A-Z]{1,4}-?\d{3,}|v?\d.*|(?:option|phase|step|part|round|issue|pr|attempt|take) .*|again|critical|fixed|resolved|open|recurring|repeat)$/i;
const NAME = /^[\p{L}@][\p{L}\d_./-]*(?: [\p{Lu}\d][\p{L}\d_.-]*){0,2}$/u;

/** Splits off the agent that ends a title in the protocol's form. Darwin writes any name; others must look like one. */
export function takeAgent(title: string, byDarwin: boolean): { agent: string | null; rest: string } {
  const found = /[(（]([^()（]*[^()（\\])[)）]$/.exec(title);
  const agent = found?.[1]?.trim() ?? "";
  if (!found || !(byDarwin ? title.endsWith(")") : NAME.test(agent) && !NOT_AN_AGENT.test(agent)))
    return { agent: null, rest: title };
  return { agent, rest: title.slice(0, found.index).trimEnd() };
}
