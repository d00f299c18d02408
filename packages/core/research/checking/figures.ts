import { topicsOf } from "#core/text";

export interface Figure {
  written: string;
  value: string;
  unit: string | null;
  /** The stem of the word that follows it. */
  counts: string | null;
}

const SMALL_NUMBERS =
  "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
const NUMBER_WORDS = new Map([
  ...SMALL_NUMBERS.split(" ").map((word, index) => [word, index + 2] as const),
  ...TENS.split(" ").map((word, index) => [word, (index + 2) * 10] as const),
  ...Object.entries({ zero: 0, half: 0.5, halved: 0.5, twice: 2, doubled: 2, tripled: 3, dozen: 12 }),
]);
const SCALES = new Map(Object.entries({ hundred: 2, k: 3, thousand: 3, million: 6, bn: 9, billion: 9, trillion: 12 }));

/** Each unit's spellings. A figure in another unit is another figure. */
const UNITS = Object.entries({
  "%": "%|percent|per cent",
  $: "dollars?|usd",
  "€": "€|euros?|eur",
  "£": "gbp",
  ms: "ms|milliseconds?",
  s: "s|secs?|seconds?",
  min: "mins?|minutes?",
  h: "h|hrs?|hours?",
  day: "days?",
  week: "weeks?",
  month: "months?",
  year: "years?",
  times: "x|×|times",
  m: "m|met(?:re|er)s?",
  km: "km|kilomet(?:re|er)s?",
  mile: "miles?",
  kg: "kg|kilograms?",
  ton: "tons?|tonnes?",
  byte: "bytes?",
  kb: "ki?b|kilobytes?",
  mb: "mi?b|megabytes?",
  gb: "gi?b|gigabytes?",
  tb: "ti?b|terabytes?",
}).map(([unit, spellings]) => ({ unit, spellings, pattern: new RegExp(`^(?:${spellings})$`) }));

const SPELT = `(?:${TENS.replaceAll(" ", "|")})-(?:one|${SMALL_NUMBERS.split(" ").slice(0, 8).join("|")})`;
const FIGURE = new RegExp(
  String.raw`(?<![\p{Script=Latin}\d_])(?<sign>(?<!\S)[-−])?(?<currency>[$€£¥])?v?` +
    String.raw`(?<number>\d+(?:[.,]\d+)*|(?:${SPELT}|${[...NUMBER_WORDS.keys(), "one(?= hundred| thousand| [mb]illion)", "(?=hundreds|thousands|[mb]illions)[a-z]+"].join("|")})\b)` +
    String.raw`(?: ?(?<scale>${[...SCALES.keys()].join("|")})\b)?` +
    String.raw`(?:[ -]?(?<unit>${UNITS.map(({ spellings }) => spellings).join("|")})(?!\p{L}))?`,
  "gu",
);

/** "1,500", "1500" and "1.5 thousand" are one figure. Digits inside a name, as in base64, are none. */
export function figuresIn(text: string): Figure[] {
  const plain = text.normalize("NFKC").toLowerCase();
  return [...plain.matchAll(FIGURE)].map((found) => {
    const end = found.index + found[0].length;
    const { sign, currency, number = "", scale = "", unit = "" } = found.groups ?? {};
    return {
      written: found[0],
      value: (sign ? "-" : "") + amountOf(number, SCALES.get(scale)),
      unit: currency ?? UNITS.find(({ pattern }) => pattern.test(unit))?.unit ?? null,
      counts: topicsOf(/^ \p{L}+/u.exec(plain.slice(end, end + 40))?.[0] ?? "")[0] ?? null,
    };
  });
}

export function withoutFigures(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(FIGURE, " ");
}

function amountOf(number: string, power: number | undefined): string {
  const spelt = number.split("-").map((word) => (word === "one" ? 1 : NUMBER_WORDS.get(word)));
  const digits = spelt.every((part) => part !== undefined)
    ? String(spelt.reduce((sum, part) => sum + part))
    : number.replace(/,(?=\d{3}(?!\d))/g, "");
  // 3.10 is kept as it is written, because as a version it is not 3.1.
  return power === undefined ? digits : String(Number(`${digits}e${power}`) || `${digits}e${power}`);
}

export function isAmong({ value, unit }: Figure, figures: readonly Figure[]): boolean {
  return figures.some((other) => other.value === value && (unit === null || other.unit === unit));
}
