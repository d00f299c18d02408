const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
export const MONTH_NAME = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;

const TIME = String.raw`(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?:Z| UTC|[+-]\d\d:?\d\d)?)?`;
const SPELLINGS = [
  String.raw`(?<year>\d{4})[-/.–‑](?<month>\d\d?)[-/.–‑](?<day>\d\d?)`,
  String.raw`(?<year>(?:19|20)\d\d)(?<month>[01]\d)(?<day>[0-3]\d)`,
  String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?<month>${MONTH_NAME}),?[ -](?<year>\d{4})`,
  String.raw`(?<month>${MONTH_NAME}) (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})`,
  String.raw`(?<first>\d\d?)[/-](?<second>\d\d?)[/-](?<year>\d{4}|\d\d)`,
].map((spelling) => new RegExp(String.raw`(?<![\da-z.])${spelling}${TIME}(?!\d)`, "i"));

export interface FoundDate {
  /** The date as it was written. */
  written: string;
  /** Null when it is no real day, or could be either of two. */
  day: string | null;
}

/** The first date in a text. */
export function findDate(text: string): FoundDate | null {
  const found = SPELLINGS.map((spelling) => spelling.exec(text))
    .filter((each) => each !== null)
    .sort((a, b) => a.index - b.index)[0];
  if (found?.groups === undefined) return null;
  const { year = "", month = "", day = "", first, second } = found.groups;
  const readings =
    first && second ? [isoDay(year, first, second), isoDay(year, second, first)] : [isoDay(year, month, day)];
  const [only = null, other] = new Set(readings.filter((reading) => reading !== null));
  return { written: found[0], day: other === undefined ? only : null };
}

function isoDay(year: string, month: string, day: string): string | null {
  const monthNumber = Number(month) || MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  const iso = `${year}-${String(monthNumber).padStart(2, "0")}-${day.padStart(2, "0")}`;
  const time = Date.parse(iso);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(iso) ? iso : null;
}
