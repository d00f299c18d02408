import { type Correction, corrections, correctionsByTime } from "#core/records";
import type { Team } from "#core/teams";

/** One request reads no more than this, and then gives a cursor. */
const MOST_READ = 2000;
const READ_AT_ONCE = 200;

/** Newest first: those that hold every one of the words. `next` is where to go on from after each, and after all. */
export async function searchCorrections(
  { records }: Team,
  words: string,
  { limit, cursor }: { limit: number; cursor?: string | undefined },
): Promise<{ found: { correction: Correction; position: string }[]; next: string | undefined }> {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const found: { correction: Correction; position: string }[] = [];
  let next = cursor;
  for (let read = 0; read < MOST_READ; read += READ_AT_ONCE) {
    const size = wanted.length === 0 ? limit : READ_AT_ONCE;
    const { rows, hasMore } = await correctionsByTime.page(records, { limit: size, cursor: next, descending: true });
    const byId = new Map((await corrections.follow(records, rows)).map((each) => [each.id, each]));
    for (const [index, { id: position, value }] of rows.entries()) {
      const correction = byId.get(value);
      if (correction && holdsAll(correction, wanted)) found.push({ correction, position });
      next = hasMore || index < rows.length - 1 ? position : undefined;
      if (found.length === limit) return { found, next };
    }
    if (!hasMore) return { found, next: undefined };
  }
  return { found, next };
}

function holdsAll({ id, title, agent, skill, error, fix }: Correction, words: readonly string[]): boolean {
  const text = [id, title, agent, skill, error, fix].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}
