import { expect, test } from "vitest";
import { ruleId } from "#core/formats";
import { hostedScout } from "../support/hosted.js";
import { caseWriter } from "../support/scripted-model.js";
import { RULE, SCOUT, SKILL, SKILL_TEXT } from "../support/workspace.js";

const NOTES = { "skills/notes/SKILL.md": "---\nname: notes\ndescription: Takes notes.\n---\n\nBe brief.\n" };
const LINKED = `${RULE.replace(/\.$/, "")}, as https://style.acme-corp.com/sources shows.`;

async function start() {
  const { server, team } = await hostedScout();
  const inbox = async () => (await team.get("/inbox")).items;
  const recent = async () => (await team.get("/inbox/decisions")).items;
  async function decide(pairs, reason) {
    const decisions = pairs.map(([{ key }, choice]) => ({ key, choice }));
    const { body } = await team.call("POST", "/inbox/decisions", { decisions, reason });
    await server.service.idle();
    return body;
  }
  const kinds = async () => (await inbox()).map(({ kind }) => kind);
  const scopes = async (text) => (await team.get(`/why/${ruleId(text)}`)).rules[0].scopes;
  /** An edit that has won its test, and is held for its link. */
  async function heldEdit() {
    await team.correct("The star count had no source.", LINKED);
    await team.run("consolidation");
    await decide([[(await inbox())[0], "approve"]]);
    await team.run();
    return (await inbox())[0];
  }
  return { server, team, inbox, recent, decide, kinds, scopes, heldEdit };
}

test("each thing is listed once, most pressing first, in words that name no command", async () => {
  const { server, team, inbox, decide } = await start();
  server.model.caseWriter = caseWriter();
  await team.push(NOTES);
  await team.correct("It used local time.", "Give times in UTC.", null);
  server.now = "2026-04-30T09:00:00.000Z";
  await team.correct("Readers were confused.", "Give times in the reader's zone.", null);
  await team.correct("It never signed off.", 'End with "Kind regards".', "notes");
  await team.correct("It left the build.", "Run rm -rf build first.");
  await team.run();
  await team.call("POST", "/corrections", { error: "It rambled." });

  const items = await inbox();
  expect(items.map(({ kind, skill }) => [kind, skill])).toEqual([
    ["held rule", SCOUT],
    ["draft", "notes"],
    ["edit", "AGENTS.md"],
    ["conflict", null],
    ["no rule", null],
  ]);
  expect(JSON.stringify(items)).not.toMatch(/darwin [a-z]/);
  const edit = await team.get("/trials/notes");
  expect(edit).toMatchObject({ state: "awaiting-checks", needsDecision: false });
  expect(edit.choices).toEqual({});

  const { tests } = await decide([[items[1], "approve"]]);
  expect(tests).toEqual([{ skill: "notes", run: { id: expect.any(String) }, notTested: null }]);
  expect((await team.get(`/trials/${edit.id}`)).state).toBe("outdated");
});

test("one refusal doesn't stop the rest, and each decision has its reason and its way back", async () => {
  const { team, inbox, recent, decide, kinds, scopes } = await start();
  for (const what of ["build", "cache", "logs"])
    await team.correct(`It left the ${what}.`, `Run rm -rf ${what} first.`);
  await team.run("consolidation");
  const [first, second, third] = await inbox();
  await team.call("POST", "/approvals", { target: first.id, decision: "approve" });

  const { refused } = await decide(
    [
      [first, "reject"],
      [second, "both"],
      [third, "reject"],
    ],
    "Too risky",
  );
  expect(refused).toEqual([
    { key: first.key, reason: expect.stringContaining("no longer waits") },
    { key: second.key, reason: '"both" is not one of its choices: approve, reject.' },
  ]);
  expect(await kinds()).toEqual(["held rule"]);
  const [rejection, approval] = await recent();
  expect(rejection).toMatchObject({ by: "admin", action: "rejected", subject: third.subject, reason: "Too risky" });

  expect(
    (
      await decide([
        [rejection, "approve"],
        [approval, "reject"],
      ])
    ).refused,
  ).toEqual([]);
  expect([...(await scopes(third.subject)), ...(await scopes(first.subject))]).toMatchObject([
    { state: "pending" },
    { state: "rejected" },
  ]);
  expect((await recent()).map(({ choices }) => choices.length)).toEqual([1, 1, 0, 0]);
});

