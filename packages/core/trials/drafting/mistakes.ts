import type { Model } from "#core/base";
import { type Unchecked, withTraces } from "#core/memory";
import { type Correction, proposals, rules } from "#core/records";
import type { Team } from "#core/teams";
import { oneLine, scrubberFor, withoutPrivate } from "#core/text";

export interface Mistake {
  /** The correction's id. */
  source: string;
  error: string;
  rule: string | null;
  /** Where the person gave the rule, if that was in a chat. */
  moments?: Pick<Unchecked, "quotes" | "traces">;
}

export function mistakeOf({ id, title, error, fix }: Correction): Mistake {
  return { source: id, error: scrubberFor(fix ?? "")(error ?? title ?? ""), rule: fix && oneLine(withoutPrivate(fix)) };
}

/**
 * With each rule in the words that go into the skill, by which its check is tied to it. They differ from the
 * correction's when that had no fix, repeated an older rule, or has been reworded since.
 */
export async function mistakesOf(team: Team, given: readonly Correction[], editor: Model): Promise<Mistake[]> {
  const fromChats = ((await team.mayReadChats?.(editor)) ?? true) ? await proposals.values(team.records) : [];
  return Promise.all(
    given.map(async (correction) => {
      const [rule] = await rules.findMany(team.records, correction.consolidated?.rules ?? []);
      const proposal = rule && fromChats.find(({ ruleId, quotes }) => ruleId === rule.id && quotes.length > 0);
      const mistake = mistakeOf({ ...correction, fix: rule?.text || correction.fix });
      if (proposal === undefined) return mistake;
      const { quotes, traces } = await withTraces(team, proposal);
      return { ...mistake, moments: { quotes, traces } };
    }),
  );
}
