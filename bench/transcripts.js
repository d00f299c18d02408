// Times `darwin learn` on a folder of transcripts beside parsing their lines as JSON, each in a process of its own.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { median, printFigures } from "./figures.js";
import { inTempFolder } from "./folders.js";

const MEGABYTES = Number(process.argv[2] ?? 1000);
const ROUNDS = Number(process.argv[3] ?? 3);
const BUILT = join(import.meta.dirname, "../dist/packages");
const IDS = /(?<=\b[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4})[\da-f]{8}\b|(?<="(?:toolu|call)_)\w{8}/g;

const REPORT_USAGE = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(1, "\\n" + JSON.stringify(process.resourceUsage())));`;

const PARSE_LINES = `import { createReadStream, readdirSync } from "node:fs";
import { createInterface } from "node:readline";
const folder = process.argv[1];
for (const name of readdirSync(folder))
  await new Promise((done) =>
    createInterface({ input: createReadStream(folder + "/" + name) }).on("line", JSON.parse).on("close", done));`;

const READ_ONLY = `import { readTranscriptFile, transcriptsUnder } from "${pathToFileURL(join(BUILT, "local/transcripts/index.js"))}";
for (const path of await transcriptsUnder(process.argv[1])) JSON.stringify((await readTranscriptFile(path)).trace);`;

/** Real chats, read in place where DARWIN_CORPUS names them. Otherwise an invented one. */
function chats() {
  if (!process.env.DARWIN_CORPUS) return [inventedChat()];
  const folder = join(process.env.DARWIN_CORPUS, "transcripts");
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /[/\\].*\.jsonl$/.test(name))
    .map((name) => `${readFileSync(join(folder, name), "utf8").trimEnd()}\n`);
}

function inventedChat() {
  const code = (lines) => "  const total = items.reduce((sum, item) => sum + item.price * 100, 0);\n".repeat(lines);
  const messages = Array.from({ length: 80 }, (_, n) => {
    const id = `toolu_00000000${n}`;
    const [name, input] =
      n % 3
        ? ["Bash", { command: `npm test -- cart${n}` }]
        : ["Write", { file_path: `/shop/${n}.ts`, content: code(20) }];
    return [
      ...(n % 5 ? [] : [["user", `The total of cart ${n} is wrong. Find out why, and run the tests.`]]),
      ["assistant", [{ type: "text", text: "The prices are rounded twice. I'll change that, then test it." }]],
      ["assistant", [{ type: "tool_use", id, name, input }]],
      ["user", [{ type: "tool_result", tool_use_id: id, content: code(n) }]],
    ];
  }).flat();
  const uuid = (n) => `${String(n).padStart(8, "0")}-0000-4000-8000-000000000000`;
  const rows = messages.map(([type, content], n) => ({
    parentUuid: uuid(n),
    cwd: "/shop",
    sessionId: uuid(0),
    gitBranch: "main",
    type,
    message: { role: type, content },
    uuid: uuid(n + 1),
    timestamp: new Date(Date.UTC(2026, 0, 1, 9, 0, n)).toISOString(),
  }));
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** Each copy has ids and days of its own, so that none is taken for a repeat. */
function fill(folder, texts, nameOf) {
  mkdirSync(folder);
  for (let [copy, bytes] = [0, 0]; bytes < MEGABYTES * 1e6; copy += 1) {
    const later = (time) => new Date(Date.parse(time) + copy * 1000).toISOString();
    const text = texts[copy % texts.length]
      .replace(IDS, copy.toString(16).padStart(8, "0"))
      .replace(/(?<="timestamp":")\d{4}-[\dT:.-]+Z/g, later);
    appendFileSync(join(folder, nameOf(copy)), text);
    bytes += Buffer.byteLength(text);
  }
}

function measure(home, args) {
  mkdirSync(home, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, DARWIN_MODEL: "none" };
  const preload = `data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`;
  const started = performance.now();
  const output = execFileSync(process.execPath, ["--import", preload, ...args], {
    cwd: home,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
  const usage = JSON.parse(output.slice(output.lastIndexOf("\n")));
  const cpu = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds: (performance.now() - started) / 1000, cpu, megabytes: usage.maxRSS / 1024 };
}

function figuresFor(shape, texts, nameOf) {
  return inTempFolder(async (temp) => {
    const folder = join(temp, "chats");
    fill(folder, texts, nameOf);
    const script = (source) => measure(temp, ["--input-type=module", "--eval", source, folder]);
    const rounds = Array.from({ length: ROUNDS }, (_, round) => {
      const darwin = (...args) => measure(join(temp, `home-${round}`), [join(BUILT, "cli/main.js"), ...args, "--json"]);
      const [parse, read] = [script(PARSE_LINES), script(READ_ONLY)];
      darwin("init");
      return { parse, read, learn: darwin("learn", folder), again: darwin("learn", folder) };
    });
    const timed = (work, run, field, target) => ({
      work: `${shape}: ${work}`,
      unit: field === "cpu" ? "s of CPU" : "s",
      measured: median(rounds.map((round) => round[run][field])),
      beside: median(rounds.map(({ parse }) => parse[field])),
      peer: "parsing its lines",
      target,
    });
    const peak = Math.max(...rounds.map(({ learn }) => learn.megabytes));
    return [
      timed("darwin learn", "learn", "seconds", { atMost: 3 }),
      timed("darwin learn", "learn", "cpu", null),
      timed("reading and redacting alone", "read", "cpu", null),
      timed("darwin learn again", "again", "seconds", null),
      {
        work: `${shape}: peak memory`,
        unit: "MB",
        measured: peak,
        beside: 300,
        peer: "the limit",
        target: { atMost: 1 },
      },
    ];
  });
}

if (!(MEGABYTES > 0 && ROUNDS > 0)) throw new Error("Usage: npm run bench:transcripts [-- MEGABYTES [ROUNDS]]");
const all = chats();
const ofClaudeCode = all.filter((text) => text.includes('"parentUuid"'));
printFigures([
  ...(await figuresFor("Many chats", all, (copy) => `${copy}.jsonl`)),
  ...(await figuresFor("One file", ofClaudeCode, () => "chat.jsonl")),
]);
const source = process.env.DARWIN_CORPUS ? "real chats" : "an invented chat";
console.log(
  `\n${MEGABYTES} MB of ${source}, repeated. Medians of ${ROUNDS}, on ${cpus().length} cores at a load of ${loadavg()[0].toFixed(1)}.`,
);