test("an edit that a person rejects or reverts stays decided, until its rule is asked for again", async () => {
  const { team, recent, decide, kinds, scopes, heldEdit } = await start();
  await decide([[await heldEdit(), "reject"]], "Not our style");
  await team.run();
  expect(await kinds()).toEqual([]);
  expect(await scopes(LINKED)).toMatchObject([
    { state: "withdrawn", reason: expect.stringContaining("Not our style") },
  ]);

  await decide([[(await recent())[0], "approve"]]);
  expect(await team.file(SKILL)).toContain(LINKED);
  await decide([[(await recent())[0], "revert"]], "The link is dead");
  expect([await team.file(SKILL), await kinds()]).toEqual([SKILL_TEXT, []]);
  expect((await scopes(LINKED))[0].reason).toContain("asked for by admin: The link is dead");
  expect((await recent())[0]).toMatchObject({ edit: { state: "reverted" }, choices: [{ label: "Approve after all" }] });

  await team.correct("The fork count had no source.", LINKED);
  await team.run("consolidation");
  expect(await kinds()).toEqual(["withdrawn rule"]);
});

test("an edit that the breaker took out needs a person", async () => {
  const { server, team, kinds } = await start();
  await team.correct("The star count had no source.");
  await team.run();
  server.now = "2026-03-31T09:00:00.000Z";
  for (const [error, fix] of [
    ["It was too long.", "Keep it under 100 words."],
    ["It used jargon.", "Use plain words."],
    ["It had no title.", "Start with a title."],
  ])
    await team.correct(error, fix);
  await server.service.idle();
  expect(await kinds()).toEqual(["withdrawn rule"]);
});

test("a correction that may be about a skill is placed, and asked about no more", async () => {
  const { team, inbox, decide, kinds } = await start();
  await team.push({
    "shared/ERRORS.md": ["It rambled.|Be brief.", "It guessed.|Check each claim."]
      .map((entry) => entry.split("|"))
      .map(([error, fix]) => `## 2026-03-29: ${error} [DARWIN: ${SCOUT}x]\n- Error: ${error}\n- Fix/Rule: ${fix}\n`)
      .join("\n"),
  });
  await team.run("consolidation");
  const [first, second] = await inbox();
  expect(first.choices.map(({ label }) => label)).toEqual([`It is about ${SCOUT}`, "It is for all agents"]);
  expect(
    (
      await decide([
        [first, "approve"],
        [second, "reject"],
      ])
    ).refused,
  ).toEqual([]);
  expect(await kinds()).not.toContain("no skill");
});

test("a guard is turned on from its offer, and off again from the list of decisions", async () => {
  const { team, inbox, recent, decide } = await start();
  const check = { id: "pnpm_only", check: "Use pnpm.", type: "not-runs", value: "npm" };
  await team.correct("It ran npm.", "Use pnpm.", null);
  await team.run("consolidation");
  await team.push({ ".agents/checklist.json": JSON.stringify({ assertions: [{ ...check, fix: "Use pnpm." }] }) });
  await decide([[(await inbox()).find(({ kind }) => kind === "guard offer"), "approve"]]);
  expect(await team.file(".agents/checklist.json")).toContain("block");
  await decide([[(await recent())[0], "turn off"]], "Too strict");
  expect(await team.file(".agents/checklist.json")).not.toContain("block");
  expect((await recent())[0]).toMatchObject({ action: "turned off", reason: "Too strict", subject: "Use pnpm" });
});

test("a rolled-back edit says so before the next verification", async () => {
  const { server, team } = await start();
  await team.correct("The star count had no source.");
  await team.run();
  await team.run("verification");
  const promotion = async () => (await team.get("/actions")).items.find(({ kind }) => kind === "promotion");
  await team.call("POST", `/actions/${(await promotion()).id}/rollback`, { reason: "Too noisy" });
  await server.service.idle();
  expect(await promotion()).toMatchObject({ status: "rolled-back", evidence: "asked for by admin: Too noisy" });
});

test("an edit whose skill has changed is outdated, and offers nothing", async () => {
  const { team, kinds, heldEdit } = await start();
  const { id } = await heldEdit();
  await team.push({ [SKILL]: `${SKILL_TEXT}\n- Be kind.\n` });
  const { state, waiting, choices } = await team.get(`/trials/${id}`);
  expect([state, waiting, choices, await kinds()]).toEqual(["outdated", false, {}, []]);
});

test("a rule whose edit is in a canary says so", async () => {
  const { team, decide, scopes, heldEdit } = await start();
  await team.push({ "darwin.yaml": `samples: 1\ncanary:\n  ${SCOUT}: 20\n` });
  const edit = await heldEdit();
  expect(edit.choices[0].effect).toContain("20% of new sessions");
  await decide([[edit, "approve"]]);
  expect(await scopes(LINKED)).toMatchObject([{ state: "in a canary" }]);
});
