import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { sha256 } from "#core/base";
import { caseKey } from "#core/formats";
import { variablesIn } from "#core/text";
import { changeId, guardWrite } from "../../packages/core/workspace/boundaries.js";
import { caseWriter, finding, scriptedModel } from "../support/scripted-model.js";
import {
  BY_PATTERN,
  correctedScout,
  EVALS,
  RULE,
  SCOUT,
  SKILL,
  SKILL_TEXT,
  skillFiles,
  workspace,
} from "../support/workspace.js";

const withLine = (line) => SKILL_TEXT.replace("- Keep", `${line}\n- Keep`);
const TEMPLATE = withLine("- The reader is on the {{tier}} plan.");
const cases = (varsOf, length = 6) =>
  JSON.stringify({
    evals: Array.from({ length }, (_, i) => ({ id: i + 1, prompt: `Brief me on topic ${i + 1}.`, vars: varsOf(i) })),
  });
const FILES = { [SKILL]: TEMPLATE, [EVALS]: cases((i) => ({ tier: i })) };
const systems = ({ calls }) => calls.flatMap(({ role, system }) => (role === "agent" ? system : []));

describe("a skill's variables", () => {
  it("are filled from each case, and one without a value is left out by name", async () => {
    const files = { ...FILES, [EVALS]: cases((i) => (i < 6 ? { tier: `level ${i}` } : undefined), 7) };
    const { ws, model } = await correctedScout({ files });
    const { stdout, stderr } = await ws.darwin("run");

    expect(stdout + stderr).toContain("case 7 is left out: it has no value for {{tier}}");
    expect(systems(model)).toHaveLength(12);
    expect(systems(model).every((system) => /on the level \d plan/.test(system))).toBe(true);
    expect(ws.read(SKILL)).toContain(RULE);
    expect(ws.read(SKILL)).toContain("{{tier}}");
  });

  it("must have two braces", async () => {
    const { ws, model } = await correctedScout({
      files: { ...FILES, [SKILL]: TEMPLATE.replace("{{tier}}", "{tier}") },
    });
    expect(await ws.run()).toMatchObject({
      verdict: "not-sandboxed",
      reason: expect.stringContaining("the skill says {tier}: write {{tier}} there"),
    });
    expect(systems(model)).toEqual([]);
  });

  it("are plain text in a skill that no application fills", async () => {
    const fix = `${RULE} In templates, write {{ source }}.`;
    const { ws, model } = await correctedScout({ files: { [SKILL]: TEMPLATE }, fix });
    expect((await ws.run()).verdict).toBe("promoted");
    expect(systems(model).every((system) => system.includes("{{tier}}"))).toBe(true);
    expect(variablesIn(ws.read(SKILL))).toEqual(["tier", "source"]);
  });

  it("leave the key of a case without any as it was", () => {
    expect(caseKey({ prompt: "Hello" })).toBe("k-024650ad788f");
    expect(caseKey({ prompt: "Hello", vars: { a: "1", b: "2" } })).toBe(
      caseKey({ prompt: "Hello", vars: { b: "2", a: "1" } }),
    );
    expect(caseKey({ prompt: "Hello", vars: { a: "1" } })).not.toBe(caseKey({ prompt: "Hello", vars: { a: "2" } }));
  });

  it("are not added to by a rule, which costs no sandbox call and holds up no other", async () => {
    const { ws, model } = await correctedScout({ files: FILES, fix: "Greet the reader as {{name}}." });
    await ws.correct("There was no source.");
    expect((await ws.run()).verdict).toBe("promoted");
    const paid = systems(model).length;
    expect(await ws.run()).toMatchObject({
      verdict: "rejected",
      reason: expect.stringContaining("adds {{name}}, which the application would not fill"),
    });
    expect(systems(model)).toHaveLength(paid);
    expect(systems(model).join()).not.toContain("{{");
  });

  it("keep a line that a rule overrules, if it has the only use of one", async () => {
    const files = { ...FILES, [SKILL]: withLine("- Give readers on the {{tier}} plan no sources.") };
    const { ws } = await correctedScout({ files, screener: finding([/Source/, /no sources/]) });
    const { verdict, trial } = await ws.run();
    expect(verdict).toBe("awaiting-approval");
    await ws.darwin("approve", trial.id);
    expect(ws.read(SKILL)).toMatch(/\{\{tier\}\}.*\[Source:/s);
  });

  it("outlast a shortening, whose editor is told why", async () => {
    const text = withLine('- You must really say "project" to {{tier}} readers.');
    const assertions = [{ id: "subject", type: "contains", value: "project" }];
    const model = await scriptedModel({
      shortener: (user) => {
        const to = user.includes("it drops {{tier}}") ? " to {{tier}} readers" : "";
        return JSON.stringify({ diagnosis: "Wordy.", change: [{ line: 10, text: `- Say "project"${to}.` }] });
      },
    });
    const files = { ...skillFiles(SCOUT, { assertions }), ...FILES, [SKILL]: text };
    const ws = workspace(files, model.env);
    expect((await ws.json("sweep", "--shorten", "--skill", SCOUT)).skills[0].verdict).toBe("promoted");
    expect(ws.read(SKILL)).toContain('- Say "project" to {{tier}} readers.');
  });

  it("get values in drafted cases", async () => {
    const files = { ...FILES, [EVALS]: cases(() => ({ tier: "gold" }), 1) };
    const agent = (system) =>
      system.startsWith("You write the values")
        ? JSON.stringify({ values: Array.from({ length: 11 }, (_, i) => ({ tier: `made up ${i}` })) })
        : "The project has 180K stars.";
    const { ws, model } = await correctedScout({ files, agent, caseWriter: caseWriter() });
    const { trial } = await ws.run();
    await ws.darwin("approve", trial.draft.id);

    expect(JSON.parse(ws.read(EVALS)).evals[11].vars).toEqual({ tier: "made up 10" });
    expect(systems(model).join()).not.toContain("{{tier}}");
  });

  it("are imported from promptfoo's vars", async () => {
    const config = "prompts: ['{{question}}']\ntests:\n  - vars: { question: Why?, tier: [gold, free], city: Oslo }\n";
    const ws = workspace({ [SKILL]: `${TEMPLATE}\nYou are in {city}.\n`, "config.yaml": config });
    const { leftOut } = await ws.json("import", "config.yaml", "--skill", SCOUT);

    expect(JSON.parse(ws.read(EVALS)).evals).toEqual([
      { id: 1, prompt: "Why?", vars: { tier: "gold" } },
      { id: 2, prompt: "Why?", vars: { tier: "free" } },
    ]);
    expect(leftOut).toMatchObject([{ message: expect.stringContaining("Write {{city}}") }]);
    expect((await ws.json("import", "config.yaml", "--skill", SCOUT)).added.cases).toBe(0);
  });
});

describe("for any edit of a template", () => {
  const line = fc
    .subarray(["{{tier}}", "{{ city }}", "{{name}}", "{tier}"])
    .map((words) => `- Mention ${words.join(" and ") || "the weather"}, with [Source: name].`);
  const namesIn = (text) => [...new Set(text.match(/(?<=\{\{ ?)\w+/g))].sort();

  it("the boundary lets it through only with the same variables, approved or not", () => {
    fc.assert(
      fc.property(
        fc.array(line, { maxLength: 3 }),
        fc.array(line, { maxLength: 3 }),
        fc.boolean(),
        (old, now, isTold) => {
          const [before, after] = [old, now].map((lines) => Buffer.from(withLine(lines.join("\n"))));
          const told = isTold && { isTemplate: true, sanction: changeId(sha256(before), sha256(after)) };
          const write = () => guardWrite({ path: SKILL, before, after, ...told }, "skill");
          if (namesIn(`${before}`).join() === namesIn(`${after}`).join()) expect(write).not.toThrow();
          else expect(write).toThrow(/the edit (adds|drops) \{\{/);
        },
      ),
      { seed: 21, numRuns: 200 },
    );
  });

  it("the editor's search runs no version with other variables", async () => {
    const change = fc.record({ line: fc.constantFrom(10, 11), text: fc.oneof(line, fc.constant("")) });
    const edits = fc.record({
      add: fc.array(line, { minLength: 1, maxLength: 1 }),
      change: fc.array(change, { maxLength: 1 }),
    });
    const verdicts = [];
    for (const seed of [1, 2, 3]) {
      const answers = fc.sample(edits, { seed, numRuns: 20 });
      const editor = () => JSON.stringify({ diagnosis: "No sources.", ...answers.pop() });
      const files = { ...FILES, ...BY_PATTERN, [EVALS]: cases(() => ({ tier: "gold" }), 12) };
      const { ws, model } = await correctedScout({ files, editor, fix: "Be careful." });
      verdicts.push((await ws.run()).verdict);
      expect(namesIn(ws.read(SKILL))).toEqual(["tier"]);
      expect(systems(model).filter((system) => system.includes("{{") || !system.includes("gold"))).toEqual([]);
      expect(model.calls.some(({ user }) => /It (adds|drops) \{\{/.test(user))).toBe(true);
    }
    expect(verdicts).toContain("promoted");
  });
});
