import { remembering } from "./remember.js";

const STOP_WORDS = new Set(
  `a about after again all also always an and any are as at be been before being but by can could did do does doing don't
  each every for from get give had has have hello help her here hi his how i i'd i'm if in into is it it's its just let like
  me more must my need never no not of off on one only or our out over please quick quickly reply same she should so some
  than thank thanks that the their them then there these they this those to up us use used very want was we were what when
  which who why will with would you your`.split(/\s+/),
);

/** The keywords of a text, as they are written. Scripts with no spaces are taken two characters at a time. */
export function keywordsIn(text: string): string[] {
  const words =
    text
      .normalize("NFKC")
      .toLowerCase()
      .replaceAll("’", "'")
      .match(/[\p{L}\p{M}][\p{L}\p{M}\d']*/gu) ?? [];
  return words
    .flatMap((word) =>
      /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u.test(word)
        ? [...word.matchAll(/(?=(..))/gu)].map(([, pair = ""]) => pair)
        : word,
    )
    .filter((word) => word.length > 1 && !STOP_WORDS.has(word))
    .map((word) => word.replace(/'s?$/, ""));
}

/** What a text is about: the stems of its keywords, each once. */
export function topicsOf(text: string): string[] {
  return [...new Set(keywordsIn(text).map(stem))];
}

/** Short enough that "summary" and "summarised" match. Stored rules hold these stems, so it must not change. */
export function stem(word: string): string {
  const bare = word.length > 3 ? word.replace(/(?:ies|(?<!s)s)$/, "").replace(/(?<=.{3})(?:ing|ed|e|y)$/, "") : word;
  return bare.replace(/(.)\1$/, "$1").slice(0, 6);
}

/** The share of the topics of `text` that are also in `other`, from 0 to 1. */
export function overlap(text: string, other: string): number {
  const [own, theirs] = [topicsOf(text), new Set(topicsOf(other))];
  return own.length === 0 ? 0 : own.filter((topic) => theirs.has(topic)).length / own.length;
}

const cachedTopics = /* @__PURE__ */ remembering(topicsOf);

/** How much each text has to do with a query: 0 for nothing. A word that few of the texts use counts for more. */
export function relevanceTo(query: string, texts: readonly string[]): number[] {
  const wanted = new Set(topicsOf(query));
  if (wanted.size === 0) return texts.map(() => 0);
  const topics = texts.map(cachedTopics);
  const users = new Map<string, number>();
  for (const own of topics)
    for (const topic of own) if (wanted.has(topic)) users.set(topic, (users.get(topic) ?? 0) + 1);
  const weight = (topic: string): number =>
    wanted.has(topic) ? Math.log(1 + texts.length / (users.get(topic) ?? 1)) : 0;
  // A long text meets more words by chance.
  return topics.map((own) => own.reduce((sum, topic) => sum + weight(topic), 0) / Math.log(own.length + 10));
}

/** Best match first. Items with equal scores keep their order. */
export function byRelevance<Item>(
  query: string,
  items: readonly Item[],
  textOf: (item: Item) => string,
): { item: Item; score: number }[] {
  const scores = relevanceTo(query, items.map(textOf));
  return items.map((item, index) => ({ item, score: scores[index] ?? 0 })).sort((a, b) => b.score - a.score);
}
