const FIRST_POLL_MS = 40;
const SLOWEST_POLL_MS = 2000;

/** Quick work is seen to end at once, and slow work isn't asked after too often. */
export function waitAfter(polls: number): number {
  return Math.min(SLOWEST_POLL_MS, FIRST_POLL_MS * 1.4 ** polls);
}
