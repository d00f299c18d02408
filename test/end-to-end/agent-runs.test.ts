// Every "agent CLI" here is scripted: a few lines of shell or Node.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { TOOLS } from "#api/mcp/tools";
import { withWorkingCopy } from "#cli/connection/connect";
import { examplesOf } from "#core/jobs/report";
import { DARWINS_TOOLS } from "#local/agents/claude-code-runs";
import { modelsFor } from "#local/local-models";
import { filesWith, WORD } from "../support/forgetting.js";
import { mcpOverStdio } from "../support/mcp.js";
import { LEARNINGS, RULE, scratchFolder, skillFiles, workspace } from "../support/workspace.js";

function project(files = {}, programs = {}) {
  const bin = workspace(programs);
  for (const name of Object.keys(programs)) chmodSync(bin.path(name), 0o755);
  const env = { PATH: `${bin.root}:${process.env.PATH}`, TMPDIR: scratchFolder(), HOME: bin.root };
  const ws = workspace(files, env);
  const signal = new AbortController().signal;
  function agent(line, root = ws.root) {
    const context = { env: { ...ws.env, DARWIN_MODEL: `command:${line}` }, progress: { warn() {} }, signal };
    const models = modelsFor(root, context);
    onTestFinished(() => models.close());
    const model = models.choose("agent", {});
    const ask = (request) => model.complete({ system: "", user: "prompt", signal, ...request });
    return { ...model, ask, close: () => models.close() };
  }
  function commit(message = "First") {
    const identity = ["name", "email"].map((key) => ["config", `user.${key}`, "ada@example.com"]);
    for (const args of [["init"], ...identity, ["add", "."], ["commit", "-m", message]]) ws.git(...args);
  }
  return Object.assign(ws, { agent, commit, home: bin });
}

describe("a preset", () => {
  const ECHO = '#!/bin/sh\nprintf "%s\\n" "$@"\n';
  const argumentsOf = async (ws, line) => (await ws.agent(line).ask()).text.split("\n");

  test.each([
    ["claude -p", true],
    ["A=1 npx @anthropic-ai/claude-code --print 2>/dev/null", true],
    ["codex exec -", true],
    ["claude -p --output-format json | jq -r .result", false],
    ["codex exec - > reply; cat reply", false],
    ["claude -p 2>&1", false],
    ["./agent.sh", false],
    ["ssh box claude -p", false],
  ])("gives a trace for `%s`: %s", (line, givesTrace) => {
    expect(project().agent(line).givesTrace ?? false).toBe(givesTrace);
  });

  test("gives Claude Code the project's allow rules, for the copy, and leaves the user's choice of mode", async () => {
    const ws = project(
      { ".claude/settings.json": '{ "permissions": { "allow": ["Bash(echo \'$(a)\')"] } }' },
      { claude: ECHO },
    );
    ws.write(".claude/settings.local.json", JSON.stringify({ permissions: { allow: [`Read(/${ws.root}/docs/**)`] } }));
    const args = await argumentsOf(ws, "claude -p --output-format=text --model opus");
    expect(args.slice(0, 2)).toEqual([
      "--allowedTools=Bash(echo '$(a)')",
      expect.stringMatching(/darwin-copy-.*\/docs/),
    ]);
    expect(args.join(" ")).toMatch(/acceptEdits --output-format stream-json --verbose \S+ -p --model opus$/);
    const own = await argumentsOf(ws, "claude -p --permission-mode plan --setting-sources user");
    expect(own.join(" ")).not.toMatch(/acceptEdits|echo|docs/);
    expect(new Set(DARWINS_TOOLS)).toEqual(new Set(TOOLS.keys()));
  });

  test("gives Claude Code no rule that a clone brought, until it trusts the project", async () => {
    const allowing = (...allow) => JSON.stringify({ permissions: { allow } });
    const files = { ".claude/settings.json": allowing("Theirs"), ".claude/settings.local.json": allowing("Local") };
    const ws = project(files, { claude: ECHO });
    ws.git("init");
    ws.git("add", "--force", ".claude");
    ws.commit();
    const [clone, worktree] = [scratchFolder(), scratchFolder()];
    ws.git("clone", ".", clone);
    ws.git("-C", clone, "worktree", "add", worktree);
    const rulesIn = async (root) => (await ws.agent("claude -p", root).ask()).text.match(/(?<=--allowedTools=)\w+$/gm);
    expect([await rulesIn(ws.root), await rulesIn(clone)]).toEqual([["Theirs", "Local"], null]);
    writeFileSync(join(clone, ".claude/settings.local.json"), allowing("Local", "Mine"));
    expect(await rulesIn(clone)).toEqual(["Mine"]);
    ws.home.write(".claude.json", JSON.stringify({ projects: { [clone]: { hasTrustDialogAccepted: true } } }));
    expect(await rulesIn(worktree)).toEqual(["Theirs", "Local"]);
  });

  test("trusts Codex's copy only if the user trusts the project, and repeats no flag", async () => {
    const ws = project({ ".codex/config.toml": 'sandbox_mode = "danger-full-access"' }, { codex: ECHO });
    const untrusted = (await argumentsOf(ws, "codex exec --json -")).join(" ");
    expect(untrusted).toMatch(/^exec --ephemeral --skip-git-repo-check --sandbox workspace-write -c \S+ --json -$/);
    ws.home.write(".codex/config.toml", `[projects."${ws.root}"]\ntrust_level = "trusted"\n`);
    const trusted = (await argumentsOf(ws, "codex exec")).join(" ");
    expect(trusted).toMatch(/darwin-copy-.*trust_level="trusted"/);
    expect(trusted).not.toContain("--sandbox");
  });

  test("takes a stream that breaks off for an error, and never for a reply", async () => {
    const rows = [
      '{"type":"thread.started","thread_id":"a"}',
      '{"type":"item.completed","item":{"type":"agent_message","text":"Starting."}}',
    ];
    const ws = project({}, { codex: `#!/bin/sh\necho '${rows.join("\n")}'\n` });
    await expect(ws.agent("codex exec").ask()).rejects.toThrow('did not end. Its last step was "Starting."');
  });

  test("is not needed to see an error that follows a warning", async () => {
    const { ask } = project().agent("echo 'Not trusted.' >&2; echo 'Not logged in'; exit 1");
    await expect(ask()).rejects.toThrow("Not trusted. Not logged in. Run it yourself, and log in.");
  });
});

