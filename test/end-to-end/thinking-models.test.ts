import { expect, test } from "vitest";
import { editing } from "../support/scripted-model.js";
import { correctedScout, RULE } from "../support/workspace.js";

const settings = (lines) => ({ "darwin.yaml": `samples: 1\n${lines}\n` });

test("by default a model has room to think for 25,000 tokens", async () => {
  const { ws } = await correctedScout({ thinks: { agent: 25_000 } });
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 24 });
});

test("an editor that was cut off is asked again once maxTokens is raised, and not before", async () => {
  const { ws } = await correctedScout({
    fix: "Do better.",
    editor: editing({ add: [RULE] }),
    thinks: { editor: 6000 },
    files: settings("maxTokens: 4096"),
  });
  expect(await ws.run()).toMatchObject({ verdict: "indecisive", reason: expect.stringContaining("maxTokens") });
  expect((await ws.run()).modelCalls).toBe(0);
  ws.write("darwin.yaml", settings("maxTokens: 8000")["darwin.yaml"]);
  expect((await ws.run()).verdict).toBe("promoted");
});

test("a trial that is taken up again doesn't replay the editor's cut-off answer under a new limit", async () => {
  const { ws, model } = await correctedScout({
    fix: "Do better.",
    editor: editing({ add: [RULE] }),
    thinks: { editor: 6000 },
    files: settings("maxTokens: 4096"),
  });
  const editorCalls = () => model.calls.filter(({ role }) => role === "editor");
  while (editorCalls().length === 0) await ws.run("--max-calls", "1");
  ws.write("darwin.yaml", settings("maxTokens: 8000")["darwin.yaml"]);
  expect((await ws.run()).verdict).toBe("promoted");
  expect(editorCalls()[1]).toEqual(editorCalls()[0]);
});

test("a token budget below maxTokens still allows calls", async () => {
  const { ws } = await correctedScout({ files: settings("tokenBudget: 6000") });
  expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 24 });
});

test("a reply that the budget cuts off is blamed on the budget, and is made again", async () => {
  const { ws } = await correctedScout({ thinks: { agent: 9000 } });
  const { skills, tokens, modelCalls } = await ws.json("run", "--token-budget", "6000");
  expect([skills[0].reason, tokens <= 6000, modelCalls]).toEqual([
    expect.stringContaining("budget of 6000 tokens"),
    true,
    1,
  ]);
  expect((await ws.run()).verdict).toBe("promoted");
});
