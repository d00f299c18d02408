import { execFile } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { BUILT_CLI, ROOT } from "../support/built.js";
import { hostedService, SCOUT_FILES } from "../support/hosted.js";
import { obedientScout } from "../support/scripted-model.js";
import { PROMOTED_TEXT } from "../support/team-files.js";
import { ERRORS, git, RULE, SCOUT, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

/** A repository, and the CI job of the manual: a new clone each time, whose commits go to one branch. */
async function inGit(files = {}) {
  const server = await hostedService();
  const team = await server.addTeam();
  const origin = workspace({ ...SCOUT_FILES, ...files });
  const commit = (message) => origin.git("add", "-A") + origin.git("commit", "-m", message);
  origin.git("init");
  commit("start");
  function clone(...flags) {
    const ws = team.folder();
    git(origin.root, "clone", ...flags, `file://${origin.root}`, ws.root);
    for (const setting of [
      ["user.name", "ci"],
      ["user.email", "ci@example.com"],
      ["commit.gpgsign", "false"],
    ])
      ws.git("config", ...setting);
    return ws;
  }
  async function ci() {
    const ws = clone();
    const { stdout, status } = await ws.darwin("sync", "--commit", "--json");
    expect([status, ws.git("status", "--short")], stdout).toEqual([0, ""]);
    ws.git("push", "--force", "origin", "HEAD:refs/heads/darwin/edits");
    return {
      ...JSON.parse(stdout),
      ws,
      subjects: ws.git("log", "--reverse", "--format=%s", "origin/main..").split("\n").filter(Boolean),
    };
  }
  const merge = () => origin.git("merge", "--squash", "darwin/edits") + commit("merge");
  await ci();
  return { server, team, origin, commit, clone, ci, merge };
}

async function promote(team, error = "No source.", fix = RULE, skill = SCOUT) {
  await team.correct(error, fix, skill);
  expect((await team.run()).result.sweep.skills.find((each) => each.skill === skill).verdict).toBe("promoted");
}

async function threeErrors({ service }, team, day) {
  for (const n of [1, 2, 3]) await team.correct(`Slip ${n} of ${day}.`, "");
  await service.idle();
}

const LOGS = "Update Darwin's logs and the team's other files";

test("each promotion and revert is one commit with its evidence, and the watch starts at the merge", async () => {
  const { server, team, origin, ci, merge } = await inGit(skillFiles("second"));
  await promote(team, "No source. Fixes #12, says @someone [skip ci]");
  await promote(team, "No source either.", RULE, "second");
  for (const _ of ["opened", "not merged yet"]) {
    const { subjects, ws } = await ci();
    expect(subjects).toEqual([`Improve ${SCOUT}: ${RULE}`, `Improve second: ${RULE}`, LOGS]);
    expect(ws.git("show", "--name-only", "--format=%b", "HEAD~2")).toMatch(
      /^Correction: No source\. Fixes # 12, says @ someone \(skip ci\)\nRule: .*\nResult: 33% → 100%[\s\S]*all_claims_sourced: 0\/12 -> 12\/12[\s\S]*Darwin-Trial: t-\w+\s+skills\/scout-research\/SKILL\.md\n$/,
    );
  }
  await threeErrors(server, team, "before");
  expect([await team.file(SKILL), (await team.get("/skills")).items[0].watch]).toMatchObject([
    PROMOTED_TEXT,
    { awaitsMerge: true, errors: 0 },
  ]);

  server.now = "2026-04-20T09:00:00Z";
  merge();
  expect((await ci()).subjects).toEqual([LOGS]);
  expect((await team.get("/skills")).items[0].watch).toMatchObject({
    awaitsMerge: false,
    until: "2026-04-27T09:00:00.000Z",
  });
  await threeErrors(server, team, "after");
  const { subjects, ws } = await ci();
  expect([subjects, ws.git("log", "-1", "--format=%b", "HEAD~1")]).toEqual([
    [`Revert ${SCOUT}: ${RULE}`, LOGS],
    expect.stringContaining("3 corrections since it went live"),
  ]);
  merge();
  expect([(await ci()).subjects, origin.read(SKILL), (await origin.json("inspect", ERRORS)).entries.length]).toEqual([
    [],
    SKILL_TEXT,
    8,
  ]);
});

test("a second promotion of a skill is its own commit, whether or not the first is merged, beside people's edits", async () => {
  const assertions = [
    { id: "sourced", type: "figures-sourced" },
    { id: "greets", type: "contains", value: "Hello" },
  ];
  const { server, team, origin, commit, ci, merge } = await inGit(skillFiles(SCOUT, { assertions }));
  server.model.agent = (skill) => `${skill.includes("Hello") ? "Hello. " : ""}${obedientScout(skill)}`;
  await promote(team);
  await ci();
  await promote(team, "It was curt.", "Open with Hello.");
  const pending = origin.git("rev-parse", "darwin/edits").trim();
  expect((await ci()).subjects).toEqual([`Improve ${SCOUT}: ${RULE}`, `Improve ${SCOUT}: Open with Hello.`, LOGS]);

  origin.git("merge", pending);
  origin.edit(SKILL, (text) => text.replace("# Scout", "# Our scout"));
  commit("retitle");
  expect(await ci()).toMatchObject({ overruled: [], subjects: [`Improve ${SCOUT}: Open with Hello.`, LOGS] });
  merge();
  expect(origin.read(SKILL)).toBe(
    PROMOTED_TEXT.replace("# Scout", "# Our scout").replace(`${RULE}\n`, `${RULE}\n- Open with Hello.\n`),
  );
  expect([(await ci()).subjects, (await origin.json("inspect", ERRORS)).entries.length]).toEqual([[], 2]);
});

test("what git undoes or overwrites stays so, and an older clone undoes nothing", async () => {
  const { team, origin, commit, clone, ci, merge } = await inGit();
  const older = clone();
  await promote(team);
  await ci();
  merge();
  await ci();
  expect([(await older.json("sync", "--commit")).pushed, await team.file(SKILL)]).toEqual([[], PROMOTED_TEXT]);
  origin.write(SKILL, SKILL_TEXT);
  commit("undo");
  expect([(await ci()).subjects, await team.file(SKILL)]).toEqual([[], SKILL_TEXT]);

  await team.push({ [SKILL]: SKILL_TEXT.replace("short", "brief") });
  origin.write(SKILL, SKILL_TEXT.replace("short", "tight"));
  commit("reword");
  expect([(await ci()).overruled, await team.file(SKILL)]).toEqual([[SKILL], origin.read(SKILL)]);
});

test("commits on a laptop count as merged only once origin has them, and touch nothing else", async () => {
  const { team, clone } = await inGit({ ".gitignore": "reports/\n" });
  await promote(team);
  const ws = clone();
  ws.write("staged.txt", "Not Darwin's.");
  ws.git("add", "staged.txt");
  expect((await ws.json("sync", "--commit")).commits).toHaveLength(2);
  expect([(await ws.json("sync", "--commit")).commits, ws.git("status", "--short"), ws.has("reports")]).toEqual([
    [],
    "A  staged.txt\n",
    false,
  ]);
  expect((await ws.darwin("status", "--all")).stdout).toContain("starts when it is merged");

  ws.edit(SKILL, (text) => `${text}Unfinished.\n`);
  await ws.darwin("run");
  expect(await team.file(SKILL)).toBe(PROMOTED_TEXT);
  expect((await ws.darwin("sync", "--commit")).stderr).toContain(`${SKILL} has changes that are not committed`);
  expect((await team.folder().darwin("sync", "--commit")).stderr).toContain("git repository");
  expect((await clone("--depth=1").darwin("sync", "--commit")).stderr).toContain("shallow");
});

test("the manual's workflow opens one pull request, leaves it while nothing changes, and closes it when it is moot", async () => {
  const { team, origin, clone, merge } = await inGit();
  const [, workflow] = /```yaml\n([^`]*)```/.exec(readFileSync(join(ROOT, "docs/teams.md"), "utf8"));
  const script = parse(workflow).jobs.sync.steps.at(-1).run;
  // A scripted `gh`, which keeps the open pull request in a file.
  const tools = workspace({
    darwin: `#!/bin/sh\nexec "${process.execPath}" "${BUILT_CLI}" "$@"\n`,
    gh: '#!/bin/sh\ncd "$(dirname "$0")"\ncase $2 in list) cat open;; create) echo 7 > open;; close) : > open;; esac\n',
    open: "",
  });
  for (const name of ["darwin", "gh"]) chmodSync(tools.path(name), 0o755);
  async function runWorkflow() {
    const { root: cwd, env } = clone();
    await promisify(execFile)("bash", ["-e", "-c", script], {
      cwd,
      env: { ...env, PATH: `${tools.root}:${process.env.PATH}` },
    });
    return [tools.read("open").trim(), origin.git("rev-parse", "darwin/edits")];
  }
  await promote(team);
  const opened = await runWorkflow();
  expect([opened[0], await runWorkflow()]).toEqual(["7", opened]);
  merge();
  expect([(await runWorkflow())[0], origin.read(SKILL)]).toEqual(["", PROMOTED_TEXT]);
});

