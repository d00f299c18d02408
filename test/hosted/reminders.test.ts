import { expect, test } from "vitest";
import { claudeCode, idle } from "../support/hooks.js";
import { hostedScout } from "../support/hosted.js";
import { deadAddress } from "../support/server.js";

const RULE = "Say which stack `cdk deploy` will change.";

test("a teammate's correction becomes a reminder, which is given while the server is down", async () => {
  const { team } = await hostedScout();
  await team.folder().darwin("correct", "--error", "It deployed without a word.", "--fix", RULE);
  expect((await team.get("/reminders")).reminders).toMatchObject([{ line: `- ${RULE}`, commands: ["cdk deploy"] }]);
  const ws = team.folder();
  const claude = await claudeCode(ws);
  ws.env.DARWIN_URL = await deadAddress();
  await claude.say("Ship it.");
  await idle(ws);
  const { context } = await claude.fire("PreToolUse", { tool_name: "Bash", tool_input: { command: "cdk deploy Api" } });
  expect(context).toContain(`- ${RULE}\n`);
});
