import fc from "fast-check";
import { expect, test } from "vitest";
import { failuresIn } from "#core/checks";
import { actionOf, stepOfCall } from "#core/traces/readers";
import { toGuard } from "./guard.js";
import { judgeCall } from "./judge-call.js";
import { triggeredBy } from "./trigger.js";

const GLOBS = [
  ...["gen/**", "./gen/", "**/*.sql", "*.md", ".env*", "src/{a,gen}/*.ts", "src/?en/**", "src/[gh]en/**", "!src/**"],
  ...[
    "app/(auth)/[id].ts",
    "src/@(a|gen)/x.ts",
    "src/!(a)/x.ts",
    "~/.ssh/**",
    "$HOME/.ssh/*",
    "/etc/**",
    "file{1..3}.md",
  ],
  ...["größe/*", "my docs/**", "src/+(g|e|n)/**", "src/{a,{gen,b}}/x.ts", "src/ge{,n}/**", "src/gen\\/x.ts", "**"],
];
const PATHS = [
  ...["gen/x.ts", "gen", "db/1.sql", "README.md", ".env.local", "src/gen/x.ts", "src/a/x.ts", "src", "file2.md"],
  ...["app/(auth)/[id].ts", "/home/kit/.ssh/config", "/etc/hosts", "größe/a", "my docs/a", "docs/../gen/x.ts", "."],
];
const SCRIPTS = [
  (path) => `rm -rf '${path}'`,
  (path) => `echo text >'${path}' 2>&1`,
  (path) => `echo text &> '${path}'`,
  (path) => `echo text >&'${path}'`,
  (path) => `git restore '${path}'`,
  (path) => `git checkout main -- '${path}'`,
  (path) => `gsed -i s/a/text/ '${path}'`,
  (path) => `cd '${path}' && touch x.ts`,
  (path) => `find '${path}' -name '*.sql' -delete`,
  (path) => `r\\m '${path}'/*`,
  (path) => `mv '${path}' "$TO"`,
];

test("the quick tests never pass over an edit that the scorer fails", () => {
  const path = fc.constantFrom(...PATHS);
  const action = fc.oneof(
    path.map((file_path) => actionOf("Write", { file_path, content: "text" })),
    fc.tuple(fc.constantFrom(...SCRIPTS), path).map(([script, each]) => actionOf("Bash", { command: script(each) })),
  );
  const written = fc
    .uniqueArray(fc.constantFrom(...GLOBS), { minLength: 1, maxLength: 2 })
    .chain((globs) =>
      fc.constantFrom({ type: "not-edits", value: globs }, { type: "not-writes", value: "text", files: globs }),
    );
  let failing = 0;
  fc.assert(
    fc.property(written, action, (fields, given) => {
      const assertion = { id: "a", check: null, fix: null, ...fields };
      const call = stepOfCall("tool", given, { folder: "/home/kit/shop", root: "/home/kit/shop" });
      const guard = toGuard(assertion, "");
      const fails = failuresIn(assertion, { client: "test", session: null, steps: [call] }).length > 0;
      failing += Number(fails);
      expect(triggeredBy(call)(guard.trigger) && judgeCall([guard], call).some(({ isBroken }) => isBroken)).toBe(fails);
    }),
    { seed: 19, numRuns: 600 },
  );
  expect(failing).toBeGreaterThan(50);
});
