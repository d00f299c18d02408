import { type Records, type RecordWrite, sha256 } from "#core/base";
import { pointers, retryOnConflict } from "./table.js";

/** What each request stored, by the hash of the key that its sender repeats when it tries again. */
const senderKeys = pointers("delivery");

export interface Recorded {
  id: string;
  duplicate: boolean;
}

/** Stores what `prepare` gives, unless one of the sender's keys has come before. The keys are stored with it. */
export function storeOnce(
  records: Records,
  keys: readonly string[],
  prepare: () => Promise<Recorded & { writes: readonly RecordWrite[] }>,
): Promise<Recorded> {
  const hashes = keys.map((key) => sha256(key));
  return retryOnConflict(async () => {
    const [known] = await senderKeys.getMany(records, hashes);
    if (known) return { id: known.value, duplicate: true };
    const { id, duplicate, writes } = await prepare();
    const all = [...hashes.map((hash) => senderKeys.put(hash, id)), ...writes];
    if (all.length > 0) await records.transact(all);
    return { id, duplicate };
  });
}
