import { expect, test } from "vitest";
import { readChecklist } from "#core/formats";
import { assertions, fingerprint, generateOutputs } from "../../../test/support/assertion-table.js";
import record from "../../../test/support/promptfoo-verdicts.json" with { type: "json" };
import { scoreOutput } from "./assertions.js";

const outputs = generateOutputs(record.seed, record.outputs);

test("the record is of today's table; scripts/record-promptfoo.js renews it", () => {
  expect([record.table, record.passes.length]).toEqual([fingerprint(outputs), assertions.length]);
});

// The table leaves out the deliberate differences. Darwin gives `error` for an empty output or an endless pattern, refuses
// a broken pattern or schema, takes `{{ … }}` as plain text, ignores weights, and reads a number as text.
test(`every verdict is that of promptfoo ${record.version}`, () => {
  const file = JSON.stringify({ assertions: assertions.map((assertion, id) => ({ id, ...assertion })) });
  const checklist = readChecklist(file, "checklist.json").assertions;
  const passes = record.passes.map((row) => Buffer.from(row, "base64"));
  const disagreements = outputs.flatMap((output, column) =>
    scoreOutput(checklist, output).flatMap(({ result }, row) => {
      const theirs = passes[row][column >> 3] & (1 << (column & 7)) ? "pass" : "fail";
      return result === theirs ? [] : `${JSON.stringify([assertions[row], output])}: ${result}, not ${theirs}`;
    }),
  );
  expect(disagreements).toEqual([]);
});
