// Guards, through the commands that "darwin connect" installs.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checklist, PNPM_ONLY, STANDING, TESTED } from "../support/guards.js";
import { claudeCode, holds, idle } from "../support/hooks.js";
import { SKILL_TEXT, scratchFolder, workspace } from "../support/workspace.js";

const block = (id, type, value, more) => ({ id, type, value, enforce: "block", ...more });

async function guarded(assertions, files = {}) {
  const ws = workspace({ [STANDING]: checklist(...assertions), ...files });
  const claude = await claudeCode(ws);
  const shell = (command, options) => claude.attempt("Bash", { command }, options);
  const write = (path, content = "x") => claude.attempt("Write", { file_path: ws.path(path), content });
  return { ws, claude, shell, write };
}

test("a guard refuses a call, gives the agent the rule and what to do, and leaves other calls alone", async () => {
  const { shell, write, claude } = await guarded([
    { ...PNPM_ONLY, fix: "Run the same with pnpm." },
    block("generated", "not-edits", "src/gen/**"),
    block("no_debugger", "not-writes", "debugger", { files: "**/*.ts" }),
    block("no_drop", "not-calls", "mcp__db__*", { matching: "DROP" }),
    { id: "only_measured", type: "not-runs", value: "ls" },
  ]);
  expect(await shell("cd app && sudo npm install")).toMatchObject({
    permission: "deny",
    reason: expect.stringContaining('Use pnpm, not npm. Run the same with pnpm. You must not run "npm" or "npx".'),
    news: expect.stringMatching(/pnpm_only stopped: cd app && sudo npm install\n.*"darwin allow [\da-f]{8}"/),
  });
  const stopped = [
    await write("src/gen/api.ts"),
    await shell("cd src && sed -i s/a/b/ gen/api.ts"),
    await shell("git restore src/gen/api.ts"),
    await shell("rm -rf src"),
    await write("src/app.ts", "debugger;"),
    await shell("cat > src/app.ts <<'END'\ndebugger;\nEND"),
    await claude.attempt("apply_patch", {
      command: "*** Begin Patch\n*** Add File: a.ts\n+++ debugger\n*** End Patch",
    }),
    await claude.attempt("mcp__db__query", { sql: "DROP TABLE users" }),
  ];
  expect(stopped.map(({ reason }) => /\((\w+)\)\n/.exec(reason)?.[1])).toEqual([
    ...Array(4).fill("generated"),
    ...["no_debugger", "no_debugger", "no_debugger", "no_drop"],
  ]);
  const passed = [
    await shell("ls; pnpm install; git commit -m 'Drop npm'"),
    await shell("cat > notes.md <<'END'\nnpm install\ndebugger\nEND"),
    await write("src/general.ts", 'const HIDDEN = "[REDACTED]";'),
    await claude.attempt("mcp__db__query", { sql: "SELECT 1" }),
  ];
  expect(passed).toEqual([{}, {}, {}, {}]);
});

test("a guard holds from the next call after the file is saved, however it was saved, and needs no store", async () => {
  const { ws, shell } = await guarded([]);
  const decision = async () => (await shell("npm ci")).permission;
  expect(await decision()).toBeUndefined();
  ws.remove(".darwin");
  const saved = `// Ours\n${checklist({ ...PNPM_ONLY, enforce: " Ask" })}`.replaceAll("\n", "\r\n");
  ws.write(STANDING, Buffer.from(`\ufeff${saved}`, "utf16le"));
  expect(await shell("npm ci")).toMatchObject({
    permission: "ask",
    reason: expect.stringContaining("Use pnpm"),
    context: expect.stringContaining("Use pnpm"),
  });
  ws.write(STANDING, Buffer.from(checklist({ ...PNPM_ONLY, check: "Préférez pnpm." }), "latin1"));
  expect(await decision()).toBe("deny");
  ws.remove(STANDING);
  expect([await decision(), ws.has(".darwin/records.db")]).toEqual([undefined, false]);
});

