import { expect, test } from "vitest";
import { touchesOf } from "#core/checks";
import { globsOfTie, tiesIn } from "./ties.js";

test.each([
  ["Keep `src/db/schema.ts:12` and `packages/core` in step.", ["src/db/schema.ts", "packages/core"], []],
  [
    "Never edit package-lock.json, the Dockerfile or .env (see docs/).",
    ["package-lock.json", "Dockerfile", ".env", "docs/"],
    [],
  ],
  ["Type **all** of *.py and src/**, and **README.md** too.", ["*.py", "src/**", "README.md"], []],
  [
    "Mind `app/(shop)/[id]/page.tsx`, `skills/<name>/` and `*.{ts,tsx}`.",
    ["app/(shop)/[id]/page.tsx", "skills/*/", "*.{ts,tsx}"],
    [],
  ],
  ["先改 `文档/说明.md`，再改 config.yaml。", ["文档/说明.md", "config.yaml"], []],
  ["Use `pnpm`, and never `git push --force <remote>`.", [], ["pnpm", "git push"]],
  ["Run `CI=1 sudo apt install jq | tail -1 && rm -rf build/`.", ["build/"], ["apt install jq", "rm -rf"]],
  ["Pass `rank` to `sortBy()`, and test with `pytest <args>`.", [], ["pytest"]],
  ["Retry on `error opening the module cache`.", [], []],
  ["Seed with `python scripts/seed.py`.", ["scripts/seed.py"], []],
  ["Reply so: ```bash gh api repos ```", [], ["gh api repos"]],
  ["Use and/or sparingly, e.g. in v2.1; see https://example.com/a.md or ask ann@example.com.", [], []],
  ["Set `retries = 3`, call `load(x)`, `user_id`, `@scope/name`, `/api/login` and `overflow: hidden`.", [], []],
  ["Neither `**` nor `*a*a*a*a*a*b.ts` nor <private>secret/plan.md</private>.", [], []],
])("%s", (text, paths, commands) => {
  expect(tiesIn(text)).toEqual({ paths, commands });
});

test.each([
  ["src/db/", "cat apps/api/src/db/users.sql", true],
  ["src/db/", "cd src && cd db && ls", true],
  ["src/db/", "cat src/dbx/a.ts /tmp/src/db/a.ts", false],
  ["./src/db/", "cat apps/src/db/a.ts", false],
  ["./src/db/", "sed -n 1p '/shop/src/db/a.ts'", true],
  [".env", "docker run --env-file=api/.env app", true],
  [".py", "echo x > tools/a.py", true],
  ["test/", "npm test", false],
  ["~/.aws/config", "cat ~/.aws/config", true],
  ["*.py", 'git commit -m "Mend a.py" && echo a.py && cat <<EOF\na.py\nEOF', false],
])("%s is touched by %j: %s", (tie, command, expected) => {
  const touches = touchesOf({ type: "tool", command, folder: "/shop", root: "/shop" }, []);
  expect(globsOfTie(tie).some(touches.path)).toBe(expected);
});
