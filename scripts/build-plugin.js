// Makes the Claude Code plugin from this clone, and prints its folder. Claude Code runs it to install or update the
// plugin, and again in the background in each session, so it is quick when nothing has changed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const cache = join(root, "node_modules", ".cache");
const { description, license, engines } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

// A version manager may give one project an old Node. Failing leaves the installed plugin as it is.
if (!process.getBuiltinModule) {
  console.error(`Darwin needs Node ${engines.node}, and ${process.execPath} is ${process.version}.`);
  process.exit(1);
}

/** Claude Code takes any message for a warning, and shows only its start. @type {(...words: string[]) => string} */
function run(program = "", ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  if (status === 0) return stdout.trim();
  const cause = error?.message ?? `${stdout}${stderr}`.replace(/^npm warn .*\n/gm, "");
  console.error(`"${basename(program)} ${args.join(" ")}" failed in ${root}: ${cause}`);
  process.exit(1);
}

if (basename(dirname(root)) === "marketplaces") {
  // Nobody develops in Claude Code's own clone, and the tools that build it are most of its size.
  const commit = run("git", "rev-parse", "HEAD");
  const mark = join(cache, `darwin-built-${commit}`);
  if (!existsSync(mark)) {
    run(process.execPath, "scripts/build.js");
    run("npm", "prune", "--omit=dev", "--omit=peer", "--ignore-scripts", "--no-save", "--no-audit", "--no-fund");
    mkdirSync(mark, { recursive: true });
  }
} else run(process.execPath, "scripts/build.js");

const { shellQuote } = await import("#core/text");
const { builtWorker } = await import("#local/agents/paths");
const { EVENTS, TIME_LIMIT_SECONDS } = await import("#local/agents/project-hooks");
const node = shellQuote(process.execPath);
const hook = `${node} "\${CLAUDE_PLUGIN_ROOT}/hooks/darwin-plugin.cjs" ${shellQuote(builtWorker())}`;
const gone = { systemMessage: "Darwin's hook could not start. Run claude plugin update darwin@darwin-loop." };
const hooks = EVENTS.map((event) => {
  const otherwise = event === "SessionStart" ? `echo ${shellQuote(JSON.stringify(gone))}` : "true";
  return [event, [{ hooks: [{ type: "command", command: `${hook} || ${otherwise}`, timeout: TIME_LIMIT_SECONDS }] }]];
});
const files = {
  // With no version, Claude Code tells a new one by the files' contents.
  ".claude-plugin/plugin.json": JSON.stringify({ name: "darwin", description, license }),
  "hooks/hooks.json": JSON.stringify({ hooks: Object.fromEntries(hooks) }),
  "bin/darwin": `#!/bin/sh\nexec ${node} ${shellQuote(join(root, "dist/packages/cli/main.js"))} "$@"\n`,
};

// Another session may be copying the folder, so it appears whole and never changes.
const build = readFileSync(join(root, "dist", "functions", ".digest"));
const digest = createHash("sha256").update(build).update(JSON.stringify(files)).digest("hex");
const plugin = join(cache, `darwin-plugin-${digest.slice(0, 16)}`);
if (!existsSync(plugin)) {
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${plugin}-`);
  // The plugin has hooks of its own, so guards hold while this clone is being replaced or built.
  cpSync(join(root, "dist", "hooks"), join(draft, "hooks"), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(draft, path)), { recursive: true });
    writeFileSync(join(draft, path), text, { mode: path.startsWith("bin/") ? 0o755 : 0o644 });
  }
  renameSync(draft, plugin);
}
console.log(plugin);