test("a guard that can't decide, or can't be read, lets the call through and says so", async () => {
  const { ws, shell, claude } = await guarded([
    block("generated", "not-edits", "gen/**"),
    block("endless", "not-runs", "echo", { matching: "^(a+)+$" }),
    block("lint_first", "runs", "make lint", { before: "git commit" }),
  ]);
  const said = (words) => ({ news: expect.stringMatching(words) });
  expect(await shell('rm "$FILE"')).toEqual(
    said(/generated could not decide, and let this through: it can't see enough of "Bash: rm/),
  );
  expect(await shell(`echo ${"a".repeat(50)}!`)).toEqual(said(/endless could not decide.*too long/));
  const commit = { tool_name: "Bash", tool_input: { command: "git commit" }, transcript_path: "" };
  expect(await claude.fire("PreToolUse", commit)).toEqual(said(/lint_first could not decide.*transcript/));

  ws.write(STANDING, checklist(PNPM_ONLY, { id: "judged", check: "Is it kind?", enforce: "block" }));
  expect(await shell("npm ci")).toMatchObject({
    permission: "deny",
    ...said(/checklist.json:\d+: assertion "judged"/),
  });
  ws.write(
    STANDING,
    checklist(
      { ...PNPM_ONLY, enforce: "deny" },
      { ...PNPM_ONLY, id: "off", enforce: false },
      block("no_yarn", "not-runs", "yarn"),
    ),
  );
  expect(await shell("npm ci")).toEqual(said(/checklist.json:\d+: assertion "pnpm_only" has an "enforce" that is not/));
  expect((await shell("yarn")).permission).toBe("deny");
  ws.write(STANDING, "{ <<<<<<< HEAD");
  expect(await shell("npm ci")).toEqual(said(/checklist.json:1: this is not valid JSON/));
  expect(await shell("npm ci")).toEqual({});
});

test("a guard holds where its hook can write nothing, and then sends no agent back for ever", async () => {
  const { ws, shell, claude } = await guarded([PNPM_ONLY, block("no_apology", "not-icontains", "sorry")]);
  ws.remove(".darwin/hooks");
  ws.write(".darwin/hooks", "");
  expect((await shell("npm ci")).permission).toBe("deny");
  expect(await claude.reply("Sorry.")).toEqual({ news: expect.stringContaining("still breaks the guard no_apology") });
  ws.remove(".darwin/hooks");
});

test("a guard knows the branch, the project's root and what was run before", async () => {
  const { ws, shell, write } = await guarded([
    block("not_on_main", "not-runs", "git commit", { branch: "main" }),
    block("lint_first", "runs", "make lint", { before: "git push" }),
    block("generated", "not-edits", "gen/**"),
  ]);
  ws.git("init");
  const decisions = async (...commands) => {
    const all = [];
    for (const command of commands) all.push((await shell(command)).permission);
    return all;
  };
  expect(await decisions("git commit", "git switch -c fix && git commit")).toEqual(["deny", undefined]);
  ws.git("switch", "-c", "fix");
  expect(await decisions("git commit", "git push", "make lint", "git push")).toEqual([
    undefined,
    "deny",
    undefined,
    undefined,
  ]);
  await write("a.ts");
  expect(await decisions("git push", "make lint && git push")).toEqual(["deny", undefined]);
  expect((await shell("touch a.ts", { cwd: ws.path("gen") })).permission).toBe("deny");
  expect((await shell("touch gen/a.ts", { cwd: ws.path("docs") })).permission).toBeUndefined();
  expect((await shell("touch a.ts", { cwd: ws.path(".claude/worktrees/one/gen") })).permission).toBe("deny");
});

test("a guard on files holds in a worktree beside the project, and through a link to the project", async () => {
  const { ws, claude, shell } = await guarded([block("generated", "not-edits", "gen/**")]);
  const outside = scratchFolder();
  const [worktree, link, other] = ["feature", "link", "other"].map((name) => join(outside, name));
  for (const args of [["init"], ["commit", "--allow-empty", "-m", "First"], ["worktree", "add", worktree]])
    ws.git(...args);
  symlinkSync(ws.root, link);
  ws.write("gen/old.ts", "");
  symlinkSync("gen", ws.path("made"));
  const writing = (folder, cwd) =>
    claude.attempt("Write", { file_path: join(folder, "gen/a.ts"), content: "" }, { cwd });
  const answers = [
    await writing(worktree, worktree),
    await writing(worktree, ws.root),
    await writing(ws.root, worktree),
    await writing(link, link),
    await claude.attempt("Write", { file_path: ws.path("made/a.ts"), content: "" }),
    await shell("touch gen/a.ts", { cwd: worktree }),
    await shell("touch gen/a.ts", { cwd: link }),
    await writing(other, outside),
    await shell("touch gen/a.ts", { cwd: outside }),
  ];
  expect(answers.map(({ permission }) => permission)).toEqual([...Array(7).fill("deny"), undefined, undefined]);
});

test("with --project, globs start in that project, and the workspace's checklist is still a person's", async () => {
  const [ws, project] = [
    workspace({ [STANDING]: checklist(block("generated", "not-edits", "gen/**")) }),
    scratchFolder(),
  ];
  await ws.darwin("connect", "codex", "--project", project);
  const { command } = JSON.parse(ws.read(`../${project.split("/").at(-1)}/.codex/hooks.json`)).hooks.PreToolUse[0]
    .hooks[0];
  const patching = (path) => {
    const tool_input = { command: `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch` };
    const input = JSON.stringify({ hook_event_name: "PreToolUse", cwd: project, tool_name: "apply_patch", tool_input });
    return spawnSync("/bin/sh", ["-c", command], { env: ws.env, input }).stdout.toString();
  };
  expect(patching("gen/a.ts")).toMatch(/"deny".*\(generated\)/);
  expect(patching(ws.path("gen/a.ts"))).toBe("");
  // Codex's hooks can't ask.
  expect(patching(ws.path(STANDING))).toMatch(/"deny".*Only the user can allow it/);
});

test("a person lets one call pass, in the chat or a terminal, and an agent can't", async () => {
  const { ws, shell, claude } = await guarded([PNPM_ONLY]);
  const decision = async (command) => (await shell(command)).permission;
  expect(await ws.darwin("allow")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("No guard has stopped"),
  });
  expect((await claude.say("darwin allow")).blocked).toContain("nothing was allowed");

  await shell("npm ci");
  expect(await decision("darwin allow")).toBe("ask");
  await claude.fire("UserPromptSubmit", { prompt: "darwin allow", source: "cron" });
  expect(await decision("npm ci")).toBe("deny");
  expect(await claude.say("darwin allow")).toMatchObject({
    blocked: undefined,
    context: expect.stringContaining("npm ci"),
  });
  expect([await decision("npm publish"), await decision("npm ci"), await decision("npm ci")]).toEqual([
    "deny",
    undefined,
    "deny",
  ]);

  const [, id] = /darwin allow (\w+)/.exec((await shell("npm publish")).reason);
  expect(await ws.json("allow", id)).toEqual({ id, call: "npm publish" });
  expect((await shell("npm publish", { cwd: ws.path("other") })).permission).toBe("deny");
  expect(await decision("npm publish")).toBeUndefined();
  await ws.darwin("allow", id);
  ws.at(new Date(Date.parse(ws.env.DARWIN_NOW) + 61 * 60_000).toISOString());
  expect(await decision("npm publish")).toBe("deny");
});

