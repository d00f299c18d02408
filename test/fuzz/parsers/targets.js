// Each parser, with its kind of seed and what must hold of its result. It may throw Darwin's own errors and no other.
import { deepEqual, equal, ok } from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readJson } from "#api/http/body";
import { CursorQuery } from "#api/http/paging";
import { AS_JSON } from "#api/otlp/encodings";
import { decodeProtobuf } from "#api/otlp/protobuf";
import { LOGS, spansIn, TRACES } from "#api/otlp/signals";
import { readCommand } from "#api/webhooks/command";
import { HookFiles } from "#cli/hook-files/hook-files";
import { answerCodingAgent } from "#cli/hooks/quick/coding-agent";
import { handlerFor } from "#cli/hooks/quick/darwin-openclaw";
import { Hook } from "#cli/hooks/quick/hook";
import { takeLock } from "#cli/hooks/quick/worker-lock";
import { partsIn } from "#cli/init/protocol";
import { describeTimetable, Schedule } from "#core/base";
import { commandsIn, findJsonObjects, scoreOutput, scoreTrace, sentencesOf, withinLimit } from "#core/checks";
import {
  appendErrors,
  appendToList,
  DEFAULT_SETTINGS,
  isInside,
  kindOf,
  readActivity,
  readChecklist,
  readErrorsLog,
  readEvals,
  readFitnessTrend,
  readJournal,
  readLearnings,
  readSettings,
  rowWith,
  setRows,
  TABLES,
  writeLearnings,
} from "#core/formats";
import { readMarker, writeMarker } from "#core/formats/log";
import { answersIn } from "#core/llm";
import { addRules, clausesOf, globsOfTie, meaningOf, rulesIn, ruleTexts, tiesIn, toRuleLine } from "#core/memory";
import { linesOf } from "#core/research";
import { checkAnswer, checkStatement, passagesAbout } from "#core/research/checking";
import { checkPublicUrl, isPublicAddress } from "#core/teams";
import {
  appendBlock,
  bareLines,
  decode,
  escapeMarkdown,
  gist,
  parseJson,
  readSkillFile,
  redact,
  splitLines,
  topicsOf,
  unescapeMarkdown,
} from "#core/text";
import { Trace, toKeep, turnsOf } from "#core/traces";
import { Conversation, conversationOf, evaluationsIn, Part, partOf } from "#core/traces/otlp";
import { traceOf } from "#core/traces/readers";
import { checksIn, checksInMistake } from "#core/trials/drafting";
import { undoEdit } from "#core/watch";
import { editRisks, findSafetyRules, kindByContent, mergeFile, readChecks } from "#core/workspace";
import { protocol as claudeCodeProtocol } from "#local/agents/claude-code-protocol";
import { protocol as cursorProtocol } from "#local/agents/cursor-protocol";
import { protocol as geminiProtocol } from "#local/agents/gemini-protocol";
import { HOOK_PROFILES } from "#local/agents/registry";
import { SettingsText } from "#local/agents/settings-text";
import { crontabFor } from "#local/crontab";
import { filesInPatch } from "#local/git/patch";
import { kindOfCommit } from "#local/working-copy/commit-kind";
import { readSafetensors } from "#models/local/safetensors";
import { sectionsOf } from "#sources/documents/sections";
import { termsOf, wordsIn } from "#sources/documents/terms";
import { extractPage } from "#sources/reading/page";
import { OTLP_EVENTS, OTLP_JSON } from "./otlp-seeds.js";

/**
 * @typedef {import("./inputs.js").Input} Input
 * @typedef {[seeds: keyof typeof import("./seeds.js").SEEDS, parse: (input: Input) => unknown]} Target
 */

// A built hook has these, and finds its parts by them.
Object.assign(globalThis, {
  __dirname: fileURLToPath(new URL("../../../dist/hooks", import.meta.url)),
  require: createRequire(import.meta.url),
});

const NOW = "2026-03-30T09:00:00.000Z";
const FACT = "The Halden ferry has a range of 40 km on one charge.";
const NEW_RULE = { text: "Name the tide table.", skills: ["scout"], marker: { id: "r-ffffffffffff" } };
const ON_ACTIONS = [
  { type: "not-runs", value: "git" },
  { type: "not-runs", value: "git commit -a", withoutMessage: "Ticket", branch: "main" },
  { type: "runs-after-edits", value: "make test" },
  { type: "not-writes", value: "TODO", files: "src/**" },
].map((fields) => ({ id: "a", check: null, fix: null, ...fields }));

