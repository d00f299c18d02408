import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { referencePages } from "../../scripts/reference/pages.js";

test.each(referencePages())("%s is what the code generates", (path, text) => {
  expect(text).not.toContain("undefined");
  expect(readFileSync(path, "utf8"), "Run: npm run docs").toBe(text);
});

test("the reference lists exactly the DARWIN_ variables that the code names, apart from a Lambda's own", () => {
  const namedIn = (path) => readFileSync(path, "utf8").match(/\bDARWIN_(?!REPORT)[A-Z_]+/g) ?? [];
  const sources = readdirSync("packages", { recursive: true }).filter((path) =>
    /^(?!aws).*(?<!\.test)\.ts$/.test(path),
  );
  expect(new Set(namedIn("docs/reference/conventions.md"))).toEqual(
    new Set(sources.flatMap((path) => namedIn(join("packages", path)))),
  );
});
