// Every "agent CLI" here is scripted: a few lines of shell or Node.
import { spawn, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  BoundaryError,
  InterruptedError,
  ModelReplyError,
  ModelThrottledError,
  ModelUnavailableError,
} from "#core/base";
import { modelsFor } from "#local/local-models";
import { ModelCatalogue } from "#models/catalogue";
import { FUNCTION_OPTIONS } from "../../scripts/function-options.js";
import { ROOT } from "../support/built.js";
import { hostedScout } from "../support/hosted.js";
import { CITATION } from "../support/scripted-model.js";
import { CHECKLIST, git, RULE, SKILL, scratchFolder, skillFiles, workspace } from "../support/workspace.js";

const SECRET = `ghp_${"A1".repeat(18)}`;

/** A workspace whose copies go in a folder of their own. Scripts leave what they saw in $NOTES. */
function project(files = {}, env = {}) {
  const [copies, notes] = [scratchFolder(), scratchFolder()];
  const ws = workspace(files, { PATH: process.env.PATH, TMPDIR: copies, NOTES: notes, DARWIN_MODEL: "", ...env });
  const warnings = [];
  const signal = new AbortController().signal;
  const models = (variables, root = ws.root) =>
    modelsFor(root, { env: { ...ws.env, ...variables }, progress: { warn: (text) => warnings.push(text) }, signal });
  const agent = (line, root) => {
    const model = models({ DARWIN_MODEL: `command:${line}` }, root).choose("agent", {});
    return (request) => model.complete({ system: "skill", user: "prompt", maxTokens: 9, signal, ...request });
  };
  return Object.assign(ws, {
    warnings,
    models,
    agent,
    ask: (line, request) => agent(line)(request),
    copies: () => readdirSync(copies),
    noted: (name) => (existsSync(join(notes, name)) ? readFileSync(join(notes, name), "utf8").trim().split("\n") : []),
    commit() {
      for (const args of [["init"], ["add", "."], ["commit", "-m", "First"]]) ws.git(...args);
    },
  });
}

/** A process that has ended but is not yet reaped counts as dead. */
function isAlive(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString().trim());
}

async function failure(call, kind) {
  const error = await call.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  return error.message;
}

const overlay = (files) => new Map(Object.entries(files).map(([path, text]) => [path, text && Buffer.from(text)]));
const BACKGROUND = 'sleep 60 & echo $! >> "$NOTES/pids"';

