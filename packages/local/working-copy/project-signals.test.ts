import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { addDays } from "#core/base";
import { detectPhase, ProjectSignals } from "#core/fitness";
import { commitHistory, importCommits } from "../../../test/support/project-history.js";
import { git, scratchFolder } from "../../../test/support/workspace.js";
import { kindOfCommit } from "./commit-kind.js";
import { gatherSignals } from "./project-signals.js";

const NOW = "2026-03-30T09:00:00.000Z";

const ago = (days) => addDays(NOW, -days);
const gather = async (root, paths = [], now = NOW) => ProjectSignals.parse(await gatherSignals(root, now, paths));
const totals = ({ daily }) =>
  Object.fromEntries(Object.entries(daily).map(([kind, counts]) => [kind, counts.reduce((a, b) => a + b, 0)]));

function repository(...commits) {
  const root = scratchFolder();
  importCommits(
    root,
    commits.map(([days, subject, files]) => ({ time: ago(days), subject, files })),
  );
  return root;
}

function setVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test("there are no signals outside git, before the first commit or without git", async () => {
  const empty = scratchFolder();
  expect(await gatherSignals(empty, NOW, [])).toBeNull();
  git(empty, "init");
  expect(await gatherSignals(empty, NOW, [])).toBeNull();
  const root = repository([1, "Start", { "a.js": "" }]);
  expect(await gatherSignals(root, ago(2), [])).toBeNull();
  setVariable("PATH", empty);
  expect(await gatherSignals(root, NOW, [])).toBeNull();
});

test("the project's work counts up to now, and Darwin's own files do not", async () => {
  const odd = ['src/naïve "a"\nb.js', "src/[x]*.js", "A", "-rf"];
  const root = repository(
    [400, "Start", { "package.json": '{ "bin": "a.js" }', "README.md": "# Old (deprecated)", "a.js": "moved" }],
    [9, "feat: odd names (#4)", Object.fromEntries(odd.map((path) => [path, path]))],
    [5, "Rename the entry", { "a.js": null, "b.js": "moved" }],
    [3, "hotfix: secret words", { "src/x.js": "", Dockerfile: "" }],
    [1, "Add reports", { "reports/a.md": "", "outputs/a/b.md": "", ".agents/scout.md": "", "shared/ERRORS.md": "" }],
    [-1, "test: later", { "src/a.test.js": "", A: "later" }],
  );
  git(root, "tag", "v1.0.0", "HEAD~2");
  git(root, "tag", "v1.1.0");
  git(root, "branch", "topic", "HEAD~3");
  git(root, "branch", "reports", "HEAD~1");
  const signals = await gather(root, [...odd, "src", ".agents/scout.md", "absent", "../outside"]);
  expect(signals).toMatchObject({ firstCommitAt: ago(400), lastCommitAt: ago(3), commitCount: 4, projectType: "cli" });
  expect(signals.files).toMatchObject({ count: 9, tests: false, deploy: true, deprecation: true });
  expect(totals(signals)).toMatchObject({ commits: 3, features: 1, refactors: 1, fixes: 1, newFiles: 6 });
  expect(totals(signals)).toMatchObject({ merges: 1, branches: 1, hotfixes: 1, releases: 1 });
  expect(signals.changedAt).toEqual({
    ...Object.fromEntries(odd.map((path) => [path, ago(9)])),
    src: ago(3),
    ".agents/scout.md": ago(1),
  });
  expect(JSON.stringify(signals)).not.toMatch(/secret|example\.com|Someone/);
});

test("a workspace in a subfolder has its own history and the repository's CI", async () => {
  const root = repository(
    [900, "Start", { "other/a.test.js": "", ".github/workflows/ci.yml": "lint and test", "biome.json": "{}" }],
    [6, "Add the app", { "my [app]/a.js": "", "my [app]/requirements.txt": "fastapi" }],
    [2, "Fix the other", { "other/a.js": "", "my [app]/reports/a.md": "" }],
  );
  mkdirSync(join(root, "my [app]"));
  expect(await gather(join(root, "my [app]"), ["a.js"])).toMatchObject({
    firstCommitAt: ago(6),
    commitCount: 1,
    daily: { commits: [0, 0, 0, 0, 0, 0, 1] },
    files: { count: 2, tests: false, fullCi: true, lint: true },
    projectType: "api",
    changedAt: { "a.js": ago(6) },
  });
});

