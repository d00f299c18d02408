import { expect, test } from "vitest";
import { narrowGuard } from "./narrow-guard.js";

const NPM = { type: "not-runs", value: ["npm", "npx"] };
const GENERATED = { type: "not-edits", value: ["gen/**", "yarn.lock"] };

test.each([
  [NPM, ["npm view zod", "npm view react"], ["npm install zod"], { without: ["view"] }],
  [NPM, ["npm install -g zx", "npm install -g tsx"], [], { without: ["install -g"] }],
  [NPM, ["npx tsc", "npx biome", "npx vitest"], ["npm ci"], { value: ["npm"] }],
  [NPM, ["npm view zod", "npm whoami"], ["npm ci", "npm add zod"], { without: ["view zod", "whoami"] }],
  [NPM, ["npm install"], ["npm install zod"], null],
  [NPM, ["npm a", "npm b", "npm c", "npm d"], ["npm e"], null],
  [NPM, [], ["npm ci"], null],
  [{ type: "not-runs", value: "git push", branch: "main" }, ["git push --tags"], ["git push"], { without: ["--tags"] }],
  [GENERATED, ["gen/notes.md"], [], { value: ["gen/**", "yarn.lock", "!gen/notes.md"] }],
  [GENERATED, ["gen/docs/a.md", "gen/docs/b.md"], ["gen/a.ts"], { value: ["gen/**", "yarn.lock", "!gen/docs/**"] }],
  [GENERATED, ["yarn.lock"], ["gen/a.ts"], { value: ["gen/**"] }],
  [{ type: "not-edits", value: "yarn.lock" }, ["yarn.lock"], [], null],
  [{ type: "not-writes", value: "console\\.log" }, ["bin/a.js", "bin/b.js"], ["src/a.js"], { files: ["!bin/**"] }],
  [
    { type: "not-calls", value: "mcp__db__*" },
    ["mcp__db__read: {}"],
    ["mcp__db__drop: {}"],
    { value: ["mcp__db__*", "!mcp__db__read"] },
  ],
  [{ type: "not-calls", value: "WebFetch" }, ["WebFetch: {}"], [], null],
  [{ type: "runs", value: "pnpm test", before: "git push" }, ["git push"], [], null],
])("%j, overridden at %j and upheld at %j, is narrowed by %j", (guard, overridden, upheld, fields) => {
  const narrower = narrowGuard({ id: "guard", check: null, fix: null, ...guard }, { overridden, upheld });
  expect(narrower).toEqual(fields && { fields, demand: expect.any(String), passes: overridden, stops: upheld });
});
