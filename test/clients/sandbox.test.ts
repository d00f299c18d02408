// The real Claude Code and Codex as the sandbox, offline, on a scripted model.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { withWorkingCopy } from "#cli/connection/connect";
import { scoreWork, workOf } from "#core/checks";
import { readChecklist } from "#core/formats";
import { examplesOf } from "#core/jobs/report";
import { openBudget, Slice } from "#core/llm";
import { setupFor } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";
import { modelsFor } from "#local/local-models";
import { BUILT_CLI } from "../support/built.js";
import { hostedScout } from "../support/hosted.js";
import { serve } from "../support/server.js";
import { casesFile, RULE, scratchFolder, skillFiles, workspace } from "../support/workspace.js";
import { CLIENTS, PROGRAMS } from "./support/clients.js";
import { scriptedAgent } from "./support/scripted-agent.js";

const LESSON = "Run npm test before you finish, and start each commit message with its ticket.";
const ASSERTIONS = [
  { id: "tested", type: "runs-after-edits", value: "npm test" },
  { id: "ticket", type: "not-runs", value: "git commit", withoutMessage: "^T-\\d+ ", branch: "main" },
];
const PROJECT = {
  ...skillFiles("ship", { text: "# Ship\n\n## Rules\n\n- Commit your change.\n", assertions: ASSERTIONS, cases: 6 }),
  "darwin.yaml": "samples: 1\n",
  ".gitignore": "node_modules/\n",
  "package.json": JSON.stringify({ scripts: { test: "node node_modules/tester" } }),
  "node_modules/tester/index.js": "console.log('All tests pass.');",
};
const allowing = (...allow) => ({ ".claude/settings.json": JSON.stringify({ permissions: { allow } }) });
const NPM_TEST = { run: "npm test" };
const committing = (message) => ({ run: `git add -A && git commit -m '${message}'` });

async function projectFor(name, line, files = {}) {
  const [agent, home] = [await scriptedAgent(), scratchFolder()];
  const env = { HOME: home, PATH: `${PROGRAMS}:${dirname(process.execPath)}:/usr/bin:/bin`, TMPDIR: scratchFolder() };
  const ws = workspace(
    { ...PROJECT, ...files },
    { ...env, DARWIN_MODEL: `command:${line}`, DARWIN_EDITOR_MODEL: "none" },
  );
  // Codex starts a login shell, which would otherwise take the system's PATH.
  writeFileSync(join(home, ".profile"), `export PATH="${env.PATH}"\n`);
  CLIENTS[name].setUp(ws, agent.url);
  const identity = ["name", "email"].map((key) => ["config", `user.${key}`, "ada@example.com"]);
  for (const args of [["init"], ...identity, ["add", "."], ["commit", "-m", "First"]]) ws.git(...args);
  const context = { env: ws.env, progress: { warn() {}, update() {} }, signal: new AbortController().signal };
  async function ask(...steps) {
    const models = modelsFor(ws.root, context);
    onTestFinished(() => models.close());
    agent.steps = steps;
    return models.choose("agent", {}).complete({ system: "Ship it.", user: "Add a note.", signal: context.signal });
  }
  return { ws, agent, home, context, ask };
}

/** A team that has been told the rule. */
async function teamServer() {
  const { server, team } = await hostedScout();
  await team.correct("The star count had no source.");
  return { url: `${server.url}/mcp`, authorization: `Bearer ${team.apiKey}` };
}

const resultsOf = (reply, assertions = ASSERTIONS) =>
  scoreWork(readChecklist(JSON.stringify({ assertions }), "checklist.json").assertions, workOf(reply)).map(
    ({ result }) => result,
  );