test("a rule that main gains beside a promotion that waits keeps both", async () => {
  const { team, origin, commit, ci, merge } = await inGit();
  await promote(team);
  origin.edit(SKILL, (text) => text.replace("short.\n", "short.\n- Use plain words.\n"));
  commit("a rule");
  expect(await ci()).toMatchObject({ overruled: [], subjects: [`Improve ${SCOUT}: ${RULE}`, LOGS] });
  merge();
  expect([RULE, "plain words"].map((words) => origin.read(SKILL).includes(words))).toEqual([true, true]);
});

test("an unmerged branch changes nothing for the team, and a commit that a hook refuses leaves the clone clean", async () => {
  const { team, clone } = await inGit();
  const wip = clone();
  wip.git("checkout", "-b", "wip");
  wip.git("rm", SKILL);
  wip.git("commit", "-m", "unreviewed");
  expect([(await wip.darwin("sync", "--commit")).stderr, await team.file(SKILL)]).toEqual([
    expect.stringContaining("not on the branch that agents read"),
    SKILL_TEXT,
  ]);

  await promote(team);
  const hooked = clone();
  hooked.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
  chmodSync(hooked.path(".git/hooks/pre-commit"), 0o755);
  expect([(await hooked.darwin("sync", "--commit")).stderr, hooked.git("status", "--short")]).toEqual([
    expect.stringContaining("git commit failed"),
    "",
  ]);
  hooked.remove(".git/hooks/pre-commit");
  expect((await hooked.json("sync", "--commit")).commits).toHaveLength(2);
});
