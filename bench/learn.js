// How well a model finds rules in real chats: npm run bench:learn. DARWIN_EDITOR_MODEL names the model, and
// DARWIN_CORPUS the folder that holds transcripts/, with its labels.jsonl. The chats are sent to that model.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { oneLine } from "#core/text";
import { readTranscriptFile } from "#local/transcripts/index";

const DARWIN = fileURLToPath(new URL("../dist/packages/cli/main.js", import.meta.url));
const { DARWIN_CORPUS, DARWIN_EDITOR_MODEL } = process.env;
if (!DARWIN_CORPUS || !DARWIN_EDITOR_MODEL) {
  console.error("Set DARWIN_EDITOR_MODEL to the model to measure, and DARWIN_CORPUS to the folder with transcripts/.");
  process.exit(2);
}
const corpus = resolve(DARWIN_CORPUS, "transcripts");
const labels = readFileSync(join(corpus, "labels.jsonl"), "utf8").trim().split("\n").map(JSON.parse);

/** Each project is learned from in an empty workspace of its own. */
function learn(project, scratch) {
  const workspace = join(scratch, project);
  mkdirSync(workspace);
  const args = [DARWIN, "learn", join(corpus, project), "--yes", "--json", "--workspace", workspace];
  const env = { ...process.env, XDG_CONFIG_HOME: join(scratch, "config"), DARWIN_URL: "" };
  try {
    return JSON.parse(execFileSync(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] }));
  } catch (error) {
    const result = JSON.parse(error.stdout);
    return { proposals: [], modelCalls: 0, tokens: 0, problems: [result.error], ...result };
  }
}

/** The labels of a project's turns, each with the turn's own time and whole text. */
async function labelledTurns(project) {
  const turns = [];
  for (const file of new Set(labels.map((label) => label.file).filter((each) => dirname(each) === project))) {
    const typed = (await readTranscriptFile(join(corpus, file))).trace.steps.filter(({ type }) => type === "user");
    turns.push(...labels.filter((label) => label.file === file).map((label) => ({ ...label, ...typed[label.turn] })));
  }
  return turns;
}

const scratch = mkdtempSync(join(tmpdir(), "darwin-learn-"));
const [proposed, problems, spent] = [[], [], { calls: 0, tokens: 0 }];
try {
  for (const project of new Set(labels.map(({ file }) => dirname(file)))) {
    const [result, turns] = [learn(project, scratch), await labelledTurns(project)];
    problems.push(...result.problems);
    spent.calls += result.modelCalls;
    spent.tokens += result.tokens;
    for (const proposal of result.proposals) {
      const isQuoted = (turn) =>
        proposal.evidence.some(({ at, text }) => at === turn.at && oneLine(turn.text).includes(text.replace(/…$/, "")));
      const rules = turns.filter((turn) => turn.durable && isQuoted(turn)).map(({ rule }) => rule);
      proposed.push({ project, ...proposal, rules: [...new Set(rules)] });
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

// A proposal is matched to a label by the turn that it quotes, so both are printed for a reader to compare.
for (const { project, rule, quotes, rules, check, whyUnchecked } of proposed) {
  console.log(`\n${rules.length > 0 ? "RIGHT" : "WRONG"}  ${project}: ${rule}\n  Quote: ${quotes[0]}`);
  for (const each of rules) console.log(`  Label: ${each}`);
  console.log(check ? `  Check: ${check.demand}, on ${check.chats} chats` : `  No check: ${whyUnchecked}`);
  for (const { chat, at, text } of check?.fired ?? []) console.log(`    ${chat.slice(0, 8)} ${at} ${text}`);
}
const rulesWhere = (holds) => [...new Set(labels.filter(holds).map(({ rule }) => rule))];
const [durable, checkable] = [rulesWhere((label) => label.durable), rulesWhere((label) => label.checkable)];
const foundBy = (rule) => proposed.filter(({ rules }) => rules.includes(rule));
const missed = durable.filter((rule) => foundBy(rule).length === 0);
console.log(["", ...missed.map((rule) => `MISSED ${rule}`), ...problems.map((each) => `PROBLEM ${each}`)].join("\n"));
console.log(`
Model               ${DARWIN_EDITOR_MODEL}
Rules found         ${durable.length - missed.length} of ${durable.length}
Proposals right     ${proposed.filter(({ rules }) => rules.length > 0).length} of ${proposed.length}
With a proved check ${checkable.filter((rule) => foundBy(rule).some(({ check }) => check)).length} of ${checkable.length} checkable rules
Cost                ${spent.calls} calls, ${spent.tokens} tokens`);
process.exitCode = Number(problems.length > 0);