/** @type {Record<string, Target>} */
export const TARGETS = {
  "errors-log": [
    "errors",
    ({ text }) => {
      const entry = { date: "2026-03-30", title: "Late", agent: null, skill: null, error: "It was late.", fix: null };
      const longer = appendErrors(text, [{ ...entry, marker: { id: "c-new" } }]);
      ok(longer.startsWith(text), "appending keeps every byte");
      const { entries } = readErrorsLog(longer);
      ok(
        entries.some(({ marker }) => marker?.id === "c-new"),
        "an appended entry is read back",
      );
    },
  ],
  learnings: [
    "learnings",
    ({ text }) => {
      const rules = new Map([[NEW_RULE.marker.id, NEW_RULE]]);
      const written = writeLearnings(text, rules, true);
      const read = rulesIn(readLearnings(written).entries, NOW);
      ok(
        read.some(({ id }) => id === NEW_RULE.marker.id),
        "a written rule is read back",
      );
      for (const rule of read) toRuleLine(rule, [], NOW);
    },
  ],
  transcript: [
    "transcripts",
    ({ text }) => {
      const kept = Trace.parse(toKeep(traceOf(text)));
      deepEqual(toKeep(kept), kept, "keeping twice changes nothing");
      deepEqual(traceOf(JSON.stringify(kept)), kept, "a stored trace is read back");
      deepEqual(
        turnsOf(kept).flatMap(({ steps }) => steps),
        kept.steps,
      );
    },
  ],
  "otlp-json": ["otlpJson", exporting(AS_JSON.decode, "utf8")],
  "otlp-protobuf": ["otlpProtobuf", exporting(decodeProtobuf, "latin1")],
  "otlp-attributes": [
    "otlpAttributes",
    ({ text, ours }) => {
      const [span] = spansIn(TRACES, OTLP_JSON[0]);
      const spans = [text, ours].flatMap((each, index) => {
        const values = Object.entries(Object(readJson(Buffer.from(each))));
        const asText = values.map(([key, value]) => [key, typeof value === "object" ? JSON.stringify(value) : value]);
        const attributes = Object.fromEntries(index === 0 ? asText : values);
        const events = OTLP_EVENTS.map((name) => ({ name, time: span.end, attributes }));
        return [[], events].map((some) => ({
          ...span,
          spanId: `${index}${some.length}`.repeat(8),
          attributes,
          events: some,
        }));
      });
      readSpans(spans);
    },
  ],
  journal: ["learnings", ({ text }) => readJournal(text)],
  activity: ["tables", ({ text }) => readActivity(text)],
  ecosystem: [
    "tables",
    ({ text }) => {
      const written = setRows(text, TABLES.trend, new Map([["new", ["2026-03-30", "50", "C", "50"]]]));
      ok(rowWith(written, "new"), "a written row is found again");
      readFitnessTrend(written);
    },
  ],
  "kind-by-content": ["markdown", ({ text }) => kindByContent(text)],
  skill: ["skills", ({ text }) => [readSkillFile(text), findSafetyRules(text), addRules(text, [NEW_RULE.text])]],
  "edit-risks": ["skills", ({ text, ours }) => editRisks(ours, text)],
  instructions: ["skills", ({ text }) => partsIn(text, { errors: "ERRORS.md", learnings: "LEARNINGS.md" })],
  checklist: [
    "checklists",
    ({ text }) => {
      const { assertions } = readChecklist(text, "checklist.json");
      scoreOutput(assertions, `${FACT} {"n": "a"}`);
      const longer = appendToList(text, ["assertions"], [{ id: "appended", check: "Is it kind?" }]);
      equal(readChecklist(longer, "checklist.json").assertions.length, assertions.length + 1);
    },
  ],
  shell: [
    "scripts",
    ({ text }) => {
      const step = { type: "tool", name: "Bash", text, at: null, outcome: "ok", result: "", command: text };
      const [{ result }] = scoreTrace(ON_ACTIONS, { client: null, session: null, steps: [step] });
      const runsGit = commandsIn(text).some(([program]) => program === "git");
      ok(!runsGit || result === "fail", "no script that runs the program is skipped");
    },
  ],
  evals: ["evals", ({ text }) => [readChecks(text, "evals.json", () => FACT), readEvals(text, "evals.json")]],
  promptfoo: ["promptfoo", ({ text }) => readChecks(text, "promptfooconfig.yaml", () => FACT)],
  settings: ["settings", ({ text }) => readSettings(text)],
  timetable: [
    "timetables",
    ({ text }) => {
      const sweep = Schedule.safeParse({ sweep: text }).data?.sweep;
      if (sweep) deepEqual(Schedule.parse({ sweep: describeTimetable(sweep) }).sweep, sweep);
    },
  ],
  text: [
    "markdown",
    ({ text }) => {
      ok(splitLines(text).join("") === text, "lines join to the text");
      ok(unescapeMarkdown(escapeMarkdown(text)) === text, "escaping is undone");
      ok(appendBlock(text, ["end"]).startsWith(text), "appending keeps every byte");
      ok(readMarker(writeMarker({ id: `a${text}` }))?.id === `a${text}`.toWellFormed(), "a marker is read back");
      return [gist(text), topicsOf(text)];
    },
  ],
  encoding: [
    "prose",
    ({ text }) => {
      for (const bytes of ["latin1", "utf8", "utf16le"].map((encoding) => Buffer.from(text, encoding))) {
        const file = decode(bytes);
        ok(bytes.equals(file.encode(file.text)), "the text encodes to the same bytes");
      }
    },
  ],
  redact: [
    "secrets",
    ({ text }) => {
      const hidden = redact(text);
      ok(bareLines(hidden).length === bareLines(text).length, "no line is added or removed");
      // A private key of more than 16,000 characters counts as unclosed, until hiding it has made it shorter.
      ok(text.length > 16_000 || redact(hidden) === hidden, "redacting twice changes nothing");
    },
  ],
  // Quadratic by design, so scoring too calls it under a time limit.
  "json-in-text": [
    "prose",
    ({ text }) => (text.length < 2000 ? findJsonObjects(text) : withinLimit(() => findJsonObjects(text), 20)),
  ],
  sentences: ["prose", ({ text }) => sentencesOf(text)],
  "model-replies": ["prose", ({ text }) => [answersIn(text), linesOf(text, ["claim", "quote"])]],
  "merge-errors": ["errors", merging("errors")],
  "merge-learnings": ["learnings", merging("learnings")],
  "merge-skill": ["skills", merging("skill")],
  undo: ["skills", ({ text, ours, theirs }) => undoEdit(text, ours, theirs)],
  "rule-wording": [
    "prose",
    ({ text }) => {
      const rules = ruleTexts({ source: "person", title: null, fix: text });
      return rules.map((rule) => [meaningOf(clausesOf(rule)), checksIn(rule), checksInMistake(rule, false)]);
    },
  ],
  "research-claims": [
    "prose",
    ({ text, ours }) => {
      const passages = passagesAbout("ferry range", text);
      return checkStatement({ text: FACT, quote: ours.slice(0, 700) }, "Ferries", passages);
    },
  ],
  "research-answer": [
    "prose",
    ({ text }) => {
      const claims = [{ text: FACT, quote: FACT, source: "https://atlas.example", title: "Atlas", date: "2026-03-02" }];
      return checkAnswer(text, { question: "How far?", claims, against: [], instructions: "" });
    },
  ],
  "read-html": ["html", reading("html")],
  "read-markdown": ["markdown", reading("markdown")],
  "read-text": ["prose", reading("text")],
  // PDF.js mends a damaged file in quadratic time, so what matters of a long one is that its thread can be ended.
  "read-pdf": ["pdf", reading("pdf", (text) => (text.length > 20_000 ? AbortSignal.timeout(400) : undefined))],
  "document-index": ["markdown", ({ text }) => [sectionsOf(text), wordsIn(text).map(termsOf)]],
  "agent-settings-json": ["agentSettings", editing("JSON")],
  "agent-settings-json5": ["agentSettings", editing("JSON5")],
  "claude-code-event": ["hookEvents", hooking("claude-code", claudeCodeProtocol)],
  "gemini-event": ["geminiEvents", hooking("gemini", geminiProtocol)],
  "cursor-event": ["cursorEvents", hooking("cursor", cursorProtocol)],
  patch: ["patches", ({ text }) => filesInPatch(text, "x.patch")],
  "rule-ties": ["markdown", ({ text }) => tiesIn(text).paths.map(globsOfTie)],
  "openclaw-event": [
    "gatewayEvents",
    ({ text }) => handlerFor({ ...connection(), owners: [], configuredOwners: [] })(parseJson(text)),
  ],
  "webhook-command": ["commands", ({ text }) => readCommand(text)],
  "request-body": ["checklists", ({ text }) => [CursorQuery.safeParse({ cursor: text }), readJson(Buffer.from(text))]],
  paths: ["names", ({ text }) => [kindOf(text, DEFAULT_SETTINGS), isInside(text)]],
  commits: ["names", ({ text }) => kindOfCommit({ subject: text, author: "", changes: [{ path: text, isNew: true }] })],
  addresses: ["addresses", ({ text }) => [isPublicAddress(text), checkPublicUrl(text)]],
  crontab: [
    "names",
    ({ text }) => ok(!/[\r\n]|(?<!\\)%/.test(crontabFor([text], { TZ: text }, "/").line), "cron sees one line"),
  ],
  safetensors: [
    "safetensors",
    async ({ text }) => {
      const header = Buffer.from(text);
      writeFileSync(
        "weights",
        Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, Buffer.alloc(16)]),
      );
      const file = await open("weights");
      try {
        for (const { shape, read } of await readSafetensors(file))
          equal(
            (await read()).length,
            shape.reduce((a, b) => a * b, 1),
          );
      } finally {
        await file.close();
      }
    },
  ],
};

