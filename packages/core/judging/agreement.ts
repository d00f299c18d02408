import { sum } from "#core/base";

/**
 * Krippendorff's α for nominal ratings. Each unit lists its ratings, with null for a gap. It is 1 for full agreement and
 * 0 for chance, and null where it is undefined: all the ratings that can be paired are the same.
 */
export function krippendorffAlpha<Rating>(units: readonly (readonly (Rating | null)[])[]): number | null {
  const paired = units.map((unit) => unit.filter((rating) => rating !== null)).filter(({ length }) => length > 1);
  const all = paired.flat();
  const expected = unlikePairs(all) / (all.length - 1);
  return expected > 0 ? 1 - sum(paired.map((unit) => unlikePairs(unit) / (unit.length - 1))) / expected : null;
}

function unlikePairs<Rating>(ratings: readonly Rating[]): number {
  const counts = new Map<Rating, number>();
  for (const rating of ratings) counts.set(rating, (counts.get(rating) ?? 0) + 1);
  return ratings.length ** 2 - sum([...counts.values()].map((count) => count ** 2));
}

const FEWEST_OUTPUTS = 8;
const FEWEST_A_SIDE = 2;
const MOST_A_SIDE = 12;

/** Raters that only ever see passes agree for free, so they are shown both kinds. Null if there are too few. */
export function sampleForRaters<Item>(passed: readonly Item[], failed: readonly Item[]): Item[] | null {
  const sample = [passed, failed].map((side) => side.slice(0, MOST_A_SIDE));
  return sample.every(({ length }) => length >= FEWEST_A_SIDE) && sample.flat().length >= FEWEST_OUTPUTS
    ? sample.flat()
    : null;
}

export const WHAT_RATERS_NEED = `${FEWEST_OUTPUTS} outputs, with ${FEWEST_A_SIDE} that pass and ${FEWEST_A_SIDE} that fail`;
