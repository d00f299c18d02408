const DAY_MS = 86_400_000;

/** The calendar day, as YYYY-MM-DD, that an ISO time falls on in a time zone. */
export function dayOf(time: string, timeZone: string): string {
  const parts = new Intl.DateTimeFormat("en", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  }).formatToParts(new Date(time));
  return ["year", "month", "day"].map((unit) => parts.find(({ type }) => type === unit)?.value).join("-");
}

export function addDays(time: string, days: number): string {
  return new Date(Date.parse(time) + days * DAY_MS).toISOString();
}

export function earlier(a: string, b: string): string {
  return Date.parse(a) < Date.parse(b) ? a : b;
}

export function isTimeZone(name: string): boolean {
  try {
    dayOf("2000-01-01", name);
    return true;
  } catch {
    return false;
  }
}