test("an agent's edit to a checklist is put to the person", async () => {
  const { shell, write } = await guarded([], {
    "skills/my.desk/SKILL.md": SKILL_TEXT,
    "skills/my.desk/checklist.json": checklist(),
  });
  const asked = [
    await write(STANDING),
    await write(".claude/skills/deploy/checklist.json"),
    await write("plugins/shop/skills/ledger/checklist.json"),
    await shell(`jq '.assertions = []' ${STANDING} > /tmp/c && mv /tmp/c ${STANDING}`),
    await shell("rm -r .agents"),
    await shell("git checkout HEAD~1 -- .agents"),
    await shell("rm -r skills/my.desk"),
    await shell("rm -r skills"),
  ];
  expect(asked.map(({ permission }) => permission)).toEqual(Array(8).fill("ask"));
  const passed = [
    await shell(`cat ${STANDING}`),
    await write("docs/checklist.json"),
    await shell("echo agents > $OUT; touch skills/my.desk/notes.md"),
  ];
  expect(passed).toEqual([{}, {}, {}]);
});

test("at the end of a turn the agent is sent back, at most twice, and only for what that turn left undone", async () => {
  const { claude, shell, write } = await guarded([TESTED, block("no_apology", "not-icontains", "sorry")]);
  await claude.say("Fix the cart.");
  await write("cart.ts");
  expect((await claude.reply("Sorry, done.")).blocked).toMatch(
    /Run the tests before you finish.*\n.*not contain "sorry"/,
  );
  await shell("make test", { fails: true });
  expect((await claude.reply("It fails.")).blocked).toMatch(/\(tested\)\n[^-]/);
  expect(await claude.reply("I give up.")).toMatchObject({
    blocked: undefined,
    news: expect.stringContaining("still breaks the guard tested"),
  });

  await claude.say("What is the time?");
  expect((await claude.reply("Noon.")).blocked).toBeUndefined();

  await claude.say("Try again.");
  await write("cart.ts");
  expect((await claude.reply("Mended.")).blocked).toContain("(tested)");
  await shell("make test");
  expect((await claude.reply("Mended and tested.")).blocked).toBeUndefined();

  const endsWith = async (command) => [await claude.say("Go on."), await shell(command), await claude.reply()].at(-1);
  expect((await endsWith("touch a.ts; make test | tail")).news).toContain("tested could not decide");
  expect((await endsWith("ls")).news ?? "").not.toContain("could not decide");
});

