import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { wordsOf } from "#cli/doctor/shell";
import { buildProgram, runCli } from "#cli/program";
import { CURRENT_MODELS } from "#models/current";
import { deskAgent } from "../support/bare-skill.js";
import { haveChat } from "../support/chats.js";
import { claudeCode, idle } from "../support/hooks.js";
import { scriptedLearner } from "../support/scripted-learner.js";
import { caseWriter, scriptedModel } from "../support/scripted-model.js";
import { workspace } from "../support/workspace.js";

const DOCS = readdirSync("docs", { recursive: true }).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const PAGES = ["README.md", ...DOCS];

const read = (path) => readFileSync(path, "utf8");
const blocksIn = (text, language) =>
  [...text.matchAll(/^```(\w*)\n([\s\S]*?)^```/gm)].flatMap(([, kind, block]) => (kind === language ? block : []));
const prose = (path) => read(path).replace(/```[\s\S]*?```/g, "");
const anchorsIn = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link in the manual leads somewhere, and every page is linked to", () => {
  const links = [...PAGES, "CHANGELOG.md"].flatMap((page) =>
    [
      ...prose(page)
        .replace(/`[^`\n]*`/g, "x")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].map(([link, file, anchor]) => ({
      where: `${page}: ${link}`,
      target: file ? join(dirname(page), file) : page,
      anchor,
    })),
  );
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor)),
  );
  expect(broken.map(({ where }) => where)).toEqual([]);
  expect(PAGES.filter((page) => !links.some(({ target }) => target === page))).toEqual(["README.md"]);
});

test("the manual, cdk.json and darwin init name no hosted model but the current ones", async () => {
  const ws = workspace();
  await ws.darwin("init", "--no-protocol");
  const texts = [ws.read("darwin.yaml"), ...["cdk.json", ...PAGES].map(read)];
  const named = texts.flatMap((text) => text.match(/\b(?:anthropic|bedrock|openai):(?!Invoke)[a-z][\w.:-]*\w/g) ?? []);
  expect(new Set(named)).toEqual(new Set(Object.values(CURRENT_MODELS)));
  expect(JSON.parse(texts[1]).context.darwin.model).toBe(CURRENT_MODELS.bedrock);
});

test("every command that the manual shows exists, with its options", () => {
  const { program } = buildProgram({ env: {}, cwd: "/", stdout: {}, stderr: {} });
  const isReal = (line) => {
    const words = line.replace(/"[^"]*"|'[^']*'/g, "").split(/\s+/);
    const path = [program];
    for (const word of words.slice(1, 3)) path.push(...path.at(-1).commands.filter((each) => each.name() === word));
    const flags = ["--help", ...path.flatMap(({ options }) => options.map(({ long }) => long))];
    return path.length > 1 && words.every((word) => !word.startsWith("--") || flags.includes(word));
  };
  const shown = PAGES.flatMap((page) => read(page).match(/(?<=^|`)darwin (?!help)[a-z][^`#|&\n]*/gm) ?? []);
  expect(shown.length).toBeGreaterThan(100);
  expect(shown.filter((line) => !isReal(line))).toEqual([]);
});

test("Darwin reads each example of a file, with no warning", async () => {
  const page = read("docs/files.md");
  const ws = workspace({ "darwin.yaml": blocksIn(page, "yaml")[0] });
  for (const text of [...blocksIn(page, "markdown"), ...blocksIn(page, "json")]) {
    const name = text.startsWith("#") ? "ERRORS.md" : text.includes('"evals"') ? "evals.json" : "checklist.json";
    ws.write(name, text);
    expect(await ws.json("inspect", name), text).toMatchObject({ entries: expect.any(Array), warnings: [] });
  }
  expect(await ws.darwin("schedule")).toMatchObject({ status: 0, stdout: expect.stringContaining("Europe/London") });
});

const PNPM = {
  when: /we use pnpm[^\n]*/i,
  rule: "Use pnpm, not npm.",
  mistake: /\bnpm/,
  check: { id: "pnpm_only", type: "not-runs", value: ["npm", "npx"] },
  pass: [[{ run: "pnpm add zod" }]],
  fail: [[{ run: "npm install zod" }]],
};

/** Runs a command at a terminal, where a person keeps each rule and says yes to all else. */
async function atTerminal(ws, args) {
  let shown = "";
  const stdin = Object.assign(new Readable({ read() {} }), { isTTY: true });
  const write = (text) => {
    shown += text;
    const answer = /\[k\]eep.*: $/.test(text) ? "k\n" : /\[y[\]/].*[:\]] $/i.test(text) ? "y\n" : "";
    if (answer) {
      shown += answer;
      stdin.push(answer);
    }
  };
  const stdout = { isTTY: true, columns: 100, write };
  const io = { env: ws.env, cwd: ws.root, stdin, stdout, stderr: { write }, signal: new AbortController().signal };
  return { status: await runCli(args, io), shown };
}

test("the guide for coding agents works as it is written, and prints what it shows", async () => {
  const guide = read("docs/coding-agents.md");
  const ws = workspace({ "README.md": "# Shop\n" }, { ...(await scriptedLearner([PNPM])).env, NO_COLOR: "1" });
  ws.git("init");
  ws.git("add", ".");
  ws.git("commit", "-m", "Start");
  for (const [day, run] of ["npm install zod", "npm test", "git status"].entries())
    haveChat(ws, `chat-${day}`, `2026-03-2${day}T10:00:00Z`, [
      { user: "Validate the order form." },
      { run },
      ...(day === 1 ? [{ user: "no, we use pnpm here, never npm" }] : []),
      { say: "Done." },
    ]);

  // The install and the plugin have suites of their own, and `darwin ui` runs until it is stopped.
  const blocks = blocksIn(guide, "sh").filter((block) => !/^(?:npm|claude|darwin ui)\b/.test(block));
  let printed = "";
  async function followUntil(command) {
    while (blocks.length > 0 && !(command && blocks[0].includes(command))) {
      const block = blocks.shift();
      if (!block.startsWith("darwin")) execFileSync("sh", ["-ec", block], { cwd: ws.root });
      for (const line of block.match(/^darwin .*/gm) ?? []) {
        const { status, shown } = await atTerminal(ws, wordsOf(line).slice(1));
        expect(status, `${line}\n${shown}`).toBe(0);
        printed += `$ ${line}\n${shown}`;
      }
    }
  }

  await followUntil("darwin mistakes");
  expect(ws.read("CLAUDE.md")).toContain(PNPM.rule);
  const claude = await claudeCode(ws.at("2026-03-31T09:00:00Z"));
  await claude.say("Add zod.");
  const { permission, reason } = await claude.attempt("Bash", { command: "npm install zod" });
  expect(permission).toBe("deny");
  await claude.attempt("Bash", { command: "pnpm add zod" });
  await claude.reply();
  await idle(ws);
  printed += `${reason}\n${(await atTerminal(ws, ["status"])).shown}`;

  await followUntil("mkdir");
  Object.assign(ws.env, (await scriptedModel({ agent: deskAgent, caseWriter: caseWriter() })).env);
  await followUntil("darwin diff desk");
  expect(ws.read("skills/desk/SKILL.md")).toContain("Thanks for writing in.");

  await followUntil();
  expect(ws.read("skills/desk/SKILL.md")).not.toContain("Thanks for writing in.");
  expect(Object.values(ws.files()).join()).not.toContain(PNPM.rule);
  const spaced = (text) => text.replace(/\s+/g, " ").trim();
  const samples = blocksIn(guide, "text").flatMap((block) => block.split("\n").map(spaced));
  expect(samples.filter((line) => !spaced(printed).includes(line))).toEqual([]);
});