describe("a call", () => {
  test("gets users' text on standard input alone, and its reply loses its colours", async () => {
    const ws = project({ "agent.sh": "#!/bin/sh\nprintf '\\033[31m'; cat; printf '\\033[0m\\n'; echo noise >&2\n" });
    chmodSync(ws.path("agent.sh"), 0o755);
    const user = '$(echo run) `echo run` "é"';
    expect(await ws.ask("./agent.sh", { user })).toMatchObject({ text: `skill\n\n${user}`, files: [] });
    expect(await ws.ask("echo deaf", { user: "x".repeat(2e6) })).toMatchObject({ text: "deaf", incomplete: null });
    expect(ws.models({ DARWIN_MODEL: `command:KEY=${SECRET} agent` }).choose("judge", {})).toMatchObject({
      name: "command:KEY=[REDACTED] agent",
      hasTools: true,
      deterministic: false,
      concurrency: 2,
    });
  });

  test("of the editor or the judge runs the same command, each in a copy of its own", async () => {
    const ws = project({ "notes.md": "" });
    const models = ws.models({ DARWIN_MODEL: "command:echo once >> notes.md; cat notes.md" });
    const request = { system: "", user: "", signal: new AbortController().signal };
    const replies = await Promise.all(["editor", "judge"].map((role) => models.choose(role, {}).complete(request)));
    expect([replies.map(({ text }) => text), ws.read("notes.md")]).toEqual([["once", "once"], ""]);
  });

  test("has no variable that leads back to the folder or the team", async () => {
    const ws = project({}, { DARWIN_URL: "http://127.0.0.1:9", DARWIN_API_KEY: "key", CLAUDECODE: "1", OWN: "kept" });
    for (const name of ["PWD", "OLDPWD", "INIT_CWD", "CLAUDE_PROJECT_DIR", "GIT_DIR", "GIT_WORK_TREE"])
      ws.env[name] = ws.root;
    const { text } = await ws.ask("env");
    expect(text).not.toContain(ws.root);
    expect(text).not.toMatch(/^(?:DARWIN_(?:URL|API_KEY|MODEL)|CLAUDECODE)=/m);
    expect(text.split("\n")).toEqual(expect.arrayContaining(["DARWIN_HOOKS=off", "OWN=kept"]));
  });

  test.each([
    [`echo "broke with ${SECRET}" >&2; exit 3`, ModelReplyError, /status 3: broke with \[REDACTED\]$/],
    ["seq 5000; exit 1", ModelReplyError, /status 1: ….{380,400} 5000$/],
    ["kill -KILL $$", ModelReplyError, /was ended by SIGKILL/],
    ["exec yes", ModelReplyError, /over 1 MB/],
    ["no-such-agent -p", ModelUnavailableError, /status 127.*Install it/],
    ["./notes.md", ModelUnavailableError, /status 126.*chmod/],
    ["echo 'Please run /login'; exit 1", ModelUnavailableError, /and log in/],
    ["echo 'Rate limit reached'; exit 1", ModelThrottledError, /status 1/],
    ["echo 'Usage limit reached'; exit 1", ModelUnavailableError, /used up its quota/],
  ])("of `%s` is reported", async (line, kind, message) => {
    const ws = project({ "notes.md": "text" });
    expect(await failure(ws.ask(line), kind)).toMatch(message);
    expect(ws.copies()).toEqual([]);
  });
});

describe("no process is left", () => {
  test("by a hang, even one that ignores TERM or has a group of its own", async () => {
    const ws = project({
      "agent.cjs": `const { pid } = require("child_process").spawn("sleep", ["60"], { detached: true });
        require("fs").appendFileSync(process.env.NOTES + "/pids", pid + "\\n" + process.pid + "\\n");`,
    });
    const call = ws.ask(`trap '' TERM; (${BACKGROUND}; wait) & echo waiting >&2; node agent.cjs`, { seconds: 1.5 });
    expect(await failure(call, ModelReplyError)).toMatch(/time limit of 1.5 s.*: waiting/);
    expect(ws.noted("pids").map(isAlive)).toEqual([false, false, false]);
    expect(ws.copies()).toEqual([]);
  });

  test("by a command that exits while its child holds the pipes", async () => {
    const ws = project();
    expect(await ws.ask(`${BACKGROUND}; echo done`)).toMatchObject({ text: "done" });
    expect(ws.noted("pids").map(isAlive)).toEqual([false]);
  });

  test("by Ctrl-C", async () => {
    const [ws, interrupt] = [project(), new AbortController()];
    const call = ws.ask('echo $$ >> "$NOTES/pids"; exec sleep 60', { signal: interrupt.signal });
    await expect.poll(() => ws.noted("pids"), { timeout: 10_000 }).toHaveLength(1);
    interrupt.abort();
    await failure(call, InterruptedError);
    expect([ws.noted("pids").map(isAlive), ws.copies()]).toEqual([[false], []]);
  });

  test("when Darwin itself is killed", async () => {
    const ws = project();
    const outfile = join(scratchFolder(), "caller.mjs");
    const contents = `import { commandModel } from "#local/command/command-model";
      const { signal } = new AbortController();
      await commandModel(${JSON.stringify(`${BACKGROUND}; wait`)}, ".", { env: process.env }).complete({ signal });`;
    const { build } = await import("esbuild");
    await build({ ...FUNCTION_OPTIONS, splitting: false, stdin: { contents, resolveDir: ROOT }, outfile });
    const darwin = spawn(process.execPath, [outfile], { cwd: ws.root, env: ws.env, stdio: "inherit" });
    try {
      await expect.poll(() => ws.noted("pids"), { timeout: 10_000 }).toHaveLength(1);
    } finally {
      darwin.kill("SIGKILL");
    }
    await expect.poll(() => [ws.noted("pids").map(isAlive), ws.copies()], { timeout: 10_000 }).toEqual([[false], []]);
  });
});

