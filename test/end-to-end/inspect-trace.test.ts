import { expect, test } from "vitest";
import { claude, claudeChat } from "../support/transcripts.js";
import { workspace } from "../support/workspace.js";

const CHAT = claudeChat([
  claude.user("Be brief.", { isMeta: true }),
  claude.user("Mail kit@ferries.dev\nthe log."),
  claude.calls("a", "Bash", { command: "cat log" }),
  claude.says("Sent."),
]);

test.each([["chat.jsonl"], ["errors.md"], ["chat.txt", "--kind", "trace"]])(
  "inspect shows the steps in %s, redacted",
  async (name, ...flags) => {
    const ws = workspace({ [name]: `${CHAT}{"type":"us` });
    expect(await ws.json("inspect", name, ...flags)).toEqual({
      kind: "trace",
      entries: [
        { type: "context", text: "Be brief." },
        { type: "user", text: "Mail [EMAIL]\nthe log." },
        { type: "tool", text: "Bash: cat log" },
        { type: "assistant", text: "Sent." },
      ],
      warnings: ["line 5: this line is cut off or damaged, so it was not read."],
    });
    expect((await ws.darwin("inspect", name, ...flags)).stdout).toContain(
      "user       Mail [EMAIL] the log.\ntool       Bash: cat log\n",
    );
  },
);

test.each([["people.jsonl"], ["people.json"], ["people.json", "--kind", "trace"]])(
  "inspect says that %s is not a transcript",
  async (name, ...flags) => {
    const { status, stderr } = await workspace({ [name]: '{"role":"admin"}\n' }).darwin("inspect", name, ...flags);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/people\.jsonl?: .*not a\s+transcript/s)]);
  },
);
