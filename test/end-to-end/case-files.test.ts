import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { correctedScout, EVALS, RULE, SCOUT, SKILL_TEXT, workspace } from "../support/workspace.js";

const inline = (i) => ({ prompt: "Brief me on this.", files: [{ path: "notes/topic.md", content: `Note ${i}` }] });
const CASES = Array.from({ length: 8 }, (_, i) => inline(i));

test("files written into a case reach the model, and a case that can't be read costs no other", async () => {
  const evals = [
    { prompt: "Broken.", files: [7] },
    ...CASES,
    { prompt: "Brief me on this.", files: { "a.txt": "Note 8" } },
    { id: "no prompt" },
    { prompt: "Code.", assertions: [{ type: "javascript", value: "true" }] },
  ];
  const { ws, model } = await correctedScout({ files: { [EVALS]: JSON.stringify({ evals }, null, 1) } });
  const { stdout, stderr } = await ws.darwin("run", "--json");
  expect(JSON.parse(stdout).skills).toMatchObject([{ verdict: "promoted", trial: { sandbox: { cases: 9 } } }]);
  expect(stderr.match(/evals\.json:\d+: .* This case was left out\./g)).toHaveLength(3);
  expect(model.calls.map(({ user }) => user)).toContain(
    'Brief me on this.\n\nFile "notes/topic.md":\n```\nNote 3\n```',
  );
});

test("an agent finds them in its copy of the project, but gets none that would configure it", async () => {
  const files = (i) =>
    ["notes/topic.md", ".claude/settings.json", "../out.md"].map((path) => ({ path, content: `Note ${i}` }));
  const { ws } = await correctedScout({
    files: { [EVALS]: JSON.stringify({ evals: CASES.slice(0, 6).map((each, i) => ({ ...each, files: files(i) })) }) },
  });
  const seen = ws.path(".darwin/seen");
  Object.assign(ws.env, {
    PATH: process.env.PATH,
    DARWIN_MODEL: `command:cat >/dev/null; echo "$(cat notes/topic.md .claude/settings.json ../out.md)" | tee -a ${seen}`,
    DARWIN_EDITOR_MODEL: "none",
  });
  await ws.run();
  expect(new Set(ws.read(".darwin/seen").trim().split("\n"))).toEqual(
    new Set([0, 1, 2, 3, 4, 5].map((i) => `Note ${i}`)),
  );
  expect(ws.has("notes")).toBe(false);
});

test("an import keeps a case's own files, and adds to the right case beside one that can't be read", async () => {
  const ws = workspace({
    [`skills/${SCOUT}/SKILL.md`]: SKILL_TEXT,
    [EVALS]: JSON.stringify({ evals: [{ id: 1 }, inline(0)] }),
    "evals.json": JSON.stringify({ evals: [{ ...inline(0), expectations: [RULE] }, null, inline(1)] }),
  });
  const { added, leftOut } = await ws.json("import", "evals.json", "--skill", SCOUT);
  expect([added, leftOut]).toMatchObject([{ cases: 1, caseAssertions: 1 }, [{ line: 1 }]]);
  expect(JSON.parse(ws.read(EVALS)).evals).toMatchObject([{ id: 1 }, { assertions: [{ check: RULE }] }, inline(1)]);
});

async function imported(type, value, files) {
  const tests = [{ vars: { topic: "tides" }, assert: [{ type, value }] }];
  const ws = workspace({
    [`skills/${SCOUT}/SKILL.md`]: SKILL_TEXT,
    "tests/promptfooconfig.json": JSON.stringify({ prompts: ["On {{topic}}"], tests: "file://cases.yaml" }),
    "tests/cases.yaml": JSON.stringify(tests),
    "outside.txt": "private",
    ...files,
  });
  symlinkSync("../outside.txt", ws.path("tests/link.txt"));
  const { leftOut } = await ws.json("import", "tests/promptfooconfig.json", "--skill", SCOUT);
  const { warnings } = await ws.json("inspect", "tests/promptfooconfig.json");
  expect(warnings).toHaveLength(leftOut.length);
  return { values: JSON.parse(ws.read(EVALS)).evals[0].assertions?.map((each) => each.value), leftOut };
}

test.each([
  ["not-icontains-any", "file://words.txt", "sorry\r\nmy bad\r\n\r\n", ["sorry", "my bad"]],
  ["contains-all", "file://words.txt", 'sorry, "oh, no"', ["sorry", "oh, no"]],
  ["contains-any", ["file://words.txt", "{{topic}}"], "ebb\nflow", ["ebb", "flow", "tides"]],
  ["contains", "file://words.txt", "{{ high }} water\n", "{{ high }} water"],
  ["contains-any", "file://words.yaml", "- ebb\n- flow", ["ebb", "flow"]],
  ["is-json", "file://words.json", '{"type":"object"}', { type: "object" }],
])("promptfoo's %s with %j takes its value from the file", async (type, value, text, expected) => {
  const files = { [`tests/${[value].flat()[0].slice("file://".length)}`]: text };
  expect(await imported(type, value, files)).toEqual({ values: [expected], leftOut: [] });
});

test.each([
  ["file://../outside.txt", "outside the config's folder"],
  ["file://link.txt", "out of the config's folder"],
  ["file://secrets.json", "is private"],
  ["file://words.js", "is code"],
  ["file://missing.txt", "is not there"],
])("a value of %s is left out, and its test is kept", async (value, reason) => {
  const { values, leftOut } = await imported("contains", value, { "tests/secrets.json": '"private"' });
  expect([values, leftOut]).toMatchObject([undefined, [{ message: expect.stringContaining(reason) }]]);
});