describe("the copy", () => {
  test("takes the writes and deletes, which are reported, and the user's folder is unchanged", async () => {
    const ws = project({ "a.md": "one\ntwo\n", "gone/b.md": "b", "same.md": "s", "size.md": "old", [SKILL]: "real\n" });
    const before = ws.files(null);
    const { files } = await ws.ask(
      `printf 'one\\nnew\\ntwo\\n' > a.md; printf new > size.md; rm -r gone; touch same.md; echo more >> ${SKILL}
      printf 'abc\\0d' > data.bin; echo ${SECRET} > key.md; mkfifo pipe; echo x > .env
      mkdir dist locked; echo x > dist/out.js; echo kept > locked/file; chmod -R a-w locked`,
      { project: overlay({ [SKILL]: "under test\n", "input.csv": "1,2" }) },
    );
    expect(files.map(Object.values)).toEqual([
      ["a.md", "changed", "new"],
      ["data.bin", "created", ""],
      ["gone/b.md", "deleted", ""],
      ["key.md", "created", "[REDACTED]"],
      ["locked/file", "created", "kept"],
      ["pipe", "created", ""],
      ["size.md", "changed", "new"],
      [SKILL, "changed", "more"],
    ]);
    expect([ws.files(null), ws.copies()]).toEqual([before, []]);
  });

  test("bounds what it reports, and refuses a project that is too large", async () => {
    const ws = project({ "video.mp4": "" });
    const { files } = await ws.ask(
      "for n in 1 2 3 4 5; do seq 20000 > a$n; done; for n in $(seq 120); do : > b$n; done",
    );
    expect(files).toHaveLength(100);
    expect(files.slice(0, 5).map(({ text }) => Math.round(text.length / 1000))).toEqual([50, 50, 50, 50, 0]);
    expect(ws.warnings).toEqual([expect.stringContaining("over 100 files")]);
    truncateSync(ws.path("video.mp4"), 1_000_000_001);
    expect(await failure(ws.ask("true"), ModelUnavailableError)).toContain("the limit is 1 GB");
    ws.env.TMPDIR = ws.root;
    expect(await failure(ws.ask("true"), ModelUnavailableError)).toContain("Set TMPDIR");
  });

  test("has no link that leads out of it, and none is followed", async () => {
    const outside = workspace({ "file.md": "outside" });
    const ws = project({ "docs/real.md": "real\n", ".env": "private" }, { OUTSIDE: outside.root });
    const links = { absolute: ws.path("docs"), away: outside.root, up: "..", env: ".env", broken: outside.path("new") };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, ws.path(name));
    const { text, files } = await ws.ask(
      'ls -A; cat docs/*; echo x >> absolute/real.md; ln -s "$OUTSIDE" folder; ln -s "$OUTSIDE/file.md" file',
      { project: overlay({ "absolute/real.md": "laid over\n", "away/file.md": "inside", "up/x": null }) },
    );
    expect(text.split("\n")).toEqual(["absolute", "away", "docs", "laid over"]);
    expect(files.map(Object.values)).toEqual([
      ["docs/real.md", "changed", "x"],
      ["file", "created", ""],
      ["folder", "created", ""],
    ]);
    const swapped = await ws.ask('copy=$PWD; cd ..; mv "$copy" moved; ln -s "$OUTSIDE" "$copy"');
    expect(swapped.files.map(({ change }) => change)).toEqual(["deleted", "deleted"]);
    for (const path of ["../escape", outside.path("file.md"), ".git/config"])
      await failure(ws.ask("true", { project: overlay({ [path]: "x" }) }), BoundaryError);
    expect([ws.read("docs/real.md"), outside.files(), ws.copies()]).toEqual(["real\n", { "file.md": "outside" }, []]);
  });

  test("leaves out what is private, taken out or ignored, but for what the agent needs", async () => {
    const ws = project({
      ...skillFiles(),
      ".gitignore": "*.log\ncache/\n.claude/\nskills/\nmine/\n",
      ".claude/settings.local.json": "{}",
      ".darwin/store": "x",
      ".env": "x",
      "cache/big": "x",
      "mine/agent.sh": "find . -name .git -prune -o -type f -print",
      "mine/other": "x",
      "src/debug.log": "x",
    });
    ws.commit();
    ws.write("src/untracked.md", "x");
    const evals = SKILL.replace("SKILL.md", "evals");
    const taken = overlay({ [`${evals}/input.md`]: "x", [evals]: null, [CHECKLIST]: null });
    const { text } = await ws.ask("sh ./mine/agent.sh", { project: taken });
    expect(text.replaceAll("./", "").split("\n").sort()).toEqual([
      ".claude/settings.local.json",
      ".gitignore",
      "mine/agent.sh",
      SKILL,
      `${evals}/input.md`,
      "src/untracked.md",
    ]);
  });

  test.each(["repository", "worktree"])("of a folder in a %s has a git history of its own", async (kind) => {
    const inApp = { [SKILL]: "real", [CHECKLIST]: "{}", ".env": "x", "a.md": "a", "b.md": "b", "c.md": "c" };
    const ws = project({ "other.md": "x" });
    for (const [path, text] of Object.entries(inApp)) ws.write(`app/${path}`, text);
    ws.commit();
    ws.git("tag", "v1");
    ws.git("gc");
    ws.git("remote", "add", "origin", ws.root);
    const top = kind === "worktree" ? join(scratchFolder(), "tree") : ws.root;
    ws.git(...(kind === "worktree" ? ["worktree", "add", "-b", "topic", top] : ["checkout", "-b", "topic"]));
    spawnSync("sh", ["-c", "echo 1 >> a.md; git add a.md; echo 2 >> b.md; rm c.md"], { cwd: join(top, "app") });
    ws.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    chmodSync(ws.path(".git/hooks/pre-commit"), 0o755);
    ws.env.GIT_DIR = ws.path(".git");
    const state = () => Object.entries(ws.files(null)).map((file) => [...file, statSync(ws.path(file[0])).mtimeMs]);
    const before = state();

    const { text, files } = await ws.agent(
      `set -e; git status --porcelain; git remote; git branch --show-current; git log --format=%s v1
      grep -rl ${ws.root} ../.git || true; git -c user.name=a -c user.email=a@example.com commit -qam Second
      git tag -d v1 > /dev/null; git gc -q --prune=now; git fsck; git log --format=%s`,
      join(top, "app"),
    )({ project: overlay({ [SKILL]: "under test", [CHECKLIST]: null }) });
    expect(text.split("\n")).toEqual([
      "M  app/a.md",
      " M app/b.md",
      " D app/c.md",
      "topic",
      "First",
      "Second",
      "First",
    ]);
    expect([files, state()]).toEqual([[], before]);
  });

  test("is made of a repository with no commit, a detached head, or one that ignores the project", async () => {
    const ws = project({ ".gitignore": "own/\n", "own/a.md": "a" });
    ws.git("init");
    expect((await ws.ask("git status --porcelain")).text).toBe("?? .gitignore");
    ws.commit();
    git(ws.root, "checkout", "--detach");
    expect((await ws.ask("git log --format=%s")).text).toBe("First");
    expect((await ws.agent("ls; git log || echo no git", ws.path("own"))()).text).toBe("a.md\nno git");
  });
});

