// Times `darwin consolidate` on a fresh workspace with a short and a long log. The logs are generated.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sized } from "./size.js";

const CLI = join(import.meta.dirname, "../dist/packages/cli/main.js");
const SIZES = sized([5000, 50_000], [20, 200]);
const SKILLS = ["daily-digest", "support-reply", "release-notes"];
const SYLLABLES = "ba ce di fo gu ha ki lo mu na pe ri so tu va zo".split(" ");

/** The same word for the same number, and no other. @param {number} n */
const word = (n) => [...n.toString(16).padStart(4, "0")].map((digit) => SYLLABLES[Number.parseInt(digit, 16)]).join("");

/** Of five entries, three give a new rule, one repeats a rule, and one is a tool failure. @param {number} n */
function entry(n) {
  const day = new Date(Date.UTC(2024, 0, 1 + (n % 700))).toISOString().slice(0, 10);
  const [thing, place] = [word(n % 5 === 3 ? n - 3 : n), word((n * 7) % 997)];
  if (n % 5 === 4)
    return `## [ERR-${day.replaceAll("-", "")}-${n}] ${place}_${word(n % 89)}\n\n### Summary\nThe ${place} job lost its ${thing}.\n\n### Suggested Fix\nRestart the ${place} job after each ${thing}.\n`;
  const tag = n % 5 === 1 ? ` [DARWIN: ${SKILLS[n % SKILLS.length]}]` : "";
  return `## ${day}: Left out the ${thing} (DESK)${tag}\n- Error: The reply about ${place} left out the ${thing}.\n- Fix/Rule: ${n % 5 === 3 ? "Always mention" : "Mention"} the ${thing} in the first paragraph.\n`;
}

/** @param {number} size */
function measure(size) {
  const root = mkdtempSync(join(tmpdir(), "darwin-bench-"));
  const write = (/** @type {string} */ path, /** @type {string} */ text) => {
    mkdirSync(join(root, path, ".."), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  try {
    for (const name of SKILLS)
      write(`skills/${name}/SKILL.md`, `# ${name}\n\n## Safety\n\n- Never send a draft unread.\n`);
    write("shared/ERRORS.md", Array.from({ length: size }, (_, n) => entry(n)).join("\n"));
    const report = `writeFileSync(${JSON.stringify(join(root, "peak"))}, String(process.resourceUsage().maxRSS))`;
    write("peak.mjs", `import { writeFileSync } from "node:fs";\nprocess.on("exit", () => ${report});\n`);
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      ["--import", pathToFileURL(join(root, "peak.mjs")).href, CLI, "consolidate", "--json"],
      { cwd: root, env: { ...process.env, DARWIN_MODEL: "none", DARWIN_URL: "" }, maxBuffer: 2 ** 30 },
    );
    const seconds = (performance.now() - started) / 1000;
    if (status !== 0) throw new Error(stderr.toString());
    const megabytes = (Number(readFileSync(join(root, "peak"), "utf8")) * 1024) / 1e6;
    const { length } = JSON.parse(stdout.toString()).rules;
    console.log(`${size} entries: ${length} rules, ${seconds.toFixed(1)} s, ${Math.round(megabytes)} MB at the peak`);
    return seconds;
  } finally {
    rmSync(root, { recursive: true });
  }
}

const [short = 0, long = 0] = SIZES.map(measure);
console.log(`Ten times the entries took ${(long / short).toFixed(1)} times as long.`);
