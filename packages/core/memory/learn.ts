import { contentId } from "#core/base";
import { ruleId } from "#core/formats";
import { askedAt, askedFor, type Correction, isForAll, LISTED_CORRECTIONS, Rule, stateFor } from "#core/records";
import { isCloseRepeat, likeness, together, topicsIn } from "./incidents.js";
import type { NoRule, Screening } from "./questions.js";
import type { RuleBook } from "./rule-book.js";
import type { RiskTest } from "./rule-risks.js";
import { ruleTexts } from "./rule-text.js";

const KEPT_WORDINGS = 10;
const KEPT_AGENTS = 5;
const FLAG = /(?<![\w-])-[a-z]+\b/gi;
const FOR_NOW = /\b(?:this (?:session|task|time)|for now)\b/i;

/** What a model made of a correction. */
export interface Advice {
  /** The rule that it repeats in other words. */
  sameAs: string | null;
  contradicts: string[];
  /** Its rule, generalised from the one case that it came from. */
  wording: string | null;
  /** Why there is no wording. */
  noRule?: NoRule;
}

export interface Context {
  now: string;
  risksOf: RiskTest;
  /** The text of the correction's skill. */
  skillText: string;
  advice?: Advice | undefined;
  screening?: Screening | null | undefined;
}

export interface Lesson {
  rule: Rule;
  was: Rule["status"];
  /** It gives the skill's next sweep something to do. */
  isNews: boolean;
  /** The correction asks for the rule in other words than those it began with. */
  isParaphrase: boolean;
}

/** Takes a correction into the book: into the rules that it repeats, or into new ones. */
export function learn(book: RuleBook, correction: Correction, context: Context): Lesson[] {
  const { advice, now } = context;
  const texts = ruleTexts(correction);
  const written = advice?.wording ?? book.get(advice?.sameAs ?? undefined)?.text ?? book.counting(correction)?.text;
  return (texts.length === 0 && written ? [written] : texts).map((text) => {
    const alike = book.repeatedBy(correction, text) ?? book.get(advice?.sameAs ?? undefined);
    const ownId = alike && idBeside(alike, text);
    const stored = ownId ? book.get(ownId) : alike;
    // A person's words take the place of those that a failed assertion gave.
    const isTheirs = stored?.source === "scoring" && correction.source === "person";
    const known = stored
      ? { ...stored, text: isTheirs ? text : stored.text || text }
      : { ...newRule(text, correction, now, advice), ...(ownId && { id: ownId }) };
    const lesson = takeIn(
      noting(known, correction, text, context, book.wasSeen(known.id)),
      correction,
      context,
      book.wasSeen(known.id),
    );
    book.set(lesson.rule);
    return { ...lesson, was: known.status, isParaphrase: known.id !== ruleId(correction.fix ?? "") };
  });
}

/** Ids set letter case aside, but `git branch -D` is not `git branch -d`. The later of two such rules gets another id. */
function idBeside(rule: Rule, text: string): string | undefined {
  const flagsIn = (words: string): string => (words.match(FLAG) ?? []).join(" ");
  const [own, other] = [flagsIn(text), flagsIn(rule.text)];
  return own !== other && own.toLowerCase() === other.toLowerCase() ? contentId("r", ruleId(text), own) : undefined;
}

function newRule(text: string, { source, agent }: Correction, createdAt: string, advice: Advice | undefined): Rule {
  return Rule.parse({
    id: ruleId(text),
    text: advice?.wording ?? text,
    source,
    createdAt,
    status: "latent",
    risks: [],
    count: 0,
    corrections: [],
    alreadyCounted: 0,
    skills: [],
    agent: agent !== null && isAddressedTo(agent, text) ? agent : null,
  });
}

/** A rule crosses to every agent, unless its own words keep it to the one that was corrected. */
function isAddressedTo(agent: string, text: string): boolean {
  const [name, words] = [agent.toLowerCase(), text.toLowerCase()];
  const openings = [":", " only", " should ", " must "].map((after) => name + after);
  return [...openings, `only for ${name}`, `for ${name} only`, `for ${name},`].some((each) => words.startsWith(each));
}

