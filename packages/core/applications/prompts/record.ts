import { z } from "zod";
import type { Records } from "#core/base";
import { retryOnConflict, Table } from "#core/store";

const KEPT_VERSIONS = 10;

const PromptRecord = z.object({
  /** Those that traces have shown, newest first. An application's code may keep one long after the skill has moved on. */
  versions: z.array(z.string()),
  /** The id of the prompt that it was made from, if it was adopted. */
  adopted: z.string().nullable(),
});

/** By name, each skill that an application has used. */
export const promptRecords = new Table("prompt", PromptRecord);

export function noteVersion(records: Records, skill: string, version: string): Promise<void> {
  return retryOnConflict(async () => {
    const row = await promptRecords.get(records, skill);
    const { versions = [], adopted = null } = row?.value ?? {};
    if (versions.includes(version)) return;
    const kept = [version, ...versions].slice(0, KEPT_VERSIONS);
    await records.transact([promptRecords.put(skill, { versions: kept, adopted }, row)]);
  });
}
