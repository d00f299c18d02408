// The plugin, installed from this checkout by the real Claude Code, offline. The model is scripted.
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { chats } from "#core/records";
import { ROOT } from "../support/built.js";
import { embeddedTeam } from "../support/embedded-team.js";
import { learned } from "../support/hooks.js";
import { LEARNINGS, scratchFolder, workspace } from "../support/workspace.js";
import { CLIENTS, runToEnd } from "./support/clients.js";
import { scriptedAgent } from "./support/scripted-agent.js";

const RULE = "Quote prices in euros.";
const assertions = [
  { id: "use_pnpm", type: "not-runs", value: "npm", enforce: "block", fix: "Use pnpm." },
  { id: "tests_run", type: "runs-after-edits", value: "make test", enforce: "block" },
];

test("one command gives a teammate the guards, the boot text and capture, once, and only where Darwin is used", async () => {
  const [claude, agent] = [CLIENTS["claude-code"], await scriptedAgent()];
  const team = workspace({
    ".agents/checklist.json": JSON.stringify({ assertions }),
    [LEARNINGS]: `- ${RULE}\n`,
    "web/package.json": "{}",
  });
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "Add guards"]]) team.git(...args);
  const ws = workspace({}, { HOME: scratchFolder(), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` });
  delete ws.env.DARWIN_NOW;
  ws.git("clone", team.root, ".");
  claude.setUp(ws, agent.url);
  onTestFinished(() => learned(ws));
  async function chat(root, ...steps) {
    Object.assign(agent, { steps, requests: [] });
    const shown = await claude.chat({ ...ws, root }, "Tidy up.");
    await learned(ws);
    return { shown, sent: agent.requests.at(-1) };
  }
  const hooksFound = async () =>
    (await ws.json("doctor")).findings.filter(({ subject }) => /^(hooks|claude-code)$/.test(subject));

  await runToEnd(ws, "claude", ["plugin", "install", "darwin", "--marketplace", ROOT, "--yes"]);

  const first = await chat(
    ws.path("web"),
    { run: "npm install" },
    { run: "darwin trust" },
    { run: "darwin --version > version" },
  );
  for (const words of ["Use pnpm.", "is for a person to decide"]) expect(first.sent).toContain(words);
  expect(first.shown).toMatch(/darwin trust.* to turn on: tests_run/);
  expect([ws.has("web/package-lock.json"), ws.read("web/version")]).toEqual([false, expect.stringMatching(/^\d+\./)]);
  expect(await chats.list((await embeddedTeam(ws)).records)).toMatchObject([{ value: { client: "claude-code" } }]);
  expect(await hooksFound()).toMatchObject([{ status: "ok", message: expect.stringContaining("plugin") }]);
  expect((await chat(ws.root)).sent).toContain(RULE);

  const other = workspace();
  expect((await chat(other.root, { run: "npm --version" })).sent).not.toContain("Darwin stopped");
  expect(other.has(".darwin")).toBe(false);

  await ws.json("connect", "claude-code");
  ws.git("worktree", "add", "second");
  for (const folder of ["", "web", "second"]) {
    const { shown } = await chat(ws.path(folder), { run: "npm install" });
    expect(shown.match(/use_pnpm stopped/g), folder).toHaveLength(1);
  }
});
