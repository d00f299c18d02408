import { mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { PassThrough } from "node:stream";
import { describe, expect, test } from "vitest";
import { runCli } from "#cli/program";
import { citationsFor, instructionLines, noteReader } from "#core/memory";
import { Workspace } from "#core/workspace";
import { WorkingCopy } from "#local/working-copy/working-copy";
import { scriptedModel } from "../support/scripted-model.js";
import { ERRORS, entry, git, skillFiles, workspace } from "../support/workspace.js";

const [UTC, AMEND, TABS] = ["Give times in UTC.", "Never amend a commit.", "Indent with tabs."];
const HOUSE = "# House\n\n## Rules\n\n- Be brief.\n";
const SILENT = { update() {}, warn() {} };

async function inStore(ws, work) {
  const copy = await WorkingCopy.open(ws.root, { env: ws.env, progress: SILENT }, {});
  try {
    return await copy.synced(async () => work(copy.team, await Workspace.current(copy.team)));
  } finally {
    await copy.store.close();
  }
}

function link(ws, path, target) {
  mkdirSync(dirname(ws.path(path)), { recursive: true });
  symlinkSync(target, ws.path(path));
}

/** A project whose agents have been corrected, after a sweep. A file given as `{ link }` is a link. */
async function swept(files, fixes = [UTC], readers = []) {
  const ws = workspace();
  for (const [path, content] of Object.entries(files))
    typeof content === "string" ? ws.write(path, content) : link(ws, path, content.link);
  if (readers.length > 0) await inStore(ws, (team) => Promise.all(readers.map((client) => noteReader(team, client))));
  for (const fix of fixes) await ws.darwin("correct", "--error", `It went against this: ${fix}`, "--fix", fix);
  const { offer, cited, consolidated } = await ws.json("sweep");
  const idOf = (text) => consolidated.rules.find((rule) => rule.text === text).id;
  return { ws, offer, cited, idOf };
}

const holding = (ws, text) =>
  Object.entries(ws.files(/^(\.darwin|\.git|shared|reports|\.agents)\//))
    .flatMap(([path, content]) => (content.includes(text) ? path : []))
    .sort();
const textsOf = ({ rules }) => rules.map(({ text }) => text).sort();

describe("as a skill", () => {
  const CHECKS = JSON.stringify({ assertions: [{ id: "no_apology", type: "not-icontains", value: "sorry" }] });

  test("a correction under either name is for all agents, however it is made", async () => {
    const ws = workspace({ ...skillFiles(), [ERRORS]: entry("2026-03-01", "Spaces.", TABS, "CLAUDE.md") });
    await ws.correct("Local time in scout-research.", UTC, "agents.md");
    const { id } = await ws.correct("It amended.", AMEND);
    await ws.darwin("assign", id, "--skill", "CLAUDE.md");
    const { stdout, stderr } = await ws.darwin("sweep", "--skill", "CLAUDE.md", "--json");
    const { offer, skills, consolidated } = JSON.parse(stdout);
    expect([textsOf(offer), skills, stderr]).toEqual([[UTC, TABS, AMEND], [], expect.not.stringContaining("no skill")]);
    expect(consolidated.rules.map((rule) => [rule.count, rule.skills])).toEqual(Array(3).fill([1, []]));
    expect((await ws.json("status")).unmatched).toEqual([]);
    expect((await ws.darwin("boot", "--skill", "CLAUDE.md")).stdout).toBe((await ws.darwin("boot")).stdout);
  });

  test("no number of corrections reverts an edit to them", async () => {
    const { ws } = await swept({ "CLAUDE.md": HOUSE });
    await ws.darwin("approve", "claude.md");
    ws.at("2026-03-31T09:00:00Z");
    for (const n of [1, 2, 3, 4]) expect((await ws.correct(`Slip ${n}.`, "", "CLAUDE.md")).reverts).toEqual([]);
    expect([(await ws.json("run")).reverts, holding(ws, UTC)]).toEqual([[], ["CLAUDE.md"]]);
  });

  test("their checks are imported, checked, backed up and restored", async () => {
    const ws = workspace({ ".agents/checklist.json": CHECKS, "outputs/CLAUDE.md/a.md": "Sorry." });
    ws.write("more.json", JSON.stringify({ evals: [{ id: 1, prompt: "Fix the build." }] }));
    expect((await ws.json("import", "more.json", "--skill", "AGENTS.md")).written).toEqual([
      ".agents/evals/evals.json",
    ]);
    expect(await ws.json("score", "--min", "50")).toMatchObject({
      passed: false,
      results: [{ outcome: "under-minimum" }],
    });
    expect((await ws.darwin("doctor", "--all")).stdout).toContain("1 check, 1 case");

    const [{ id }, cases] = [await ws.json("backup"), ws.read(".agents/evals/evals.json")];
    ws.write(".agents/checklist.json", CHECKS.replace("not-icontains", "regexp"));
    ws.remove(".agents/evals");
    expect(await ws.darwin("doctor")).toMatchObject({ status: 1, stdout: expect.stringContaining("checklist.json:1") });
    await ws.darwin("restore", id);
    expect([ws.read(".agents/checklist.json"), ws.read(".agents/evals/evals.json")]).toEqual([CHECKS, cases]);
  });
});

describe("reading", () => {
  const linesOf = (ws) => inStore(ws, (_, files) => instructionLines(files));

  test.each([true, false])("finds what the project shares, and nothing else (with git: %s)", async (hasGit) => {
    const shared = [
      ".claude/CLAUDE.md",
      ".claude/rules/deep/a.md",
      ".cursor/rules/b.mdc",
      "api/AGENTS.md",
      "docs/deep.md",
    ];
    const apart = ["CLAUDE.local.md", "node_modules/x/AGENTS.md", "build/AGENTS.md", "api/mine/CLAUDE.md", "notes.md"];
    const ws = workspace({
      ...Object.fromEntries(
        [...shared, ...apart, "vendor/lib/AGENTS.md", "docs/code.md"].map((path) => [path, "- A rule.\n"]),
      ),
      "CLAUDE.md":
        "See @docs/style.md, @notes.md, @CLAUDE.local.md, @vendor/lib/AGENTS.md, @../out.md and `@docs/code.md`.\n",
      "docs/style.md": "Also @deep.md and @../CLAUDE.md\n",
      ".gitignore": "build/\nnotes.md\n",
      "api/.gitignore": "mine\n",
    });
    git(ws.path("vendor/lib"), "init");
    const outside = workspace({ "AGENTS.md": "- Not this project's.\n" });
    link(ws, "web/AGENTS.md", outside.path("AGENTS.md"));
    link(ws, "app/AGENTS.md", "../notes.md");
    link(ws, "api/CLAUDE.md", "AGENTS.md");
    if (hasGit) ws.git("init");
    expect((await linesOf(ws)).map(({ path }) => path).sort()).toEqual(
      [...shared, "CLAUDE.md", "docs/style.md"].sort(),
    );
  });

  test("gives each instruction its line, and the words that it stands under", async () => {
    const text = [
      [
        "---",
        "owner: us",
        "---",
        "# Git",
        "",
        "Never:",
        "",
        "- push to main",
        "- rewrite history that",
        "  Others have.",
      ],
      [
        "",
        "Sign your work.",
        "",
        "```",
        "- not a rule",
        "```",
        "<!-- nor this -->",
        "",
        "1. Run the tests:",
        "   ```sh",
      ],
      ["   npm test", "   ```", "   - twice", "", "| Don't | Do |", "|---|---|", "| `npm` | `pnpm` |"],
    ];
    const lines = await linesOf(workspace({ "AGENTS.md": text.flat().join("\r\n") }));
    expect(lines.map(({ line, text }) => `${line} ${text}`)).toEqual([
      "8 Git: Never: push to main",
      "9 Git: Never: rewrite history that Others have.",
      "12 Git: Sign your work.",
      "19 Git: Run the tests:",
      "23 Git: Run the tests: twice",
      "27 Git: Don't: `npm`; Do: `pnpm`",
    ]);
  });

  test.each([
    ["- Do not amend commits", "same"],
    ["Keep history clean. Don't amend a commit. Push often.", "same"],
    ["- **Git**: never amend a commit.", "same"],
    ["Never:\n\n- Amend a commit.", "same"],
    ["## Things to avoid\n\n- Amending commits", "same"],
    ["- Always amend the commit.", "opposite"],
    ["## Bad examples\n\n- Amend a commit.", undefined],
    ["- Never amend a commit that has been pushed.", undefined],
    ["```\nNever amend a commit.\n```", undefined],
  ])("%j says %s", async (text, says) => {
    const found = await inStore(workspace({ "CLAUDE.md": text }), (_, files) => citationsFor(files, AMEND));
    expect(found[0]?.says).toBe(says);
  });

  test("a restore leaves those files alone, and a secret in one is not stored", async () => {
    const secret = `ghp_${"a1B2".repeat(9)}`;
    const ws = workspace({ "api/AGENTS.md": `- Use ${secret}.\n`, ".claude/rules/a.md": "- One.\n" });
    expect(JSON.stringify(await linesOf(ws))).not.toContain(secret);
    expect(Object.values(ws.files(/^api/)).join()).not.toContain(secret);
    const { id } = await ws.json("backup");
    ws.write("api/AGENTS.md", "- Two.\n");
    ws.write("web/AGENTS.md", "- Three.\n");
    ws.remove(".claude");
    const before = ws.files();
    expect(await ws.json("restore", id)).toMatchObject({ restored: [], removed: [] });
    expect(ws.files()).toEqual(before);
  });
});

describe("writing", () => {
  const [CLAUDE, CODEX, BOTH] = [["claude-code"], ["codex"], ["claude-code", "codex"]];
  const [A, C] = ["AGENTS.md", "CLAUDE.md"];

  test.each([
    [{ [A]: HOUSE, [C]: HOUSE }, [], [A]],
    [{ [A]: HOUSE, [C]: HOUSE }, CLAUDE, [C]],
    [{ [A]: HOUSE, [C]: HOUSE }, BOTH, [A, C]],
    [{ [A]: HOUSE, [C]: "@AGENTS.md\n" }, BOTH, [A]],
    [{ [A]: "@CLAUDE.md\n", [C]: HOUSE }, BOTH, [A, C]],
    [{ [A]: HOUSE, [C]: A }, CLAUDE, [A]],
    [{ [A]: HOUSE }, CLAUDE, [A]],
    [{ [A]: HOUSE, ".claude/CLAUDE.md": HOUSE }, CLAUDE, [C]],
    [{ [A]: HOUSE, ".claude/CLAUDE.md": "@../AGENTS.md\n" }, BOTH, [A]],
    [{ [C]: HOUSE }, CODEX, [A]],
    [{ [C]: HOUSE }, ["claude-code", "openclaw"], [A, C]],
    [{ "api/AGENTS.md": HOUSE }, CLAUDE, [A]],
    [{}, CLAUDE, [C]],
    [{}, BOTH, [A]],
    [{ [C]: HOUSE, "GEMINI.md": "@./CLAUDE.md\n" }, ["claude-code", "gemini"], [C]],
    [{ "GEMINI.md": HOUSE }, ["gemini"], [A]],
    [{ [C]: HOUSE, ".cursor/rules/a.mdc": HOUSE }, ["cursor"], [A]],
  ])("with %j and readers %j, a rule goes into %j, and out again", async (files, readers, paths) => {
    const { ws } = await swept(files, [UTC], readers);
    const before = ws.files(/^(\.darwin|shared|reports|\.agents)\//);
    expect((await ws.darwin("approve", C)).status).toBe(0);
    expect([holding(ws, UTC), await ws.json("sweep")]).toMatchObject([paths, { offer: null, cited: [] }]);
    expect((await ws.json("history", C)).trials).toMatchObject([{ verdict: "promoted" }]);
    expect((await ws.darwin("revert", A)).status).toBe(0);
    expect(ws.files(/^(\.darwin|shared|reports|\.agents)\//)).toEqual(before);
    expect((await ws.json("sweep")).offer).toBe(null);
  });

  test.each([
    [{ [A]: HOUSE, [C]: { link: A } }, A],
    [{ [C]: HOUSE, [A]: { link: C } }, C],
    [{ "docs/rules.md": HOUSE, [A]: { link: "docs/rules.md" }, [C]: { link: "docs/rules.md" } }, "docs/rules.md"],
  ])("a linked file gets the rule once, and stays linked: %j", async (files, real) => {
    const { ws, idOf } = await swept(files, [UTC], BOTH);
    expect((await ws.json("approve", idOf(UTC))).placed).toMatchObject([{ line: 6, isNew: true }]);
    expect([ws.read(real), ws.read(A), ws.read(C)]).toEqual(Array(3).fill(`${HOUSE}- ${UTC}\n`));
    for (const [path, content] of Object.entries(files))
      if (typeof content !== "string") expect(readlinkSync(ws.path(path))).toBe(content.link);
  });

  test("two files are one step: a change to either stops both, and a revert takes what is left", async () => {
    const { ws, offer } = await swept({ [A]: HOUSE, [C]: HOUSE }, [UTC], BOTH);
    expect(offer.edit.diff).toMatch(/\+\+\+ b\/AGENTS.md[\s\S]*\+\+\+ b\/CLAUDE.md/);
    ws.edit(C, (text) => `${text}- Be kind.\n`);
    expect(await ws.darwin("approve", offer.id)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${C} has changed`),
    });
    expect(holding(ws, UTC)).toEqual([]);
    await ws.darwin("sweep");
    await ws.darwin("approve", C);
    ws.write(A, HOUSE);
    expect((await ws.json("sweep")).offer).toBe(null);
    expect([(await ws.darwin("revert", C)).status, holding(ws, UTC)]).toEqual([0, []]);
  });

  test("an agent that is connected later is offered the rules that it can't read, and the history stays", async () => {
    const { ws, offer } = await swept({ [C]: HOUSE }, [UTC], CLAUDE);
    await ws.darwin("approve", C);
    await inStore(ws, (team) => noteReader(team, "codex"));
    expect((await ws.json("sweep")).cited).toMatchObject([{ isOffered: true, citations: [{ path: C, line: 6 }] }]);
    await ws.darwin("approve", C);
    expect([ws.read(C), holding(ws, UTC)]).toEqual([`${HOUSE}- ${UTC}\n`, [A, C]]);
    await ws.darwin("revert", C);
    expect((await ws.json("revert", C)).trial.id).toBe(offer.id);
    expect(holding(ws, UTC)).toEqual([]);
  });

  test("doctor says when a person's own file keeps Claude Code from AGENTS.md", async () => {
    const ws = workspace({ [A]: HOUSE, "CLAUDE.local.md": "- Mine.\n" });
    expect((await ws.darwin("doctor")).stdout).toContain("CLAUDE.local.md keeps Claude Code from reading");
    ws.write(C, "@AGENTS.md\n");
    expect((await ws.darwin("doctor")).stdout).not.toContain("CLAUDE.local.md");
  });

  test("says when a rule lands past what Codex reads", async () => {
    const { offer } = await swept({ [A]: `# House\n\n${"Some words on the project.\n\n".repeat(1300)}` }, [UTC], CODEX);
    expect(offer.edit.risks).toEqual([expect.stringContaining("32 KiB")]);
  });
});

describe("one by one", () => {
  const three = () => swept({ "CLAUDE.md": HOUSE }, [UTC, AMEND, TABS]);

  test("a rule is placed by its id, once, and the rest stay on the same offer", async () => {
    const { ws, offer, idOf } = await three();
    expect((await ws.darwin("diff", "CLAUDE.md")).stdout).toContain(idOf(AMEND));
    expect((await ws.darwin("approve", idOf(AMEND))).stdout).toContain("Added to CLAUDE.md:6.");
    expect((await ws.darwin("approve", idOf(AMEND))).stdout).toContain("CLAUDE.md:6 already says this.");
    expect(ws.read("CLAUDE.md")).toBe(`${HOUSE}- ${AMEND}\n`);
    expect((await ws.json("status")).waiting).toMatchObject([{ id: offer.id }]);
    expect(textsOf(await ws.json("diff", "CLAUDE.md"))).toEqual([UTC, TABS]);
    expect((await ws.json("sweep")).offer.id).toBe(offer.id);

    await ws.darwin("revert", "CLAUDE.md");
    await ws.darwin("reject", idOf(TABS));
    expect((await ws.darwin("approve", offer.id)).status).toBe(0);
    expect(ws.read("CLAUDE.md")).toBe(`${HOUSE}- ${UTC}\n`);
  });

  test("placing the last of them closes the offer, and a reverted one can be placed again", async () => {
    const { ws, idOf } = await three();
    const { placed } = await ws.json("approve", ...[UTC, AMEND, TABS].map(idOf));
    expect([placed.map(({ line }) => line), (await ws.json("status")).waiting]).toEqual([[6, 7, 8], []]);
    await ws.darwin("revert", "CLAUDE.md");
    await ws.darwin("approve", idOf(UTC));
    expect(ws.read("CLAUDE.md")).toBe(`${HOUSE}- ${UTC}\n`);
  });

  test("two people can place rules at the same moment", async () => {
    const { ws, idOf } = await three();
    const results = await Promise.all([UTC, AMEND].map((text) => ws.darwin("approve", idOf(text))));
    expect([results.map(({ status }) => status), holding(ws, UTC), holding(ws, AMEND)]).toEqual([
      [0, 0],
      ["CLAUDE.md"],
      ["CLAUDE.md"],
    ]);
    expect(textsOf(await ws.json("diff", "CLAUDE.md"))).toEqual([TABS]);
  });

  test("--without places the rest, and those left out stay told and are not offered again", async () => {
    const { ws, idOf } = await three();
    expect(await ws.darwin("approve", "CLAUDE.md", "--without", "r-000000000000")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("doesn't offer r-000000000000"),
    });
    await ws.darwin("approve", "CLAUDE.md", "--without", idOf(UTC), "--without", idOf(TABS));
    expect([ws.read("CLAUDE.md"), (await ws.json("sweep")).offer]).toEqual([`${HOUSE}- ${AMEND}\n`, null]);
    expect((await ws.darwin("boot")).stdout).toContain(UTC);
  });

  test("at a terminal, review asks about each, and what is undecided stays on offer", async () => {
    const { ws, offer } = await three();
    const answers = ["y\n", "\n", "l\n"];
    const stdin = Object.assign(new PassThrough(), { isTTY: true });
    const write = (text) => text.startsWith("Add it?") && setImmediate(() => stdin.write(answers.shift()));
    const screen = { isTTY: true, write };
    const { signal } = new AbortController();
    expect(await runCli(["review"], { env: ws.env, cwd: ws.root, stdin, stdout: screen, stderr: screen, signal })).toBe(
      0,
    );
    const [added, undecided] = offer.rules;
    expect(ws.read("CLAUDE.md")).toBe(`${HOUSE}- ${added.text}\n`);
    expect((await ws.json("sweep")).offer).toMatchObject({ id: offer.id, rules: [undecided] });
  });
});

describe("no copies", () => {
  test("a rule that a line says is cited, and one that a line opposes waits for its own approval", async () => {
    const text = `${HOUSE}- Do not amend commits.\n- Indent with spaces.\n`;
    const { ws, offer, cited, idOf } = await swept({ "CLAUDE.md": text }, [UTC, AMEND, TABS]);
    expect([textsOf(offer), cited.map(({ isOffered }) => isOffered)]).toEqual([[UTC], [false, false]]);
    const { stdout } = await ws.darwin("sweep");
    expect(stdout).toContain("CLAUDE.md:6 already says this");
    expect(stdout).toContain("CLAUDE.md:7 says the opposite");
    await ws.darwin("approve", idOf(AMEND), idOf(TABS));
    expect(ws.read("CLAUDE.md")).toBe(`${text}- ${TABS}\n`);
  });

  test.each([
    [".claude/rules/git.md", "", ["claude-code"], true, false],
    [".claude/rules/git.md", "", ["claude-code", "codex"], true, true],
    [".claude/rules/git.md", "---\npaths: [src/**]\n---\n", ["claude-code"], false, false],
    [".cursor/rules/git.mdc", "---\nglobs: *.ts\nalwaysApply: true\n---\n", [], true, false],
    [".cursor/rules/git.mdc", "---\nalwaysApply: true\n---\n", ["codex"], true, true],
    ["api/AGENTS.md", "", ["codex"], false, false],
  ])("a line in %s %j, with readers %j", async (path, head, readers, isGeneral, isOffered) => {
    const { ws, offer, cited, idOf } = await swept({ [path]: `${head}- ${AMEND}\n` }, [AMEND], readers);
    expect([cited, offer !== null]).toMatchObject([[{ isOffered, citations: [{ path, isGeneral }] }], isOffered]);
    await ws.darwin("approve", idOf(AMEND));
    expect(holding(ws, AMEND)).toHaveLength(isGeneral && !isOffered ? 1 : 2);
  });

  test("a model finds lines in other words, once, and wording decides if it fails", async () => {
    const text = `${HOUSE}- Leave finished commits as they are.\n- Soft tabs only.\n`;
    const { ws, idOf } = await swept({ "CLAUDE.md": text }, [UTC, AMEND, TABS]);
    // Scripted. Line 99 doesn't exist.
    const verdicts = { [AMEND]: { sameAs: [2] }, [TABS]: { contradicts: [3] }, [UTC]: { sameAs: [99] } };
    const comparer = (user) =>
      JSON.stringify({ rules: JSON.parse(user).new.map(({ number, text }) => ({ new: number, ...verdicts[text] })) });
    const model = await scriptedModel({ screener: () => "No idea." });
    Object.assign(ws.env, model.env);
    const failed = await ws.darwin("sweep", "--json");
    expect([JSON.parse(failed.stdout).offer.rules.length, failed.stderr]).toEqual([
      3,
      expect.stringContaining("wording alone"),
    ]);

    model.screener = comparer;
    const { offer, cited, modelCalls } = await ws.json("sweep");
    expect([textsOf(offer), modelCalls, (await ws.json("sweep")).modelCalls]).toEqual([[UTC], 1, 0]);
    expect(Object.fromEntries(cited.map(({ rule, citations }) => [rule, citations]))).toMatchObject({
      [idOf(AMEND)]: [{ line: 6, says: "same", foundBy: "model" }],
      [idOf(TABS)]: [{ line: 7, says: "opposite" }],
    });
  });

  test("an offer is withdrawn once another file says its rule", async () => {
    const { ws } = await swept({ "CLAUDE.md": HOUSE });
    ws.write(".claude/rules/time.md", `- ${UTC}\n`);
    await ws.darwin("sweep");
    expect([(await ws.json("status")).waiting, (await ws.darwin("approve", "CLAUDE.md")).status]).toEqual([[], 2]);
  });
});