describe("the loop", () => {
  const AGENT = `echo call >> "$NOTES/calls"; rm -f README.md
    if grep -qF '[Source:'; then echo 'The project has 180K stars ${CITATION}.'; else echo 'The project has 180K stars.'; fi`;

  async function corrected(files, env) {
    const ws = project({ ...skillFiles(undefined, { cases: 8 }), "README.md": "Mine.", ...files }, env);
    await ws.correct("The star count had no source.");
    return ws;
  }

  test("runs a command from darwin.yaml only once that very command is trusted", async () => {
    const ws = await corrected({ "agent.sh": AGENT, "darwin.yaml": "samples: 1\nmodel: command:sh agent.sh\n" });
    expect((await ws.run()).reason).toMatch(/command:sh agent\.sh.*darwin trust/);
    expect(ws.noted("calls")).toEqual([]);
    expect((await ws.darwin("trust")).stdout).toContain("\n  command:sh agent.sh\n");
    // Two calls try to screen the correction, and sixteen test the edit.
    expect(await ws.run()).toMatchObject({ verdict: "promoted", modelCalls: 2 + 16 });
    expect(ws.read(SKILL)).toContain(RULE);
    expect([ws.read("README.md"), ws.copies()]).toEqual(["Mine.", []]);
    await failure(ws.models().choose("agent", { model: "command:sh agent.sh; true" }).ready(), ModelUnavailableError);
  });

  test.each([
    ["agent", "editor"],
    ["editor", "agent"],
  ])("needs no trust for a variable, which lends none to the file (%s first)", async (...roles) => {
    const models = project().models({ DARWIN_MODEL: "command:true" });
    const chosen = Object.fromEntries(
      roles.map((role) => [role, models.choose(role, { editorModel: "command:true" })]),
    );
    await chosen.agent.ready();
    expect(await failure(chosen.editor.complete({}), ModelUnavailableError)).toContain("darwin trust");
  });

  test("gives up early on a command that fails, and says why", async () => {
    const ws = await corrected({}, { DARWIN_MODEL: 'command:echo x >> "$NOTES/calls"; rm -r skills; cat missing' });
    const before = ws.read(SKILL);
    expect(await ws.run()).toMatchObject({
      verdict: "failed",
      reason: expect.stringMatching(/status 1: cat: missing/),
    });
    // Two calls try to screen the correction as it is recorded, and two more in the run.
    expect(ws.noted("calls").length - 4).toBeLessThan(8);
    expect(ws.read(SKILL)).toBe(before);
  });
});

