import { expect, test } from "vitest";
import { missingPathsIn, pictureOf } from "./project.js";

const paths = ["README.md", "src/app/main.ts", "src/app/[id]/page.ts", "src/über.ts", "docs/guide.md", "man/till.1"];

test.each([
  ["Tidy `src/app/main.ts`, then ./README.md.", []],
  ["See @docs/guide.md, main.ts:12, app/main.ts and src/app/.", []],
  ["Split src/über.ts and src/app/[id]/page.ts", []],
  ["Use and/or, e.g. on /api/users in v2.1, as https://example.com/docs/other.md says.", []],
  ["Tidy src/app/other.ts, ain.ts and src/lib.", ["src/app/other.ts", "ain.ts", "src/lib"]],
  ["Open /home/ana/shop/README.md and ../README.md", ["/home/ana/shop/README.md", "../README.md"]],
])("the paths that are missing in: %s", (text, missing) => {
  expect(missingPathsIn({ paths, openings: [] })(text)).toEqual(missing);
});

test("a large project's picture is bounded, and one large folder crowds no other out", () => {
  const many = Array.from({ length: 5000 }, (_, index) => `data/${index}.json`);
  const { files } = pictureOf({ paths: [...many, ...paths], openings: [] });
  expect(files).toHaveLength(300);
  expect(files).toEqual(expect.arrayContaining(paths));
});