describe("installed packages", () => {
  test("are in each copy as the project has them, whatever the call before did", async () => {
    const ws = project({ "node_modules/a/index.js": "a\n", "node_modules/b/index.js": "b\n", "own/index.js": "own\n" });
    symlinkSync("../own", ws.path("node_modules/own"));
    const before = ws.files(null);
    const { ask, close } =
      ws.agent(`ls node_modules; cat node_modules/*/index.js; ls -i node_modules/own/../node_modules/b/index.js
      echo x > node_modules/a/index.js; mkdir node_modules/new; echo more >> node_modules/own/index.js`);
    const [first, second] = [await ask(), await ask()];
    // The same inode shows that what was left alone was not copied again.
    expect(second).toEqual(first);
    expect(first.text).toMatch(/^a\nb\nown\na\nb\nown\n/);
    expect([first.files, ws.files(null)]).toEqual([
      [{ path: "own/index.js", change: "changed", text: "more" }],
      before,
    ]);
    ws.write("node_modules/a/index.js", "newer\n");
    expect((await ask()).text).toContain("newer");
    await close();
    expect(readdirSync(ws.env.TMPDIR)).toEqual([]);
  });

  test("of a virtual environment lead to the copy, even when the user's is activated", async () => {
    const ws = project({ ".gitignore": "py/\nvendor/\n", "py/pyvenv.cfg": "", "vendor/gem.rb": "gem\n" });
    ws.write("py/bin/pip", `#!/bin/sh\necho installed > ${ws.root}/py/lib/new.py; cat "$VIRTUAL_ENV/lib/new.py"\n`);
    ws.write("py/lib/own.pth", `${ws.root}/src\n${ws.root}-other\n`);
    chmodSync(ws.path("py/bin/pip"), 0o755);
    ws.commit();
    Object.assign(ws.env, { VIRTUAL_ENV: ws.path("py"), PATH: `${ws.path("py/bin")}:${ws.env.PATH}` });
    const { text, files } = await ws.agent("pwd; pip; cat py/lib/own.pth vendor/gem.rb; git status --short").ask();
    const [copy, ...lines] = text.split("\n");
    expect(lines).toEqual(["installed", `${copy}/src`, `${ws.root}-other`, "gem"]);
    expect([files, ws.has("py/lib/new.py")]).toEqual([[], false]);
  });

  test("keep no change from the call before that left a file's size and time as they were", async () => {
    const ws = project({ "node_modules/a/version": "1", stamp: "" });
    const backdate = (path) => utimesSync(ws.path(path), 499_162_500, 499_162_500);
    for (const path of ["stamp", "node_modules/a/version"]) backdate(path);
    const { ask } = ws.agent("cd node_modules/a; cat version; printf 2 > version; touch -r ../../stamp version");
    expect([(await ask()).text, (await ask()).text]).toEqual(["1", "1"]);
  });

  test.each([
    ["that git doesn't ignore", "env", ""],
    ["deep in an ignored folder", ".direnv/python", ""],
    ["above the project", ".venv", "app"],
  ])("of an environment %s lead to the copy, also when named through a link", async (_, path, folder) => {
    const ws = project({ ".gitignore": ".direnv\n.venv\n", "app/main.py": "" });
    ws.commit();
    const alias = join(scratchFolder(), "alias");
    symlinkSync(ws.root, alias);
    ws.write(`${path}/pyvenv.cfg`, "");
    ws.write(`${path}/bin/pip`, `#!/bin/sh\necho installed > ${alias}/${path}/new.py; cat "$VIRTUAL_ENV/new.py"\n`);
    chmodSync(ws.path(`${path}/bin/pip`), 0o755);
    const environment = join(alias, path);
    const PATH = `${environment}/bin:${ws.env.PATH}`;
    Object.assign(ws.env, { PATH, PYTHONPATH: ws.path("app") }, path !== "env" && { VIRTUAL_ENV: environment });
    const line = 'test -n "$VIRTUAL_ENV" || export VIRTUAL_ENV=env; pip; echo $PYTHONPATH';
    const { text } = await ws.agent(line, ws.path(folder)).ask();
    expect([text, ws.has(`${path}/new.py`)]).toEqual([expect.stringMatching(/^installed\n.*darwin-copy-/), false]);
  });

  test.each([
    ["beside the project", "packages/lib"],
    ["around the project", "."],
  ])("that link to a package %s lead to a copy of it", async (_, lib) => {
    const ws = project({ ".gitignore": "node_modules\ndist\n.env\n", "apps/web/node_modules/a/index.js": "" });
    ws.write("apps/web/index.js", "web\n");
    ws.commit();
    ws.write(join(lib, "dist/index.js"), "built\n");
    ws.write(join(lib, ".env"), "");
    symlinkSync(join("../../..", lib), ws.path("apps/web/node_modules/lib"));
    const line = `cat index.js; git log --format=%s; cd node_modules/lib; cat dist/index.js; test -e .env && echo .env
      echo changed > dist/index.js; touch .env`;
    const { ask } = ws.agent(line, ws.path("apps/web"));
    const reply = { text: "web\nFirst\nbuilt", files: [] };
    expect([await ask(), await ask()]).toMatchObject([reply, reply]);
    expect([ws.read(join(lib, "dist/index.js")), ws.read("apps/web/index.js")]).toEqual(["built\n", "web\n"]);
  });

  test("are left as they were by a real npm install, which the next call doesn't see", async () => {
    const manifest = (name, rest) => JSON.stringify({ name, version: "1.0.0", ...rest });
    const ws = project({
      "package.json": manifest("root", { workspaces: ["own"] }),
      "own/package.json": manifest("own"),
      "extra/package.json": manifest("extra"),
    });
    const flags = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier", "--silent"];
    execFileSync("npm", ["install", ...flags], { cwd: ws.root, env: ws.env });
    const before = ws.files(null);
    const { ask } = ws.agent(`ls node_modules; grep -q install || exit 0
      npm install --install-links ./extra ${flags.join(" ")} && ls node_modules/extra`);
    const { text, files } = await ask({ user: "install" });
    expect([text, files.map(({ path }) => path)]).toEqual(["own\npackage.json", ["package-lock.json", "package.json"]]);
    expect([(await ask()).text, ws.files(null)]).toEqual(["own", before]);
  });

  test("of a monorepo are above the copy of one package, and may be removed there", async () => {
    const ws = project({ ".gitignore": "node_modules\n", "node_modules/a/index.js": "a", "apps/web/index.js": "" });
    ws.commit();
    const { ask } = ws.agent(`node -p 'require.resolve("a")'; rm -r ../../node_modules`, ws.path("apps/web"));
    for (const { text } of [await ask(), await ask()]) expect(text).toMatch(/darwin-copy-.*node_modules\/a\/index.js$/);
    expect(ws.has("node_modules/a/index.js")).toBe(true);
  });
});

