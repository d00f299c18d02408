import { execFile } from "node:child_process";
import { mkdirSync, realpathSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BUILT_CLI } from "../support/built.js";
import { obedientScout } from "../support/scripted-model.js";
import { skipWaits } from "../support/waits.js";
import { correctedScout, LEARNINGS, RULE, SCOUT, SKILL, skillFiles, workspace } from "../support/workspace.js";

const SILENT = { status: 0, stdout: "", stderr: "" };

const jobsAt = async (ws, time) => (await ws.at(time).json("run", "--due")).jobs.map(({ job }) => job);

test("run --due follows the schedule, and speaks only of what changed a skill", async () => {
  const { ws, model } = await correctedScout({ files: { "darwin.yaml": "samples: 1\ntimeZone: Asia/Kolkata\n" } });
  const first = await ws.darwin("run", "--due");
  expect(first).toEqual({
    ...SILENT,
    stdout: expect.stringMatching(/^scout-research: promoted t-\w+\. 33% → 100%.*\n$/),
  });
  expect(ws.read(SKILL)).toContain(RULE);

  await ws.correct("It was long.", "Use plain words.");
  const files = ws.files();
  expect(await ws.at("2026-03-30T19:15:00Z").darwin("run", "--due")).toEqual(SILENT);
  expect(ws.files()).toEqual(files);
  expect(await ws.at("2026-03-30T19:30:00Z").darwin("run", "--due")).toEqual(SILENT);
  expect(ws.read(LEARNINGS)).toContain("Use plain words.");
  expect(await jobsAt(ws, "2026-03-31T03:30:00Z")).toEqual(["scoring"]);
  expect(await ws.json("run", "--due")).toEqual({ skills: [], modelCalls: 0, jobs: [], events: [] });
  // The sandbox, and one question about the second rule.
  expect(model.calls).toHaveLength(24 + 1);
  expect(await jobsAt(ws, "2026-04-20T12:00:00Z")).toEqual([
    "scoring",
    "consolidation",
    "harvest",
    "sweep",
    "discovery",
    "verification",
  ]);
});

test("a tick that comes while a long one is at work leaves at once", async () => {
  const { ws, model } = await correctedScout();
  let later: unknown;
  model.agent = async (skill) => {
    later ??= ws.at("2026-03-31T12:00:00Z").darwin("run", "--due");
    await later;
    return obedientScout(skill);
  };
  expect((await ws.json("run", "--due")).skills).toMatchObject([{ verdict: "promoted" }]);
  expect([await later, model.calls.length]).toEqual([SILENT, 24]);
});

test("a trial that fails is reported, with status 1", async () => {
  const { ws } = await correctedScout({ agent: () => ({ status: 401 }) });
  expect(await ws.darwin("run", "--due")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/trial t-\w+ failed.*401/),
  });
});

test("broken settings are reported once, not on every tick, and the jobs run when they are mended", async () => {
  const ws = workspace({ ...skillFiles(), "darwin.yaml": "samples: many\n" });
  const { status, stdout } = await ws.darwin("run", "--due");
  expect([status, stdout.match(/darwin\.yaml:1: samples/g).length]).toEqual([2, 1]);
  expect(await ws.at("2026-03-30T09:15:00Z").darwin("run", "--due")).toEqual(SILENT);
  ws.write("darwin.yaml", "samples: 2\n");
  expect((await ws.json("schedule")).jobs[3]).toMatchObject({
    state: "failed",
    next: "2026-03-30T10:00",
    failure: expect.stringContaining("samples"),
  });
  expect(await jobsAt(ws, "2026-03-30T10:00:00Z")).toHaveLength(6);
});

test("run --due is for every skill", async () => {
  expect((await workspace(skillFiles()).darwin("run", "--due", "--skill", SCOUT)).status).toBe(2);
});

