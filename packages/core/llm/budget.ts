import { z } from "zod";
import { BudgetError, DarwinError } from "../errors.js";
import { retryOnConflict, Table } from "../store/table.js";
import type { Profile } from "../teams/profile.js";
import { NEXT_SWEEP } from "../teams/run.js";
import { stopIfInterrupted, type Team } from "../teams/team.js";
import { addUsage, monthlyRoom, refuseForMonth } from "../teams/usage.js";
import { plural } from "../text/wording.js";
import type { Settings } from "../workspace/formats/settings.js";

const WAIT_MS = 250;
/** Ten minutes. What is still set aside after that is taken to belong to a call that crashed. */
const MOST_WAITS = 2400;

export const Limits = z.object({
  maxCalls: z.int().min(0).optional(),
  tokenBudget: z.int().min(0).optional(),
});
export type Limits = z.infer<typeof Limits>;

/** One for each sweep, scoring run or calibration. It lives in the store, so it holds across executions. */
const Budget = z.object({
  startedAt: z.string(),
  maxCalls: z.int(),
  tokenBudget: z.int().nullable().default(null),
  calls: z.int(),
  tokens: z.int(),
  /** The most that the calls in flight could come to. */
  reserved: z.int().default(0),
});

const budgets = new Table("sweep", Budget);

/** One that is opened again stays as it is. */
export function openBudget({ records, clock }: Team, id: string, limits: Limits, settings: Settings): Promise<void> {
  const { maxCalls = settings.maxCalls, tokenBudget = settings.tokenBudget ?? null } = limits;
  return retryOnConflict(async () => {
    if (await budgets.get(records, id)) return;
    await records.transact([
      budgets.put(id, { startedAt: clock.now(), maxCalls, tokenBudget, calls: 0, tokens: 0, reserved: 0 }),
    ]);
  });
}

export async function spentOf({ records }: Team, id: string): Promise<{ modelCalls: number; tokens: number }> {
  const { calls = 0, tokens = 0 } = (await budgets.get(records, id))?.value ?? {};
  return { modelCalls: calls, tokens };
}

/** In tokens: the most that a call's prompt could cost, and the range of limits that its reply could be given. */
export interface CallSize {
  prompt: number;
  leastReply: number;
  mostReply: number;
}

/**
 * Counts a call before it is made, and sets aside the most that it could cost. So no budget is ever passed.
 * Returns the limit for its reply, which is lower than `mostReply` when the budget has no more.
 */
export async function reserve(team: Team, profile: Profile | undefined, id: string, size: CallSize): Promise<number> {
  for (let waits = 0; ; waits++) {
    const limit = await tryToReserve(team, profile, id, size, waits < MOST_WAITS);
    if (limit !== undefined) return limit;
    stopIfInterrupted(team);
    await team.clock.sleep(WAIT_MS);
  }
}

/** Undefined if there would be more room once the calls in flight have ended. */
function tryToReserve(
  team: Team,
  profile: Profile | undefined,
  id: string,
  { prompt, leastReply, mostReply }: CallSize,
  mayWait: boolean,
): Promise<number | undefined> {
  return retryOnConflict(async () => {
    const row = await budgets.get(team.records, id);
    if (row === undefined) throw new DarwinError(`There is no sweep ${id}.`);
    const { calls, tokens, reserved, maxCalls, tokenBudget } = row.value;
    const ranOut = (what: string): BudgetError => new BudgetError(`The budget of ${what} ran out. ${NEXT_SWEEP}`);
    if (calls >= maxCalls) throw ranOut(plural(maxCalls, "model call"));
    const least = prompt + leastReply;
    const left = (tokenBudget ?? Number.POSITIVE_INFINITY) - tokens;
    if (tokenBudget !== null && (mayWait ? left : left - reserved) < least)
      throw ranOut(`${plural(tokenBudget, "token")}, with ${tokens} spent and up to ${least} needed for a call,`);
    const month = profile && (await monthlyRoom(team, profile));
    if (month && (mayWait ? month.left : month.left - month.usage.reserved) < least) await refuseForMonth(team, month);
    const wanted = Math.min(prompt + mostReply, left, month?.left ?? left);
    const most = Math.min(wanted, left - reserved, month ? month.left - month.usage.reserved : left);
    if (mayWait && most < wanted) return undefined;
    await team.records.transact([
      budgets.put(id, { ...row.value, calls: calls + 1, reserved: reserved + most }, row),
      ...(month ? [addUsage(month, { calls: 1, tokens: 0, reserved: most })] : []),
    ]);
    return most - prompt;
  });
}

/** Puts what a call did cost in the place of what was set aside for it. */
export function settleCost(
  team: Team,
  profile: Profile | undefined,
  id: string,
  most: number,
  tokens: number,
): Promise<void> {
  return retryOnConflict(async () => {
    const row = await budgets.get(team.records, id);
    if (row === undefined) return;
    await team.records.transact([
      budgets.put(id, { ...row.value, tokens: row.value.tokens + tokens, reserved: row.value.reserved - most }, row),
      ...(profile ? [addUsage(await monthlyRoom(team, profile), { calls: 0, tokens, reserved: -most })] : []),
    ]);
  });
}
