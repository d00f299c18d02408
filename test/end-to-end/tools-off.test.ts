// The `claude` here is a script, which notes how it was called.
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { FACT_FILES, QUESTION } from "../support/scripted-researcher.js";
import { SCOUT, skillFiles, workspace } from "../support/workspace.js";

test.each([
  ["a judge", ["score", "--skill", SCOUT, "out.md"]],
  ["research", ["research", QUESTION, "--max-calls", "5"]],
])("%s, which reads other people's text, gives an agent's CLI no tools and no project", async (_, command) => {
  const tools = workspace({ claude: '#!/bin/sh\necho "$* [$(ls -A)]" >> "$0.log"; echo Unsure.' });
  chmodSync(tools.path("claude"), 0o755);
  const judged = skillFiles(SCOUT, { assertions: [{ id: "kind", check: "Is it kind?" }] });
  const env = { PATH: `${tools.root}:/usr/bin:/bin`, DARWIN_MODEL: "command:claude -p --permission-mode acceptEdits" };
  await workspace({ ...FACT_FILES, ...judged, "out.md": "Hello." }, env).darwin(...command);
  const calls = new Set(tools.read("claude.log").trim().split("\n"));
  expect([...calls]).toEqual([expect.stringMatching(/^-p --tools {2}--strict-mcp-config .* \[\]$/)]);
});
