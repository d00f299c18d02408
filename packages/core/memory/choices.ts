import { type Clause, termOf } from "./stance.js";

/** What a rule decides, and how. Two rules that answer one question differently can't both be followed. */
export interface Choice {
  question: string;
  answer: string;
}

/** In each kind, one excludes the others. Words joined by a slash are the same answer. */
const KINDS: Readonly<Record<string, string>> = {
  language: "english german french spanish portuguese italian dutch chinese japanese korean russian arabic hindi",
  spelling: "british american",
  currency: "euros/eur dollars/usd pounds/gbp yen/jpy",
  units: "metric imperial",
  temperature: "celsius fahrenheit",
  distance: "kilometres/kilometers/km miles",
  clock: "12-hour 24-hour",
  indent: "tabs spaces",
  quotes: "single double",
  naming: "camelcase snake_case kebab-case pascalcase",
  letters: "lowercase uppercase",
  installer: "npm pnpm yarn bun",
  format: "json yaml xml csv toml",
  tone: "formal informal/casual",
  length: "short/brief/concise long/detailed",
  tense: "past present",
  voice: "active passive",
};
const ANSWERS = new Map(
  Object.entries(KINDS).flatMap(([kind, answers]) =>
    answers.split(" ").flatMap((answer) => answer.split("/").map((word) => [termOf(word), { kind, answer }])),
  ),
);
const stems = (words: string): ReadonlySet<string> => new Set(words.split(" ").map(termOf));
const UNITS = stems("words characters lines sentences paragraphs spaces decimal bullets items seconds minutes retries");
const COMPARISON = stems("before after over than above below");
const CONDITION = /^(?:if|when|where|unless|that|which|no|without)$/;
/** One more of something leaves room for another. */
const ADDS = /^(?:include|add|provide|offer|attach|also)$/;
const ZONE =
  /^(?:(?:timestamps?|times?|dates?)\b.{0,20}? in |)(?:the )?(?:(utc|gmt|ces?t|[ecmp][sd]t|jst|ist)|(?:\w+'s )?(?:own )?(?:local time(?: ?zone)?|(?:time ?)?zone))(?: for (?:all )?(?:timestamps?|times?|dates?))?$/;

/** Only a plain rule gives any: one demand, perhaps with what it rules out. A longer one has conditions. */
export function choicesIn(clauses: readonly Clause[]): Choice[] {
  const [first, second, third] = clauses;
  if (first === undefined || third || second?.forbids === first.forbids) return [];
  if (second && clauses.some(({ words }) => words.some((word) => CONDITION.test(word)))) return [];
  const stances = clauses.map(({ forbids, terms }) => ({
    question: `whether ${terms.join(" ")}`,
    answer: String(forbids),
  }));
  const demand = clauses.find(({ forbids }) => !forbids);
  return demand ? [...stances, ...ofOrder(demand), ...ofKind(demand), ...ofZone(demand)] : stances;
}

function ofOrder({ terms }: Clause): Choice[] {
  const isComparison = terms.some((term) => COMPARISON.has(term));
  return isComparison ? [{ question: `order ${terms.toSorted().join(" ")}`, answer: terms.join(" ") }] : [];
}

/** The same sentence with another currency, language, limit or the like. */
function ofKind({ words, terms }: Clause): Choice[] {
  if (words.some((word) => ADDS.test(word))) return [];
  return terms.flatMap((term, index) => {
    const isLimit =
      /^\d+(?:m?s|m|h|px|%|[kmg]b)$/.test(term) || (/^\d+$/.test(term) && UNITS.has(terms[index + 1] ?? ""));
    const isDateForm = /^[ymd]{1,4}[-/.][ymd]{1,4}[-/.][ymd]{1,4}$/.test(term);
    const found = isLimit || isDateForm ? { kind: isLimit ? "number" : "date", answer: term } : ANSWERS.get(term);
    return found ? [{ question: terms.with(index, `<${found.kind}>`).join(" "), answer: found.answer }] : [];
  });
}

/** People name a time zone in too many ways for one word to stand for it. */
function ofZone({ words }: Clause): Choice[] {
  const said = words.join(" ").replace(/[.,;]$/, "");
  const match = ZONE.exec(
    said.replace(/^(?:(?:always|please|give|show|use|write|report|display|state|all|the) )+/, ""),
  );
  return match ? [{ question: "<zone>", answer: match[1]?.replace("gmt", "utc") ?? "local" }] : [];
}
