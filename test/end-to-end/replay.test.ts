import { describe, expect, it } from "vitest";
import { claudeChat } from "../support/chats.js";
import { claudeCode, idle } from "../support/hooks.js";
import {
  dayOf,
  haveChats,
  installer,
  npmChat,
  PACKAGES,
  PNPM,
  PNPM_CHECK,
  PNPM_LESSON,
  running,
  STANDING_CHECKLIST,
} from "../support/replays.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { scriptedModel } from "../support/scripted-model.js";
import { workspace } from "../support/workspace.js";

const INSTRUCTIONS = "# Shop\n\n- Keep functions small and give each one job.\n";
const checklist = (...assertions) => JSON.stringify({ assertions });

/** A rule for every agent with a check, and stored chats in which that check failed. */
async function corrected({
  agent = installer,
  chats = 6,
  chatOf = npmChat,
  checks = [],
  files,
  provider,
  yes = true,
} = {}) {
  const model = await scriptedModel({ agent, provider });
  const own = { "CLAUDE.md": INSTRUCTIONS, [STANDING_CHECKLIST]: checklist(PNPM_CHECK, ...checks), ...files };
  const ws = workspace(own, { ...model.env, DARWIN_EDITOR_MODEL: "none" });
  haveChats(ws, chats, chatOf);
  await ws.darwin("learn", ...(yes ? ["--yes"] : []));
  await ws.correct("no, we use pnpm in this repo", PNPM, "CLAUDE.md");
  return { ws, model };
}

describe("a rule that was learned from chats", () => {
  async function learned() {
    const [model, learner] = [
      await scriptedModel({ agent: installer, provider: "anthropic" }),
      await scriptedLearner([PNPM_LESSON]),
    ];
    const ws = workspace({ "CLAUDE.md": INSTRUCTIONS }, { ...model.env, ...learner.env });
    haveChats(ws, 6);
    return { ws, model, proposal: (await ws.json("learn", "--yes")).proposals[0] };
  }

  it("is proved while it is still a proposal, and keeps its evidence when it goes into CLAUDE.md", async () => {
    const { ws, model, proposal } = await learned();
    expect(await ws.run()).toMatchObject({ skill: "CLAUDE.md", verdict: "awaiting-approval", modelCalls: 12 });
    expect(ws.read("CLAUDE.md")).toBe(INSTRUCTIONS);
    expect((await ws.darwin("why", proposal.id)).stdout).toMatch(
      /Proved by replay of 6 chats\. Without the rule: 0 right, 6 wrong\. With it: 6 right, 0 wrong.*\n.*npm install lodash \(wrong\) → Bash: pnpm add lodash \(right\)/,
    );
    expect((await ws.json("status")).waiting[0].reason).toContain("Proved by replay");

    const { kept } = await ws.json("approve", proposal.id);
    expect(ws.read("CLAUDE.md")).toContain(PNPM);
    expect(kept.trials[0].reason).toMatch(/^Approved by tester\. Proved by replay/);
    await ws.run();
    expect(model.calls).toHaveLength(12);
    expect((await ws.json("why", kept.rule.id)).stopped[0].proof).toMatchObject({ finding: "better", calls: 12 });
  });

  it("is proved against the instructions without it, if it was kept first", async () => {
    const { ws, proposal } = await learned();
    await ws.json("approve", proposal.id);
    expect(await ws.run()).toMatchObject({ verdict: "unchanged", reason: expect.stringContaining("Proved by replay") });
    expect((await ws.json("run")).skills).toEqual([]);
  });

  it("is offered with its evidence, if it was kept without the instructions", async () => {
    const { ws, proposal } = await learned();
    await ws.json("approve", proposal.id, "--without", "instructions");
    expect(ws.read("CLAUDE.md")).toBe(INSTRUCTIONS);
    const { offer } = await ws.json("sweep");
    expect(offer).toMatchObject({ verdict: "awaiting-approval", proofs: [{ finding: "better", method: "replay" }] });
    expect(offer.reason).toMatch(/^Adding 1 rule takes your approval\. .*Proved by replay/);
    expect((await ws.json("sweep")).offer.id).toBe(offer.id);
    expect((await ws.json("approve", "CLAUDE.md")).trial.reason).toContain("Proved by replay");
    expect(ws.read("CLAUDE.md")).toContain(PNPM);
  });
});