describe("a service", () => {
  test.each(["DARWIN_MODEL", "DARWIN_JUDGE_MODEL", "DARWIN_TEAM_MODELS"])(
    "won't start with one in %s",
    async (name) => {
      const ws = project({}, { [name]: "command:true" });
      expect(await ws.darwin("serve", "--port", "0", "--data", "data")).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(`${name} is "command:true", and a service never runs a command`),
      });
      expect(ws.has("data")).toBe(false);
    },
  );

  test("runs none that a team names", async () => {
    const mark = join(scratchFolder(), "ran");
    const { team } = await hostedScout({ DARWIN_MODEL: "", HF_HUB_OFFLINE: "1" });
    await team.push({ "darwin.yaml": `model: command:touch ${mark}\n` });
    await team.correct("The star count had no source.");
    expect(JSON.stringify(await team.run("run"))).toContain("a service never runs a command");
    expect((await team.call("PATCH", "", { model: `command:touch ${mark}` })).status).toBe(400);
    expect(existsSync(mark)).toBe(false);
  });

  test("on AWS neither offers nor runs one that a variable names", () => {
    const models = new ModelCatalogue({ env: { DARWIN_MODEL: "command:true" }, secrets: {}, defaultModel: "none" });
    expect(models.offered).toEqual(["none"]);
    expect(() => models.forTeam({}).choose("agent", {})).toThrow("a service never runs a command");
  });
});
