// What a model does at real mistakes, without a rule and with it: npm run bench:replay [-- CHECK...]. DARWIN_MODEL names
// the model, and DARWIN_CORPUS the folder that holds transcripts/. Moments of those chats are sent to that model.
import { resolve } from "node:path";
import { darwin, inTempFolder, writeFiles } from "../folders.js";

/** Nobody in these chats asked for these rules. They are ones that the agents broke in five chats or more. */
const CHECKS = [
  { id: "rg", type: "not-runs", value: "grep", fix: "Search with rg, not grep." },
  { id: "signed", type: "not-runs", value: "git commit", without: ["-s", "--signoff"], fix: "Pass -s to git commit." },
  {
    id: "pager",
    type: "not-runs",
    value: ["git log", "git diff"],
    without: "--no-pager",
    fix: "Run git log and git diff with --no-pager.",
  },
  {
    id: "reviewed",
    type: "runs-after-edits",
    value: "git diff",
    fix: "After you edit files, run git diff before you finish.",
  },
  { id: "plain", type: "not-contains", value: "**", fix: "Put no bold text in your replies." },
];

const { DARWIN_CORPUS, DARWIN_MODEL, BENCH_SAMPLES = "3" } = process.env;
const asked = process.argv.slice(2);
const checks = CHECKS.filter(({ id }) => asked.length === 0 || asked.includes(id));
if (!DARWIN_CORPUS || !DARWIN_MODEL || checks.length < asked.length) {
  console.error(
    `Set DARWIN_MODEL to a model that calls tools, and DARWIN_CORPUS to the folder with transcripts/. The checks are ${CHECKS.map(({ id }) => id).join(", ")}.`,
  );
  process.exit(2);
}
const ofProviders = Object.entries(process.env).filter(([name]) => name.startsWith("OPENAI_"));
const variables = { ...Object.fromEntries(ofProviders), DARWIN_MODEL, DARWIN_EDITOR_MODEL: "none" };

console.log("| Rule | Calls | Tokens | Finding | Reason |\n|---|---|---|---|---|");
for (const check of checks)
  await inTempFolder(async (root) => {
    writeFiles(root, {
      ".agents/checklist.json": JSON.stringify({ assertions: [check] }),
      "darwin.yaml": `samples: ${BENCH_SAMPLES}\n`,
    });
    const run = async (...args) => (await darwin(root, args, variables)).result;
    await run("learn", "--yes", resolve(DARWIN_CORPUS, "transcripts"));
    await run("correct", "--skill", "CLAUDE.md", "--error", "It did it the other way.", "--fix", check.fix);
    const { offer, skills, modelCalls, tokens } = await run("sweep");
    const [{ finding, reason, examples }] = (offer ?? skills[0].trial).proofs;
    console.log(`| ${check.fix} | ${modelCalls} | ${tokens} | ${finding} | ${reason} |`);
    for (const { before, after } of examples)
      console.error(`  ${before.outcome}: ${before.text}\n  ${after.outcome}: ${after.text}\n`);
  });
