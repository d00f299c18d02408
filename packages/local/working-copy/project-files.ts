import type { ProjectSignals } from "#core/fitness";
import { isOwnPath, type ProjectGit } from "../git/project-git.js";
import { PATH_ROLES } from "./path-roles.js";
import { projectTypeOf } from "./project-type.js";

const MAX_FILES_READ = 20;
const MAX_FILE_BYTES = 200_000;
/** Further down, a README speaks of deprecated options and other people's projects. */
const README_LINES = 15;
const SHARED_CONFIG = [
  ".",
  ".github/workflows/",
  ".gitea/workflows/",
  ".forgejo/workflows/",
  ".circleci/",
  ".buildkite/",
];

const README = /^readme(?:\.\w+)?$/i;
const NOTICES = [
  /\bthis (?:project|repo(?:sitory)?|package|library|tool|app|service) (?:is|has been) (?:now )?(?:deprecated|archived|unmaintained|discontinued|abandoned|no longer (?:actively |being )?(?:maintained|supported|developed))/i,
  /^[^\p{L}\n]*(?:deprecated|archived|unmaintained|no longer maintained|deprecation notice)[^\p{L}\n]*$/imu,
  /^# .*[[(](?:deprecated|archived|unmaintained)[\])]/im,
];

/** Reads the committed files, not the folder, so that history can be replayed and build output never counts. */
export async function describeFiles(git: ProjectGit): Promise<Pick<ProjectSignals, "files" | "projectType">> {
  const list = async (...args: string[]) =>
    (await git.run(["ls-tree", "-z", "--name-only", ...args])).split("\0").filter((path) => path !== "");
  const [all, atTop] = await Promise.all([
    list("-r", git.tip),
    // A project in a subfolder shares the repository's CI and linter.
    list("--full-tree", git.tip, "--", ...SHARED_CONFIG),
  ]);
  const paths = all.filter((path) => !isOwnPath(path) && !PATH_ROLES.vendored.test(path));
  const config = paths.filter((path) => !PATH_ROLES.sample.test(path) && !PATH_ROLES.test.test(path));
  const pipelines = atTop.filter((path) => PATH_ROLES.ci.test(path));
  const inRoot = (role: RegExp) =>
    paths.filter((path) => !path.includes("/") && role.test(path)).map((path) => git.prefix + path);
  const [ci, manifests, readme] = await Promise.all([
    readFiles(git, pipelines),
    readFiles(git, inRoot(PATH_ROLES.manifest)),
    readFiles(git, inRoot(README).slice(0, 1)),
  ]);
  const opening = readme.trim().split("\n", README_LINES).join("\n");
  const has = (role: RegExp, among = config) => among.some((path) => role.test(path));
  return {
    files: {
      count: paths.length,
      tests: has(PATH_ROLES.test, paths),
      ci: pipelines.length > 0,
      fullCi:
        /\b(?:(?:py|vi|c)?tests?|jest|rspec|tox)\b/i.test(ci) &&
        /lint|\b(?:build|ruff|biome|clippy|tsc|typecheck|vet)\b/i.test(ci),
      lint:
        has(PATH_ROLES.lint, [...config, ...atTop]) ||
        /\[(?:tool\.(?:ruff|pylint)|flake8|lints)|"(?:lint|eslintConfig)"\s*:/.test(manifests),
      deploy: has(PATH_ROLES.deploy),
      monitoring:
        has(PATH_ROLES.monitoring) ||
        /\b(?:sentry|dd-?trace|newrelic|prom-client|prometheus|opentelemetry)/.test(manifests),
      runbooks: has(PATH_ROLES.runbook),
      loadTests: has(PATH_ROLES.loadTest, paths),
      deprecation:
        has(/^(?:DEPRECATED|ARCHIVED|UNMAINTAINED)(?:\.\w+)?$/) || NOTICES.some((notice) => notice.test(opening)),
    },
    projectType: projectTypeOf(config, manifests),
  };
}

/** The texts of the first few small files, one after another. Paths start at the top of the repository. */
async function readFiles(git: ProjectGit, paths: readonly string[]): Promise<string> {
  if (paths.length === 0) return "";
  const pathspecs = paths.slice(0, MAX_FILES_READ).map((path) => `:(literal)${path}`);
  // A partial clone may lack the files.
  const listed = await git.run(["ls-tree", "-z", "--long", "--full-tree", git.tip, "--", ...pathspecs]).catch(() => "");
  const ids = listed.split("\0").flatMap((entry) => {
    const [, id, bytes] = /^\d+ blob (\w+) +(\d+)\t/.exec(entry) ?? [];
    return Number(bytes) <= MAX_FILE_BYTES ? [`${id}\n`] : [];
  });
  return git.run(["cat-file", "--batch="], ids.join(""));
}
