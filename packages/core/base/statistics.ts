/** Differences are counted in these parts of one, which keeps the test exact and its table small. */
const RESOLUTION = 120;

/**
 * The exact paired permutation test, one-sided: the chance of a total at least this high if each difference
 * were as likely to have gone the other way. Differences run from -1 to 1.
 */
export function chanceOfGain(differences: readonly number[]): number {
  const { sizes, tails } = signFlips(differences);
  return tails[sum(sizes.filter((_, index) => (differences[index] ?? 0) > 0))] ?? 0;
}

/** The test is discrete, so its true chance of passing an edit that does nothing is this, at most `level`. */
export function attainedLevel(differences: readonly number[], level: number): number {
  return signFlips(differences).tails.find((chance) => chance <= level) ?? 0;
}

/** For each total of the differences that are gains: the chance of that or more. */
function signFlips(differences: readonly number[]): { sizes: number[]; tails: Float64Array } {
  const parts = differences.map((difference) =>
    difference === 0 ? 0 : Math.max(1, Math.round(Math.abs(difference) * RESOLUTION)),
  );
  const unit = parts.reduce(greatestDivisor, 0) || 1;
  const sizes = parts.map((size) => size / unit);
  const chances = new Float64Array(sum(sizes) + 1);
  chances[0] = 1;
  for (const size of sizes.filter(Boolean)) {
    for (let total = chances.length - 1; total >= 0; total--) {
      chances[total] = ((chances[total] ?? 0) + (total < size ? 0 : (chances[total - size] ?? 0))) / 2;
    }
  }
  for (let total = chances.length - 2; total >= 0; total--)
    chances[total] = (chances[total] ?? 0) + (chances[total + 1] ?? 0);
  return { sizes, tails: chances };
}

function greatestDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestDivisor(b, a % b);
}

interface Rate {
  passed: number;
  total: number;
}

/** Fisher's exact test, one-sided: the chance of `sample` passing this seldom if it had the rate of `reference`. */
export function chanceOfFewerPasses(sample: Rate, reference: Rate): number {
  const passes = sample.passed + reference.passed;
  const all = logChoose(sample.total + reference.total, passes);
  let chance = 0;
  for (let k = Math.max(0, passes - reference.total); k <= sample.passed; k++) {
    chance += Math.exp(logChoose(sample.total, k) + logChoose(reference.total, passes - k) - all);
  }
  return chance;
}

/** The smallest count that a Poisson process with this mean reaches by chance at most 5% of the time. */
export function poissonBound(mean: number): number {
  let [below, logTerm, count] = [0, -mean, 0];
  while (below < 0.95) {
    below += Math.exp(logTerm);
    count++;
    logTerm += Math.log(mean / count);
  }
  return count;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function logChoose(n: number, k: number): number {
  let log = 0;
  for (let i = 1; i <= k; i++) log += Math.log((n - k + i) / i);
  return log;
}
