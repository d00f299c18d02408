import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Hook } from "#cli/hooks/quick/hook";
import { remindersFor } from "#cli/hooks/quick/reminders";
import { escapeMarkdown } from "#core/text";
import { traceOf } from "#core/traces/readers";
import { corpusFiles, corpusTranscripts } from "../support/corpus.js";
import { claudeCode } from "../support/hooks.js";
import { workspace } from "../support/workspace.js";

// Only a built hook can load a part, and starting one for each of the calls would take minutes.
vi.mock("#cli/hooks/quick/load-part", async () => {
  const calls = await import("#cli/hooks/parts/calls");
  return { loadPart: () => calls };
});

/** All the real logs as one team's lessons. */
function pooled() {
  const logs = [...corpusFiles("learnings"), ...corpusFiles("errors")];
  const files = Object.fromEntries(logs.map(({ path }, index) => [`notes/${index}.md`, readFileSync(path)]));
  return workspace({ ...files, "darwin.yaml": `learnings: ${JSON.stringify(Object.keys(files))}\n` });
}

test("many of the real lessons that the boot text leaves out are tied to a path or a command", async () => {
  const ws = pooled();
  const [{ text }, { rules }] = [await ws.json("boot"), await ws.json("rules", "--limit", "1000")];
  const leftOut = rules.filter((rule) => !text.includes(`${escapeMarkdown(rule.text)}\n`));
  const tied = leftOut.filter(({ remindsAt }) => remindsAt.paths.length + remindsAt.commands.length > 0);
  console.info(`${rules.length} lessons, ${leftOut.length} left out, ${tied.length} of those tied.`);
  expect(text).toContain(`\n${leftOut.length} more rules did not fit.`);
  expect(tied.length / leftOut.length).toBeGreaterThan(0.4);
});

test("few of the calls in real chats get a reminder", async () => {
  const ws = pooled();
  await claudeCode(ws);
  const chats = corpusTranscripts().map(({ name: session, path }) => {
    const calls = traceOf(readFileSync(path, "utf8")).steps.filter(({ type }) => type === "tool");
    const project = calls.find(({ root }) => root)?.root ?? "/";
    const hook = new Hook({ root: ws.root, project }, session, "claude-code");
    return calls.map(({ name, text, command, edits, folder = project }) => {
      const reads = /^Read: file_path: (.+)/.exec(text)?.[1];
      const given = remindersFor(hook, { session, folder }, { name, action: { command, edits }, reads });
      return given?.match(/^- /gm).length ?? 0;
    });
  });
  const reminded = chats.flat().filter(Boolean).length;
  const byChat = chats.map((counts) => counts.reduce((sum, count) => sum + count, 0)).sort((a, b) => a - b);
  console.info(`${reminded} of ${chats.flat().length} calls got a reminder. Rules by chat: ${byChat}.`);
  expect(reminded).toBeGreaterThan(0);
  expect(reminded / chats.flat().length).toBeLessThan(0.15);
});
