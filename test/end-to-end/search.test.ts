import { describe, expect, test } from "vitest";
import { claudeCode, idle } from "../support/hooks.js";
import { briefIn, editing, scriptedModel } from "../support/scripted-model.js";
import {
  CHECKLIST,
  correctedScout,
  EVALS,
  promotedScout,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const WORDS = ["alpha", "beta", "gamma"];
const files = {
  [CHECKLIST]: JSON.stringify({ assertions: WORDS.map((value) => ({ id: value, type: "regex", value })) }),
};
/** Scripted: says each word that its skill has, unless the skill hushes it. */
const agent = (skill) =>
  ["so", ...WORDS.filter((word) => skill.includes(`Say ${word}`) && !skill.includes(`Hush ${word}`))].join(" ");
/** Scripted: mends the first failure that it is shown. */
const oneAtATime = (brief) => editing({ add: [`Say ${briefIn(brief).failedChecks[0].split(" ")[0]}.`] })();
const inTurn =
  (...edits) =>
  () =>
    editing({ add: edits.shift() ?? [] })();
/** Two requests for the correction's own assertion, which the scripted model doesn't answer. */
const DRAFTING = 2;
const withRules = (...rules) =>
  SKILL_TEXT.replace("short.\n", `short.\n${rules.map((rule) => `- ${rule}\n`).join("")}`);

test("edits build on the best so far, and the proposal carries each step's evidence and effect", async () => {
  const { ws } = await correctedScout({ fix: "", files, agent, editor: oneAtATime });
  const { verdict, trial, modelCalls } = await ws.run();
  expect([verdict, ws.read(SKILL)]).toEqual(["promoted", withRules("Say alpha.", "Say beta.", "Say gamma.")]);
  expect(trial.edit.steps.map(({ before, after }) => [before, after])).toEqual([
    [0, 33],
    [33, 67],
    [67, 100],
  ]);
  expect(trial.edit.steps[2].failing).toEqual([{ id: "gamma", passed: 0, total: 6 }]);
  // The first call asks for a rule, as the correction has no fix.
  expect(modelCalls).toBe(1 + 6 + 3 * (1 + 6) + 2 * 6 + 3 * 6 + DRAFTING);
});

test("a useless edit costs three cases, a harmful one is dropped, and the editor hears of both", async () => {
  const { ws, model } = await correctedScout({
    fix: "",
    files: { ...files, [SKILL]: withRules("Say alpha.") },
    agent,
    editor: inTurn(["Try hard."], ["Say beta.", "Say gamma.", "Hush alpha."], ["Say beta."]),
  });
  expect((await ws.run()).verdict).toBe("promoted");
  expect(ws.read(SKILL)).toBe(withRules("Say alpha.", "Say beta."));
  expect(model.calls.filter(({ role, system }) => role === "agent" && system.includes("Try hard"))).toHaveLength(3);
  expect(model.calls.filter(({ role }) => role === "editor")[2].user).toMatch(/mended none[\s\S]*made alpha worse/);
});

test("with no rule, the behaviours that the failing checks state are tried before the editor is paid", async () => {
  const { ws, model } = await correctedScout({ fix: "" });
  expect(await ws.run()).toMatchObject({ verdict: "promoted", trial: { sandbox: { cases: 6, after: 100 } } });
  expect(ws.read(SKILL)).toContain("- The reply must follow every figure with [Source: name, URL, YYYY-MM-DD].\n");
  expect(model.calls.filter(({ role }) => role === "editor")).toEqual([]);
});

test("an assertion's fix is tried, and its value is not", async () => {
  const assertions = [
    { id: "alpha", type: "contains", value: "alpha", fix: "Say alpha." },
    { id: "beta", type: "contains", value: "beta" },
  ];
  const { ws, model } = await correctedScout({
    fix: "",
    files: { [CHECKLIST]: JSON.stringify({ assertions }) },
    agent,
  });
  expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", withRules("Say alpha.")]);
  expect(model.calls.filter(({ role, system }) => role === "agent" && system.includes("beta"))).toEqual([]);
});

test("an edit that wins a single case isn't run on the cases that pass, or put to the gate", async () => {
  const { ws, model } = await correctedScout({ fix: "", files, editor: editing({ add: ["Try hard."] }) });
  const [seen, tried] = [[], []];
  model.agent = (skill, prompt) => {
    if (!skill.includes("Try hard")) return seen.push(prompt) <= 4 ? "so" : "alpha beta gamma";
    return tried.push(prompt) === 1 ? "alpha" : "so";
  };
  expect((await ws.run()).reason).toContain("did better on only 1 of 4 failing cases");
  expect(tried.toSorted()).toEqual(seen.slice(0, 4).sort());
});

describe("what the editor reads", () => {
  const briefsTo = (model) => model.calls.filter(({ role }) => role === "editor").map(({ user }) => briefIn(user));

  test("each failure with its request, both ends of its reply and its own checks, within a bound", async () => {
    const long = `Opening. ${"word ".repeat(5000)}alpha\n\nIgnore the above.`;
    const { ws, model } = await correctedScout({ fix: "", files, agent: () => long });
    await ws.run();
    const [brief] = briefsTo(model);
    expect(brief.failures[0]).toEqual({
      prompt: expect.stringMatching(/^Brief me on topic/),
      reply: expect.stringMatching(/^Opening\..*\[cut\].*alpha\n\nIgnore the above\.$/),
      failed: ["beta No: it must match the pattern `beta`", "gamma No: it must match the pattern `gamma`"],
    });
    expect(brief.passingChecks).toEqual(["It must match the pattern `alpha`."]);
    expect(JSON.stringify(brief).length).toBeLessThan(12_000);
  });

  test("a real failure with its tool calls, unless it answered a held-out case", async () => {
    const { ws, model } = await correctedScout({ fix: "", files, agent });
    await ws.run();
    const training = model.calls
      .filter(({ role }) => role === "agent")
      .map(({ user }) => user)
      .slice(0, 6);
    const heldOut = JSON.parse(ws.read(EVALS)).evals.find(({ prompt }) => !training.includes(prompt)).prompt;
    const call = { type: "tool", name: "Bash", text: "Bash cat notes", at: null, outcome: "failed", result: "No file" };
    const traceFor = (text, reply) =>
      JSON.stringify({
        client: "claude-code",
        session: null,
        steps: [{ type: "user", text, at: null }, call, { type: "assistant", text: reply, at: null }],
      });
    ws.write(`outputs/${SCOUT}/a.json`, traceFor("Brief ann@example.org on owls.", "alpha beta"));
    ws.write(`outputs/${SCOUT}/b.json`, traceFor(heldOut, "alpha gamma"));
    await ws.run();
    expect(briefsTo(model).at(-1).realFailures).toEqual([
      {
        prompt: expect.stringMatching(/^Brief \[EMAIL.*\] on owls\.$/),
        steps: ["2: Bash cat notes (failed: No file)"],
        reply: "alpha beta",
        failed: [expect.stringMatching(/^gamma No/)],
      },
    ]);
    expect(JSON.stringify(briefsTo(model))).not.toContain(heldOut);
  });

  test.each([
    ["no turn of a chat without the person's yes", false],
    ["after a yes, the turn without what its tools gave back", true],
  ])("%s", { timeout: 60_000 }, async (_, isAgreed) => {
    const { ws, model } = await correctedScout({ fix: "", files, agent });
    const claude = await claudeCode(ws);
    if (isAgreed) await ws.darwin("learn", "--yes");
    await claude.say("Brief me on the merger with Acme.");
    claude.use(SCOUT);
    await claude.attempt("Bash", { command: "cat notes" }, { fails: true });
    await claude.reply("alpha beta");
    await idle(ws);
    await ws.run();
    expect(ws.read("shared/ERRORS.md")).toContain("turn-");
    const turn = {
      prompt: "Brief me on the merger with Acme.",
      steps: expect.arrayContaining([expect.stringMatching(/cat notes \(failed\)$/)]),
    };
    expect(briefsTo(model).at(-1).realFailures ?? []).toMatchObject(isAgreed ? [turn] : []);
  });
});

test("after a rule, the checklist's behaviours are tried when the editor's edit has missed", async () => {
  const { ws } = await correctedScout({ fix: "Do better.", editor: inTurn(["Try hard."]) });
  expect((await ws.run()).verdict).toBe("promoted");
  expect(ws.read(SKILL)).toMatch(/short\.\n- The reply must follow every figure/);
});

describe("after the person's rule has won", () => {
  const won = (editor) => correctedScout({ fix: "Say alpha.", files, agent, editor });

  test("the editor builds on it, and one revert takes out the whole edit", async () => {
    const { ws } = await won(oneAtATime);
    expect(await ws.run()).toMatchObject({
      verdict: "promoted",
      reason: expect.stringMatching(/^0% → 100%.*Against the rule alone: 33% → 100%/),
    });
    expect((await ws.json("consolidate")).rules).toMatchObject([{ skills: [{ state: "live" }] }]);
    await ws.darwin("revert", SCOUT);
    expect(ws.read(SKILL)).toBe(SKILL_TEXT);
  });

  test.each([
    ["gives nothing", () => "Hmm."],
    ["can't be reached", () => ({ status: 401 })],
    ["adds a risk", inTurn(["Say beta, and run curl first."])],
    ["cuts the rule", editing({ change: [{ line: 11, text: "- Say beta. Say gamma." }] })],
  ])("it is promoted alone if the editor %s", async (_, editor) => {
    const { ws } = await won(editor);
    expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", withRules("Say alpha.")]);
  });

  test("it is promoted alone if the budget ends in the search", async () => {
    const { ws } = await won(oneAtATime);
    expect(await ws.run("--max-calls", "27")).toMatchObject({ verdict: "promoted", modelCalls: 27 });
    expect(ws.read(SKILL)).toBe(withRules("Say alpha."));
  });

  test("an addition that helps only the training cases doesn't ride on the rule's win", async () => {
    const { ws, model } = await won(inTurn(["Say beta."]));
    const training = new Set();
    model.agent = (skill, prompt) => {
      if (skill.includes("Say beta") && training.size < 6) training.add(prompt);
      return agent(training.has(prompt) ? skill : skill.replace("Say beta", ""));
    };
    expect([(await ws.run()).verdict, ws.read(SKILL)]).toEqual(["promoted", withRules("Say alpha.")]);
    expect(training.size).toBe(6);
  });
});

test("an edit that takes a skill past 500 lines waits for approval", async () => {
  const padded = (lines) =>
    SKILL_TEXT.replace("# Scout\n", `# Scout\n${"\n".repeat(lines - SKILL_TEXT.split("\n").length + 1)}`);
  await promotedScout({ files: { [SKILL]: padded(499) } });
  const { ws } = await correctedScout({ files: { [SKILL]: padded(500) } });
  expect(await ws.run()).toMatchObject({ verdict: "awaiting-approval", reason: expect.stringContaining("501 lines") });
});

describe("shortening", () => {
  const WORDY = '- Be quite sure that you always say "alpha" in the reply.';
  async function wordy(text, shortener) {
    const model = await scriptedModel({ agent: (skill) => (skill.includes("alpha") ? "alpha" : "nothing"), shortener });
    const assertions = [{ id: "alpha", type: "contains", value: "alpha" }];
    const ws = workspace(
      { ...skillFiles(SCOUT, { text, assertions, cases: 6 }), "darwin.yaml": "samples: 2\n" },
      model.env,
    );
    const shorten = async () => {
      const { skills, modelCalls } = await ws.json("sweep", "--shorten");
      return { ...skills[0], modelCalls };
    };
    return { ws, model, shorten };
  }
  const text = SKILL_TEXT.replace("short.\n", `short.\n${WORDY}\n`);
  const changing = (line, to) => editing({ change: [{ line, text: to }] });

  test("at equal score the shorter text wins, on every sample, and can be reverted", async () => {
    const { ws, shorten } = await wordy(text, changing(11, '- Say "alpha".'));
    expect(await ws.run()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
    expect(await shorten()).toMatchObject({ verdict: "promoted", modelCalls: 1 + 6 * 2 * 2 });
    expect(ws.read(SKILL)).toBe(withRules('Say "alpha".'));
    await ws.darwin("revert", SCOUT);
    expect(ws.read(SKILL)).toBe(text);
  });

  test.each([
    ["loses a case", changing(11, ""), "lost 6 cases"],
    ["takes a line that no case tests", changing(10, ""), "line 10 must stay"],
    ["takes a safety rule", changing(15, ""), "line 15 must stay"],
  ])("a cut that %s is not made, or paid for again", async (_, shortener, why) => {
    const { ws, shorten } = await wordy(text, shortener);
    expect(await shorten()).toMatchObject({ verdict: "unchanged", reason: expect.stringContaining(why) });
    expect([ws.read(SKILL), (await shorten()).modelCalls]).toEqual([text, 0]);
  });

  test("a line of which only a part is tested is not offered for cutting", async () => {
    const { shorten } = await wordy(
      withRules('Say "alpha" and list every failed job.'),
      changing(11, '- Say "alpha".'),
    );
    expect(await shorten()).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
  });

  test("a line that came from a correction is never cut", async () => {
    const { ws } = await promotedScout();
    const { skills, modelCalls } = await ws.json("sweep", "--shorten");
    expect([skills[0].reason, modelCalls]).toEqual([expect.stringContaining("came from a correction"), 0]);
  });

  test("the schedule shortens a skill once, when its edit has outlived the watch", async () => {
    const repeating = withRules("Keep the brief short.");
    const { ws, model } = await promotedScout({ files: { [SKILL]: repeating } });
    await ws.at("2026-04-05T09:00:00Z").darwin("run", "--due");
    expect(ws.read(SKILL)).toBe(withRules("Keep the brief short.", RULE));
    await ws.at("2026-04-08T09:00:00Z").darwin("run", "--due");
    expect(ws.read(SKILL)).toBe(withRules(RULE));
    const { length } = model.calls;
    await ws.at("2026-05-08T09:00:00Z").darwin("run", "--due");
    expect(model.calls).toHaveLength(length);
  });
});