/** Adds the fields that LEARNINGS.md doesn't keep. A rebuilt rule needs them even from a correction that it has counted. */
function noting(rule: Rule, correction: Correction, text: string, context: Context, wasSeen: boolean): Rule {
  const { risksOf, advice, screening } = context;
  const { source, agent, skill } = correction;
  // A conflict that LEARNINGS.md records stays as it is until the older rule is asked for anew.
  const isAskedNow = source === "person" && !(rule.status === "overruled" && isCounted(rule, correction));
  const noted = {
    ...rule,
    askedAt: isAskedNow && askedAt(correction) > rule.askedAt ? askedAt(correction) : rule.askedAt,
    askedOf: [...new Set([...rule.askedOf, agent?.toLowerCase() ?? []].flat())].slice(-KEPT_AGENTS),
    contradicts: [...new Set([rule, advice, screening].flatMap((each) => each?.contradicts ?? []))].filter(
      (id) => id !== rule.id,
    ),
  };
  const id = ruleId(text);
  if (source !== "incident") return id === ruleId(rule.text) ? noted : withWording(noted, id);
  const topics = together(rule.topics, topicsIn(correction));
  const fit = (fix: string): number =>
    FOR_NOW.test(fix) ? 0 : likeness(topicsIn({ title: null, error: null, fix }), topics);
  // Until anyone has seen the rule, it takes the words of the entry that is most about what they all share.
  const isOpen = !wasSeen && rule.source === "incident" && rule.status !== "held";
  const isBetter = isOpen && fit(text) > fit(rule.text) && risksOf(text, skill).length === 0;
  return { ...noted, topics, text: isBetter ? text : rule.text };
}

/** Words with this id are known as the rule's from now on. */
export function withWording(rule: Rule, id: string): Rule {
  return id === rule.id ? rule : { ...rule, wordings: [...new Set([...rule.wordings, id])].slice(0, KEPT_WORDINGS) };
}

function takeIn(
  rule: Rule,
  correction: Correction,
  { risksOf, skillText, screening }: Context,
  wasSeen: boolean,
): Pick<Lesson, "rule" | "isNews"> {
  const { id, skill, source, agent, occurrences } = correction;
  const state = skill === null ? undefined : stateFor(rule, skill);

  if (isCounted(rule, correction)) {
    const alreadyCounted = Math.max(0, rule.alreadyCounted - 1);
    return { rule: { ...rule, alreadyCounted }, isNews: state === "pending" };
  }
  // An agent that only says a rule back tells of no mistake.
  if (wasSeen && saysBack(correction, rule)) return { rule, isNews: false };

  // An entry's own count takes in the entries before it.
  const count = Math.max(rule.count + 1, occurrences);
  const counted: Rule = {
    ...rule,
    ...standingOf({ ...rule, count }, correction, () => [...risksOf(rule.text, skill), ...(screening?.risks ?? [])]),
    source: source === "person" ? source : rule.source,
    count,
    agent: staysWith(rule, agent) ? rule.agent : null,
    corrections: [...rule.corrections, id].slice(-LISTED_CORRECTIONS),
    alsoForAll: skill === null ? rule.skills.length > 0 : rule.count > 0 && isForAll(rule),
  };
  return { rule: skill === null ? counted : askedFor(counted, skill, skillText, source), isNews: true };
}

/** A rule read from LEARNINGS.md has already counted the entries that were in the log beside it. */
function isCounted(rule: Rule, { id, foundIn, recordedAt }: Correction): boolean {
  return (
    rule.corrections.includes(id) ||
    (rule.alreadyCounted > 0 && foundIn !== null && recordedAt <= (rule.countedAt ?? rule.createdAt))
  );
}

/** Once another agent is corrected the same way, the rule is for all, unless its words name the one. */
function staysWith({ agent, text }: Rule, corrected: string | null): boolean {
  return agent !== null && (agent.toLowerCase() === corrected?.toLowerCase() || isAddressedTo(agent, text));
}

function saysBack(correction: Correction, { text }: Rule): boolean {
  const said = [...ruleTexts(correction), correction.error ?? []].flat();
  return correction.source === "person" && said.every((each) => ruleId(each) === ruleId(text));
}

function standingOf(rule: Rule, correction: Correction, risksNow: () => string[]): Pick<Rule, "status" | "risks"> {
  if (rule.status === "latent" && (correction.source !== "incident" || hasRecurred(rule, correction))) {
    const risks = risksNow();
    return { status: risks.length > 0 ? "held" : "active", risks };
  }
  // A person who asks again for what was turned down is shown it again, and decides.
  if ((rule.status === "deleted" || rule.status === "rejected") && correction.source === "person") {
    return { status: "held", risks: [`was ${rule.status} earlier`] };
  }
  return { status: rule.status, risks: rule.risks };
}

/** Two entries that are only somewhat alike may be chance, so they wait for a third. */
function hasRecurred({ id, count, topics }: Rule, correction: Correction): boolean {
  if (count !== 2) return count > 2;
  return correction.occurrences > 1 || ruleTexts(correction).map(ruleId).includes(id) || isCloseRepeat(topics);
}