/** @type {(kind: string) => Target[1]} */
function merging(kind) {
  // Each text stands for its own hash.
  const blobs = { get: async (text) => Buffer.from(`\ufeff${text}`), put: async (bytes) => decode(bytes).text };
  return async ({ text, ours, theirs }) => {
    const merged = await mergeFile(blobs, { base: text, ours, theirs }, kind);
    if (merged === null) return;
    const [had, kept] = [text, merged].map((each) => new Set(each.toWellFormed().match(/\p{L}+/gu)));
    const lost = ours.match(/\p{L}+/gu)?.find((word) => !had.has(word) && !kept.has(word) && !merged.includes(word));
    ok(lost === undefined, "no word that the person added is lost");
  };
}

/** @type {(kind: string, signalFor?: (text: string) => AbortSignal | undefined) => Target[1]} */
function reading(kind, signalFor) {
  return ({ text }) =>
    extractPage({ url: "file:///page", name: "page", kind, bytes: Buffer.from(text) }, signalFor?.(text)).catch(
      (error) => {
        // The reader words any failure as its own, so a bug in it shows only as the cause.
        throw error.cause?.stack?.split("\n")[1]?.includes("/packages/") ? error.cause : error;
      },
    );
}

/** @type {(decoder: typeof decodeProtobuf, encoding: BufferEncoding) => Target[1]} */
function exporting(decoder, encoding) {
  return ({ text }) => {
    const signals = text.length % 2 === 0 ? [TRACES, LOGS] : [LOGS, TRACES];
    // Bytes that are right for one signal are wrong for the other, so each is often first.
    for (const signal of signals)
      readSpans(spansIn(signal, decoder(`${signal.name}Request`, Buffer.from(text, encoding))));
  };
}

