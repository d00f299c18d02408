import { z } from "zod";
import { earlier, type Records, sum } from "#core/base";
import type { Assertion, Tally } from "#core/checks";
import { ruleId } from "#core/formats";
import {
  Check,
  type Correction,
  chats,
  corrections,
  getSkillState,
  isForAll,
  latestCorrections,
  Proof,
  proofs,
  proposals,
  type Rule,
  skillSays,
  stateFor,
  type Watch,
} from "#core/records";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import type { Workspace } from "#core/workspace";
import { checkKey, checksIn, placesIn, withResults } from "./chats.js";
import { withGuardChats } from "./guard-chats.js";
import { GuardReport, guardsOf } from "./guard-report.js";
import { outputs } from "./submit-output.js";

const LISTED = 10;
const CORRECTIONS_SEARCHED = 1000;
/** From the start of a day in UTC until that day has ended everywhere. */
const LONGEST_DAY_MS = 36 * 3_600_000;

const Period = z.object({
  chats: z.int(),
  checked: z.int().describe("The chats, or outputs of the rule's skills, that its check could decide on."),
  failed: z.int().describe("Those of them in which its check failed."),
  failures: z.int(),
  asked: z.int().describe("How often a person asked for it in a chat."),
  corrections: z.int(),
});
export type Period = z.infer<typeof Period>;

/** Whether one rule's mistake has stopped. */
export const Stopped = z.object({
  rule: z.string(),
  since: z.string().describe("When it was first corrected or confirmed, or else promoted into its skill."),
  checks: z.array(Check).describe("Those that every chat is scored on."),
  isChecked: z.boolean(),
  awaitsPromotion: z.boolean().default(false).describe("An application fetches its skill, which does not say it yet."),
  guards: z.array(GuardReport).default([]).describe("Its checks that are guards, or could be."),
  proof: Proof.nullable().default(null).describe("For a rule for every agent, once a sweep has tested it."),
  before: Period,
  after: Period,
  latest: z
    .array(
      z.object({ at: z.string(), by: z.enum(["check", "chat", "correction"]), where: z.string(), text: z.string() }),
    )
    .describe("The latest times that it came back, oldest first."),
});
export type Stopped = z.infer<typeof Stopped>;

/** A check belongs to the rule that is its `fix` or its `check`. */
export function checksOf<Each extends Assertion>(
  { id, text, wordings = [] }: Pick<Rule, "id" | "text"> & { wordings?: readonly string[] },
  assertions: readonly Each[],
): Each[] {
  const ids = [id, ruleId(text), ...wordings];
  return assertions.filter(({ fix, check }) => [fix, check].some((words) => words && ids.includes(ruleId(words))));
}

/** What the team's corrections and outputs say. `withChats` adds what chats do. */
export async function stoppedFor(team: Team, workspace: Workspace, rule: Rule): Promise<Stopped> {
  const logged = await correctionsOf(team, rule);
  const skills = await Promise.all(
    rule.skills
      .flatMap(({ name }) => workspace.findSkill(name) ?? [])
      .map(async (skill) => ({ skill, ...(await getSkillState(team.records, skill.name)).state })),
  );
  const [promotedAt] = skills
    .flatMap(({ promotions }) => promotions.filter(({ rules, awaitsMerge }) => rules.includes(rule.id) && !awaitsMerge))
    .map(({ liveAt }) => liveAt)
    .sort();
  // A tool failure becomes a rule only when it happens again.
  const founding = logged.slice(0, rule.source === "incident" ? 2 : 1);
  const since = promotedAt ?? earlier(founding.at(-1)?.madeAt ?? rule.createdAt, rule.createdAt);
  const repeats = logged.slice(founding.length).filter(({ madeAt }) => promotedAt === undefined || madeAt > since);
  const none = { chats: 0, checked: 0, failed: 0, failures: 0, asked: 0, corrections: 0 };
  const checks = isForAll(rule) ? checksOf(rule, await checksIn(team, workspace, workspace.standing)) : [];
  const stopped: Stopped = {
    rule: rule.id,
    since,
    checks: z.array(Check).parse(checks),
    isChecked: checks.length > 0,
    awaitsPromotion: false,
    guards: (await guardsOf(team, workspace, [rule])).filter((each) => each.rule?.id === rule.id),
    proof: (checks.length > 0 && (await proofs.find(team.records, rule.id))) || null,
    before: { ...none, corrections: logged.length - repeats.length },
    after: { ...none, corrections: repeats.length },
    latest: repeats.map(({ id, madeAt, error, fix }) => ({
      at: madeAt,
      by: "correction",
      where: id,
      text: error ?? fix ?? "",
    })),
  };
  for (const { skill, recent, isServed } of skills) {
    const ids = checksOf(rule, await checksIn(team, workspace, skill)).map(({ id }) => id);
    stopped.isChecked ||= ids.length > 0;
    const rows = await outputs.getMany(
      team.records,
      recent.map(({ output }) => output),
    );
    const lacksIt = isServed && !skillSays(await workspace.text(skill.path), rule) && promotedAt === undefined;
    stopped.awaitsPromotion ||= lacksIt;
    for (const { id, name, madeAt, results } of rows.map(({ value }) => value).filter(({ isStale }) => !isStale)) {
      const own = (results ?? []).filter((each) => ids.includes(each.id) && each.result !== "error");
      const failed = own.some(({ result }) => result === "fail");
      const isAfter = madeAt > since && !lacksIt;
      count(stopped[isAfter ? "after" : "before"], own.length > 0, Number(failed));
      if (failed && isAfter) stopped.latest.push({ at: madeAt, by: "check", where: id, text: name });
    }
  }
  return stopped;
}

