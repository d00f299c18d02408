// Installs the Claude Code and Codex that the clients suite runs, unless they are there. They take 700 MB.
// With "gemini" as its argument, it installs Gemini CLI instead.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const isGemini = process.argv[2] === "gemini";
const PINNED = isGemini
  ? ["@google/gemini-cli@0.72.0"]
  : ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3"];

const home = resolve(process.env.DARWIN_CLIENTS || fileURLToPath(new URL("../node_modules/.clients", import.meta.url)));
const stamp = join(home, isGemini ? "installed-gemini.txt" : "installed.txt");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== PINNED.join("\n")) {
  console.error(`Installing ${PINNED.join(" and ")} into ${home}…`);
  mkdirSync(home, { recursive: true });
  const flags = ["--global=false", `--prefix=${home}`, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, "--loglevel=error", ...PINNED], { cwd: home, stdio: ["ignore", 2, 2] });
  // Claude Code's own install step, which puts the binary for this system where its command points.
  const claude = join(home, "node_modules", "@anthropic-ai", "claude-code");
  if (!isGemini) execFileSync(process.execPath, ["install.cjs"], { cwd: claude, stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, PINNED.join("\n"));
}