/** @param {import("#core/traces/otlp").Span[]} spans */
function readSpans(spans) {
  for (const { score } of spans.flatMap(evaluationsIn)) ok(score >= 0 && score <= 1, "a score is from 0 to 1");
  const parts = spans.flatMap((span) => partOf(span) ?? []).map((part) => Part.parse(JSON.parse(JSON.stringify(part))));
  const conversation = conversationOf(parts);
  if (conversation) Conversation.parse(conversation);
  deepEqual(conversationOf([...parts, ...parts]), conversation, "spans that are sent twice change nothing");
}

/** @type {(syntax: "JSON" | "JSON5") => Target[1]} */
function editing(syntax) {
  return ({ text }) => {
    const settings = new SettingsText(text, "settings.json", syntax);
    settings.get([]);
    settings.add(["hooks", "Stop", -1], "ours");
    const last = settings.get(["hooks", "Stop"]).length - 1;
    equal(settings.get(["hooks", "Stop", last]), "ours");
    const undone = settings.insertions.reduceRight(
      (now, [at, length]) => now.slice(0, at) + now.slice(at + length),
      settings.text,
    );
    ok(undone === text, "taking the insertions out gives the text back");
    settings.remove(["hooks", "Stop", last]);
    try {
      settings.get([]);
    } catch {
      ok(false, "what is left is valid");
    }
  };
}

/** One event through an agent's hook. A guard catches its own faults, so its note is looked for. */
function hooking(name, protocol) {
  return async ({ text }) => {
    const event = protocol.read(parseJson(text));
    if (event === undefined) return;
    const profile = HOOK_PROFILES.find((each) => each.name === name);
    const answer = await answerCodingAgent(profile, new Hook(connection(), event.session, name), event);
    ok(!answer.news?.includes("its guards failed"), answer.news);
    protocol.write(event, answer);
  };
}

/** A workspace with two guards, whose worker seems to be running, so that no hook starts one. */
function connection() {
  const root = resolve("hooked");
  rmSync(root, { recursive: true, force: true });
  mkdirSync(resolve(root, ".agents"), { recursive: true });
  const assertions = [
    { id: "npm", type: "not-runs", value: ["npm", "npx"], enforce: "block" },
    { id: "generated", type: "not-edits", value: "gen/**", enforce: "ask" },
  ];
  writeFileSync(resolve(root, ".agents/checklist.json"), JSON.stringify({ assertions }));
  const files = new HookFiles(root);
  files.write("wanted", true);
  ok(takeLock(files));
  return { root, project: root, node: "", worker: "", keepsAll: true };
}
