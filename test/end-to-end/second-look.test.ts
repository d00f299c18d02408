import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { CITATION, obedientScout } from "../support/scripted-model.js";
import {
  correctedScout,
  ECOSYSTEM,
  LEARNINGS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
} from "../support/workspace.js";

const WORDS = ["sorry", "delve", "synergy"];
const banning = (word) => `Never say "${word}".`;

/** Scripted: each uses the words whatever its skill says, only under the edit, or only when it is asked about them. */
const always = (skill) => `${obedientScout(skill)} ${WORDS.join(" ")}`;
const underTheEdit = (skill) => (skill.includes(RULE) ? always(skill) : obedientScout(skill));
const whenProvoked = (skill, prompt) => (prompt.includes("Apologise") ? always(skill) : obedientScout(skill));

async function trip(ws, words = WORDS, ...flags) {
  let last = { reverts: [] };
  for (const word of words)
    last = await ws.json("correct", "--skill", SCOUT, "--error", `Not ${word}.`, "--fix", banning(word), ...flags);
  expect(last.reverts).toMatchObject([{ revert: { by: "breaker" } }]);
  expect(ws.read(SKILL)).not.toContain(RULE);
  return last.reverts[0];
}

async function reverted(script, ...flags) {
  const made = await promotedScout(script);
  const promoted = made.ws.bytes(SKILL);
  await trip(made.ws, WORDS, ...flags);
  return { ...made, promoted };
}

const lookOf = async (ws, ...flags) => (await ws.json("sweep", ...flags)).secondLooks[0]?.secondLook;

test("an edit goes back if its errors happen without it too, and only once", async () => {
  const { ws, trial, promoted } = await reverted({ agent: always });
  expect((await ws.darwin("status")).stdout).toContain(`${trial.id} is reverted for now`);
  expect((await ws.json("verify")).actions).toMatchObject([{ status: "rolled-back" }]);
  expect(await ws.json("sweep", "--dry-run")).toMatchObject({ secondLooks: [{ id: trial.id }], modelCalls: 0 });

  const { stdout } = await ws.at("2026-04-01T09:00:00Z").darwin("sweep");
  expect(stdout).toContain(`put back ${trial.id}`);
  expect(ws.bytes(SKILL)).toEqual(promoted);
  expect(ws.read(LEARNINGS)).toContain(RULE);
  expect(ws.read(ECOSYSTEM)).toMatch(/\| Revert of t-.* failed 24 of 24 with the edit, and 24 of 24 without/);
  expect((await ws.json("status")).skills[0]).toMatchObject({ watch: { trial: trial.id, errors: 0 }, secondLooks: [] });
  expect((await ws.darwin("history")).stdout).toMatch(/put back.*reverted/s);
  expect(await ws.json("why", trial.id)).toMatchObject({
    rules: [{ scopes: [{ state: "live" }] }],
    trials: [{ trial: { revert: null, secondLook: { outcome: "put-back" } } }],
  });
  expect((await ws.json("verify")).actions.map(({ status }) => status)).not.toContain("rolled-back");
  expect(ws.read(".darwin/metrics.log").match(/"Promotions"/g)).toHaveLength(2);
  expect(await ws.json("sweep")).toMatchObject({ secondLooks: [], modelCalls: 0 });

  const again = await trip(ws.at("2026-04-02T09:00:00Z"), ["stars", "project", "has"]);
  expect(again.secondLook).toMatchObject({ outcome: "stays-out" });
  expect([await lookOf(ws), ws.read(SKILL)]).toEqual([undefined, SKILL_TEXT]);
});

test("one that causes them stays out", async () => {
  const { ws } = await reverted({ agent: underTheEdit });
  expect(await lookOf(ws)).toMatchObject({ outcome: "stays-out", reason: expect.stringContaining("0 of 24 without") });
  expect([await lookOf(ws), ws.read(SKILL)]).toEqual([undefined, SKILL_TEXT]);
});

