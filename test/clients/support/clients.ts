import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { BUILT_CLI, ROOT } from "../../support/built.js";
import { learned } from "../../support/hooks.js";
import { scratchFolder } from "../../support/workspace.js";
import { scriptedAgent } from "./scripted-agent.js";

export const PROGRAMS = resolve(ROOT, process.env.DARWIN_CLIENTS || "node_modules/.clients", "node_modules/.bin");
const TIME_LIMIT_MS = 120_000;

/** Runs a client in the workspace, with none of this process's variables. */
function start(ws, program, args, stdin = "ignore") {
  const options = { cwd: ws.root, env: ws.env, stdio: [stdin, "pipe", "pipe"], timeout: TIME_LIMIT_MS };
  return spawn(join(PROGRAMS, program), args, options);
}

/** Talks to the server that Codex's own screens use, which also hands over what they show of hooks. */
async function withCodexServer(ws, work) {
  const server = start(ws, "codex", ["app-server"], "pipe");
  const ended = once(server, "exit");
  server.stderr.resume();
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const heard = [];
  async function until(isIt) {
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`Codex ended after ${JSON.stringify(heard.at(-1))}`);
      heard.push(JSON.parse(value));
      if (isIt(heard.at(-1))) return heard.at(-1);
    }
  }
  async function call(method, params) {
    server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    const { result, error } = await until(({ id }) => id === method);
    expect(error).toBeUndefined();
    return result;
  }
  try {
    await call("initialize", { clientInfo: { name: "darwin-tests", version: "1" } });
    return await work({ call, until, heard });
  } finally {
    server.stdin.end();
    await ended;
  }
}

export async function runToEnd(ws, program, args) {
  const child = start(ws, program, args);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect(status, stderr).toBe(0);
  return stdout + stderr;
}

/**
 * Each `chat` is one chat of one prompt, and gives what the user was shown of hooks. `edit` gives the steps by which
 * the client's own tools replace one line of a file.
 */
export const CLIENTS = {
  "claude-code": {
    skills: ".claude/skills",
    callSkill: (name) => `/${name}`,
    edit: (path, before, after) => [
      { tool: "Read", input: { file_path: path } },
      { tool: "Edit", input: { file_path: path, old_string: before, new_string: after } },
    ],
    setUp(ws, url) {
      Object.assign(ws.env, {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_ERROR_REPORTING: "1",
        DISABLE_AUTOUPDATER: "1",
      });
    },
    review() {},
    chat: (ws, prompt) =>
      runToEnd(ws, "claude", [
        "-p",
        prompt,
        "--output-format=stream-json",
        "--verbose",
        "--allowedTools=Bash,Edit,CronCreate",
      ]),
  },
  codex: {
    skills: ".agents/skills",
    callSkill: (name) => `$${name}`,
    edit: (path, before, after) => [
      { patch: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch\n` },
    ],
    setUp(ws, url) {
      mkdirSync(join(ws.env.HOME, ".codex"));
      const config = `# Codex offers apply_patch only to a model whose name it knows. The script still answers.
model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
# Codex's sandbox can't start on every system, and only the script's own commands are run.
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features.plugins = false
model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }
projects.${JSON.stringify(ws.root)}.trust_level = "trusted"
`;
      writeFileSync(join(ws.env.HOME, ".codex/config.toml"), config);
    },
    /** What accepting them in /hooks records. */
    async review(ws) {
      const { data } = await withCodexServer(ws, ({ call }) => call("hooks/list", { cwds: [ws.root] }));
      expect(data).toMatchObject([{ warnings: [], errors: [] }]);
      for (const { key, currentHash } of data[0].hooks)
        appendFileSync(
          join(ws.env.HOME, ".codex/config.toml"),
          `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
        );
    },
    chat: (ws, prompt) =>
      withCodexServer(ws, async ({ call, until, heard }) => {
        const { thread } = await call("thread/start", { cwd: ws.root });
        await call("turn/start", { threadId: thread.id, input: [{ type: "text", text: prompt }] });
        await until(({ method, params }) => method === "turn/completed" && params.threadId === thread.id);
        return JSON.stringify(heard.filter(({ method }) => method === "hook/completed"));
      }),
  },
};

/** It has a suite of its own, which CI doesn't run. */
const GEMINI = {
  edit: (path, before, after) => [
    { tool: "replace", input: { file_path: path, instruction: "Edit it.", old_string: before, new_string: after } },
  ],
  setUp(ws, url) {
    Object.assign(ws.env, { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy", GEMINI_CLI_NO_RELAUNCH: "true" });
    mkdirSync(join(ws.env.HOME, ".gemini"));
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    };
    writeFileSync(join(ws.env.HOME, ".gemini/settings.json"), JSON.stringify(settings));
  },
  review: (ws) =>
    writeFileSync(join(ws.env.HOME, ".gemini/trustedFolders.json"), JSON.stringify({ [ws.root]: "TRUST_FOLDER" })),
  chat: (ws, prompt) => runToEnd(ws, "gemini", ["--model=scripted", "--approval-mode=yolo", "--prompt", prompt]),
};

export function clientNamed(name) {
  return { ...CLIENTS, gemini: GEMINI }[name];
}

/** Connects a real client to the workspace, with a scratch home and a scripted model. */
export async function connected(name, ws, { isReviewed = true } = {}) {
  const [client, agent, home] = [clientNamed(name), await scriptedAgent(), scratchFolder()];
  const command = `#!/bin/sh\nexec "${process.execPath}" "${BUILT_CLI}" "$@"\n`;
  mkdirSync(join(home, "bin"));
  writeFileSync(join(home, "bin/darwin"), command, { mode: 0o755 });
  Object.assign(ws.env, { HOME: home, PATH: `${home}/bin:${dirname(process.execPath)}:/usr/bin:/bin` });
  // A login shell would otherwise take the system's PATH.
  writeFileSync(join(home, ".profile"), `export PATH="${ws.env.PATH}"\n`);
  // The clients write the real time into their transcripts.
  delete ws.env.DARWIN_NOW;
  ws.git("init");
  client.setUp(ws, agent.url);
  expect(await ws.darwin("connect", name)).toMatchObject({ status: 0 });
  if (isReviewed) await client.review(ws);
  onTestFinished(() => learned(ws));
  return {
    darwin: join(home, "bin/darwin"),
    /** `sent` is all that the model was given, and `requests` is the same, call by call. */
    async chat(prompt, ...steps) {
      Object.assign(agent, { steps, requests: [] });
      const shown = await client.chat(ws, prompt);
      await learned(ws);
      expect(agent.steps).toEqual([]);
      return { shown, sent: agent.requests.join("\n"), requests: agent.requests };
    },
  };
}
