import { InputError } from "#core/base";
import { isActive, isForAll, isHeld, type Rule, stateFor, stateOf, withState } from "#core/records";
import { type Conflict, isLineId, reinstated, sharedSkills } from "./conflicts.js";

export interface Choice {
  ids: readonly string[];
  decision: "approve" | "reject";
  /** Only for this skill. */
  skill?: string | undefined;
  /** Only for the conflict between these two. */
  between?: readonly string[] | undefined;
  /** Even though it was rejected, or its conflict has been settled. */
  again?: boolean | undefined;
  decided: NonNullable<Rule["decided"]>;
}

/** What a decision is made on. */
interface Situation {
  rules: ReadonlyMap<string, Rule>;
  conflicts: readonly Conflict[];
  /** Each skill's text, by its name. */
  texts: ReadonlyMap<string | null, string>;
}

/** A rule or a line on the other side of a conflict. With no skills, the conflict is over the whole rule. */
interface Opponent {
  id: string;
  skills: readonly string[];
}

/**
 * The rules as a person's decision leaves them, the named ones first. It reaches only as far as they wait for one:
 * their conflicts, or the skills that they are withdrawn or missing from. Throws if it comes too late.
 */
export function applyChoice(situation: Situation, choice: Choice): Rule[] {
  const { ids, decision, decided } = choice;
  const changed = new Map<string, Rule>();
  const change = (id: string, how: (rule: Rule) => Rule): void => {
    const rule = changed.get(id) ?? situation.rules.get(id);
    if (rule) changed.set(id, { ...how(rule), decided });
  };
  const named = ids.flatMap((id) => situation.rules.get(id) ?? []);
  for (const rule of named) changed.set(rule.id, rule);
  for (const rule of named) {
    const opponents = opponentsOf(situation, rule, choice);
    const shown = shownSkills(situation, rule, opponents, choice);
    const [others, beside] = [
      opponents.filter(({ id }) => !ids.includes(id)),
      opponents.filter(({ id }) => ids.includes(id)),
    ];
    if (decision === "reject") {
      if (rule.status !== "rejected") change(rule.id, (now) => rejected(now, shown, others[0]?.id));
      for (const { id, skills } of others) change(id, (now) => kept(situation, now, skills));
      continue;
    }
    const keptWith = [...beside, ...others.filter(({ id }) => isLineId(id))].map(({ id }) => id);
    change(rule.id, (now) => ({
      ...(opponents.length > 0 && !rule.isUnapproved && !others.some(({ id }) => winnersOver(rule).includes(id))
        ? kept(situation, now, shown)
        : released(situation, now, shown)),
      keptWith: [...new Set([...now.keptWith, ...keptWith])],
    }));
    for (const { id, skills } of others) change(id, (now) => rejected(now, skills, rule.id));
  }
  return [...changed.values()];
}

/** The skills in which a rule waits for a person to have it tried again. */
function stalledIn({ texts }: Situation, rule: Rule): string[] {
  return rule.skills
    .map(({ name }) => name)
    .filter((name) => ["withdrawn", "missing"].includes(stateOf(rule, name, texts.get(name))));
}

function opponentsOf(situation: Situation, rule: Rule, { skill, between, again, decision }: Choice): Opponent[] {
  const open = situation.conflicts.flatMap(({ newer, older, skills }) => {
    const pair = [newer.id, older.id];
    const isMeant = pair.includes(rule.id) && (between ?? []).every((id) => pair.includes(id));
    return isMeant ? { id: newer.id === rule.id ? older.id : newer.id, skills } : [];
  });
  const meant = within(open, skill);
  if (meant.length > 0) return meant;
  const past = settlementsOf(situation, rule).filter(
    (each) => within([each], skill).length > 0 && (between?.includes(each.id) ?? true),
  );
  const waits = isHeld(rule) || stalledIn(situation, rule).some((name) => name === (skill ?? name));
  const [first] = past;
  if (first && (between || !(again || waits))) {
    const winner = first.loser === rule.id ? first.id : rule.id;
    throw new InputError(
      `The conflict between ${rule.id} and ${nameOf(first.id)} was already decided${byWhom(situation.rules.get(first.loser ?? rule.id) ?? rule)}: ${first.loser ? `${nameOf(winner)} was kept` : "both were kept"}. Nothing was changed.${between ? "" : " To decide on the rule all the same, give --again."}`,
    );
  }
  if (between) throw new InputError("That conflict no longer waits for a decision. Nothing was changed.");
  if (decision === "approve" && !again && stateOf(rule, skill) === "rejected")
    throw new InputError(
      `Rule ${rule.id} was already rejected${rule.status === "rejected" ? byWhom(rule) : ""}. Nothing was changed. To bring it back, give --again.`,
    );
  // To approve the loser again is to turn the decision round.
  return again && decision === "approve"
    ? within(
        past.filter(({ loser }) => loser === rule.id),
        skill,
      )
    : [];
}

