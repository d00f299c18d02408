/** A stretch of a rule that either asks for something or forbids it. */
export interface Clause {
  forbids: boolean;
  /** As they are written, in lower case. */
  words: string[];
  /** What is left of them without filler and endings. */
  terms: string[];
}

const list = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const FILLER = list("a an the always please must should shall do be is are any each every you your ever");
/** As a clause's first word these all say "let there be". "Never show" and "never use" are less alike. */
const BLAND_VERBS = {
  asked: list("use give put write include add provide state express show"),
  forbidden: list("use using put putting write writing include including add adding"),
};
const NEGATION = /^(?:never|not|no|avoid|stop|without|don'?t|mustn't|shouldn't)$/;
/** In a heading or a lead-in, these may turn the items under it around. */
export const INVERTS = /\b(?:avoid|never|not|no|don['’]ts?|forbidden|banned|bad|wrong|examples?)\b/i;
const TOKEN = /`[^`]{1,200}`|"[^"]{1,200}"|[^\s"`]+|["`]/g;

/** English is understood. In other languages every word counts, so only the same words are the same rule. */
export function clausesOf(rule: string): Clause[] {
  const text = rule
    .replace(/\*\*|[.!。]$/g, "")
    .replaceAll("’", "'")
    .replace(/\b(?:instead of|rather than)\b/gi, "not");
  const clauses: Clause[] = [];
  let open: Clause | undefined;
  let negations = 0;
  for (const written of text.match(TOKEN) ?? []) {
    const token = /^(?:["`]|-[a-z])/i.test(written) ? written : written.toLowerCase();
    const word = /^[\p{L}\d]/u.test(token) ? token.replace(/[.,;:!]{1,3}$/, "") : token;
    if (open === undefined || (NEGATION.test(word) && open.terms.length > 0)) {
      // A list goes on forbidding across its commas.
      const last = clauses.at(-1);
      open = { forbids: !open && last?.forbids === true && /,$/.test(last.words.at(-1) ?? ""), words: [], terms: [] };
      clauses.push(open);
      negations = 0;
    }
    open.words.push(token);
    negations += Number(NEGATION.test(token));
    if (NEGATION.test(word)) open.forbids = negations < 2;
    else if (isTelling(word, open)) open.terms.push(termOf(word));
    if (word !== token && /[.,;]$/.test(token)) open = undefined;
  }
  return clauses.filter(({ terms }) => terms.length > 0);
}

function isTelling(word: string, { forbids, terms }: Clause): boolean {
  if (word === "all") return forbids;
  return !FILLER.has(word) && !(terms.length === 0 && BLAND_VERBS[forbids ? "forbidden" : "asked"].has(word));
}

/** Rules with the same terms are merged, so this cuts less than a stemmer, to which "generics" and "generators" are one. */
export function termOf(word: string): string {
  return /^[a-z]{4,}$/.test(word) ? word.replace(/ies$/, "y").replace(/(?<=.{3})(?:ing|ed|es|(?<!s)s|e)$/, "") : word;
}

/** The same for two wordings that ask for just the same, and null where nothing telling is left. */
export function meaningOf(clauses: readonly Clause[]): string | null {
  return clauses.map(({ forbids, terms }) => `${forbids ? "-" : "+"}${terms.join(" ")}`).join("|") || null;
}
