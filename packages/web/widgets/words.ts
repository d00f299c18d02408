const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const SHORT_DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A calendar day, which no time zone may shift. */
export function dayInWords(day: string | number): string {
  return DAY.format(new Date(day));
}

export function shortDay(day: string | number): string {
  return SHORT_DAY.format(new Date(day));
}

/** On the reader's own clock. */
export function timeInWords(time: string): string {
  return TIME.format(new Date(time));
}

export function counted(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? noun : nouns}`;
}

export function percent(score: number): string {
  return `${Math.round(score)}%`;
}

export function pathTo(page: string, id: string): string {
  return `/${page}/${encodeURIComponent(id)}`;
}

/** The server's words, less the command and the id that they give for a terminal. */
export function forPage(reason: string): string {
  return reason
    .replace(/: "darwin review [^"]*"/, "")
    .replace(/(?<=in favour of |conflicts with )r-[\da-f]{12}/, "another rule")
    .replace(/\b(The newer|The protective|Rule) r-[\da-f]{12}/, (_, words: string) =>
      words === "Rule" ? "Its rule" : words,
    );
}
