// Builds dist/hooks. An agent waits for each hook, and Node starts one CommonJS file sooner than a graph of modules.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";
import { leanImports } from "./function-options.js";

const QUICK = "packages/cli/hooks/quick";

/** @param {string} root */
export async function buildHooks(root) {
  /** @satisfies {import("esbuild").BuildOptions} */
  const options = {
    absWorkingDir: root,
    plugins: [leanImports],
    outExtension: { ".js": ".cjs" },
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    conditions: ["darwin-source", "module"],
    mainFields: ["module", "main"],
    logLevel: "warning",
  };
  const { HOOK_PROFILES } = await import("#local/agents/registry");
  const define = { AGENT_PROGRAMS: JSON.stringify(HOOK_PROFILES[0]?.agentPrograms) };
  await build({ ...options, define, entryPoints: [`${QUICK}/darwin-*.ts`], outdir: "dist/hooks" });

  // Each part is a function, which load-part.ts calls.
  const asPart = {
    ...options,
    banner: { js: '(function (require, __dirname) { "use strict"; const module = {};' },
    footer: { js: "return module.exports; })" },
    minify: true,
    // It is read only where there is no `require`.
    logOverride: { "empty-import-meta": "silent" },
  };
  await build({ ...asPart, entryPoints: ["packages/cli/hooks/parts/*.ts"], outdir: "dist/hooks/parts" });
  // An agent's hook is a part too, so that it is compiled ahead of time, and the file that its settings name only loads it.
  for (const profile of HOOK_PROFILES) {
    const hook = `import { runHook } from "./${QUICK}/run-hook.js";
      import { protocol } from "#local/agents/${profile.protocol}";
      runHook(${JSON.stringify(profile)}, protocol);`;
    const loader = `import { runPart } from "./${QUICK}/load-part.js"; runPart("${profile.name}");`;
    const from = (contents = "") => ({ contents, resolveDir: root });
    await build({ ...asPart, stdin: from(hook), outfile: `dist/hooks/parts/${profile.name}.cjs` });
    await build({ ...options, stdin: from(loader), outfile: `dist/hooks/darwin-${profile.name}.cjs` });
  }

  const parts = join(root, "dist", "hooks", "parts");
  for (const filename of readdirSync(parts).map((name) => join(parts, name))) {
    // V8 would otherwise compile each function only when it is first called.
    setFlagsFromString("--no-lazy");
    const script = new Script(readFileSync(filename, "utf8"), { filename });
    setFlagsFromString("--lazy");
    writeFileSync(`${filename}.v8`, script.createCachedData());
  }
}
