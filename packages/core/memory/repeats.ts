import { type Records, sum } from "#core/base";
import { corrections, isForAll, type Rule, stateFor, type Watch } from "#core/records";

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
