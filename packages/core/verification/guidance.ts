import { z } from "zod";
import type { Records } from "#core/base";
import { isSame } from "#core/fitness";
import { ONLY, Table } from "#core/store";

const Guidance = z.object({ text: z.string(), agents: z.array(z.string()) });
export type Guidance = z.infer<typeof Guidance>;

/** The cards and briefs that are in force, in one record, so that the boot text reads no history. */
export const guidance = new Table("guidance", z.array(Guidance));

/** A reader that doesn't say who it is gets all of it. */
export async function guidanceFor(records: Records, names: readonly (string | undefined)[]): Promise<string[]> {
  const all = (await guidance.get(records, ONLY))?.value ?? [];
  const isFor = ({ agents }: Guidance): boolean => agents.some((agent) => names.some((name) => isSame(agent, name)));
  return all.filter((each) => !names.some(Boolean) || isFor(each)).map(({ text }) => text);
}
