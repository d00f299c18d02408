import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { krippendorffAlpha } from "#core/judging";
import { SEEDED } from "../support/arbitraries.js";
import { TOOLS } from "./support/moto.js";

// It is in this suite because this is the one that has Python.
const REFERENCE = `
import json, math, sys, warnings, krippendorff, numpy
warnings.simplefilter("ignore")
def alpha(units):
    try:
        value = krippendorff.alpha(numpy.array(units, dtype=float).T, level_of_measurement="nominal")
        return None if math.isnan(value) else value
    except ValueError:
        return None
print(json.dumps([alpha(units) for units in json.load(sys.stdin)]))
`;

test("α is that of the krippendorff package on 2,000 generated tables, gaps and undefined cases included", () => {
  const table = fc.tuple(fc.integer({ min: 2, max: 5 }), fc.integer({ min: 1, max: 3 })).chain(([raters, max]) => {
    const rating = fc.option(fc.integer({ min: 0, max }), { freq: 4 });
    const unit = (each) => fc.array(each, { minLength: raters, maxLength: raters });
    const agreed = fc.integer({ min: 0, max }).chain((value) => unit(fc.option(fc.constant(value), { freq: 4 })));
    return fc.array(fc.oneof(unit(rating), agreed), { minLength: 1, maxLength: 30, size: "max" });
  });
  const tables = fc.sample(table, { ...SEEDED, numRuns: 2000 });
  const expected = JSON.parse(
    execFileSync(join(TOOLS, "python"), ["-c", REFERENCE], { input: JSON.stringify(tables) }).toString(),
  );
  expect([expected.includes(null), expected.filter((alpha) => alpha !== null).length > 1800]).toEqual([true, true]);
  expect(tables.map(krippendorffAlpha)).toEqual(
    expected.map((alpha) => (alpha === null ? null : expect.closeTo(alpha, 9))),
  );
});
