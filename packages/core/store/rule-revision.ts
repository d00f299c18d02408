import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Records, RecordWrite } from "#core/base";
import { type Collection, ONLY } from "./keys.js";
import { Table } from "./table.js";

const RULES: Collection = "rule";

/** Names the present state of a team's rules. It is random, so no other team and no later state has the same. */
const revisions = new Table("rule-revision", z.string());

/** Undefined until a rule is written. */
export async function ruleRevision(records: Records): Promise<string | undefined> {
  return revisions.find(records, ONLY);
}

/** Every transaction that may write a rule goes through this, so that readers drop the rules that they had. */
export function withRevision(writes: readonly RecordWrite[]): readonly RecordWrite[] {
  const writesRule = writes.some(({ collection }) => collection === RULES);
  return writesRule ? [...writes, revisions.overwrite(ONLY, randomUUID())] : writes;
}
