// `claude` and `codex` are scripts here. They answer with what they were given.
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { ModelUnavailableError } from "#core/base";
import { scratchFolder } from "../../../test/support/workspace.js";
import { findAgentCli } from "./agent-clis.js";
import { commandModel } from "./command-model.js";

const AGENT = `#!${process.execPath}
const fs = require("node:fs");
const args = process.argv.slice(2);
const models = args.find((arg) => arg.startsWith("model_catalog_json="))?.split("=")[1];
console.log(JSON.stringify(
  args.includes("mcp") ? [{ name: process.env.SERVER ?? "it's mine", transport: { type: "stdio" } }]
  : args.includes("debug") ? { models: [{ slug: "m", apply_patch_tool_type: "freeform", tool_mode: "code_mode_only" }] }
  : { args, env: process.env, input: fs.readFileSync(0, "utf8"), models: models && JSON.parse(fs.readFileSync(JSON.parse(models))).models }));`;
const CLAUDE_OFF = [
  "-p",
  "--tools",
  "",
  "--strict-mcp-config",
  "--safe-mode",
  "--disable-slash-commands",
  "--no-session-persistence",
];

function folderWith(programs) {
  const folder = scratchFolder();
  for (const [path, text] of Object.entries(programs)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
  return folder;
}

function setUp(files = {}, programs = { claude: AGENT, codex: AGENT }) {
  const [root, bin, temporary] = [folderWith(files), folderWith(programs), scratchFolder()];
  const signal = new AbortController().signal;
  const context = { env: { PATH: `${bin}:/usr/bin:/bin`, BIN: bin, TMPDIR: temporary }, progress: {}, signal };
  const ask = (line, withoutTools = true) =>
    commandModel(line, root, context).complete({ system: "brief", user: "$(chat)", withoutTools, signal });
  return { root, temporary, ask, seen: async (...given) => JSON.parse((await ask(...given)).text) };
}

describe("a command without tools", () => {
  test("runs in an empty folder with Darwin's hooks off, and reports no files", async () => {
    const { ask, root, temporary } = setUp({ "notes.md": "mine" });
    expect(await ask("ls -A; echo $DARWIN_HOOKS; echo more >> notes.md")).toMatchObject({ text: "off", files: [] });
    expect([readFileSync(join(root, "notes.md"), "utf8"), readdirSync(temporary)]).toEqual(["mine", []]);
  });

  test("finds the scripts and files that its line names", async () => {
    const { ask, root } = setUp({ "my tools/a.sh": 'cat "$(dirname "$0")/b.txt" "$1"', "my tools/b.txt": "b", c: "c" });
    expect((await ask("sh './my tools/a.sh' c")).text).toBe("bc");
    expect(readdirSync(join(root, "my tools"))).toEqual(["a.sh", "b.txt"]);
  });

  test.each([
    "claude -p --model opus --dangerously-skip-permissions --allowedTools Bash Edit --mcp-config servers.json",
    "claude --model opus --tools default --resume abc -- 'a prompt'",
    'A=1 "$BIN/claude" -p 2>/dev/null --model opus "$(cat)" | cat # a comment',
    "true && env A=1 claude --print --model opus --tools=Bash",
    "sh -c 'claude -p --model opus --tools Bash'",
    'reply=$(claude -p --model opus --tools Bash); printf %s "$reply"',
  ])("keeps only the choice of model from: %s", async (line) => {
    expect(await setUp().seen(line)).toMatchObject({
      args: ["--model", "opus", ...CLAUDE_OFF],
      env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" },
      input: "brief\n\n$(chat)",
    });
  });

  test("turns off Codex's features, each of its MCP servers and its models' own tools", async () => {
    const { args, models, input } = await setUp().seen(
      "codex exec --yolo -s danger-full-access --enable hooks -c features.apps=true -c model_reasoning_effort=low -mm -",
    );
    expect(args.join(" ")).toMatch(
      /^exec --sandbox read-only --skip-git-repo-check --ephemeral -c model_reasoning_effort=low -mm /,
    );
    expect(args.join(" ")).not.toMatch(/yolo|danger|--enable|=true/);
    const server = `mcp_servers={"it's mine"={enabled=false,command="false"}}`;
    expect(args).toEqual(expect.arrayContaining(["features.shell_tool=false", "features.hooks=false", server]));
    expect([models, input]).toMatchObject([
      [{ slug: "m", apply_patch_tool_type: null, tool_mode: null }],
      "brief\n\n$(chat)",
    ]);
  });

  test("asks Codex for its servers under the line's own variables and redirects", async () => {
    const { args } = await setUp().seen("export SERVER=work; codex exec - > reply; grep args reply");
    expect(args).toContain('mcp_servers={"work"={enabled=false,command="false"}}');
  });

  test("never runs one agent with its tools on while it asks another for its servers", async () => {
    const log = join(scratchFolder(), "calls");
    await setUp().ask(`claude -p --tools Bash >> '${log}'; codex exec -`);
    const calls = readFileSync(log, "utf8").trim().split("\n");
    expect(calls.map((call) => JSON.parse(call).args)).toEqual([CLAUDE_OFF, CLAUDE_OFF, CLAUDE_OFF]);
  });

  test("sends nothing to a Codex whose tools can't be listed", async () => {
    const refusal = setUp({}, { codex: "#!/bin/sh\necho hello" }).ask("codex exec -");
    await expect(refusal).rejects.toThrow(ModelUnavailableError);
    await expect(refusal).rejects.toThrow("Codex's tools can't be turned off");
  });

  test("leaves other programs' arguments alone, and an agent's in a longer line when it is to have tools", async () => {
    const { seen } = setUp({}, { llm: AGENT, claude: AGENT });
    expect((await seen("llm -m claude -x")).args).toEqual(["-m", "claude", "-x"]);
    expect((await seen("claude -p --tools Bash | cat", false)).args).toEqual(["-p", "--tools", "Bash"]);
  });
});

test("an agent's CLI is found on the given PATH alone, Claude Code first", () => {
  const [claude, codex] = [folderWith({ claude: "" }), folderWith({ codex: "", "claude/folder": "" })];
  expect(findAgentCli({ PATH: `${codex}:${claude}` })).toEqual({
    name: "claude",
    model: "command:claude -p --no-session-persistence",
  });
  chmodSync(join(claude, "claude"), 0o644);
  expect(findAgentCli({ PATH: `${claude}:${codex}` })?.model).toMatch(/^command:codex exec /);
  expect([findAgentCli({ PATH: claude }), findAgentCli({})]).toEqual([undefined, undefined]);
});
