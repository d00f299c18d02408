import type { Problem } from "#core/base";

/** In English, German, French, Spanish, Portuguese, Italian and Russian. */
const MONTHS = [
  "jan|january|januar|jänner|janv|janvier|ene|enero|janeiro|gennaio|янв|января",
  "feb|february|februar|févr?|février|febrero|fev|fevereiro|febbraio|фев|февраля",
  "mar|march|mär|märz|mrz|mars|marzo|março|мар|марта",
  "apr|april|avr|avril|abr|abril|aprile|апр|апреля",
  "may|mai|mayo|maio|maggio|мая",
  "jun|june|juni|juin|junio|junho|giugno|июня",
  "jul|july|juli|juil|juillet|julio|julho|luglio|июля",
  "aug|august|août|ago|agosto|авг|августа",
  "sept?|september|septembre|septiembre|set|setembro|settembre|сент?|сентября",
  "oct|october|okt|oktober|octobre|octubre|outubro|ottobre|окт|октября",
  "nov|november|novembre|noviembre|novembro|ноя|ноября",
  "dec|december|dez|dezember|déc|décembre|dic|diciembre|dezembro|dicembre|дек|декабря",
];
const MONTH = String.raw`(?<month>${MONTHS.join("|")})\.?`;
const WHOLE_MONTHS = MONTHS.map((names) => new RegExp(`^(?:${names})$`, "i"));

const WEEKDAY = "(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?";
const TIME = String.raw`(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z| UTC|[+-]\d\d:?\d\d)?)?`;
const SPELLINGS = [
  String.raw`(?<year>\d{4})[-/.–‑](?<month>\d\d?)[-/.–‑](?<day>\d\d?)`,
  String.raw`(?<year>(?:19|20)\d\d)(?<month>[01]\d)(?<day>[0-3]\d)`,
  String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?${MONTH},?[ -](?:de )?(?<year>\d{4}|(?<=-)\d\d)(?: г\.| года)?`,
  String.raw`(?<year>\d{4}) ?[年년] ?(?<month>\d\d?) ?[月월] ?(?<day>\d\d?) ?[日일]`,
  String.raw`${MONTH} (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})`,
  String.raw`(?<first>\d\d?)[/-](?<second>\d\d?)[/-](?<year>\d{4}|\d\d)`,
].map((spelling) => new RegExp(String.raw`(?<![\da-z.])${WEEKDAY}${spelling}${TIME}(?!\d)`, "i"));

export interface FoundDate {
  /** The date as it was written. */
  written: string;
  index: number;
  /** Null when it is no real day, or could be either of two. */
  day: string | null;
}

/** The first date in a text. */
export function findDate(text: string): FoundDate | null {
  if (!/\d\d/.test(text)) return null;
  const found = SPELLINGS.map((spelling) => spelling.exec(text))
    .filter((each) => each !== null)
    .sort((a, b) => a.index - b.index)[0];
  if (found?.groups === undefined) return null;
  const { year = "", month = "", day = "", first, second } = found.groups;
  const readings =
    first && second ? [isoDay(year, first, second), isoDay(year, second, first)] : [isoDay(year, month, day)];
  const [only = null, other] = new Set(readings.filter((reading) => reading !== null));
  return { written: found[0], index: found.index, day: other === undefined ? only : null };
}

export function unclearDate({ written }: FoundDate, line: number): Problem {
  return { line, message: `"${written}" is not one clear day, so the entry counts as undated. Write YYYY-MM-DD.` };
}

function isoDay(year: string, month: string, day: string): string | null {
  const monthNumber = Number(month) || WHOLE_MONTHS.findIndex((names) => names.test(month)) + 1;
  const iso = `${year}-${String(monthNumber).padStart(2, "0")}-${day.padStart(2, "0")}`;
  const time = Date.parse(iso);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(iso) ? iso : null;
}
