import { z } from "zod";
import { TooManyError } from "#core/base";
import { ONLY, retryOnConflict, Table } from "#core/store";
import { allowanceOf } from "./profile.js";
import type { Hosted } from "./service.js";

const MINUTE_MS = 60_000;
/** No instance takes more than this share of the minute's requests at once. */
const LARGEST_SHARE = 1 / 50;

const counters = new Table("rate", z.object({ minute: z.int(), taken: z.int() }));

interface Share {
  minute: number;
  limit: number;
  left: number;
  /** How many to take next. Zero once the minute's requests are all gone. */
  next: number;
  refill: Promise<void> | null;
}

/**
 * Counts a team's requests across every instance of the service. Each takes them from the stored count in batches that
 * double, so most requests cost no write, and the limit is never passed.
 */
export class RateLimiter {
  private readonly shares = new Map<string, Share>();

  async admit(hosted: Hosted): Promise<void> {
    // The real time, as a clock that is set would never reach the next minute.
    const minute = Math.floor(Date.now() / MINUTE_MS);
    const limit = allowanceOf(hosted.profile).requestsPerMinute;
    const known = this.shares.get(hosted.name);
    const share =
      known?.minute === minute && known.limit === limit ? known : { minute, limit, left: 0, next: 1, refill: null };
    this.shares.set(hosted.name, share);
    while (share.left === 0 && share.next > 0) {
      share.refill ??= refill(hosted, share).finally(() => Object.assign(share, { refill: null }));
      await share.refill;
    }
    if (share.left === 0) {
      const wait = Math.max(1, Math.ceil(((minute + 1) * MINUTE_MS - Date.now()) / 1000));
      throw new TooManyError(
        `The team may make ${limit} requests a minute (requestsPerMinute). Try again in ${wait} s.`,
        wait,
      );
    }
    share.left--;
  }
}

function refill({ team: { records } }: Hosted, share: Share): Promise<void> {
  return retryOnConflict(async () => {
    const row = await counters.get(records, ONLY);
    // Another instance's clock may have reached the next minute first.
    const counter =
      row && row.value.minute >= share.minute && row.value.minute <= share.minute + 1
        ? row.value
        : { minute: share.minute, taken: 0 };
    const batch = Math.max(0, Math.min(share.next, share.limit - counter.taken));
    if (batch > 0) await records.transact([counters.put(ONLY, { ...counter, taken: counter.taken + batch }, row)]);
    share.left = batch;
    share.next = Math.min(batch * 2, Math.ceil(share.limit * LARGEST_SHARE));
  });
}
