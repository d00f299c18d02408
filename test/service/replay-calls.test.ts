import { expect, test } from "vitest";
import { ModelThrottledError } from "#core/base";
import { DEFAULT_SETTINGS } from "#core/formats";
import { askForAction, openBudget, spentOf } from "#core/llm";
import { simulatedService } from "../support/simulated-service.js";

const KEY = `ghp_${"a1B2c3".repeat(6)}`;
const TOOLS = [{ name: "Bash", description: "Runs a command.", parameters: { type: "object" } }];
const bash = (command) => ({ name: "Bash", input: { command } });

/** On a scripted model. */
async function asking(agent, limits = {}) {
  const service = Object.assign(simulatedService(), { agent });
  const { team } = service;
  await openBudget(team, "run", limits, DEFAULT_SETTINGS);
  const ask = (history = [], model = team.models.choose()) =>
    askForAction(team, "run", model, DEFAULT_SETTINGS, {
      system: "Rules.",
      user: "Go.",
      replay: { tools: TOOLS, history },
    });
  return { team, ask };
}

test("secrets are hidden both ways, in texts, results and a call's input at any depth", async () => {
  const call = {
    name: "Bash",
    input: { env: [{ password: "hunter2hunter2", user: "ann" }], command: `gh auth "${KEY}"\n` },
  };
  const sent = [];
  const { ask } = await asking((_system, _user, replay) => sent.push(replay) && { text: KEY, calls: [call] });
  const action = await ask([
    { role: "tool", call, result: KEY, isError: false },
    { role: "user", text: KEY },
  ]);
  expect(JSON.stringify([sent, action])).not.toMatch(/a1B2c3|hunter2/);
  for (const { input } of [sent[0].history[0].call, action.calls[0]])
    expect(input).toMatchObject({ env: [{ user: "ann" }], command: expect.stringMatching(/^gh auth ".+"\n$/) });
});

test("a busy model is asked again, and a reply of calls alone is whole", async () => {
  const answers = [() => Promise.reject(new ModelThrottledError("busy")), () => ({ calls: [bash("ls")] }), () => ""];
  const { team, ask } = await asking(() => answers.shift()());
  expect(await ask()).toEqual({ reply: "", calls: [bash("ls")] });
  expect((await spentOf(team, "run")).modelCalls).toBe(2);
  await expect(ask()).rejects.toThrow("the reply was empty");
});

test("the history counts against the token budget before the call is made", async () => {
  const { team, ask } = await asking(() => "Done.", { tokenBudget: 10_000 });
  await expect(ask([{ role: "user", text: "word ".repeat(2000) }])).rejects.toThrow("ran out");
  expect((await spentOf(team, "run")).modelCalls).toBe(0);
  expect(await ask()).toEqual({ reply: "Done.", calls: [] });
});

test("a model that doesn't replay is not asked without the chat", async () => {
  const { team, ask } = await asking(() => "Done.");
  await expect(ask([], { ...team.models.choose(), replays: undefined })).rejects.toThrow("scripted can't replay");
});