function within(opponents: readonly Opponent[], skill: string | undefined): Opponent[] {
  if (skill === undefined) return [...opponents];
  return opponents.flatMap(({ id, skills }) =>
    skills.length === 0 ? { id, skills } : skills.includes(skill) ? { id, skills: [skill] } : [],
  );
}

/** Its conflicts that a person has decided, for as long as the outcome stands. */
function settlementsOf({ rules }: Situation, rule: Rule): (Opponent & { loser: string | null })[] {
  const stands = (id: string): boolean => {
    const other = rules.get(id);
    return other ? isActive(other) : isLineId(id);
  };
  const skillsWith = (loser: Rule, winner: string): string[] =>
    loser.skills.filter(({ state, rival }) => state === "rejected" && rival === winner).map(({ name }) => name);
  const lost = winnersOver(rule)
    .filter(stands)
    .map((id) => ({ id, skills: skillsWith(rule, id), loser: rule.id }));
  if (!isActive(rule)) return lost;
  const won = [...rules.values()]
    .filter((other) => winnersOver(other).includes(rule.id))
    .map((other) => ({ id: other.id, skills: skillsWith(other, rule.id), loser: other.id }));
  const both = rule.keptWith.filter(stands).map((id) => {
    const other = rules.get(id);
    return { id, skills: other ? sharedSkills(rule, other) : [], loser: null };
  });
  return [...lost, ...won, ...both];
}

function winnersOver({ status, rival, skills }: Rule): string[] {
  if (status === "rejected" && rival) return [rival];
  return skills.flatMap((each) => (each.state === "rejected" && each.rival) || []);
}

function byWhom({ decided }: Rule): string {
  return decided ? ` by ${decided.by} on ${decided.at.slice(0, 10)}` : "";
}

function nameOf(id: string): string {
  return isLineId(id) ? "a line of the standing instructions" : id;
}

/** Empty for the whole rule. */
function shownSkills(
  situation: Situation,
  rule: Rule,
  opponents: readonly Opponent[],
  { skill, decision }: Choice,
): string[] {
  if (skill !== undefined) {
    if (stateFor(rule, skill) === undefined)
      throw new InputError(`Rule ${rule.id} is not for the skill ${skill}, so nothing was changed.`);
    const isWider = rule.skills.length > 1 || isForAll(rule);
    const isWhole = stateOf(rule, skill) === "held" || opponents.some(({ skills }) => skills.length === 0);
    if (decision === "approve" && isWider && isWhole)
      throw new InputError(
        `Rule ${rule.id} waits as a whole, and is for more than ${skill}. Approve it with no skill, after rejecting it for any that it is not for.`,
      );
    return [skill];
  }
  if (opponents.length > 0)
    return opponents.some(({ skills }) => skills.length === 0) ? [] : opponents.flatMap(({ skills }) => skills);
  return stateOf(rule) === "active" || stateOf(rule) === "withdrawn" ? stalledIn(situation, rule) : [];
}

function rejected(rule: Rule, shown: readonly string[], rival: string | undefined): Rule {
  const skills = reinstated(rule).skills.map((each) => {
    if (shown.includes(each.name)) return { name: each.name, state: "rejected" as const, ...(rival && { rival }) };
    return shown.length === 0 ? { name: each.name, state: "rejected" as const } : each;
  });
  const isLeft = shown.length > 0 && (isForAll(rule) || skills.some(({ state }) => state !== "rejected"));
  const contradicts = [...new Set([...rule.contradicts, ...(rival ? [rival] : [])])];
  const next = { ...reinstated(rule), skills, contradicts };
  return isLeft ? next : { ...next, status: "rejected", rival: rival ?? null };
}

/** Winning is no reason to test again what a skill holds. A line that the loser's edit took out is tried again. */
function kept({ texts }: Situation, rule: Rule, shown: readonly string[]): Rule {
  const free = reinstated(rule);
  return free.skills
    .filter(
      ({ name }) => (shown.length === 0 || shown.includes(name)) && stateOf(free, name, texts.get(name)) === "missing",
    )
    .reduce((next, { name }) => withState(next, name, "pending"), free);
}

function released({ texts }: Situation, rule: Rule, shown: readonly string[]): Rule {
  const free: Rule = { ...reinstated(rule), status: "active", isUnapproved: false, rival: null };
  const isRevived = rule.status === "rejected" || rule.status === "deleted" || !isActive(free);
  const skills = free.skills.map((each) => {
    const state = stateOf(free, each.name, texts.get(each.name));
    const isShown =
      shown.length > 0 ? shown.includes(each.name) : isRevived || !["withdrawn", "rejected"].includes(state);
    if (isShown)
      return { name: each.name, state: state === "live" && each.state === "live" ? state : ("pending" as const) };
    return rule.status === "rejected" ? { ...each, state: "rejected" as const } : each;
  });
  return { ...free, skills };
}