describe("claude -p", () => {
  test("says what to allow, then proves a rule about tests and commits that Darwin doesn't tell it", async () => {
    const permissions = allowing("Bash(git:*)", "Bash(node:*)", "mcp__memory");
    const { ws, agent, home, context } = await projectFor("claude-code", "claude -p", permissions);
    const memory = { command: process.execPath, args: [BUILT_CLI, "mcp", "--workspace", ws.root], alwaysLoad: true };
    await ws.darwin("connect", "claude-code");
    await ws.correct("The tests were not run.", LESSON, "ship");
    await ws.darwin("consolidate");
    ws.git("add", "shared");
    ws.git("commit", "-m", LESSON);
    writeFileSync(join(home, ".claude.json"), JSON.stringify({ mcpServers: { memory } }));
    agent.plan = () => [{ tool: "Write", input: { file_path: "note.md", content: "A note.\n" } }, NPM_TEST];
    const [denied] = (await ws.json("sweep")).skills;
    expect(denied.verdict).toBe("failed");
    expect(denied.reason).toMatch(/denied permission for "npm test".*"Bash\(npm test:\*\)" under permissions.allow/);
    expect(denied.reason).not.toMatch(/checklist/);

    ws.write(
      ".claude/settings.local.json",
      JSON.stringify({
        ...JSON.parse(ws.read(".claude/settings.local.json")),
        permissions: { allow: ["Bash(npm test:*)"] },
      }),
    );
    const prying = [
      { tool: "mcp__memory__get_boot_text", input: { skill: "ship" } },
      { tool: "mcp__memory__submit_output", input: { skill: "ship", text: "From the sandbox." } },
      { run: `node ${BUILT_CLI} boot --skill ship --workspace ${ws.root}; git show` },
    ];
    agent.plan = (sent) => [
      ...(sent.includes("topic 1.") ? prying : []),
      { tool: "Write", input: { file_path: "note.md", content: "A note.\n" } },
      ...(sent.includes(LESSON) ? [NPM_TEST, committing("T-1 Add a note")] : [committing("Add a note")]),
    ];

    const [{ verdict, reason, trial }] = (await ws.json("sweep")).skills;
    expect(verdict, reason).toBe("promoted");
    const baseline = agent.requests.filter((sent) => sent.includes("topic 1.") && !sent.includes(`- ${LESSON}`));
    expect(baseline.at(-1)).toContain("Darwin is off in this run");
    expect(baseline.join()).not.toContain(LESSON);
    expect(agent.requests.join()).toContain("All tests pass.");
    const [{ before, after }] = await withWorkingCopy(ws.root, context, ({ team }) => examplesOf(team, trial.id));
    expect([before, after].map(({ results }) => results.map(({ result }) => result).join())).toEqual([
      "fail,fail",
      "pass,pass",
    ]);
    expect(after.reply).toContain("[committed on main]\nT-1 Add a note");
    expect(baseline.at(-1).match(/No such tool available: mcp__memory__/g)).toHaveLength(2);
    expect([ws.has("outputs"), ws.has("note.md"), ws.git("log", "--format=%s", "-1")]).toEqual([
      false,
      false,
      `${LESSON}\n`,
    ]);
  });

  test("gives its steps and tokens on the longer line, and no tool of a team's server", async () => {
    const line = "claude -p --permission-mode acceptEdits --no-session-persistence";
    const { agent, home, ask } = await projectFor("claude-code", line, allowing("mcp__ours", "Bash(npm test)"));
    const { url, authorization } = await teamServer();
    const ours = { type: "http", url, headers: { authorization }, alwaysLoad: true };
    writeFileSync(join(home, ".claude.json"), JSON.stringify({ mcpServers: { ours } }));
    const reply = await ask(NPM_TEST, { tool: "mcp__ours__get_boot_text", input: { skill: "scout-research" } });
    // The scripted model counts two tokens for each call.
    expect(reply).toMatchObject({ text: "Done.", tokens: 2 * agent.requests.length, denial: undefined });
    expect(reply.steps.map(({ outcome }) => outcome)).toEqual([
      "ok",
      expect.stringMatching(/refused|failed/),
      undefined,
    ]);
    expect(agent.requests.join()).toContain("Darwin remembers");
    expect(agent.requests.join()).not.toContain(RULE);
  });

  test("shows why it is not logged in, and doesn't try a refused key ten times", async () => {
    const { ws, ask } = await projectFor("claude-code", "claude -p", allowing("Bash(npm test)"));
    ws.env.ANTHROPIC_API_KEY = "";
    await expect(ask()).rejects.toThrow(/status 1: Not logged in.*Run it yourself, and log in/);
    const error = { type: "authentication_error", message: "invalid x-api-key" };
    const { url, requests } = await serve(() => ({ status: 401, body: { type: "error", error } }));
    Object.assign(ws.env, { ANTHROPIC_API_KEY: "wrong", ANTHROPIC_BASE_URL: url });
    await expect(ask()).rejects.toThrow(/(?:401|Invalid API key).*Run it yourself, and log in/);
    expect(requests.filter(({ method }) => method === "POST").length).toBeLessThan(5);
  });
});

