import { z } from "zod";
import { InputError, type Records } from "#core/base";
import { Table, tryWrite } from "#core/store";

/** The service's own records are kept under this name, which no team can have. */
export const SERVICE = "_service";

/** Short and plain enough for the name of an execution, a queue's message group and a URL. */
export const TeamName = z
  .string()
  .regex(
    /^[a-z\d][a-z\d-]{0,39}$/,
    "must be 1 to 40 lower-case letters, digits and hyphens, not starting with a hyphen",
  );

export const directory = new Table("team", z.object({ createdAt: z.string(), deletedAt: z.string().nullable() }));

export async function reserveName(records: Records, name: string, createdAt: string): Promise<void> {
  const [issue] = TeamName.safeParse(name).error?.issues ?? [];
  if (issue) throw new InputError(`A team's name ${issue.message}.`);
  if (await tryWrite(records, [directory.put(name, { createdAt, deletedAt: null })])) return;
  const isDeleted = (await directory.find(records, name))?.deletedAt;
  throw new InputError(
    isDeleted
      ? `The team "${name}" is being erased. Its name is free within an hour of its deletion.`
      : `There is already a team "${name}".`,
  );
}

export async function teamNames(records: Records): Promise<{ live: string[]; deleted: string[] }> {
  const rows = await directory.list(records);
  const named = (isLive: boolean): string[] =>
    rows.flatMap(({ id, value }) => ((value.deletedAt === null) === isLive ? id : []));
  return { live: named(true), deleted: named(false) };
}