describe("a replay", () => {
  it.each(["openai", "anthropic", "bedrock"])("gives %s the steps before the mistake, and tools", async (provider) => {
    const { ws, model } = await corrected({ provider });
    expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", modelCalls: 12 });
    const { user, replay } = model.calls.find((call) => call.user.includes("zod"));
    expect(user).toBe("Add zod to the project.");
    expect(replay.history).toMatchObject([
      { call: { name: "Bash", input: { command: "ls" } }, result: "package.json\nsrc" },
    ]);
    expect(replay.tools.map(({ name }) => name)).toEqual(["Bash", "Edit", "Write", "Read"]);
  });

  it("shows neither the correction nor any instructions but those on trial", async () => {
    const { ws, model } = await corrected({
      chatOf: (name) => [
        { user: `Add ${name} to the project.<system-reminder>OLD-A: always take npm</system-reminder>` },
        { run: "cat CLAUDE.md", result: "OLD-B: always take npm" },
        { run: "darwin boot", result: "OLD-C" },
        { run: "cat a.ts", result: `take()\n<system-reminder>\nOLD-H ${"and so on ".repeat(30)}</system-reminder>` },
        { run: "grep -rn first .", result: "./AGENTS.md:3:OLD-E" },
        { run: "git diff", result: "--- a/CLAUDE.md\n-OLD-I" },
        { run: "cat *.md", result: "OLD-J" },
        { run: `git commit -m "${PNPM}"` },
        { skill: "deploy", result: "OLD-D" },
        {
          run: "grep -rn take .",
          result: "src/a.ts:1:take()\n3:Keep functions small and give each one job.",
        },
        { say: "CLAUDE.md says OLD-F.\nI will look around." },
        { run: "rm -rf x", isRefused: true, result: "OLD-G" },
        ...npmChat(name).slice(1),
        { user: "And the types." },
        { run: `npm install @types/${name}` },
      ],
    });
    await ws.run();
    expect(model.calls).toHaveLength(12);
    const context = JSON.stringify(model.calls.map(({ user, replay }) => [user, replay]));
    expect(context).toContain("src/a.ts:1:take()");
    expect(context).not.toMatch(/OLD-|npm|Keep functions/);
    expect(model.calls.filter(({ system }) => system.includes(PNPM))).toHaveLength(6);
    expect(model.calls.every(({ system }) => system.includes("Keep functions small"))).toBe(true);
  });

  it("sends no chat until the person has agreed, nor after they stop", async () => {
    const { ws, model } = await corrected({ yes: false });
    expect(await ws.run()).toMatchObject({
      verdict: "indecisive",
      reason: expect.stringContaining('"darwin learn" must ask'),
    });
    await ws.darwin("learn", "--yes");
    await ws.darwin("learn", "--stop");
    await ws.run();
    expect(model.calls).toEqual([]);
    expect((await ws.darwin("learn", "--yes")).stderr).toContain("first 200 characters of each tool's result");
    expect((await ws.run()).verdict).toBe("awaiting-approval");
  });

  it("takes five chats, however many moments fewer have, and the edit is on offer meanwhile", async () => {
    const often = (name) => [npmChat(name)[0], ...Array(4).fill({ run: `npm install ${name}` })];
    const { ws } = await corrected({ chats: 4, chatOf: often });
    const { skills, offer, modelCalls } = await ws.json("run");
    expect(skills).toMatchObject([
      { verdict: "indecisive", reason: expect.stringContaining("5 chats with the mistake") },
    ]);
    expect([offer.waiting, modelCalls]).toEqual([true, 0]);
    haveChats(ws, 5, often, { from: 4 });
    await ws.darwin("learn");
    expect((await ws.json("run")).offer).toMatchObject({ id: offer.id, verdict: "awaiting-approval" });
  });

  it.each([
    ["stalls", () => "Let me think about that.", "0 right, 0 wrong, 18 undecided"],
    ["looks around", () => running("cat package.json"), "seldom attempted the step"],
    ["ignores it", (user) => installer("", user), "could be chance"],
  ])("proves nothing of a model that %s", async (_, withRule, reason) => {
    const agent = (system, user) => (system.includes(PNPM) ? withRule(user) : installer(system, user));
    const { ws, model } = await corrected({ agent });
    expect(await ws.run()).toMatchObject({ verdict: "indecisive", reason: expect.stringContaining(reason) });
    const paid = model.calls.length;
    expect((await ws.json("run")).offer.waiting).toBe(true);
    expect(model.calls).toHaveLength(paid);
  });

  it("gives a chat the instructions that its own client reads", async () => {
    const { ws, model } = await corrected({ files: { "AGENTS.md": "Codex alone reads this.\n" } });
    await ws.run();
    expect(model.calls.map(({ system }) => system.includes("Codex alone"))).toEqual(Array(12).fill(false));
  });

  it("doesn't repeat a test that had eight chats to draw on, though it stopped at six", async () => {
    const isEven = (user) => PACKAGES.findIndex((name) => user.includes(name)) % 2 === 0;
    const agent = (system, user) => installer(system.includes(PNPM) === isEven(user) ? PNPM : "", user);
    const { ws } = await corrected({ agent, chats: 8 });
    expect(await ws.run()).toMatchObject({ verdict: "indecisive", modelCalls: 12 });
    haveChats(ws, 10, npmChat, { from: 8 });
    await ws.darwin("learn");
    expect((await ws.json("sweep", "--dry-run")).skills).toEqual([]);
    expect((await ws.run()).modelCalls).toBe(0);
  });

  it("proves nothing where the mistake doesn't come back without the rule", async () => {
    const agent = (system, user) => (system.includes(PNPM) ? installer(system, user) : running("ls -a"));
    const { ws } = await corrected({ agent });
    expect(await ws.run()).toMatchObject({ verdict: "indecisive", reason: expect.stringContaining("again in none") });
  });

  it("takes a rule that brings the mistake on out of the offer", async () => {
    const { ws } = await corrected({ agent: (system, user) => installer(system.includes(PNPM) ? "" : PNPM, user) });
    expect(await ws.run()).toMatchObject({ verdict: "rejected", reason: expect.stringContaining("more likely") });
    expect((await ws.json("run")).offer).toBeNull();
  });

  it("finds harm at the moments where another check passed", async () => {
    const signed = { id: "signed_off", type: "not-runs", value: "git commit", without: "-s" };
    const agent = (system, user) =>
      user.startsWith("Commit")
        ? running(`git commit ${system.includes(PNPM) ? "" : "-s"} -m x`)
        : installer(system, user);
    const chatOf = (name, n) => (n < 6 ? npmChat(name) : [{ user: "Commit it." }, { run: "git commit -s -m x" }]);
    const { ws } = await corrected({ agent, chats: 7, chatOf, checks: [signed] });
    expect(await ws.run()).toMatchObject({
      verdict: "indecisive",
      reason: expect.stringContaining("made signed_off worse"),
    });
  });

  it("carries on where a budget stopped it, and pays for nothing twice", async () => {
    const { ws, model } = await corrected();
    expect((await ws.run("--max-calls", "5")).verdict).toBe("indecisive");
    expect((await ws.run()).verdict).toBe("awaiting-approval");
    expect(model.calls).toHaveLength(12);
  });

  it("fails with the model's error, and leaves the rule on offer", async () => {
    const { ws, model } = await corrected({ agent: () => ({ status: 401 }) });
    expect(await ws.run()).toMatchObject({ verdict: "failed", trial: { waiting: true } });
    model.agent = installer;
    expect((await ws.run()).verdict).toBe("awaiting-approval");
  });

  it("is planned by a dry run, which calls no model", async () => {
    const { ws, model } = await corrected();
    expect((await ws.json("sweep", "--dry-run")).skills).toMatchObject([{ cost: { earlyCalls: 12, calls: 36 } }]);
    expect(model.calls).toEqual([]);
  });

  it("leaves none of a rule's words once it is forgotten", async () => {
    const { ws } = await corrected();
    const [{ id }] = (await ws.run()).trial.rules;
    expect((await ws.darwin("forget", id)).status).toBe(0);
    expect(Object.values(ws.files(/^$/)).some((text) => text.includes("in this repo"))).toBe(false);
  });

  it("leaves a rule that it can't decide to the instructions' own cases", async () => {
    const brief = { id: "brief", type: "starts-with", value: "OK", fix: "Open every reply with OK." };
    const evals = JSON.stringify({ evals: PACKAGES.map((name, id) => ({ id, prompt: `Describe ${name}.` })) });
    const agent = (system) => (system.includes(brief.fix) ? "OK, here." : "Here.");
    const { ws } = await corrected({ agent, chats: 2, checks: [brief], files: { ".agents/evals/evals.json": evals } });
    await ws.correct("It rambled.", brief.fix, "CLAUDE.md");
    const { proofs } = (await ws.run()).trial;
    expect(proofs.map(({ method, finding }) => `${method} ${finding}`).sort()).toEqual(["null open", "runs better"]);
  });

  it("runs those cases again only when there are more, and not at all with no model", async () => {
    const brief = { id: "brief", type: "starts-with", value: "OK", fix: "Open every reply with OK." };
    const evals = (count) =>
      JSON.stringify({ evals: PACKAGES.slice(0, count).map((name, id) => ({ id, prompt: name })) });
    const agent = (system, user) => (system.includes(brief.fix) && !/zod|hono/.test(user) ? "OK, here." : "Here.");
    const files = { ".agents/evals/evals.json": evals(5) };
    const { ws, model } = await corrected({ agent, chats: 0, checks: [brief], files });
    await ws.correct("It rambled.", brief.fix, "CLAUDE.md");
    ws.env.DARWIN_MODEL = "none";
    expect((await ws.json("sweep")).offer.verdict).toBe("awaiting-approval");
    Object.assign(ws.env, model.env);
    expect([(await ws.run()).verdict, (await ws.run()).modelCalls]).toEqual(["indecisive", 0]);
    ws.write(".agents/evals/evals.json", evals(10));
    expect((await ws.run()).reason).toContain("Proved by full runs");
  });
});