test("a skill's guards hold from when it is called or loaded until the person's next prompt, in that chat", async () => {
  const files = (home) => ({
    [`${home}/SKILL.md`]: SKILL_TEXT,
    [`${home}/checklist.json`]: checklist(PNPM_ONLY, block("status_first", "starts-with", "STATUS")),
  });
  const { claude, shell } = await guarded([], {
    ...files(".claude/skills/deploy"),
    ...files("plugins/shop/skills/ledger"),
  });
  const decision = async (session) => (await shell("npm ci", { session })).permission;
  await claude.say("/deploy the site");
  await claude.fire("UserPromptSubmit", { prompt: "A background task has ended.", source: "system" });
  expect([await decision("one"), await decision("two")]).toEqual(["deny", undefined]);
  expect((await claude.reply("Done.")).blocked).toContain("(status_first)");
  await claude.reply("STATUS: done");
  await claude.say("What is in $HOME?");
  expect(await decision("one")).toBeUndefined();
  await claude.attempt("Skill", { skill: "shop:ledger" });
  expect(await decision("one")).toBe("deny");
});

test("what a guard stopped is kept and shown without its secrets", async () => {
  const { ws, shell } = await guarded([PNPM_ONLY]);
  const token = `ghp_${"aB3dE6gH9".repeat(4)}`;
  const answer = await shell(`npm config set token ${token} ${"x".repeat(80)} ${token}`);
  await idle(ws);
  expect([answer.permission, JSON.stringify(answer).includes("aB3d"), holds(ws, "ghp_aB3")]).toEqual([
    "deny",
    false,
    false,
  ]);
});

test("a secret that a script passes on in a variable is neither kept nor shown", async () => {
  const { ws, shell } = await guarded([PNPM_ONLY]);
  const answers = [
    await shell("DB_PASSWORD=hunter2Xk9qLm; npx seed $DB_PASSWORD"),
    await shell("DB_PASSWORD=hunter2Xk9qLm; $SUDO npx seed $DB_PASSWORD"),
  ];
  expect(answers).toMatchObject([{ permission: "deny" }, { news: expect.stringContaining("could not decide") }]);
  expect([JSON.stringify(answers).includes("hunter2"), holds(ws, "hunter2")]).toEqual([false, false]);
});

test("with --corrections-only, none of a stopped call's words are kept, and it can still be allowed", async () => {
  const ws = workspace({ [STANDING]: checklist(PNPM_ONLY) });
  const claude = await claudeCode(ws, "--corrections-only");
  const decision = async () => (await claude.attempt("Bash", { command: "npm run Halden" })).permission;
  expect([await decision(), holds(ws, "Halden")]).toEqual(["deny", false]);
  expect([(await ws.json("allow")).call, await decision()]).toEqual([
    "the call that the guard pnpm_only stopped",
    undefined,
  ]);
});

test("doctor warns of a guard whose value is likely a slip", async () => {
  const values = [
    ["not-edits", "src/gen"],
    ["not-edits", "/src/gen/**"],
    ["not-runs", "npm, npx"],
    ["not-edits", ["src/gen/", "/etc/**"]],
  ];
  const ws = workspace({
    "src/gen/a.ts": "",
    [STANDING]: checklist(...values.map((each, index) => block(`g${index}`, ...each))),
  });
  const { findings } = await ws.json("doctor");
  expect(findings.flatMap(({ subject, mend }) => (subject === "guards" && mend) || [])).toEqual([
    'Did you mean "src/gen/**", the files in that folder?',
    'Did you mean "src/gen/**", from the project\'s root?',
    'Did you mean the list ["npm","npx"]?',
  ]);
});
