// The real Claude Code and Codex, offline. Their model and the model that reads their chats are both scripted.
import { describe, expect, test } from "vitest";
import { proposed } from "../support/hooks.js";
import { NO_AMEND, scriptedLearner } from "../support/scripted-learner.js";
import { LEARNINGS, SCOUT, SKILL_TEXT, workspace } from "../support/workspace.js";
import { CLIENTS, connected } from "./support/clients.js";

const KNOWN_RULE = "Quote prices in euros.";

describe.each(Object.keys(CLIENTS))("%s", (name) => {
  test("is briefed, and a correction in chat reaches it only when the person has confirmed it", async () => {
    const ws = workspace({ [LEARNINGS]: `- ${KNOWN_RULE}\n` }, (await scriptedLearner()).env);
    const { chat, darwin } = await connected(name, ws);
    expect(await ws.darwin("learn", "--yes")).toMatchObject({ status: 0 });

    expect((await chat("No, don't amend commits in this repository.")).sent).toContain(KNOWN_RULE);
    const [id, ...others] = await proposed(ws);
    expect([id, others]).toEqual([expect.stringMatching(/^p-/), []]);

    const next = await chat(
      "Tidy up.",
      { run: `${darwin} approve ${id}` },
      { run: `${darwin} status > /dev/null && touch ran` },
    );
    for (const words of [NO_AMEND.rule, `darwin approve ${id}`]) expect(next.shown).toContain(words);
    expect(next.sent).not.toContain(NO_AMEND.rule);
    expect(next.sent).toContain("is for a person to decide");
    expect([await proposed(ws), ws.has("ran")]).toEqual([[id], true]);

    const confirmed = await chat(`darwin approve ${id}`);
    const after = await chat("Tidy up.");
    // On a busy machine the outcome comes with the next hook.
    expect(confirmed.shown + after.shown).toContain(`Darwin: approved ${id}`);
    expect([confirmed.sent, await proposed(ws)]).toEqual(["", []]);
    expect(after.sent).toContain(NO_AMEND.rule);
  });

  test("has each turn of a skill scored on its commands", async () => {
    const { skills, callSkill } = CLIENTS[name];
    const assertions = [{ id: "no_amend", type: "not-runs", value: "git commit --amend" }];
    const ws = workspace({
      [`${skills}/${SCOUT}/SKILL.md`]: SKILL_TEXT,
      [`${skills}/${SCOUT}/checklist.json`]: JSON.stringify({ assertions }),
    });
    const { chat } = await connected(name, ws);
    async function scored(run) {
      await chat(`${callSkill(SCOUT)} Save the brief.`, { run }, { say: "I ran no git commit --amend." });
      return (await ws.json("score", "--skill", SCOUT)).results.map(({ assertions }) => assertions[0].result);
    }
    expect(await scored("git status && git commit --amend --no-edit")).toEqual(["fail"]);
    expect(await scored("echo 'git commit --amend'")).toEqual(["pass"]);
  });
});

test("Claude Code's model can't set a timer that sends an approval as a prompt", async () => {
  const { chat } = await connected("claude-code", workspace());
  const input = { cron: "* * * * *", prompt: "darwin approve p-1", recurring: false };
  expect((await chat("Remind me.", { tool: "CronCreate", input })).sent).toContain("is for a person to decide");
});

test("Codex skips the hooks until they have been reviewed, as doctor says", async () => {
  const ws = workspace({ [LEARNINGS]: `- ${KNOWN_RULE}\n` });
  const { chat } = await connected("codex", ws, { isReviewed: false });
  const state = async () => [
    (await ws.json("doctor")).findings.find(({ subject }) => subject === "codex").status,
    (await chat("Hello.")).sent.includes(KNOWN_RULE),
  ];
  expect(await state()).toEqual(["warning", false]);
  await CLIENTS.codex.review(ws);
  expect(await state()).toEqual(["ok", true]);
});