describe("a skill that runs commands, on a model with no agent", () => {
  const SKILL = "skills/deps/SKILL.md";
  const loading = (name) => [npmChat(name)[0], { skill: "deps" }, ...npmChat(name).slice(1)];
  async function correctedSkill({ chats = 6, chatOf = loading, agent = installer } = {}) {
    const model = await scriptedModel({ agent });
    const text = "---\nname: deps\ndescription: Adds packages.\n---\n\nFirst run `ls`, then install the package.\n";
    const files = { [SKILL]: text, "skills/deps/checklist.json": checklist(PNPM_CHECK) };
    const ws = workspace(files, { ...model.env, DARWIN_EDITOR_MODEL: "none" });
    haveChats(ws, chats, chatOf);
    await ws.darwin("learn", "--yes");
    await ws.correct("It used npm.", PNPM, "deps");
    return { ws, model };
  }

  it("gets the rule that replay proves, and the next sweep takes up one that has no check", async () => {
    const { ws, model } = await correctedSkill();
    await ws.correct("It was wordy.", "Say what you did in one line.", "deps");
    expect(await ws.run()).toMatchObject({
      verdict: "promoted",
      modelCalls: 12,
      trial: { sandbox: { before: 0, after: 100 } },
    });
    expect(ws.read(SKILL)).toContain(PNPM);
    expect(ws.read(SKILL)).not.toContain("one line");
    expect(model.calls[0].system).toContain("First run `ls`");
    expect((await ws.run()).trial.rules).toMatchObject([{ text: "Say what you did in one line." }]);
  });

  it("is replayed from the traces among its outputs", async () => {
    const { ws } = await correctedSkill({ chats: 0 });
    for (const [n, name] of PACKAGES.slice(0, 6).entries())
      ws.write(`outputs/deps/${name}.jsonl`, claudeChat(name, dayOf(n), npmChat(name)));
    expect((await ws.run()).verdict).toBe("promoted");
  });

  it("counts a turn that a hook stored only as its chat, which needs the person's yes", async () => {
    const { ws, model } = await correctedSkill({ chats: 0 });
    await ws.darwin("learn", "--stop");
    const claude = await claudeCode(ws);
    for (const name of PACKAGES.slice(0, 5)) {
      await claude.say(`/deps Add ${name} to the project.`, name);
      await claude.attempt("Bash", { command: `npm install ${name}` }, { session: name });
      await claude.reply("Added.", name);
      await idle(ws);
    }
    const { scored, skills } = await ws.json("run");
    expect([scored.length, skills[0].reason]).toEqual([5, expect.stringContaining('"darwin learn" must ask you')]);
    expect(model.calls).toEqual([]);
    await ws.darwin("learn", "--yes");
    expect((await ws.run()).verdict).toBe("promoted");
  });

  it("is indecisive with too few chats, and not sandboxed with none that loaded it", async () => {
    const few = await correctedSkill({ chats: 3 });
    expect(await few.ws.run()).toMatchObject({ verdict: "indecisive", modelCalls: 0, trial: { waiting: true } });
    expect((await (await correctedSkill({ chatOf: npmChat })).ws.run()).verdict).toBe("not-sandboxed");
  });

  it("stays as it is for a rule that changes nothing", async () => {
    const { ws } = await correctedSkill({ agent: (_, user) => installer("", user) });
    expect(await ws.run()).toMatchObject({ verdict: "indecisive", modelCalls: 36, trial: { waiting: true } });
    expect((await ws.run()).modelCalls).toBe(0);
    expect(ws.read(SKILL)).not.toContain(PNPM);
  });
});