/** Adds the chats in this store. A folder that is logged in leaves out what its server has counted. */
export async function withChats(team: Team, counted: Stopped, which: "all" | "unshared"): Promise<Stopped> {
  const { guards, excused } = await withGuardChats(team, counted.guards, which);
  const stopped = { ...structuredClone(counted), guards };
  const { since, checks } = stopped;
  const periodOf = (at: string): "before" | "after" => (at < since ? "before" : "after");
  const seen = new Set(excused);
  const all = await chats.values(team.records);
  for (const stored of all) {
    const chat = await withResults(team, stored, checks);
    const places = await placesIn(team, chat, checks, seen, since);
    const tally = (until: string, sign: 1 | -1): void => {
      // A chat that was going on at the time is in both periods.
      for (const period of new Set([chat.startedAt, until].map(periodOf))) {
        const own = places?.filter(({ at }) => at <= until && periodOf(at) === period);
        stopped[period].chats += sign;
        count(stopped[period], own !== undefined, own?.length ?? 0, sign);
      }
    };
    const sharedUntil = which === "all" ? null : chat.sharedUntil;
    tally(chat.endedAt, 1);
    if (sharedUntil !== null) tally(sharedUntil, -1);
    for (const { at, text } of places ?? [])
      if (at >= since && at > (sharedUntil ?? "")) stopped.latest.push({ at, by: "check", where: chat.name, text });
  }
  const asking = (await proposals.list(team.records)).filter(({ value }) => value.ruleId === stopped.rule);
  for (const { at, chat, text } of asking.flatMap(({ value }) => value.quotes)) {
    const isRepeat = at > since;
    stopped[isRepeat ? "after" : "before"].asked++;
    if (isRepeat) stopped.latest.push({ at, by: "chat", where: all.find(({ id }) => id === chat)?.name ?? chat, text });
  }
  return { ...stopped, latest: stopped.latest.sort((a, b) => a.at.localeCompare(b.at)).slice(-LISTED) };
}

function count(period: Period, isChecked: boolean, failures: number, sign = 1): void {
  period.checked += sign * Number(isChecked);
  period.failed += sign * Number(failures > 0);
  period.failures += sign * failures;
}

/** Oldest first. A failed output is counted by its check, and not here. */
async function correctionsOf({ records }: Team, rule: Rule): Promise<(Correction & { madeAt: string })[]> {
  const listed = await corrections.findMany(records, rule.corrections);
  const latest = rule.count > listed.length ? await latestCorrections(records, CORRECTIONS_SEARCHED) : [];
  const others = latest.filter(
    ({ id, consolidated }) => consolidated?.rules.includes(rule.id) && !rule.corrections.includes(id),
  );
  return [...others.reverse(), ...listed]
    .filter(({ source }) => source !== "scoring")
    .map((each) => ({ ...each, madeAt: madeBy(each) }))
    .sort((a, b) => a.madeAt.localeCompare(b.madeAt));
}

/** The latest time at which it can have been made, so that the mistake which it corrected is never taken for a repeat. */
function madeBy({ at, date, recordedAt }: Correction): string {
  const dayEnded = date === null ? recordedAt : new Date(Date.parse(date) + LONGEST_DAY_MS).toISOString();
  return at ?? earlier(dayEnded, recordedAt);
}

export const InWords = z.object({ verdict: z.string(), before: z.string(), after: z.string() });
export type InWords = z.infer<typeof InWords>;

/** Every screen shows these same sentences. */
export function inWords(stopped: Stopped): InWords {
  // Only a skill's own check is run on outputs.
  const unit = stopped.checks.length > 0 ? "chat" : "output";
  return {
    verdict: verdictWithGuards(stopped, unit),
    before: describePeriod(stopped.before, unit),
    after: describePeriod(stopped.after, unit),
  };
}

/** What got past a guard is among the failures too, if its chat is stored. What a guard stopped is in neither. */
export function timesBack({ after, guards }: Stopped): number {
  return Math.max(after.failures, sum(guards.map(({ gotThrough }) => gotThrough))) + after.asked + after.corrections;
}

