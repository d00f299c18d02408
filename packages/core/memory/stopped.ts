import { z } from "zod";
import { earlier } from "#core/base";
import type { Assertion } from "#core/checks";
import { ruleId } from "#core/formats";
import {
  Check,
  type Correction,
  chats,
  corrections,
  getSkillState,
  isForAll,
  latestCorrections,
  proposals,
  type Rule,
} from "#core/records";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import { checksIn, withResults } from "./chats.js";
import { placesIn } from "./places.js";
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
    before: { ...none, corrections: logged.length - repeats.length },
    after: { ...none, corrections: repeats.length },
    latest: repeats.map(({ id, madeAt, error, fix }) => ({
      at: madeAt,
      by: "correction",
      where: id,
      text: error ?? fix ?? "",
    })),
  };
  for (const { skill, recent } of skills) {
    const ids = checksOf(rule, await checksIn(team, workspace, skill)).map(({ id }) => id);
    stopped.isChecked ||= ids.length > 0;
    const rows = await outputs.getMany(
      team.records,
      recent.map(({ output }) => output),
    );
    for (const { id, name, madeAt, results } of rows.map(({ value }) => value).filter(({ isStale }) => !isStale)) {
      const own = (results ?? []).filter((each) => ids.includes(each.id) && each.result !== "error");
      const failed = own.some(({ result }) => result === "fail");
      count(stopped[madeAt > since ? "after" : "before"], own.length > 0, Number(failed));
      if (failed && madeAt > since) stopped.latest.push({ at: madeAt, by: "check", where: id, text: name });
    }
  }
  return stopped;
}

/** Adds the chats in this store. A folder that is logged in leaves out what its server has counted. */
export async function withChats(team: Team, counted: Stopped, which: "all" | "unshared"): Promise<Stopped> {
  const stopped = structuredClone(counted);
  const { since, checks } = stopped;
  const periodOf = (at: string): "before" | "after" => (at < since ? "before" : "after");
  const seen = new Set<string>();
  const all = (await chats.list(team.records)).map(({ value }) => value);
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
  const listed = (await corrections.getMany(records, rule.corrections)).map(({ value }) => value);
  const latest = rule.count > listed.length ? await latestCorrections(records, CORRECTIONS_SEARCHED) : [];
  const others = latest.filter(
    ({ id, consolidated }) => consolidated?.rules.includes(rule.id) && !rule.corrections.includes(id),
  );
  return [...others.reverse(), ...listed]
    .filter(({ source }) => source !== "scoring")
    .map((each) => ({ ...each, madeAt: madeBy(each) }))
    .sort((a, b) => a.madeAt.localeCompare(b.madeAt));
}

/** The latest that it can have been made, so that the mistake which it corrected is never taken for a repeat. */
function madeBy({ at, date, recordedAt }: Correction): string {
  const dayEnded = date === null ? recordedAt : new Date(Date.parse(date) + LONGEST_DAY_MS).toISOString();
  return at ?? earlier(dayEnded, recordedAt);
}