test("a merge counts apart from the commits that it brings", async () => {
  const root = repository([9, "Start", { "a.js": "" }]);
  git(root, "symbolic-ref", "HEAD", "refs/heads/side");
  git(root, "reset", "--hard", "main");
  importCommits(root, [{ time: ago(3), files: { "b.js": "" } }]);
  git(root, "checkout", "--force", "main");
  setVariable("GIT_COMMITTER_DATE", ago(1));
  git(root, "merge", "--no-ff", "--no-edit", "side");
  const signals = await gather(root);
  expect(totals(signals)).toMatchObject({ commits: 2, merges: 1, newFiles: 2 });
  expect(signals.commitCount).toBe(2);
});

test("a shallow clone has no age, and its edge adds no files", async () => {
  const origin = repository([900, "Start", { "a.js": "" }], [4, "More", { "b.js": "" }], [1, "More", { "c.js": "" }]);
  const root = scratchFolder();
  git(root, "clone", "--depth=2", `file://${origin}`, ".");
  const signals = await gather(root, ["a.js", "c.js"]);
  expect(signals).toMatchObject({ firstCommitAt: null, daily: { newFiles: [0, 1, 0, 0] } });
  expect(signals.changedAt).toEqual({ "c.js": ago(1) });
  expect(detectPhase(signals).verdict).toBe("UNKNOWN");
});

test("no program that the repository's config names is run", async () => {
  const origin = repository([2, "Start", { "README.md": "# Start" }]);
  git(origin, "config", "uploadpack.allowFilter", "true");
  const root = scratchFolder();
  git(root, "clone", "--filter=blob:none", "--no-checkout", `file://${origin}`, ".");
  const signed = git(root, "cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n");
  writeFileSync(join(root, "commit"), signed);
  git(root, "update-ref", "HEAD", git(root, "hash-object", "-w", "-t", "commit", "commit").trim());
  const program = join(root, "program");
  writeFileSync(program, `#!/bin/sh\ntouch "${root}/ran"\n`, { mode: 0o755 });
  for (const key of ["core.fsmonitor", "core.pager", "gpg.program", "diff.external", "remote.origin.uploadpack"]) {
    git(root, "config", key, program);
  }
  for (const key of ["log.showSignature", "log.follow"]) git(root, "config", key, "true");
  expect((await gather(root, ["README.md"])).changedAt).toEqual({ "README.md": ago(2) });
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test.each([
  ["feat(api)!: drop v1", "a.js", "features"],
  ["[PROJ-12] Added export", "a.js", "features"],
  ["parser: fix a crash", "a.js", "fixes"],
  ["🐛 Fixed the login", "a.js", "fixes"],
  ["Fixture names", "a.js", null],
  ["docs: add a page", "a.md", null],
  ["Add parser tests", "a.js", "tests"],
  ["More", "test/a.js", "tests"],
  ["fix(deps): update zod", "package.json", "dependencies"],
  ["Bump zod from 4.1.0 to 4.2.0", "package.json", "dependencies"],
  ["Speed up the search", "a.js", "performance"],
  ["chore: three replicas", "k8s/app.yaml", "infrastructure"],
])("%s, to %s, is of the kind %s", (subject, path, kind) => {
  expect(kindOfCommit({ subject, author: "", changes: [{ path, isNew: false }] })).toBe(kind);
});

test("a change of phase can be replayed", async () => {
  const root = scratchFolder();
  const steps = [
    ["GENESIS", ago(60)],
    ["ACTIVE_BUILD", ago(53)],
    ["STABILIZATION", ago(46)],
    ["ACTIVE_BUILD", NOW],
  ];
  for (const [phase, until] of steps) commitHistory(root, phase, until);
  for (const [phase, until] of steps) expect(detectPhase(await gather(root, [], until)).verdict).toBe(phase);
  expect(readdirSync(root)).toEqual([".git"]);
});
