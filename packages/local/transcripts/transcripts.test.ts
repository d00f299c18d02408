import { appendFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { InputError } from "#core/base";
import { toKeep } from "#core/traces";
import { traceOf } from "#core/traces/readers";
import { atSecond, claude, claudeChat, codex, codexChat } from "../../../test/support/transcripts.js";
import { scratchFolder } from "../../../test/support/workspace.js";
import { findTranscripts, readTranscriptFile, stampOf, transcriptsUnder } from "./index.js";
import { LONGEST_LINE } from "./lines.js";

const { user, says, calls, result } = claude;

function folderWith(files) {
  const folder = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const read = (content, root = undefined) =>
  readTranscriptFile(join(folderWith({ "chat.jsonl": content }), "chat.jsonl"), root);
const textsOf = ({ trace }) => trace.steps.map(({ text }) => text);

// Long enough that a character is split between two reads.
const CHAT = claudeChat([user("Café, please"), says("é".repeat(300_000)), user("Merci")]);

test.each([
  ["UTF-8", CHAT],
  ["a mark and CRLF", `\ufeff${CHAT.replaceAll("\n", "\r\n")}`],
  ["CR", CHAT.replaceAll("\n", "\r")],
  ["no last line end", CHAT.trim()],
  ["UTF-16", Buffer.from(`\ufeff${CHAT}`, "utf16le")],
  ["UTF-16, big end first", Buffer.from(`\ufeff${CHAT}`, "utf16le").swap16()],
  ["one indented list", JSON.stringify(JSON.parse(`[${CHAT.trim().replaceAll("\n", ",")}]`), null, 2)],
])("a file with %s gives the form that is kept", async (_, content) => {
  expect(await read(content)).toEqual({ trace: toKeep(traceOf(CHAT)), warnings: [] });
});

test.each(["", "# Notes\n", '{"status":"ok"}\n', Buffer.from([0x89, 0x50, 0, 0xff])])(
  "%j is refused by name",
  async (content) => {
    const error = await read(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(/chat\.jsonl: this is not a transcript/);
  },
);

test("a file that has gone is bad input, not a crash", async () => {
  await expect(readTranscriptFile(join(scratchFolder(), "gone.jsonl"))).rejects.toThrow(InputError);
});

test("a line past the limit costs only itself", async () => {
  const got = await read(claudeChat([user("One"), says("x".repeat(LONGEST_LINE)), user("Two")]));
  expect([textsOf(got), got.warnings]).toEqual([
    ["One", "Two"],
    [{ line: 2, message: "this line is over 32 MB, so it was not read." }],
  ]);
});

test("a long file is cut to size on the way, and a call still gets a result that comes much later", async () => {
  const bulk = Array.from({ length: 35 }, (_, n) => [
    calls(`r${n}`, "Read", {}),
    result(`r${n}`, "word ".repeat(200_000)),
  ]);
  const text = claudeChat([calls("a", "Bash", { command: "make" }), ...bulk.flat(), result("a", "No rule", true)]);
  const { trace } = await read(text);
  expect(trace.steps[0]).toMatchObject({ outcome: "failed", result: "No rule" });
  expect(trace).toEqual(toKeep(traceOf(text)));
});

test("paths are from the project's root, where that is given", async () => {
  const chat = claudeChat([calls("a", "Write", { file_path: "/shop/web/a" })], { cwd: "/shop/web" });
  const reads = [await read(chat), await read(chat, "/shop"), await read(chat, "/other")];
  expect(reads.map(({ trace }) => trace.steps[0].edits[0].path)).toEqual(["a", "web/a", "a"]);
});

test("the calls of subagents are merged in by time, and change the stamp", async () => {
  const subagent = (second, ...call) =>
    claudeChat([user("Look"), calls("b", ...call, { timestamp: atSecond(second) }), says("Seen")], {
      isSidechain: true,
      cwd: "/shop/web",
    });
  const folder = folderWith({
    "s1.jsonl": claudeChat([user("Go"), calls("a", "Agent", {}), says("Done", { timestamp: atSecond(9) })]),
    "s1/subagents/agent-a.jsonl": subagent(5, "Bash", { command: "ls" }),
    "s1/subagents/agent-b.jsonl": subagent(3, "Write", { file_path: "/shop/web/a" }),
  });
  const path = join(folder, "s1.jsonl");
  expect(textsOf(await readTranscriptFile(path))).toEqual(["Go", "Agent", "Write: web/a", "Bash: ls", "Done"]);
  const stamps = [await stampOf(path), await stampOf(path)];
  for (const file of [join(folder, "s1/subagents/agent-a.jsonl"), path]) {
    appendFileSync(file, "{}\n");
    stamps.push(await stampOf(path));
  }
  expect(stamps.map((stamp) => stamps.indexOf(stamp))).toEqual([0, 0, 2, 3]);
});

test("a project's chats are those that a person started in it", async () => {
  const ofClaude = (cwd) => claudeChat([{ type: "summary", leafUuid: "u", cwd: undefined }, user("Go")], { cwd });
  const ofCodex = (cwd, header = {}) => codexChat([codex.event("user_message", { message: "Go" })], { cwd, ...header });
  const ours = {
    ".claude/projects/-my-shop--worktrees-fix/a.jsonl": ofClaude("/my shop/.worktrees/fix"),
    ".claude/projects/-my-shop-web/a.jsonl": ofClaude("/my shop/web"),
    ".claude/projects/-my-shop/a.jsonl": ofClaude("/my shop"),
    ".codex/sessions/2026/03/02/rollout-a.jsonl": ofCodex("/my shop"),
  };
  const home = folderWith({
    ...ours,
    ".claude/projects/-my-shop/b.jsonl": ofClaude("/my/shop"),
    ".claude/projects/-my-shop/c.jsonl": "Not JSON",
    ".claude/projects/-my-shop/a/subagents/agent-a.jsonl": ofClaude("/my shop"),
    ".claude/projects/-my-shop-old/a.jsonl": ofClaude("/my shop-old"),
    ".codex/sessions/2026/03/02/rollout-b.jsonl": ofCodex("/my shop-old"),
    ".codex/sessions/2026/03/02/rollout-c.jsonl": ofCodex("/my shop", { parent_thread_id: "t0" }),
  });
  const found = async (env) => (await findTranscripts(env, "/my shop")).map((path) => relative(home, path));
  const elsewhere = { HOME: scratchFolder() };
  expect(await found({ HOME: home })).toEqual(Object.keys(ours));
  expect(await found(elsewhere)).toEqual([]);
  expect(
    await found({ ...elsewhere, CLAUDE_CONFIG_DIR: join(home, ".claude"), CODEX_HOME: join(home, ".codex") }),
  ).toEqual(Object.keys(ours));
});

test("a folder gives its JSON files at any depth, without those of subagents", async () => {
  const folder = folderWith({ "a.jsonl": "", "b/c.json": "", "d.md": "", "a/subagents/agent-e.jsonl": "" });
  symlinkSync(folder, join(folder, "b/round"));
  expect((await transcriptsUnder(folder)).map((path) => relative(folder, path))).toEqual(["a.jsonl", "b/c.json"]);
  await expect(transcriptsUnder(join(folder, "none"))).rejects.toThrow("there is no such file or folder");
});
