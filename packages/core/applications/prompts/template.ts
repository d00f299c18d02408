import { fillVariables, variablesIn } from "#core/text";

/** A text cut at its variables. It has one more literal than names, and the first and last may be empty. */
export interface Template {
  literals: readonly string[];
  names: readonly string[];
}

export interface Match {
  variables: Record<string, string>;
  /** Where the template's text stands in the prompt. */
  start: number;
  end: number;
}

export function withPlainEndings(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function templateOf(text: string): Template {
  const plain = withPlainEndings(text).replaceAll("\0", "").trim();
  const marks = Object.fromEntries(variablesIn(plain).map((name) => [name, `\0${name}\0`]));
  const pieces = fillVariables(plain, marks).split("\0");
  return { literals: pieces.filter((_, at) => at % 2 === 0), names: pieces.filter((_, at) => at % 2 === 1) };
}

/**
 * The values that make the template a part of the prompt. Each literal is looked for once, from where the last one
 * ended, and nothing is tried again. `known` values settle where a variable ends, if they fit.
 */
export function matchTemplate(
  template: Template,
  prompt: string,
  known: Readonly<Record<string, string>> = {},
): Match | undefined {
  const free = locate(template, prompt);
  if (!free) return undefined;
  const repeated = template.names.filter((name, at) => template.names.indexOf(name) !== at);
  const settled = { ...Object.fromEntries(repeated.map((name) => [name, free.variables[name] ?? ""])), ...known };
  const exact = locate(withValues(template, settled), prompt);
  return exact ? { ...exact, variables: { ...free.variables, ...exact.variables, ...settled } } : free;
}

function withValues({ literals, names }: Template, values: Readonly<Record<string, string>>): Template {
  const filled = { literals: literals.slice(0, 1), names: [] as string[] };
  for (const [at, name] of names.entries()) {
    const next = literals[at + 1] ?? "";
    if (Object.hasOwn(values, name)) filled.literals.push(`${filled.literals.pop()}${values[name]}${next}`);
    else {
      filled.names.push(name);
      filled.literals.push(next);
    }
  }
  return filled;
}

function locate({ literals, names }: Template, prompt: string): Match | undefined {
  const last = literals.length - 1;
  const places: { start: number; end: number }[] = [];
  for (const [at, literal] of literals.entries()) {
    const from = places.at(-1)?.end ?? 0;
    // A variable at either end takes all that stands there.
    const place =
      at > 0 && at === last && literal === ""
        ? { start: prompt.length, end: prompt.length }
        : find(prompt, literal, from, at > 0 && at === last);
    if (!place) return undefined;
    places.push(place);
  }
  const [first = "", second] = [literals[0], places[1]] as const;
  // A short opening, such as "You are ", may also open what the application put before the skill.
  const again = second && first ? prompt.lastIndexOf(`\n${first}`, second.start - first.length - 1) + 1 : 0;
  if (again > 0 && again + first.length <= (second?.start ?? 0))
    places[0] = { start: again, end: again + first.length };

  // A variable that is used twice is read where the text around it is longest, and so least likely to mislead.
  const firmness = (at: number): number => Math.min(literals[at]?.length ?? 0, literals[at + 1]?.length ?? 0);
  const values = [...names.entries()]
    .sort(([a], [b]) => firmness(a) - firmness(b))
    .map(([at, name]) => [name, prompt.slice(places[at]?.end, places[at + 1]?.start)]);
  return { variables: Object.fromEntries(values), start: places[0]?.start ?? 0, end: places.at(-1)?.end ?? 0 };
}

function find(
  prompt: string,
  literal: string,
  from: number,
  endsLine: boolean,
): { start: number; end: number } | undefined {
  const at = (start: number, { length } = literal) => ({ start, end: start + length });
  const start = prompt.indexOf(literal, from);
  if (start >= 0 && endsLine) {
    // A closing "." is also in "J. Smith".
    const closing = `${prompt}\n`.indexOf(`${literal}\n`, start);
    return at(closing < 0 ? start : closing);
  }
  if (start >= 0) return at(start);
  // Beside an empty value, the application's trimming takes the literal's own outer space.
  const [opening, ending] = [literal.trimStart(), literal.trimEnd()];
  if (from === 0 && prompt.startsWith(opening)) return at(0, opening);
  return prompt.endsWith(ending) && prompt.length - ending.length >= from
    ? at(prompt.length - ending.length, ending)
    : undefined;
}