function verdictWithGuards(stopped: Stopped, unit: string): string {
  const stops = sum(stopped.guards.map((guard) => guard.stopped));
  if (stops === 0) return verdictOn(stopped, unit);
  const overrides = sum(stopped.guards.map(({ overridden }) => overridden));
  const passed = overrides > 0 ? `, and a person let ${overrides} of those pass` : "";
  const verdict = timesBack(stopped) > 0 ? verdictOn(stopped, unit) : "No mistake has been seen to get through.";
  return `${verdict} Its guard stopped ${plural(stops, "attempt")}${passed}.`;
}

/** It claims no more than was looked at. */
function verdictOn(stopped: Stopped, unit: string): string {
  const [times, { checked }] = [timesBack(stopped), stopped.after];
  if (times > 0) return `It has come back ${plural(times, "time")}.`;
  if (stopped.awaitsPromotion && checked === 0)
    return "It is not in the application's current text, so there is nothing to watch until it is promoted.";
  const undecided = stopped.checks.length > 0 ? stopped.after.chats - checked : 0;
  if (undecided > 0)
    return `It has not been seen again, but its check could not decide on ${undecided} of ${plural(stopped.after.chats, "chat")}.`;
  if (checked > 0) return `It has not come back, in ${plural(checked, unit)} that its check was run on.`;
  return stopped.isChecked
    ? "Nobody has asked for it again. Its check has had nothing to run on since."
    : "Nobody has asked for it again. It has no check, so only a person would notice.";
}

function describePeriod({ chats, checked, failed, failures, asked, corrections }: Period, unit: string): string {
  return [
    ...(checked > 0 ? [`its check failed ${plural(failures, "time")}, in ${failed} of ${plural(checked, unit)}`] : []),
    chats + asked > 0 ? `asked for ${plural(asked, "time")} in ${plural(chats, "chat")}` : "no chats",
    `logged ${plural(corrections, "time")}`,
  ].join("; ");
}

const LATEST_CHATS = 50;

/** How the standing checklist fares in the latest chats, and how often in them a rule's check failed after it was made. */
export async function scoreInChats(
  team: Team,
  workspace: Workspace,
  rules: readonly Rule[],
  excused: ReadonlySet<string> = new Set(),
): Promise<{ chats: number; tallies: Tally[]; recurrences: number }> {
  const checks = await checksIn(team, workspace, workspace.standing);
  const rows = await chats.list(team.records, { descending: true, limit: LATEST_CHATS });
  const latest = await Promise.all(rows.map(({ value }) => withResults(team, value, checks)));
  const madeAt = new Map(
    rules.flatMap((rule) => checksOf(rule, checks).map((check) => [check, rule.createdAt] as const)),
  );
  const repeats = new Set<string>();
  const tallies = checks.map((check) => {
    const decided = latest.map(({ failures }) => failures[checkKey(check)]).filter((each) => !!each);
    const since = madeAt.get(check);
    for (const { key, at } of decided.flat())
      if (since !== undefined && at >= since && !excused.has(key)) repeats.add(key);
    return { id: check.id, passed: decided.filter(({ length }) => length === 0).length, total: decided.length };
  });
  return { chats: latest.length, tallies, recurrences: repeats.size };
}

/** The rules as a consolidation would leave them, and the corrections that it has yet to take into each. */
export interface RulesNow {
  all: readonly Rule[];
  behind: ReadonlyMap<string, readonly string[]>;
}

/**
 * How often a corrected mistake has come back in a skill, or with null, for all agents. A live promotion counts from
 * its own start. Any other rule counts each time that it was asked for again, even if it is withdrawn.
 */
export async function timesBackIn(
  records: Records,
  { all, behind }: RulesNow,
  skill: string | null,
  live: readonly Watch[],
): Promise<number> {
  const repeated = all.filter(
    (rule) => rule.source === "person" && rule.count > 1 && (skill === null ? isForAll(rule) : stateFor(rule, skill)),
  );
  const [answered, others] = [new Set(live.flatMap(({ rules }) => rules)), new Set(repeated.map(({ id }) => id))];
  const queued = [...behind].filter(([, ids]) => ids.some((id) => answered.has(id) && others.has(id)));
  const since = live[0]?.liveAt ?? "";
  // A promotion hears of a repeat in other words only at the next consolidation.
  const unheard = (
    await corrections.getMany(
      records,
      queued.map(([id]) => id),
    )
  ).filter(({ value }) => value.skill === skill && (value.at ?? value.date ?? "") > since).length;
  let times = Math.max(unheard, sum(live.map(({ recurrence }) => recurrence.count)));
  for (const rule of repeated.filter(({ id }) => !answered.has(id))) {
    const places = rule.skills.length + Number(isForAll(rule));
    if (places === 1) times += rule.count - 1;
    else if (rule.count > places) {
      const here = (await corrections.getMany(records, rule.corrections)).filter(({ value }) => value.skill === skill);
      times += Math.max(0, here.length - 1);
    }
  }
  return times;
}