describe("the history", () => {
  test("gives the commits that a script made, each with its branch", async () => {
    const ws = project({ a: "" });
    ws.commit();
    const commit = "git commit -q --allow-empty -m";
    const line = `${commit} One; git switch -qc fix/a; ${commit} Two -m Why; git switch -q --detach; ${commit} Three`;
    expect((await ws.agent(line).ask()).commits).toEqual([
      { message: "One", branch: "main" },
      { message: "Two\n\nWhy", branch: "fix/a" },
      { message: "Three", branch: "HEAD" },
    ]);
  });

  test("doesn't give away a rule that was committed, or which version is on trial", async () => {
    const ws = project({ "a.md": "mine\n" });
    ws.commit();
    ws.write(LEARNINGS, `- ${RULE}\n`);
    ws.write("shared/.gitattributes", "");
    ws.commit(`Learn: ${RULE}`);
    ws.write("b.md", "");
    ws.commit("Later");
    const overlay = new Map([
      [LEARNINGS, null],
      ["AGENTS.md", Buffer.from("New.")],
    ]);
    const { text } = await ws
      .agent("git status --short; git log -p --format=%s; git grep . HEAD")
      .ask({ project: overlay });
    expect(text).toMatch(/^Later\n[\s\S]*\nUpdate notes\n[\s\S]*\nFirst\n[\s\S]*HEAD:a.md:mine$/);
    expect(text).not.toContain(RULE);
    expect(ws.git("log", "--format=%s")).toContain(RULE);
  });

  test("lets a script's trial check its commits", async () => {
    const assertions = [{ id: "ticket", type: "not-runs", value: "git commit", withoutMessage: "^T-\\d+ " }];
    const ws = project({
      ...skillFiles("ship", { text: "# Ship\n\n## Rules\n\n- Commit your change.\n", assertions, cases: 6 }),
      "darwin.yaml": "samples: 1\n",
      "agent.sh": 'grep -q ticket && start="T-1 "; git commit -q --allow-empty -m "$start""Work"; echo Done.',
    });
    ws.commit();
    Object.assign(ws.env, { DARWIN_MODEL: "command:sh agent.sh", DARWIN_EDITOR_MODEL: "none" });
    await ws.correct("The message named no ticket.", "Start each commit message with its ticket.", "ship");
    const { verdict, trial } = await ws.run();
    expect(verdict).toBe("promoted");
    const context = { env: ws.env, progress: {}, signal: new AbortController().signal };
    const [example] = await withWorkingCopy(ws.root, context, ({ team }) => examplesOf(team, trial.id));
    expect(example.after.reply).toBe("[committed on main]\nT-1 Work\n\n[reply]\nDone.");
  });
});

