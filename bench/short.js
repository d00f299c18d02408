// Runs each benchmark's own script on tiny inputs, to show that it still works. It judges no speed and no score.
// Usage: npm run bench:short [-- NAME...]
import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { inTempFolder, writeFiles } from "./folders.js";
import { serveModel } from "./model-server.js";
import { ROWS } from "./rows.js";
import { CORPUS, scriptedLearner } from "./scripted-learning.js";

const AT_ONCE = 2;
/** Only so that a benchmark which hangs can't hold up CI for ever. */
const TIME_LIMIT_MS = 600_000;
const NOT_A_NUMBER = /NaN|Infinity|∞|\bundefined\b|\bnull\b/;
/** A line that `printFigures` prints. */
const TABLE_FIGURE = /^\|[^|]+\| \d[^|]*\| [\d.,]+: [^|]+\| [\d.,]+ \|/gm;

/**
 * @typedef {object} Benchmark
 * @property {string} command Its script and arguments.
 * @property {RegExp} figure Matches each figure that it prints.
 * @property {number} count How many there must be.
 * @property {(home: string) => Record<string, string>} [prepare] Writes its input, and gives the variables that name it.
 */

const learner = await serveModel(async (prompts) => scriptedLearner(...(await prompts)));
const talker = await serveModel(async (prompts) => prompts.then(() => "Let me see."));

const searchingChat = (day) => [
  { role: "user", content: `Find bug ${day}.` },
  { role: "assistant", content: [{ type: "tool_use", id: "call", name: "bash", input: { command: "grep -r bug" } }] },
];

/** @type {Record<string, Benchmark>} */
const BENCHMARKS = {
  ...Object.fromEntries(
    Object.entries(ROWS).map(([row, count]) => [row, { command: `main.js ${row}`, figure: TABLE_FIGURE, count }]),
  ),
  hook: { command: "hook.js", figure: /\| \d+ \| \d+ \| [\d.]+ \|$/gm, count: 30 },
  transcripts: { command: "transcripts.js 1 1", figure: TABLE_FIGURE, count: 10 },
  consolidate: { command: "consolidate.js", figure: /\d+ rules|[\d.]+ s,|\d+ MB|[\d.]+ times/g, count: 7 },
  gepa: {
    command: "gepa/main.js --arms darwin darwin-rule --tasks it-helpdesk --agent scripted --reflector scripted",
    // Each arm at each budget, and the rule's target at each. A run with no calls did no work.
    figure: /^\| darwin\S* \| \d+ \| [\d.]+ ± [\d.]+ \| [1-9]|^\| darwin-rule at [^|]+\| -?[\d.]+ ± [\d.]+ \|/gm,
    count: 6,
  },
  replay: {
    command: "replay/real-chats.js rg",
    // The scripted model only ever says one thing, so each chat is sampled in full.
    figure: /\| 30 \| \d+ \| open \|/g,
    count: 1,
    prepare(home) {
      for (let day = 1; day <= 5; day++)
        writeFiles(home, { [`corpus/transcripts/${day}.json`]: JSON.stringify(searchingChat(day)) });
      return { DARWIN_CORPUS: "corpus", DARWIN_MODEL: "openai:scripted", OPENAI_BASE_URL: talker.url };
    },
  },
  learn: {
    command: "learn.js",
    // The scripted model is right, so anything less means that the benchmark can no longer match a rule to its label.
    figure: / 1 of 1\b|[1-9]\d* calls, \d+ tokens/g,
    count: 4,
    prepare(home) {
      writeFiles(join(home, "corpus"), CORPUS);
      return { DARWIN_CORPUS: "corpus", DARWIN_EDITOR_MODEL: "openai:scripted", OPENAI_BASE_URL: learner.url };
    },
  },
};

/** It inherits no settings, keys or caches. Throws, with all that was printed, if it fails. @param {Benchmark} benchmark */
function run({ command, figure, count, prepare }) {
  return inTempFolder(async (home) => {
    const [script, ...args] = command.split(" ");
    const TMPDIR = join(home, "tmp");
    mkdirSync(TMPDIR);
    const offline = { DARWIN_MODEL: "none", HF_HUB_OFFLINE: "1", AWS_EC2_METADATA_DISABLED: "true", DO_NOT_TRACK: "1" };
    const env = { PATH: process.env.PATH, HOME: home, TMPDIR, BENCH_SHORT: "1", ...offline, ...prepare?.(home) };
    const options = { cwd: home, env, timeout: TIME_LIMIT_MS };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [join(import.meta.dirname, script), ...args],
      options,
    );
    const found = stdout.match(figure)?.length ?? 0;
    if (NOT_A_NUMBER.test(stdout)) throw new Error(`A figure is not a number.\n${stdout}`);
    if (found !== count) throw new Error(`It printed ${found} figures, not ${count}.\n${stdout}`);
  });
}

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". They are ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(2);
}

await pLimit(AT_ONCE).map(asked.length > 0 ? asked : Object.keys(BENCHMARKS), async (name) => {
  const started = performance.now();
  try {
    await run(BENCHMARKS[name]);
    console.log(`${name}: ok in ${Math.round((performance.now() - started) / 1000)} s`);
  } catch (error) {
    console.error(`${name}: FAILED. ${error.message}\n${error.stdout ?? ""}`);
    process.exitCode = 1;
  }
});
for (const { server } of [learner, talker]) server.close();
