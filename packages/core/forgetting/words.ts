import { z } from "zod";
import { BLANK } from "#core/records";
import { keywordsIn, oneLine, parseJson, stem } from "#core/text";

/** A match of this many words in a row counts as a quote. So does a match of a whole text of at least `SHORT` words. */
const RUN = 6;
const SHORT = 4;
const SHORTEST_WORD = 4;

/** A script with no spaces is taken by the character. An escape, as in JSON or a pattern, separates two words. */
const UNSPACED = String.raw`\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}`;
const TOKEN = new RegExp(String.raw`\\[bnrst]|([${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+)`, "gu");
const ID = /\b[a-z]+-[\da-f]{12}\b/g;
/** What code may compare with: a state, an id, a hash or a time. It is changed only under a key that holds free text. */
const CODE = /^(?:[a-z\d.#-]+|[A-Z_]+|[a-z]+(?: [a-z]+){1,2}|\d{4}-\S+)$/;
const FREE_TEXT =
  /^(?:text|title|error|fix|rule|value|prompt|subject|lesson|reply|content|result|command|runs|short|own|message|branch|added)$/;

const texts = z.array(z.string());

/** The words to forget. Only those that nobody else has used are here, so what people keep is never matched. */
export const Words = z.object({
  /** What is gone, and the trials, drafts and actions that it led to. */
  ids: texts,
  related: texts,
  runs: texts,
  short: texts,
  /** Single words. One may be common, so it goes only from a text that is known to be about what is forgotten. */
  own: texts,
  stems: texts,
  /** The ids of assertions that were made from them. */
  names: texts,
});
export type Words = z.infer<typeof Words>;

interface Token {
  word: string;
  start: number;
  end: number;
}

function tokensIn(text: string): Token[] {
  const tokens: Token[] = [];
  for (const { 1: word, index } of text.matchAll(TOKEN))
    if (word) tokens.push({ word: word.normalize("NFKC").toLowerCase(), start: index, end: index + word.length });
  return tokens;
}

export function wordsIn(text: string): string[] {
  return tokensIn(text).map(({ word }) => word);
}

/** Whether a text holds another, word for word. */
export function quotes(text: string, quoted: string): boolean {
  const words = wordsIn(quoted).join(" ");
  return words !== "" && ` ${wordsIn(text).join(" ")} `.includes(` ${words} `);
}

export function isShort(text: string): boolean {
  return wordsIn(text).length < SHORT;
}

function runsOf(words: readonly string[], length: number): string[] {
  return words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
}

/** The words of the `gone` texts that none of the `kept` ones has. */
export function wordsOnlyIn(
  gone: readonly string[],
  kept: readonly string[],
): Pick<Words, "runs" | "short" | "own" | "stems"> {
  const long = gone.filter((text) => !isShort(text)).map(wordsIn);
  const runs = new Set(long.flatMap((words) => runsOf(words, Math.min(RUN, words.length))));
  const isKeyword = (word: string): boolean => /\d/.test(word) || keywordsIn(word).length > 0;
  const own = new Set(gone.flatMap(wordsIn).filter((word) => word.length >= SHORTEST_WORD && isKeyword(word)));
  const stems = new Set([...own].map(stem));
  for (const words of [BLANK, ...kept].map(wordsIn)) {
    for (const word of words) for (const form of [word, `${word}s`, word.replace(/s$/, "")]) own.delete(form);
    for (const word of stems.size > 0 ? words : []) stems.delete(stem(word));
    for (let length = SHORT; length <= RUN; length++) for (const run of runsOf(words, length)) runs.delete(run);
  }
  const short = gone.filter((text) => isShort(text) && wordsIn(text).length > 0);
  return {
    runs: [...runs],
    short: [...new Set(short.filter((text) => !kept.some((each) => quotes(each, text))).map(oneLine))],
    own: [...own],
    stems: [...stems],
  };
}

/** Finds the words in any text or JSON, and blanks them. */
export class Eraser {
  private readonly ids: ReadonlySet<string>;
  private readonly related: ReadonlySet<string>;
  private readonly runs: ReadonlySet<string>;
  private readonly openings: ReadonlySet<string>;
  private readonly own: ReadonlySet<string>;
  private readonly phrases: RegExp;

  constructor(readonly words: Words) {
    const { ids, related, runs, own, short, names } = words;
    [this.ids, this.related] = [new Set(ids), new Set([...ids, ...related])];
    [this.runs, this.openings] = [new Set(runs), new Set(runs.map((run) => run.split(" ")[0] ?? ""))];
    this.own = new Set(own.flatMap((word) => [word, `${word}s`]));
    const anyOf = (list: readonly string[]): string =>
      list.map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|") || "(?!)";
    // A short text counts only where it stands by itself, since a sentence may hold it by chance.
    const alone = String.raw`(?<=^|["“(]|[-:|>] )(?:${anyOf(short.map((text) => text.replace(/\.$/, "")))})(?=\.?(?:$|["”)]| [(|[<]))`;
    const named = String.raw`(?<![\w-])(?:${anyOf(names.filter((name) => /[_-]/.test(name)))})(?![\w-])`;
    this.phrases = new RegExp(`${alone}|${named}`, "gm");
  }

  /** Whether a text quotes what is forgotten, or names it or something that it led to. */
  isAbout(text: string): boolean {
    return text.match(ID)?.some((id) => this.related.has(id)) || this.quotesIn(text, this.tokensIn(text)).length > 0;
  }

  hasOwnWord(text: string): boolean {
    return this.tokensIn(text).some(({ word }) => this.own.has(word));
  }

  /** The same for any of the texts in a JSON value. */
  isValueAbout(value: unknown, key = ""): boolean {
    if (typeof value === "string")
      return CODE.test(value) && !FREE_TEXT.test(key) ? this.related.has(value) : this.isAbout(value);
    if (Array.isArray(value)) return value.some((each) => this.isValueAbout(each, key));
    return isObject(value) && Object.entries(value).some(([name, each]) => this.isValueAbout(each, name));
  }

  /** Text that is JSON, as a whole or by the line, stays JSON. */
  blank(text: string): string {
    if (!/^\s*[[{]/.test(text)) return this.blankProse(text);
    const value = parseJson(text);
    if (!isObject(value))
      return text.includes("\n") ? text.replace(/.+/g, (line) => this.blank(line)) : this.blankProse(text);
    const blanked = JSON.stringify(this.blankValue(value));
    return blanked === JSON.stringify(value) ? text : blanked;
  }

  /** For a table's cell, which may hold a state. */
  blankUnlessCode(text: string): string {
    return CODE.test(text.trim()) ? text : this.blank(text);
  }

  /** What is gone leaves every list that has it, as does what `isDropped` picks. */
  blankValue(value: unknown, isDropped: (item: unknown) => boolean = () => false, key = ""): unknown {
    const isTopic = (word: unknown): boolean =>
      /^(?:topics|stems)$/.test(key) && this.words.stems.some((each) => each === word);
    if (typeof value === "string") {
      if (/^(?:id|assertions|failing|names)$/.test(key) && this.words.names.includes(value)) return BLANK;
      return key === "by" ? value : FREE_TEXT.test(key) ? this.blank(value) : this.blankUnlessCode(value);
    }
    if (Array.isArray(value)) {
      const isGone = (item: unknown): boolean => this.ids.has(String(isObject(item) ? item.id : item));
      const kept = value.filter((item) => !isGone(item) && !isTopic(item) && !isDropped(item));
      return kept.map((item) => this.blankValue(item, isDropped, key));
    }
    if (!isObject(value)) return value;
    const entries = Object.entries(value).filter(([name]) => !isTopic(name));
    return Object.fromEntries(entries.map(([name, each]) => [name, this.blankValue(each, isDropped, name)]));
  }

  private tokensIn(text: string): Token[] {
    return this.own.size + this.runs.size > 0 ? tokensIn(text) : [];
  }

  private blankProse(text: string): string {
    const tokens = this.tokensIn(text);
    const isCutShort = ({ word, end }: Token): boolean =>
      text[end] === "…" && this.words.own.some((each) => each.startsWith(word));
    const single = tokens.filter((token) => this.own.has(token.word) || isCutShort(token));
    let [blanked, from] = ["", 0];
    for (const { start, end } of [...this.quotesIn(text, tokens), ...single].sort((a, b) => a.start - b.start)) {
      const between = text.slice(from, Math.max(from, start));
      if (from === 0 || /[^ ]/.test(between)) blanked += between + BLANK;
      from = Math.max(from, end);
    }
    return blanked + text.slice(from);
  }

  private quotesIn(text: string, tokens: readonly Token[]): Pick<Token, "start" | "end">[] {
    const found = [...text.matchAll(this.phrases)].map(({ 0: phrase, index }) => ({
      start: index,
      end: index + phrase.length,
    }));
    for (const [index, { word, start, end }] of tokens.entries()) {
      // A key or a number of this length doesn't occur by chance.
      if (word.length > RUN && /\d/.test(word) && this.own.has(word)) found.push({ start, end });
      for (let length = SHORT; length <= RUN && this.openings.has(word); length++) {
        const run = tokens.slice(index, index + length);
        if (this.runs.has(run.map((token) => token.word).join(" "))) found.push({ start, end: run.at(-1)?.end ?? end });
      }
    }
    return found;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

export function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : isObject(value) ? Object.values(value).flatMap(stringsIn) : [];
}
