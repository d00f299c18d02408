/** Set by short.js, for a run that only shows that the benchmark still works. */
export const IS_SHORT = process.env.BENCH_SHORT === "1";

/** @template T @param {T} full @param {T} short */
export const sized = (full, short) => (IS_SHORT ? short : full);
