import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { wordsOf } from "#cli/doctor/shell";
import { EXAMPLES, examplesOf } from "#cli/help/examples";
import { START_HERE } from "#cli/help/front-page";
import { GROUPS } from "#cli/help/groups";
import { buildProgram } from "#cli/program";
import { BUILT_CLI } from "../support/built.js";
import { workspace } from "../support/workspace.js";

const quiet = { write: () => {} };
const newProgram = () => buildProgram({ env: {}, cwd: "/", stdout: quiet, stderr: quiet }).program;
const commandsIn = ({ commands }, above = []) =>
  commands.flatMap((each) => [[[...above, each.name()].join(" "), each], ...commandsIn(each, [...above, each.name()])]);
const NAMES = commandsIn(newProgram()).map(([name]) => name);
const tooLong = (page) => page.split("\n").filter(({ length }) => length > 80);

test("every command is in the list once, and has examples", () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(NAMES.toSorted());
  expect(Object.values(GROUPS).flatMap(Object.keys).sort()).toEqual(NAMES.filter((n) => !/ /.test(n)).sort());
});

test("every example parses, and reaches its own command", async () => {
  const examples = NAMES.flatMap((name) => examplesOf(name).map((line) => [name, line]));
  for (const [name, line] of [...examples, ...Object.keys(START_HERE).map((each) => [each.split(" ")[1], each])]) {
    const program = newProgram();
    const reached = [];
    for (const [path, command] of commandsIn(program))
      if (command.commands.length === 0) command.action(() => void reached.push(path));
    await program.parseAsync(wordsOf(line.replace(/ > .*/, "")).slice(1), { from: "user" }).catch(() => {});
    expect(`${reached} `, line).toMatch(new RegExp(`^${name} `));
  }
});

test("each command's help ends in its examples, and fits 80 columns", async () => {
  const ws = workspace();
  for (const name of NAMES) {
    const { status, stdout } = await ws.darwin(...name.split(" "), "--help");
    expect([status, tooLong(stdout)], name).toEqual([0, []]);
    expect(stdout.split("Examples:\n")[1]).toBe(`  ${examplesOf(name).join("\n  ")}\n`);
  }
});

test("the list of every command is the same however it is asked for", async () => {
  const ws = workspace();
  const bare = await ws.darwin("help");
  expect([bare.status, bare.stderr, tooLong(bare.stdout)]).toEqual([0, "", []]);
  expect(bare.stdout).toMatch(/Set up:\n {2}init /);
  for (const args of [["--help"], ["--workspace", ".", "-h"]]) expect(await ws.darwin(...args)).toEqual(bare);
  expect(await ws.darwin("--json")).toMatchObject({ status: 2, stdout: '{"error":"error: name a command"}\n' });
  expect(ws.files(null)).toEqual({});
});

test.each([
  ["stauts", "Did you mean status?"],
  ["help stauts", "Did you mean status?"],
  ["consol", "Did you mean consolidate?"],
  ["connect claude", "Did you mean claude-code?"],
  ["connect windsurf", "The commands are claude-code, codex, gemini, cursor, openclaw."],
  ["keys revok ci", "Did you mean revoke?"],
  ["keys list all", "too many arguments"],
  ["team craete acme", "Did you mean create?"],
  ["run --skil x", 'Did you mean --skill?)\nSee "darwin run --help".'],
  ["keys add ci --role admn", "Did you mean admin?"],
  ["activity --outcome fail", "Did you mean failure?"],
  ["schema checklst", "Did you mean checklist?"],
  ["inspect notes.md --kind eror", 'Did you mean "errors"?'],
])("darwin %s is answered with a guess", async (line, guess) => {
  const result = await workspace({ "notes.md": "" }).darwin(...line.split(" "));
  expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(guess) });
});

test("the front page and the version load no dependency", async () => {
  const hooks = `export const resolve = (name, context, next) =>
    /^(?:node:|file:|\\.)/.test(name) ? next(name, context) : Promise.reject(new Error(name));`;
  const asUrl = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
  const guard = asUrl(`import { register } from "node:module"; register(${JSON.stringify(asUrl(hooks))});`);
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", guard, BUILT_CLI, "--version"]);
  expect(stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("a reader that has gone is no error", async () => {
  const running = promisify(execFile)(process.execPath, [BUILT_CLI, "--help"]);
  running.child.stdout.destroy();
  expect((await running).stderr).toBe("");
});