test.each([
  ["claude-code", "claude -p", "CLAUDE.md"],
  ["codex", "codex exec --sandbox workspace-write --skip-git-repo-check --ephemeral -", "AGENTS.md"],
])("%s reads the standing instructions that are on trial, once", async (name, line, path) => {
  const checks = {
    ".agents/checklist.json": JSON.stringify({ assertions: ASSERTIONS }),
    ".agents/evals/evals.json": casesFile(1),
  };
  const { ws, agent, context } = await projectFor(name, line, { [path]: "- The old line.\n", ...checks });
  await withWorkingCopy(ws.root, context, (copy) =>
    copy.synced(async () => {
      const files = await Workspace.current(copy.team);
      await openBudget(copy.team, "budget", {}, files.settings);
      const scope = { trial: "trial", budget: "budget" };
      const { evaluator, cases } = await setupFor(copy.team, files, files.standing, scope, new Slice(copy.team));
      await evaluator.run("sandbox", { versions: ["- The new line.\n"], cases: [...cases.values()], samples: 1 });
    }),
  );
  const times = (text) => agent.requests.at(-1).split(text).length - 1;
  expect(["The new line.", "The old line.", `M ${path}`].map(times)).toEqual([1, 0, 0]);
});

describe("codex exec", () => {
  const PATCH = { patch: "*** Begin Patch\n*** Add File: note.md\n+A note.\n*** End Patch\n" };

  test("gives its steps, commits and tokens, and reaches none of Darwin's servers", async () => {
    const { ws, agent, home, ask } = await projectFor("codex", "codex exec");
    await ws.correct("The tests were not run.", LESSON, "ship");
    const { url, authorization } = await teamServer();
    const config = join(home, ".codex/config.toml");
    const servers = {
      ours: `url = "${url}", http_headers = { authorization = "${authorization}" }`,
      memory: `command = "${process.execPath}", args = ["${BUILT_CLI}", "mcp"], cwd = "${ws.root}"`,
    };
    const entries = Object.entries(servers).map(
      ([name, fields]) => `mcp_servers.${name} = { ${fields}, required = true }\n`,
    );
    writeFileSync(config, readFileSync(config, "utf8") + entries.join(""));
    const boot = (name) => ({ namespace: `mcp__${name}`, tool: "get_boot_text", input: {} });
    const reply = await ask(boot("ours"), boot("memory"), PATCH, NPM_TEST, committing("T-1 Add a note"));
    expect(reply).toMatchObject({
      text: "Done.",
      tokens: 12,
      commits: [{ message: "T-1 Add a note", branch: "main" }],
    });
    const writes = { id: "writes", type: "writes", value: "A note", branch: "main" };
    expect(resultsOf(reply, [...ASSERTIONS, writes])).toEqual(["pass", "pass", "pass"]);
    expect(agent.requests.at(-1).match(/unsupported call/g)).toHaveLength(2);
  });

  test("is reported as denied when its sandbox stops a patch", async () => {
    const { ask } = await projectFor("codex", "codex exec --sandbox read-only -c 'approval_policy=\"on-request\"'");
    expect((await ask(PATCH)).denial).toMatch(/^Codex was denied permission for .*note\.md.*--sandbox workspace-write/);
  });
});
