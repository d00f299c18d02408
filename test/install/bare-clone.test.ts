import { expect, test } from "vitest";
import { scriptedModel } from "../support/scripted-model.js";
import { git, scratchFolder } from "../support/workspace.js";
import { bareClone, run } from "./support.js";

test("in a bare clone, npm start alone installs, builds and runs the example, and the stack needs no account", async () => {
  const clone = bareClone();
  const output = await run(clone, "npm", ["start"], { ...(await scriptedModel()).env, TMPDIR: scratchFolder() });
  expect(output).toMatch(/npm install zod\n +Darwin stopped this call.*goes through.*stopped 1 time, got through 0/s);
  expect(output).toContain("scout-research: promoted");
  const noAccount = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "", AWS_SHARED_CREDENTIALS_FILE: "none" };
  expect(await run(clone, "npx", ["cdk", "synth", "--no-notices"], noAccount)).toContain("AWS::Scheduler::Schedule");
  expect(git(clone, "status", "--short")).toBe("");
});
