import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { NewActivity } from "#core/fitness";
import { Request } from "#core/records";
import { keepsEveryEntry } from "#core/workspace";
import { mergeLog } from "../../packages/core/workspace/merge-log.js";
import { bareDesk, DESK, DESK_EVALS, DESK_SKILL, THANK } from "../support/bare-skill.js";
import { scriptedModel } from "../support/scripted-model.js";
import { ERRORS, entry, LEARNINGS, SCOUT, skillFiles, workspace } from "../support/workspace.js";

const DETAILS = "ana@shop.example, +1 415 555 0132, 4111 1111 1111 1111 <private>off sick</private>";
const LEAK = /ana@|555 0132|4111|off sick/;
const boot = async (ws) => (await ws.darwin("boot")).stdout;
const logged = async (ws) => (await ws.json("harvest")).errors;

test("a customer's details reach no model, no case and no boot text, and the address in a rule reaches all", async () => {
  const fix = 'Start every reply with "Thanks for writing in. Refunds: billing@acme.example"';
  const { ws, model } = await bareDesk({ correction: ["--fix", THANK, "--request", `Refund me: ${DETAILS}`] });
  await ws.darwin("correct", "--skill", DESK, "--error", `It read out ${DETAILS}`, "--fix", fix);
  await ws.darwin("correct", "--error", `It wrote to ${DETAILS}`, "--fix", "Be brief. <private>off sick");
  await ws.darwin("request", "--skill", DESK, `Call me: ${DETAILS}`);
  const told = await boot(ws);
  expect(told).toContain("billing@acme.example");
  expect(told).toContain("EMAIL");
  await ws.run();
  await ws.darwin("review", "--yes");
  await ws.run();
  const sent = JSON.stringify(model.calls);
  expect(sent).toContain("billing@acme.example");
  expect(ws.read(DESK_EVALS)).toContain("Refund me: [EMAIL], [PHONE], [CARD]");
  for (const text of [told, sent, ...[DESK_EVALS, DESK_SKILL, LEARNINGS].map((path) => ws.read(path))])
    expect(text).not.toMatch(LEAK);
  expect(ws.read(ERRORS)).not.toContain("off sick");
  const report = ws.read((await ws.json("harvest")).report);
  expect([report.includes("It wrote to"), LEAK.test(report)]).toEqual([true, false]);
});

test("a routed task and a hand-off are stored without a customer's details", async () => {
  const [ws, masked] = [workspace(skillFiles()), "Mail [EMAIL], [PHONE], [CARD]"];
  await ws.darwin("route", `Mail ${DETAILS}`);
  const stored = readdirSync(ws.path(".darwin")).filter((name) => name.startsWith("records.db"));
  const text = stored.map((name) => ws.bytes(`.darwin/${name}`).toString("latin1")).join("");
  expect([text.includes(masked), /ana@|off sick/.test(text)]).toEqual([true, false]);
  expect(NewActivity.parse({ handoff: `Mail ${DETAILS}` }).handoff.trim()).toBe(masked);
});

test("a request that was stored unmasked is masked when it is read", () => {
  const stored = { id: "q", at: "2026-03-01", text: DETAILS, skill: null, correction: null };
  expect(Request.parse(stored).text).toBe("[EMAIL], [PHONE], [CARD] ");
});

test("code checks an output as it is, and the judge sees only the details that its check names", async () => {
  const model = await scriptedModel({ judge: () => '{"answer": "yes", "quote": "billing@acme.example"}' });
  const assertions = [
    { id: "repeats", type: "contains", value: "ana@shop.example" },
    { id: "no_card", type: "not-regex", value: "\\d{4} \\d{4} \\d{4}" },
    { id: "billing", check: "Does it name billing@acme.example?" },
  ];
  const files = { ...skillFiles(SCOUT, { assertions }), "out.txt": `Ask billing@acme.example about ${DETAILS}` };
  const ws = workspace(files, model.env);
  const { results } = await ws.json("score", "--skill", SCOUT, "out.txt");
  expect(results[0].assertions.map(({ result }) => result)).toEqual(["pass", "fail", "pass"]);
  expect(JSON.stringify(model.calls)).toContain("about [EMAIL 1], [PHONE 2], [CARD 3]");
  expect(JSON.stringify(model.calls) + (await boot(ws))).not.toMatch(LEAK);
});

test("private text in a log makes no rule, and a tag that is never closed costs no other entry", async () => {
  const log = [
    `<private>\n${entry("2026-03-01", "Ana is off sick.", "Say that Ana is off sick.")}</private>\n`,
    entry("2026-03-02", "Too long. <private>off sick", "Be brief."),
    entry("2026-03-03", "No dates.", "Give dates. <PRIVATE>off sick</PRIVATE>"),
  ].join("\n");
  const own = "- Use metres.\n<private>\n- Ana is off sick.\n</private>\n";
  const ws = workspace({ ...skillFiles(), [ERRORS]: log, [LEARNINGS]: own });
  await ws.darwin("consolidate");
  const told = await boot(ws);
  for (const rule of ["Be brief.", "Give dates.", "Use metres."]) expect(told).toContain(rule);
  expect(await logged(ws)).toHaveLength(2);
  expect(told + JSON.stringify(await logged(ws))).not.toMatch(LEAK);
  expect(ws.read(ERRORS)).toBe(log);
});

test("an entry, its rule and an output that were stored before their secret was known stay one each", async () => {
  const secret = "Zk29vLq81mWx73Tb55Rn";
  const log = `- 2026-03-01: ${secret} failed.\n  - Fix: Use ${secret} there.\n`;
  const ws = workspace({ ...skillFiles(), [ERRORS]: log, "out.txt": `Got ${secret}.` });
  const score = () => ws.darwin("score", "--skill", SCOUT, "out.txt");
  await score();
  await ws.darwin("consolidate");
  const state = async () => [
    (await logged(ws)).map(({ id }) => id),
    (await ws.json("rules")).rules.map(({ id, count, status }) => [id, count, status]),
  ];
  const [before, typed] = [await state(), ws.read(ERRORS)];
  expect(before.map(({ length }) => length)).not.toContain(0);
  expect(await boot(ws)).toContain(secret);

  ws.env.SHOP_TOKEN = secret;
  await score();
  await ws.darwin("consolidate");
  expect(await state()).toEqual(before);
  expect((await boot(ws)) + JSON.stringify(await logged(ws))).not.toContain(secret);
  expect(ws.read(ERRORS)).toBe(typed);
});

test("a team's log that was stored with a secret merges with a redacted copy, and takes an agent's entries", () => {
  const [old, ours, theirs] = ["Set DB_PASS=swordfish.", "Too long.", "No dates."].map((error, day) =>
    entry(`2026-03-0${day + 1}`, error, "Take care."),
  );
  const redacted = old.replace("swordfish", "[REDACTED]");
  for (const base of [old, ""]) {
    const merged = mergeLog(base, redacted + ours, old + theirs, "errors");
    expect(merged.match(/DB_PASS=\S+|Too long|No dates/g).sort()).toEqual([
      "DB_PASS=[REDACTED].",
      "No dates",
      "Too long",
    ]);
    expect(keepsEveryEntry(old + theirs, merged)).toBe(true);
  }
});
