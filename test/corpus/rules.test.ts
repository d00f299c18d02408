import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readErrorsLog } from "#core/formats";
import { ruleTexts } from "#core/memory";
import { lineRisks, spelledOutRules } from "#core/workspace";
import { corpusFiles } from "../support/corpus.js";
import { ERRORS, LEARNINGS, workspace } from "../support/workspace.js";

const logs = corpusFiles("errors");
const SKILLS = Object.fromEntries(
  corpusFiles("skill").map(({ name, path }) => [`skills/${name.split("/")[1]}/SKILL.md`, readFileSync(path)]),
);
const adopt = ({ path }) => workspace({ [ERRORS]: readFileSync(path) });

test("real logs give rules, of which none conflict, and the same again from a lost store", async () => {
  let total = 0;
  for (const log of logs) {
    const ws = adopt(log);
    const { rules, held, conflicts } = await ws.json("consolidate");
    expect(conflicts).toEqual([]);
    total += rules.length + held.length;
    const files = ws.files();
    ws.remove(".darwin");
    await ws.darwin("consolidate");
    expect(ws.files()).toEqual(files);
  }
  expect(total).toBeGreaterThan(20);
});

test("the many entries about Read offsets are one rule", async () => {
  const { rules } = await adopt(logs.find(({ name }) => name === "errors/gse/ERRORS.md")).json("consolidate");
  const [rule, ...others] = rules.filter(({ text }) => /offset/i.test(text));
  expect([rule.count >= 10, others]).toEqual([true, []]);
});

/** What one log comes to: its rules, or its entries in LEARNINGS.md. */
async function lessonsIn(log, files) {
  const ws = workspace({ ...files, [log.kind]: readFileSync(log.path) });
  const { rules, held, withheld } = await ws.json("consolidate");
  const own = log.kind === LEARNINGS ? (await ws.json("rules", "--limit", "200")).total : 0;
  return {
    told: rules.length + own,
    held: [...held.map(({ text, risks }) => ({ text, risks })), ...withheld].map((each) => ({
      log: log.name,
      ...each,
    })),
  };
}

test.each([
  ["alone", {}],
  ["beside all nine skills", SKILLS],
])("under 2% of the lessons in real logs are held, with each log %s", async (_, files) => {
  const found = [];
  for (const log of logs) found.push(await lessonsIn({ ...log, kind: ERRORS }, files));
  for (const log of corpusFiles("learnings")) found.push(await lessonsIn({ ...log, kind: LEARNINGS }, files));
  const held = found.flatMap((each) => each.held);
  const total = found.reduce((sum, { told }) => sum + told, held.length);
  console.info(`Held: ${held.length} of ${total}.`, held);
  expect(total).toBeGreaterThan(40);
  expect(held.length / total).toBeLessThan(0.02);
});

test("so are under 2% of the fixes in them, counting those of failures that happened once", () => {
  const safetyRules = Object.values(SKILLS).flatMap((bytes) => spelledOutRules(bytes.toString()));
  const fixes = logs
    .flatMap(({ path }) => readErrorsLog(readFileSync(path, "utf8")).entries)
    .flatMap(({ incident, title, fix }) => ruleTexts({ source: incident ? "incident" : "person", title, fix }));
  const held = fixes.filter((fix) => lineRisks(fix, safetyRules).length > 0);
  console.info(`Held: ${held.length} of ${fixes.length} fixes.`, held);
  expect(fixes.length).toBeGreaterThan(100);
  expect(held.length / fixes.length).toBeLessThan(0.02);
});
