import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { readChatSettings } from "#local/settings/chat-settings";
import { SETTINGS } from "../support/hooks.js";
import { workspace } from "../support/workspace.js";

const EVENTS = ["PreToolUse", "SessionEnd", "SessionStart", "Stop", "SubagentStart", "UserPromptSubmit"];
const OWN = '{ "hooks": [{ "type": "command", "command": "say done" }] }';
const CONFIG = ".openclaw/openclaw.json";

/** Whether every character of `before` is still in `after`, in order. */
function keeps(after, before) {
  let at = 0;
  for (const char of after) if (char === before[at]) at++;
  return at === before.length;
}

test.each([
  ["claude-code", "."],
  ["codex", "apps/[web]"],
])("the hooks of %s in %s stay out of git", async (client, project) => {
  const ws = workspace({ [`${project}/README.md`]: "" }, { PATH: process.env.PATH });
  ws.git("init");
  for (const options of [[], ["--remove"], []]) await ws.json("connect", client, "--project", project, ...options);
  expect(ws.git("status", "--porcelain", "--untracked-files=all")).not.toContain(".json");
  expect(ws.read(".git/info/exclude").match(/\.json$/gm)).toHaveLength(1);
});

describe("Claude Code's settings", () => {
  test.each([
    ["nothing", ""],
    ["an empty object", "{}"],
    ["one line", `{"model":"opus","hooks":{"Stop":[${OWN}],"SessionStart":[]}}`],
    [
      "comments, tabs and CRLF",
      `\ufeff// mine\r\n{\r\n\t"hooks": {\r\n\t\t"Stop": [${OWN},], // last\r\n\t} // end\r\n}`,
    ],
  ])("that hold %s keep every byte, and come back exactly", async (_, before) => {
    const ws = workspace({ [SETTINGS]: before });
    expect(await ws.json("connect", "claude-code")).toEqual({
      tool: "claude-code",
      connected: true,
      changed: true,
      workspace: ws.root,
      settings: ws.path(SETTINGS),
      correctionsOnly: false,
      sharesTraces: false,
      trusted: [],
    });
    const [after, errors] = [ws.read(SETTINGS), []];
    const { hooks } = parse(after.replace("\ufeff", ""), errors, { allowTrailingComma: before.includes(",]") });
    expect([errors, Object.keys(hooks).sort(), keeps(after, before)]).toEqual([[], EVENTS, true]);
    expect(hooks.Stop).toHaveLength(before.includes(OWN) ? 2 : 1);
    expect(await ws.json("connect", "claude-code")).toMatchObject({ changed: false });
    expect(ws.read(SETTINGS)).toBe(after);
    await ws.darwin("connect", "claude-code", "--corrections-only");
    expect(ws.read(SETTINGS).match(/--corrections-only/g)).toHaveLength(EVENTS.length);
    expect(await ws.json("connect", "claude-code", "--remove")).toMatchObject({ connected: false, changed: true });
    expect(ws.read(SETTINGS)).toBe(before);
  });

  test("that Darwin made are deleted again, unless Claude Code has added to them", async () => {
    const ws = workspace();
    await ws.darwin("connect", "claude-code");
    await ws.darwin("connect", "claude-code", "--remove");
    expect(ws.has(".claude")).toBe(false);
    expect(await ws.json("connect", "claude-code", "--remove")).toMatchObject({ changed: false });

    await ws.darwin("connect", "claude-code");
    const { hooks } = JSON.parse(ws.read(SETTINGS));
    const [own, permissions] = [{ type: "command", command: "say done" }, { allow: ["Bash(ls)"] }];
    hooks.Stop[0].hooks.push(own);
    ws.write(SETTINGS, JSON.stringify({ permissions, hooks }, null, 4));
    expect(await ws.json("connect", "claude-code")).toMatchObject({ changed: false });
    await ws.darwin("connect", "claude-code", "--remove");
    expect(ws.read(SETTINGS)).toBe(JSON.stringify({ permissions, hooks: { Stop: [{ hooks: [own] }] } }, null, 4));
  });

  test("in another project stay a link, with their permissions", async () => {
    const [ws, project] = [workspace(), workspace({ "dotfiles.json": "{}\n", ".claude/other": "" })];
    symlinkSync(project.path("dotfiles.json"), project.path(SETTINGS));
    chmodSync(project.path("dotfiles.json"), 0o600);
    await ws.darwin("connect", "claude-code", "--project", project.root);
    expect(project.read("dotfiles.json")).toContain(ws.root);
    expect(lstatSync(project.path(SETTINGS)).isSymbolicLink()).toBe(true);
    expect(statSync(project.path(SETTINGS)).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['{\n  "model": "opus"\n  "x": 1\n}', ":3: this is not valid JSON"],
    ["[]", ":1: the file must be an object"],
    ['{\n"hooks": { "Stop": "say done" } }', ":2: hooks.Stop must be a list"],
  ])("that are broken are left alone: %j", async (before, problem) => {
    const ws = workspace({ [SETTINGS]: before });
    const { status, stderr } = await ws.darwin("connect", "claude-code");
    expect([status, ws.read(SETTINGS)]).toEqual([2, before]);
    expect(stderr).toContain(`${ws.path(SETTINGS)}${problem}. Nothing was changed.`);
  });
});

describe("Codex's settings", () => {
  const HOOKS = ".codex/hooks.json";

  test("are the project's own, keep the user's hooks, and come back exactly", async () => {
    const before = `{ "hooks": { "Stop": [${OWN}] } }`;
    const ws = workspace({ [HOOKS]: before }, { HOME: workspace().root });
    expect((await ws.darwin("connect", "codex")).stdout).toContain("Codex skips hooks that you have not reviewed");
    expect(Object.keys(JSON.parse(ws.read(HOOKS)).hooks).sort()).toEqual(EVENTS);
    expect(await ws.json("connect", "codex")).toMatchObject({ tool: "codex", connected: true, changed: false });
    await ws.darwin("connect", "codex", "--remove");
    expect(ws.read(HOOKS)).toBe(before);
  });

  test("are never the ones that hold for every project", async () => {
    const ws = workspace();
    ws.env.HOME = ws.root;
    const { status, stderr } = await ws.darwin("connect", "codex");
    expect([status, ws.has(HOOKS), stderr]).toEqual([2, false, expect.stringContaining("in every project")]);
  });
});

test("the options and the projects are kept in the user's settings", async () => {
  const [ws, project] = [workspace({}, { HOME: workspace().root }), workspace()];
  const connect = (...args) => ws.json("connect", ...args, "--project", project.root);
  const kept = () => readChatSettings(ws.env, ws.root);
  await connect("claude-code");
  expect(await connect("claude-code", "--share-traces")).toMatchObject({ changed: true, sharesTraces: true });
  expect(await kept()).toMatchObject({ correctionsOnly: false, sharesTraces: true, projects: [project.root] });
  await connect("codex", "--corrections-only");
  await connect("codex", "--remove");
  expect(await kept()).toMatchObject({ correctionsOnly: true, sharesTraces: false, projects: [project.root] });
  await connect("claude-code", "--remove");
  expect((await kept()).projects).toEqual([]);
});

describe("OpenClaw's settings", () => {
  function installed(config, files = {}) {
    const home = workspace({ [CONFIG]: config, ...files });
    // JSON5 is a JavaScript expression, so this reads it with no help from Darwin's parser.
    const read = () => new Function(`return ${home.read(CONFIG).replace(/^\/\/.*\n/, "")}`)();
    return { home, read, ws: workspace({}, { HOME: home.root }) };
  }

  test("are JSON5, keep every byte, and come back exactly", async () => {
    const before = `// mine
{
  agents: { defaults: { workspace: '~/it\\'s' }, list: [{ id: "main" }, { id: 'Desk', workspace: "~/desk", }, { id: "ops" }] },
  gateway: { port: 0x4965, share: .5, url: 'http://localhost' }, /* } */
  commands: { ownerAllowFrom: ["telegram:42", "*", "discord:*"] } // me
}
`;
    const { home, read, ws } = installed(before);
    expect(await ws.json("connect", "openclaw")).toMatchObject({
      connected: true,
      owners: ["telegram:42"],
      agents: [
        { agent: "main", folder: home.path("it's") },
        { agent: "desk", folder: home.path("desk") },
        { agent: "ops", folder: home.path("it's/ops") },
      ],
    });
    expect(keeps(home.read(CONFIG), before)).toBe(true);
    expect(read().hooks).toEqual({ internal: { enabled: true, entries: { darwin: { enabled: true } } } });
    expect(await ws.json("connect", "openclaw")).toMatchObject({ changed: false });
    await ws.darwin("connect", "openclaw", "--remove");
    expect([home.files(), home.has(".openclaw/hooks")]).toEqual([{ [CONFIG]: before }, false]);

    await ws.darwin("connect", "openclaw");
    home.edit(CONFIG, (text) => text.replace("0x4965", "1"));
    await ws.darwin("connect", "openclaw", "--remove");
    expect(home.read(CONFIG)).toBe(before.replace("0x4965", "1"));
  });

  test("may have a reserved word as a key, and any quote, escape or emoji in a string", async () => {
    const before = `{ name: '🦞 says "hi" \\x21', agents: { list: [{ id: "a" }, { id: "b", default: true }] } }`;
    const { home, read, ws } = installed(before);
    const { agents } = await ws.json("connect", "openclaw");
    expect(agents).toContainEqual({ agent: "b", folder: home.path(".openclaw/workspace") });
    expect(read()).toMatchObject({ name: '🦞 says "hi" !', hooks: { internal: { enabled: true } } });
  });

  test.each([
    [
      "load every hook and no plugin",
      "{ hooks: { internal: { enabled: true } }, plugins: { enabled: false } }",
      0,
      "plugins.enabled is false",
    ],
    ["turn hooks off", "{ hooks: { internal: { enabled: false } } }", 1, "hooks.internal.enabled is false"],
    ["are partly elsewhere", "{ hooks: { $include: './hooks.json5' } }", 1, "openclaw hooks enable darwin"],
    ["are broken", "{\n  a: 1\n  b: 2 }", 2, "openclaw.json:3: this is not valid JSON5"],
  ])("that %s are not changed", async (_, before, status, warning) => {
    const { home, ws } = installed(before);
    expect(await ws.darwin("connect", "openclaw")).toMatchObject({ status, stderr: expect.stringContaining(warning) });
    expect([home.read(CONFIG), home.has(".openclaw/hooks/darwin/HOOK.md")]).toEqual([before, status < 2]);
  });

  test("somebody else's hook of the same name is never touched, and a wildcard is no owner", async () => {
    const { home, ws } = installed("{}", { ".openclaw/hooks/darwin/handler.js": "// mine" });
    const before = home.files();
    for (const flags of [[], ["--remove"]])
      expect((await ws.darwin("connect", "openclaw", ...flags)).stderr).toContain("a hook that is not Darwin's");
    expect(await ws.darwin("connect", "openclaw", "--owner", "telegram:*")).toMatchObject({ status: 2 });
    expect(home.files()).toEqual(before);
  });
});
