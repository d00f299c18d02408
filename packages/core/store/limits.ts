import type { RecordWrite } from "../ports.js";

// These are AWS's limits. The embedded adapters keep them too, so what works on a laptop works there.
export const MAX_RECORD_BYTES = 390_000;
export const MAX_TRANSACTION_WRITES = 100;
export const MAX_WORKFLOW_PAYLOAD_BYTES = 256 * 1024;

export function checkTransaction(writes: readonly RecordWrite[]): void {
  if (writes.length > MAX_TRANSACTION_WRITES) {
    throw new RangeError(`A transaction holds at most ${MAX_TRANSACTION_WRITES} writes, not ${writes.length}.`);
  }
  const seen = new Set<string>();
  for (const { collection, id, body } of writes) {
    const key = `${collection}/${id}`;
    if (seen.has(key)) throw new RangeError(`A transaction may write ${key} only once.`);
    if (Buffer.byteLength(body ?? "") > MAX_RECORD_BYTES) {
      throw new RangeError(`The record ${key} is over ${MAX_RECORD_BYTES} bytes.`);
    }
    seen.add(key);
  }
}
