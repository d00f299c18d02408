// The real Claude Code and Codex, offline, on a scripted model.
import { expect, test } from "vitest";
import { LEARNINGS, workspace } from "../support/workspace.js";
import { connected } from "./support/clients.js";

const RULE = "Keep the columns of `db/schema.sql` in lower case.";
const NEWER = Array.from({ length: 200 }, (_, n) => `- Give each figure of table ${n} its unit and its source.\n`);

test.each(["claude-code", "codex"])(
  "%s gives its model a rule that the boot text left out, at the first touch",
  async (name) => {
    const ws = workspace({ [LEARNINGS]: `- ${RULE}\n${NEWER.join("")}`, "db/schema.sql": "select 1;\n" });
    const { chat } = await connected(name, ws);
    const touch = { run: "cat db/schema.sql" };
    const { sent } = await chat("Look around.", { run: "ls" }, touch, touch);
    // Each request repeats the chat so far.
    const times = sent.split("\n").map((request) => request.split(RULE).length - 1);
    expect(times.slice(-4)).toEqual([0, 0, 1, 1]);
  },
);
