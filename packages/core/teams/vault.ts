import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { DarwinError } from "#core/base";
import type { Service } from "./service.js";

/** The service's own secret, from which each team's encryption key is derived. */
export const MASTER_KEY = "DARWIN_SECRET_KEY";

/** A team, by its name. */
export interface Owner {
  name: string;
  service: Pick<Service, "secrets">;
}

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Each signed webhook needs its team's key, and deriving it costs more than checking the signature. */
const derived = new LRUCache<string, Buffer>({ max: 1000 });

/** For a secret that must be read back. Only the same team can open it. */
export async function seal(owner: Owner, text: string): Promise<string> {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, await keyOf(owner), nonce);
  return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** Undefined if it was sealed under another key, or never sealed. */
export async function unseal(owner: Owner, sealed: string): Promise<string | undefined> {
  const bytes = Buffer.from(sealed, "base64");
  const key = await keyOf(owner);
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

async function keyOf({ service, name }: Owner): Promise<Buffer> {
  const master = await service.secrets.get(MASTER_KEY);
  if (master === undefined) throw new DarwinError(`The service has no ${MASTER_KEY}.`);
  const inputs = JSON.stringify([master, name]);
  const key = derived.get(inputs) ?? Buffer.from(hkdfSync("sha256", master, "darwin", name, 32));
  derived.set(inputs, key);
  return key;
}
