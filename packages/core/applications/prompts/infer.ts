import { fillVariables, keywordsIn, variablesIn } from "#core/text";
import { alignTexts, tokensOf } from "./align.js";
import { withPlainEndings } from "./template.js";

/** One session's system prompt, and the values that the application stated for it. */
export interface Sample {
  system: string;
  variables: Readonly<Record<string, string>>;
}

/** A shorter stated value, such as "1", is also found where it is no value. */
const MIN_STATED_LENGTH = 3;
const MAX_VARIABLES = 100;

/** Constant text, or each sample's value. */
type Piece = string | string[];

/**
 * The text that all the samples have, with a `{{variable}}` for each stated value and wherever they differ. It is empty
 * if they differ in too many places to be one prompt.
 */
export function inferTemplate(samples: readonly Sample[]): string {
  const pieces: Piece[] = [""];
  for (const parts of alignTexts(samples.map(withStatedNames))) {
    // "gold" may be one session's tier and a word of the prompt too.
    const values = parts.map((part, at) => fillVariables(part, samples[at]?.variables ?? {}));
    const same = [parts, values].find((each) => new Set(each).size === 1)?.[0];
    if (same === undefined) addValues(pieces, values);
    else pieces.push(`${pieces.pop()}${same}`);
  }
  if (pieces.length > 2 * MAX_VARIABLES + 1) return "";
  const stated = samples.flatMap(({ variables }) => Object.keys(variables));
  const taken = new Set([...stated, ...variablesIn(pieces.filter((piece) => typeof piece === "string").join(""))]);
  const names = new Map<string, string>();
  return pieces
    .map((piece, at) => {
      if (typeof piece === "string") return piece;
      const { before, values, after } = trimmed(piece);
      const key = JSON.stringify(values);
      const name =
        names.get(key) ??
        statedName(samples, values) ??
        unused(nameBetween(`${pieces[at - 1]}${before}`, `${after}${pieces[at + 1]}`), taken);
      names.set(key, name);
      taken.add(name);
      return `${before}{{${name}}}${after}`;
    })
    .join("");
}

function withStatedNames({ system, variables }: Sample): string {
  const text = withPlainEndings(system).trim();
  const tokens = tokensOf(text);
  const ends = new Set(tokens.map(({ end }) => end));
  const stated = Object.entries(variables)
    .filter(([name, value]) => isName(name) && value.length >= MIN_STATED_LENGTH)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MAX_VARIABLES);
  let [named, copied] = ["", 0];
  for (const { start } of tokens) {
    const [name, value] =
      stated.find(([, each]) => start >= copied && ends.has(start + each.length) && text.startsWith(each, start)) ?? [];
    if (value !== undefined)
      [named, copied] = [`${named}${text.slice(copied, start)}{{${name}}}`, start + value.length];
  }
  return named + text.slice(copied);
}

/** `pieces` begins and ends with constant text, before and after. */
function addValues(pieces: Piece[], values: string[]): void {
  const between = String(pieces.pop());
  // With no word, bracket or quote between them, two values are one: the lines of a list, or a city and its country.
  const earlier = /^[\s.,;/*-]*$/.test(between) ? pieces.pop() : undefined;
  if (earlier === undefined) pieces.push(between, values, "");
  else
    pieces.push(
      values.map((value, at) => `${earlier[at]}${between}${value}`),
      "",
    );
}

/** The space that all the values have around them is the template's. */
function trimmed(values: readonly string[]): { before: string; values: string[]; after: string } {
  const [first = ""] = values;
  const isShared = (place: number, length: number): boolean =>
    /\s/.test(first.at(place) ?? "") &&
    values.every((each) => each.length > length && each.at(place) === first.at(place));
  let [start, end] = [0, 0];
  while (isShared(start, start)) start++;
  while (isShared(-end - 1, start + end)) end++;
  return {
    before: first.slice(0, start),
    values: values.map((each) => each.slice(start, each.length - end)),
    after: first.slice(first.length - end),
  };
}

function isName(name: string): boolean {
  return variablesIn(`{{${name}}}`)[0] === name;
}

function statedName(samples: readonly Sample[], values: readonly string[]): string | undefined {
  return Object.keys(samples[0]?.variables ?? {})
    .slice(0, MAX_VARIABLES)
    .find((name) => isName(name) && samples.every(({ variables }, at) => variables[name] === values[at]));
}

/** From its label, as in "Order number: ", or else from the nearest word of its clause. */
function nameBetween(before: string, after: string): string {
  const words = (text = ""): string[] =>
    keywordsIn(text.replaceAll("_", " ")).filter((word) => /^[a-z]\w*$/.test(word));
  const lead = before
    .slice(-200)
    .replace(/\n\P{L}*$/u, "")
    .trimEnd();
  const clause = words(lead.split(/\n|[.,;!?] /).at(-1));
  const isLabel = /[:=>][\s"'`*]*$/.test(lead) || before.endsWith("\n");
  const [next = "value"] = words(after.split(/[\n.,;!?]/, 1)[0]);
  return clause.slice(isLabel ? -2 : -1).join("_") || next;
}

function unused(name: string, taken: ReadonlySet<string>): string {
  let numbered = name;
  for (let count = 2; taken.has(numbered); count++) numbered = `${name}_${count}`;
  return numbered;
}