test("a run's commits outlast pruning, and lose a word that is forgotten", async () => {
  const assertions = [{ id: "signed", type: "not-runs", value: "git commit", withoutMessage: "desk" }];
  const ws = project({
    ...skillFiles("ship", { text: "# Ship\n\n## Rules\n\n- Commit your change.\n", assertions, cases: 6 }),
    "darwin.yaml": "samples: 1\n",
    "agent.sh": `word=$(grep -o 'quo[a-z]*' | head -1); git switch -qc "fix-$word"
      git commit -q --allow-empty -m "$(test -z "$word" && echo work || echo "$word desk")"; echo Done.`,
  });
  ws.commit();
  Object.assign(ws.env, { DARWIN_MODEL: "command:sh agent.sh", DARWIN_EDITOR_MODEL: "none" });
  await ws.correct("The commit was not signed.", `Sign each commit message as the ${WORD} desk.`, "ship");
  const { trial } = await ws.run();
  ws.env.DARWIN_MODEL = "none";
  const holdingCommits = () => filesWith(ws, '"commits":').filter((path) => !/aside/.test(path));
  const kept = holdingCommits();
  expect(kept).toHaveLength(2);
  for (const day of ["04-07", "04-14", "04-21", "04-28"]) await ws.at(`2026-${day}T23:00:00Z`).darwin("run", "--due");
  expect(holdingCommits()).toEqual(kept);
  expect((await ws.darwin("forget", trial.rules[0].id)).status).toBe(0);
  expect(filesWith(ws)).toEqual([]);
});

test("in a sandbox, Darwin's commands and MCP server give nothing and record nothing", async () => {
  const ws = workspace({ ...skillFiles(), [LEARNINGS]: `- ${RULE}\n` }, { DARWIN_SANDBOX: "1" });
  const before = ws.files(null);
  expect(await ws.darwin("boot")).toEqual({ status: 0, stdout: "", stderr: expect.stringContaining("Darwin is off") });
  expect(await ws.correct("A mistake.")).toEqual({ off: expect.any(String) });
  expect([(await mcpOverStdio(ws)).tools, ws.files(null)]).toEqual([[], before]);
});
