import { expect, test } from "vitest";
import { workspace } from "../support/workspace.js";

test("the default model, downloaded from Hugging Face, earns a promotion on the example", async () => {
  const ws = workspace();
  ws.env = { ...process.env, DARWIN_MODEL: "", DARWIN_EDITOR_MODEL: "" };
  await ws.darwin("init", "--example");
  const { stdout, stderr } = await ws.darwin("run", "--skill", "scout-research", "--json");
  const [result] = JSON.parse(stdout).skills;
  expect(result, stderr).toMatchObject({ verdict: "promoted", trial: { model: expect.stringMatching(/^local:/) } });
  expect(result.trial.sandbox.after - result.trial.sandbox.before).toBeGreaterThan(30);
  expect(await ws.run("--skill", "scout-research")).toMatchObject({ verdict: "unchanged", modelCalls: 0 });
});
