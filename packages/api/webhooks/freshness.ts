import { unixTime } from "#core/teams";

const TOLERANCE_SECONDS = 5 * 60;

export function isFresh(timestamp: string): boolean {
  return /^\d{1,12}$/.test(timestamp) && Math.abs(unixTime() - Number(timestamp)) <= TOLERANCE_SECONDS;
}
