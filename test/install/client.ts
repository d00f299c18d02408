import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect } from "vitest";
import { ROOT } from "../support/built.js";
import { serve } from "../support/server.js";
import { run } from "./support.js";

const APPLICATION = `import { Darwin, type Skill } from "darwin-loop/client";
  new Darwin({ timeoutMs: 60_000 }).skill("support", { variables: { name: "Kit" } }).then((skill: Skill) =>
    console.log(skill.text, skill.checkReply("[]").ok, skill.checkReply("{}").ok));`;

/** The client's types compile, and it runs a guard: as a module, as CommonJS, and bundled as for Lambda. */
export async function expectClientIn(project) {
  const guards = [{ id: "object", type: "is-json", value: { type: "object" }, enforce: "block" }];
  const { url } = await serve(() => ({
    body: { text: "Hello, {{name}}.", version: "1", current: true, canary: false, guards },
  }));
  const sources = ["agent.mts", "agent.cts"];
  for (const source of sources) writeFileSync(join(project, source), APPLICATION);
  await run(project, join(ROOT, "node_modules/.bin/tsc"), ["--strict", "--module", "nodenext", ...sources]);
  const bundling = { bundle: true, platform: "node", format: "cjs", logLevel: "error" } as const;
  await build({ ...bundling, absWorkingDir: project, entryPoints: ["agent.mjs"], outfile: "bundle.cjs" });
  const env = { DARWIN_URL: url, DARWIN_API_KEY: `dwn_acme_${"0".repeat(64)}` };
  for (const file of ["agent.mjs", "agent.cjs", "bundle.cjs"])
    expect(await run(project, "node", [file], env)).toBe("Hello, Kit. false true\n");
}