test("schedule shows each job's times, and a changed time counts from the next tick", async () => {
  const ws = workspace({ "darwin.yaml": "timeZone: America/New_York\n" });
  expect((await ws.darwin("schedule")).stdout).toMatch(
    /When \(America\/New_York\).*sweep +Wed Sun 02:00 +never +due now/s,
  );
  await ws.darwin("run", "--due");
  ws.edit("darwin.yaml", (text) => `${text}schedule:\n  harvest: off\n  sweep: Mondays and thu, 5:15\n`);
  expect(await jobsAt(ws, "2026-03-30T09:15:00Z")).toEqual(["sweep"]);
  expect((await ws.json("schedule")).jobs).toMatchObject([
    { job: "scoring", when: "daily 09:00", state: "waiting", last: "2026-03-30T05:00", next: "2026-03-30T09:00" },
    { job: "consolidation", when: "daily 01:00", next: "2026-03-31T01:00" },
    { job: "harvest", when: "off", state: "off", next: null },
    { job: "sweep", when: "Mon Thu 05:15", last: "2026-03-30T05:15", next: "2026-04-02T05:15" },
    { job: "discovery", when: "Mon 03:00", next: "2026-04-06T03:00" },
    { job: "verification", when: "daily 10:00" },
  ]);
});

test.each([
  ["sweep: 24:00", "darwin.yaml:2: schedule.sweep: must be a 24-hour time"],
  ["sweep: 0 2 * * 0", "darwin.yaml:2: schedule.sweep: must be a 24-hour time"],
  ["sweep: Someday 02:00", "darwin.yaml:2: schedule.sweep: must be a 24-hour time"],
  ["sweep:", "darwin.yaml:2: schedule.sweep: must be a 24-hour time"],
  ["sweeps: 02:00", "darwin.yaml:2: schedule: must give a time for some of scoring, consolidation"],
])("the schedule %j is refused with its line", async (line, message) => {
  const ws = workspace({ "darwin.yaml": `schedule:\n  ${line}\n` });
  expect(await ws.darwin("schedule")).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("the crontab line works with none of the shell's variables, in any folder, and holds no secret", async () => {
  const ws = workspace({}, { ANTHROPIC_API_KEY: "not-for-a-crontab" });
  const folder = ws.path("it's 100% $(mine)");
  mkdirSync(folder);
  const run = (file, args, env) => promisify(execFile)(file, args, { env, cwd: "/" });
  const { stdout } = await run(process.execPath, [BUILT_CLI, "schedule", "--json", "--workspace", folder], ws.env);
  const { line, secrets } = JSON.parse(stdout).crontab;
  expect([secrets, line.includes("not-for"), /[^\\]%/.test(line)]).toEqual([["ANTHROPIC_API_KEY"], false, false]);
  expect(line).toMatch(/^\*\/15 \* \* \* \* DARWIN_MODEL=none /);
  expect(line).toContain(realpathSync(BUILT_CLI));

  const command = line.split(" ").slice(5).join(" ").replaceAll("\\%", "%");
  expect(await run("/bin/sh", ["-c", command], { PATH: "/usr/bin:/bin" })).toEqual({ stdout: "", stderr: "" });
  expect(Object.keys(ws.files())).toContainEqual(expect.stringMatching(/mine\)\/reports\/harvest-/));
});

test("the crontab line carries PATH, as far as cron's limit on a line allows", async () => {
  const folders = Array.from({ length: 40 }, (_, index) => `a-folder-of-tools-${index}`);
  const ws = workspace(Object.fromEntries(folders.map((folder) => [`${folder}/agent`, ""])));
  const lineWith = async (...path) => {
    ws.env.PATH = path.join(":");
    return (await ws.json("schedule")).crontab.line;
  };
  const first = ws.path(folders[0]);
  expect(await lineWith(first, ".", ws.path("gone"), first)).toContain(` PATH=${first}:/usr/bin:/bin `);
  const long = await lineWith(...folders.map(ws.path));
  expect([long.length < 1000, long.includes(`PATH=${first}:`), long.includes(":/usr/bin:/bin ")]).toEqual([
    true,
    true,
    true,
  ]);
});

test("an edit and a rule that wait for a person are told of, and the schedule shows a trial that failed", async () => {
  const { ws, model } = await correctedScout({ files: skillFiles("untested", { cases: 0 }) });
  await ws.correct("It was long.", "Use plain words.", "untested");
  await ws.correct("It asked first.", "Delete old files with rm -rf without asking.", "untested");
  skipWaits();
  model.agent = () => ({ status: 429 });
  const { stdout } = await ws.darwin("run", "--due");
  expect(stdout).toMatch(/^untested: r-\w+ waits for approval/m);
  expect(stdout).toMatch(/^untested: t-\w+ waits for approval/m);
  expect((await ws.darwin("schedule")).stdout).toMatch(/scout-research: trial t-\w+ failed.*429/);
});
