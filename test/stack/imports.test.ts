import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/built.js";
import { workspace } from "../support/workspace.js";

function check(files) {
  const { root } = workspace(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/${path}`, text])),
  );
  return spawnSync(process.execPath, [join(ROOT, "scripts/check-imports.js"), root], { encoding: "utf8" });
}

test("the linter takes imports that follow the order", () => {
  const files = {
    "core/memory/a.ts": 'import { Table } from "#core/store";\nimport { b } from "./b.js";',
    "cli/main.ts": 'import { a } from "./views/a.js";',
    "cli/views/a.ts": 'import { b } from "#core/memory";',
  };
  expect(check(files)).toMatchObject({ status: 0, stderr: "" });
});

test.each([
  ["that layer comes after this one", { "core/store/a.ts": 'import type { Rule } from "#core/records";' }],
  ["that layer comes after this one", { "core/store/a.ts": 'await import("#core/records");' }],
  ['the way into that folder is "#core/store"', { "core/memory/a.ts": 'import { a } from "../store/table.js";' }],
  ["core/extra is not among the layers", { "core/extra/a.ts": 'import { a } from "#core/base";' }],
  ["core may not import local", { "core/base/a.ts": 'export type { A } from "#local/a";' }],
  [
    "cli/a → packages/cli/b → packages/cli/c → packages/cli/a",
    {
      "cli/a/inner/x.ts": 'import type { X } from "../../b/x.js";',
      "cli/b/x.ts": 'import { x } from "../c/x.js";',
      "cli/c/x.ts": 'import { y } from "../a/y.js";',
    },
  ],
  ["folders import each other", { "api/x.ts": 'import "./a/x.js";', "api/a/x.ts": 'import { y } from "../y.js";' }],
])("the linter refuses an import: %s", (fault, files) => {
  expect(check(files)).toMatchObject({ status: 1, stderr: expect.stringContaining(fault) });
});
