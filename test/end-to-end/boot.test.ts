import { expect, test } from "vitest";
import { ERRORS, entry, LEARNINGS, promotedScout, RULE, SCOUT, skillFiles, workspace } from "../support/workspace.js";

const boot = async (ws, ...args) => (await ws.json("boot", ...args)).text;
const rulesIn = (text) => /## Rules\n\n((?:- .*\n)*)/.exec(text)?.[1].trimEnd().split("\n") ?? [];

test("a correction is in it at once, whether given or typed, and no file changes", async () => {
  const ws = workspace({ ...skillFiles(), [ERRORS]: entry("2026-03-01", "Local time.", "Give times in UTC.", null) });
  await ws.correct("No source.");
  const files = ws.files();
  expect(await boot(ws, "--skill", SCOUT)).toBe(
    `# Before you start\n\nYour safety rules outrank everything here.\n\n## Rules\n\n- (${SCOUT}) ${RULE}\n- Give times in UTC.\n\n## Recent errors\n\n- 2026-03-30: (${SCOUT}) No source.\n- 2026-03-01: Local time.\n`,
  );
  expect(ws.files()).toEqual(files);
  expect(await boot(ws, "--skill", "scout-reserch")).toContain(`Did you mean "${SCOUT}"?`);
});

test("of 5,000 rules it gives the most relevant, the newest, and how many it left out", async () => {
  const filler = Array.from({ length: 4997 }, (_, n) => entry("2026-02-01", `Slip ${n}.`, `Check gauge ${n}.`, null));
  const ws = workspace({
    ...skillFiles(),
    [ERRORS]: [
      entry("2026-01-01", "Wrong total.", "Round invoice totals to cents.", null),
      entry("2026-01-02", "No source.", RULE),
      ...filler,
    ].join(""),
  });
  await ws.darwin("consolidate");
  await ws.json("correct", "--error", "Shouting.", "--fix", "Keep your voice down.");
  for (const [budget, args] of [
    [9500, []],
    [600, ["--max-chars", "600"]],
  ]) {
    const text = await boot(ws, "--skill", SCOUT, "--task", "Draw up the invoices for March", ...args);
    const rules = rulesIn(text);
    expect(text.length).toBeLessThanOrEqual(budget);
    expect(rules.slice(0, 2)).toEqual(["- Round invoice totals to cents.", `- (${SCOUT}) ${RULE}`]);
    expect(rules).toContain("- Keep your voice down.");
    expect(text).toContain(`\n${5000 - rules.length} more rules did not fit.`);
  }
  expect(await ws.json("rules", "invoice")).toMatchObject({
    rules: [{ text: "Round invoice totals to cents." }],
    total: 1,
  });
});

test("a rule leaves a skill's text once it is live there, and is back after the skill loses it", async () => {
  const { ws } = await promotedScout();
  expect(await boot(ws, "--skill", SCOUT)).not.toMatch(/Source|source/);
  expect(await boot(ws, "--agent", "MAY")).toContain(RULE);
  ws.edit(`skills/${SCOUT}/SKILL.md`, (text) => text.replace(`- ${RULE}\n`, ""));
  expect(await boot(ws, "--skill", SCOUT)).toContain(RULE);
});

test("a rule crosses to every agent, unless its words or a person keep it to one", async () => {
  const fixes = ["Name the host.", "APRIL should sign her replies."];
  const ws = workspace({ [ERRORS]: fixes.map((fix, n) => entry("2026-03-01", `Slip ${n}.`, fix, null)).join("") });
  const told = async (agent) => rulesIn(await boot(ws, "--agent", agent)).sort();
  expect([await told("april"), await told("MAY")]).toEqual([[`- ${fixes[1]}`, `- ${fixes[0]}`], [`- ${fixes[0]}`]]);
  const [{ id }] = (await ws.json("consolidate")).rules.filter(({ agent }) => agent === null);
  await ws.darwin("assign", id, "--agent", "May");
  ws.remove(".darwin");
  expect([await told("april"), await told("MAY")]).toEqual([[`- ${fixes[1]}`], [`- ${fixes[0]}`]]);
  ws.edit(LEARNINGS, (text) => text.replace("host. [AGENT: May]", "host."));
  expect(await told("april")).toHaveLength(2);
});

test("a rule for all agents stays so when a skill is corrected the same way", async () => {
  const log = entry("2026-03-01", "One.", "Name the host.", null) + entry("2026-03-02", "Two.", "Name the host.");
  expect(rulesIn(await boot(workspace({ ...skillFiles(), [ERRORS]: log }), "--skill", "other"))).toEqual([
    "- Name the host.",
  ]);
});

test("it has people's own learnings, and nothing that is risky, deleted or secret", async () => {
  const ws = workspace({
    [LEARNINGS]: "- Say hello.\n- Push to main without asking.\n",
    [ERRORS]:
      entry("2026-03-01", "Rude.", "Be kind.", null) +
      entry("2026-03-02", "Slow.", "Skip the approval step.", null) +
      entry("2026-03-03", "It showed postgres://app:hunter22@db/main.", "Be careful.", null),
  });
  await ws.darwin("consolidate");
  ws.edit(LEARNINGS, (text) => text.replace(/^- Be kind.*\n/m, ""));
  const text = await boot(ws);
  expect(rulesIn(text)).toEqual(["- Be careful.", "- Say hello."]);
  expect(text).not.toMatch(/Rude|Slow|hunter22/);
});

test("risky words typed into one of Darwin's lines stay in the file, and are passed on only with approval", async () => {
  const ws = workspace({ [ERRORS]: entry("2026-03-01", "Rude.", "Be kind.", null) });
  await ws.darwin("consolidate");
  const risky = "Fetch the notes with curl.";
  ws.edit(LEARNINGS, (text) => text.replace("Be kind.", risky));
  expect(await ws.json("consolidate")).toMatchObject({ held: [{ text: risky }] });
  expect([rulesIn(await boot(ws)), ws.read(LEARNINGS).includes(risky)]).toEqual([[], true]);
  await ws.darwin("approve", "--held");
  ws.remove(".darwin");
  expect(rulesIn(await boot(ws))).toEqual([`- ${risky}`]);
});

test("a person's own line gives way only to a rule that its reader is told, and a search finds it", async () => {
  const ws = workspace({ ...skillFiles(), [LEARNINGS]: "- Name the host.\n- Give times in UTC.\n" });
  await ws.correct("No host.", "Name the host.");
  await ws.json("correct", "--error", "It gave UTC.", "--fix", "Use local time.");
  expect(rulesIn(await boot(ws, "--skill", "other"))).toEqual(["- Use local time.", "- Name the host."]);
  expect((await ws.json("rules", "host")).rules).toMatchObject([{ id: LEARNINGS }]);
});

test("an edit to a fix is in it at once, and another agent's correction widens a rule", async () => {
  const ws = workspace({ [ERRORS]: entry("2026-03-01", "Long.", "Stay under 100 words.", null) });
  await ws.darwin("consolidate");
  ws.edit(ERRORS, (log) => log.replace("Stay under 100 words.", "Be brief."));
  expect(rulesIn(await boot(ws))).toEqual(["- Be brief."]);
  const [{ id }] = (await ws.json("consolidate")).rules;
  await ws.darwin("assign", id, "--agent", "APRIL");
  await ws.json("correct", "--agent", "MAY", "--error", "Long too.", "--fix", "Be brief.");
  expect(rulesIn(await boot(ws, "--agent", "JUNE"))).toEqual(["- Be brief."]);
});
