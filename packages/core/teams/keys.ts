import { randomBytes } from "node:crypto";
import { z } from "zod";
import { InputError, isSameSecret, NotFoundError, sha256 } from "#core/base";
import { ONLY, retryOnConflict, Table } from "#core/store";
import { auditEntry, OPERATOR } from "./audit.js";
import { afterRotation, stillTaken } from "./rotation.js";
import type { Hosted } from "./service.js";

const MAX_KEYS = 500;

/** Each role may do all that the ones before it may. */
export const Role = z.enum(["read-only", "agent", "approver", "admin"]);
export type Role = z.infer<typeof Role>;

export function hasRole(held: Role, needed: Role): boolean {
  return Role.options.indexOf(held) >= Role.options.indexOf(needed);
}

export const KeyName = z
  .string()
  .regex(/^[\p{L}\d][\p{L}\d@._+-]{0,79}$/u, "must be 1 to 80 letters, digits and @._+-, such as an email address");

export const Key = z.object({ name: KeyName, role: Role, createdAt: z.string(), createdBy: z.string() });
export type Key = z.infer<typeof Key>;

export const IssuedKey = Key.extend({ apiKey: z.string().describe("Shown this once. Only its hash is kept.") });
export type IssuedKey = z.infer<typeof IssuedKey>;

const OldKey = z.object({ hash: z.string(), until: z.string() });
const StoredKey = Key.extend({
  hash: z.string(),
  /** The key that this one replaced, while that is still taken. */
  previous: OldKey.nullable(),
  /** Those before it that are still taken too. */
  earlier: z.array(OldKey).default([]),
});
type StoredKey = z.infer<typeof StoredKey>;

/** One record for all of a team's keys, so that no race can repeat a name or take away the last admin. */
const keyrings = new Table("keyring", z.array(StoredKey));

export async function findKey({ team }: Hosted, apiKey: string): Promise<Key | undefined> {
  const [hash, now] = [sha256(apiKey), team.clock.now()];
  const found = (await keyrings.find(team.records, ONLY))?.find((key) =>
    [key, ...stillTaken(key, now)].some((each) => isSameSecret(each.hash, hash)),
  );
  return found && Key.parse(found);
}

export async function listKeys({ team }: Hosted): Promise<Key[]> {
  return z.array(Key).parse((await keyrings.find(team.records, ONLY)) ?? []);
}

export async function createKey(hosted: Hosted, by: string, name: string, role: Role): Promise<IssuedKey> {
  const { apiKey, hash } = newSecret(hosted);
  const key = { name, role, createdAt: hosted.team.clock.now(), createdBy: by };
  await changeKeys(hosted, by, "key.created", `${name}, ${role}`, (keys) => {
    if (keys.some((each) => each.name.toLowerCase() === name.toLowerCase()))
      throw new InputError(`There is already a key named "${name}". Rotate it, or choose another name.`);
    if (keys.length >= MAX_KEYS) throw new InputError(`A team may have at most ${MAX_KEYS} keys.`);
    return [...keys, { ...key, hash, previous: null, earlier: [] }];
  });
  return { ...key, apiKey };
}

export async function rotateKey(hosted: Hosted, by: string, name: string, overlapMinutes: number): Promise<IssuedKey> {
  const { apiKey, hash } = newSecret(hosted);
  const createdAt = hosted.team.clock.now();
  const keys = await changeKeys(hosted, by, "key.rotated", name, (keys) => {
    const old = named(keys, name);
    const replaced = afterRotation(old, { hash: old.hash }, createdAt, overlapMinutes);
    return keys.map((key) => (key === old ? { ...old, createdAt, createdBy: by, hash, ...replaced } : key));
  });
  return { ...Key.parse(named(keys, name)), apiKey };
}

export async function revokeKey(hosted: Hosted, by: string, name: string): Promise<void> {
  await changeKeys(hosted, by, "key.revoked", name, (keys) => {
    const revoked = named(keys, name);
    const left = keys.filter((key) => key !== revoked);
    if (by !== OPERATOR && !left.some(({ role }) => role === "admin"))
      throw new InputError(`"${name}" is the last admin key. Create another first, or rotate this one.`);
    return left;
  });
}

function changeKeys(
  { team }: Hosted,
  by: string,
  action: string,
  detail: string,
  change: (keys: StoredKey[]) => StoredKey[],
): Promise<StoredKey[]> {
  return retryOnConflict(async () => {
    const row = await keyrings.get(team.records, ONLY);
    const keys = change(row?.value ?? []);
    await team.records.transact([keyrings.put(ONLY, keys, row), auditEntry(team, by, action, detail)]);
    return keys;
  });
}

function named(keys: readonly StoredKey[], name: string): StoredKey {
  const key = keys.find((each) => each.name === name);
  if (key === undefined) throw new NotFoundError(`There is no key named "${name}".`);
  return key;
}

/** With 256 random bits behind it, a plain hash is as hard to reverse as a slow one. */
export function newSecret({ name }: Hosted): { apiKey: string; hash: string } {
  const apiKey = `dwn_${name}_${randomBytes(32).toString("hex")}`;
  return { apiKey, hash: sha256(apiKey) };
}