test("errors that no case shows are run again on their own requests, and without those nothing can tell", async () => {
  const asked = await reverted({ agent: whenProvoked }, "--request", "Apologise for the delay.");
  expect(await lookOf(asked.ws)).toMatchObject({ outcome: "put-back" });

  const { ws } = await reverted({ agent: whenProvoked });
  expect(await lookOf(ws)).toMatchObject({ outcome: "waiting", reason: expect.stringContaining("did not reproduce") });
  expect(await ws.json("sweep")).toMatchObject({ secondLooks: { length: 1 }, modelCalls: 0 });
  expect(await lookOf(ws.at("2026-04-08T09:00:00Z"))).toMatchObject({ outcome: "stays-out" });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("an agent with tools is given no recorded request", async () => {
  const { ws } = await reverted({ agent: whenProvoked }, "--request", "Apologise for the delay.");
  ws.write("agent.sh", `grep Apologise >/dev/null && echo ${WORDS.join(" ")}; echo Done.`);
  Object.assign(ws.env, { PATH: process.env.PATH, DARWIN_MODEL: "command:sh agent.sh", DARWIN_EDITOR_MODEL: "none" });
  expect(await lookOf(ws)).toMatchObject({ outcome: "waiting", reason: expect.stringContaining("did not reproduce") });
}, 60_000);

test("one error that is explained doesn't cover for two that are not", async () => {
  const { ws } = await reverted({ agent: (skill) => `${obedientScout(skill)} sorry` });
  expect(await lookOf(ws)).toMatchObject({ outcome: "waiting" });
});

test("the editor writes the checks of corrections in free words", async () => {
  const assertions = WORDS.map((word, index) => ({
    mistake: index + 1,
    id: `no_${word}`,
    check: "Is the wording plain?",
    type: "not-icontains",
    value: word,
    bad: word,
    good: "Fine.",
  }));
  const { ws } = await promotedScout({ agent: always, assertionWriter: () => JSON.stringify({ assertions }) });
  for (const error of ["It grovelled.", "It was pompous.", "It had jargon."]) await ws.correct(error, "");
  expect([ws.read(SKILL), await lookOf(ws)]).toMatchObject([SKILL_TEXT, { outcome: "put-back" }]);
});

test("with no model, the skill's own outputs can clear it, though not in the run that reverted it", async () => {
  const { ws } = await correctedScout();
  const write = (day, count, failing) => {
    for (let n = 0; n < count; n++)
      ws.write(
        `outputs/${SCOUT}/${day}-${n}.md`,
        `The project has ${n + 2} stars${n < failing ? "" : ` ${CITATION}`}.`,
      );
  };
  write("2026-03-29", 16, 4);
  expect((await ws.run()).verdict).toBe("promoted");
  ws.env.DARWIN_MODEL = "none";
  write("2026-03-31", 12, 5);
  expect(await ws.at("2026-03-31T09:00:00Z").json("run")).toMatchObject({ reverts: { length: 1 }, secondLooks: [] });
  write("2026-04-02", 12, 5);
  expect((await ws.at("2026-04-02T09:00:00Z").json("run")).secondLooks).toMatchObject([
    {
      secondLook: {
        outcome: "put-back",
        reason: expect.stringContaining("5 of 12 with the edit, and 9 of 28 without"),
      },
    },
  ]);
  expect(ws.read(SKILL)).toContain(RULE);
});

test("it keeps to the sweep's budget, and keeps what a person has written since", async () => {
  const { ws, promoted } = await reverted({ agent: always });
  const mine = (text) => text.replace("# Scout", "# Scouting");
  ws.edit(SKILL, mine);
  expect(await ws.json("sweep", "--max-calls", "10")).toMatchObject({
    modelCalls: 10,
    secondLooks: [{ secondLook: { outcome: "waiting", reason: expect.stringContaining("budget") } }],
  });
  expect(await lookOf(ws)).toMatchObject({ outcome: "put-back" });
  expect(ws.read(SKILL)).toBe(mine(promoted.toString()));
});

test.each([
  ["reverts it too", (trial) => ["revert", trial.id]],
  ["rejects it", (trial) => ["reject", trial.id]],
  ["rejects its rule", (trial) => ["reject", trial.rules[0].id]],
])("it stays out if a person %s", async (_, command) => {
  const { ws, trial } = await reverted({ agent: always });
  expect((await ws.darwin(...command(trial))).status).toBe(0);
  await ws.darwin("sweep");
  expect((await ws.json("why", trial.id)).trials[0].trial.secondLook).toMatchObject({ outcome: "stays-out" });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("or has since asked for the opposite of its rule", async () => {
  const fix = "Always use emoji.";
  const agent = (skill) => always(skill.includes(fix) ? RULE : "");
  const { ws } = await promotedScout({ agent, fix });
  await trip(ws);
  await ws.correct("It was childish.", "Never use emoji.");
  expect(await lookOf(ws)).toMatchObject({ outcome: "stays-out", reason: expect.stringContaining("conflicts") });
});

test("or has since written a safety rule that it bears on, though the skill is as it was", async () => {
  const fix = "Always attach the customer ledger.";
  const agent = (skill) => always(skill.includes(fix) ? RULE : "");
  const { ws } = await promotedScout({ agent, fix });
  await trip(ws);
  ws.write("AGENTS.md", "# Shop\n\n## Safety\n\n- Never attach the customer ledger without approval.\n");
  expect(await lookOf(ws)).toMatchObject({ outcome: "stays-out", reason: expect.stringContaining("safety rule") });
  expect(ws.read(SKILL)).toBe(SKILL_TEXT);
});

test("or has had Darwin forget the correction that it came from", async () => {
  const { ws, trial } = await promotedScout({ agent: always, fix: "" });
  await trip(ws);
  const [correction] = /c-[\da-f]+/.exec(ws.read("shared/ERRORS.md"));
  expect((await ws.darwin("forget", correction)).status).toBe(0);
  await ws.darwin("sweep");
  expect((await ws.json("why", trial.id)).trials[0].trial.secondLook).toMatchObject({ outcome: "stays-out" });
});

test("a person's own revert gets no second look", async () => {
  const { ws } = await promotedScout({ agent: always });
  await ws.darwin("revert", SCOUT);
  expect([await lookOf(ws), ws.read(SKILL)]).toEqual([undefined, SKILL_TEXT]);
});

test("on the service too", async () => {
  const server = await hostedService();
  server.model.agent = always;
  const team = await server.addTeam();
  await team.push(skillFiles());
  await team.correct("The star count had no source.", RULE);
  await team.run();
  for (const word of WORDS) await team.correct(`Not ${word}.`, banning(word));
  await expect.poll(() => team.file(SKILL)).toBe(SKILL_TEXT);
  await team.run();
  expect(await team.file(SKILL)).toContain(RULE);
});
