import type { ProjectSignals } from "#core/fitness";
import { isOwnPath, type ProjectGit } from "../git/project-git.js";
import { PATH_ROLES } from "./path-roles.js";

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

const NOTICES = [
  /\bthis (?:project|repo(?:sitory)?|package|library|tool|app|service) (?:is|has been) (?:now )?(?:deprecated|archived|unmaintained|discontinued|abandoned|no longer (?:actively |being )?(?:maintained|supported|developed))/i,
  /^[^\p{L}\n]*(?:deprecated|archived|unmaintained|no longer maintained|deprecation notice)[^\p{L}\n]*$/imu,
  /^# .*[[(](?:deprecated|archived|unmaintained)[\])]/im,
];

/** The first that fits decides: a web app often has a server too, and a command has a library. */
const TYPES: readonly { type: string; path?: RegExp; manifest?: RegExp }[] = [
  {
    type: "mobile",
    path: /(?:^|\/)AndroidManifest\.xml$|^ios\/[^/]+\.xcodeproj\//,
    manifest: /"(?:react-native|expo)"\s*:\s*"[\^~\d]|sdk: flutter/,
  },
  { type: "data", path: /^(?:dbt_project\.yml|dvc\.yaml|dags\/[^/]+\.py)$/ },
  {
    type: "web",
    path: /^(?:(?:next|nuxt|svelte|astro)\.config\.\w+|angular\.json|(?:public\/)?index\.html|manage\.py|config\/routes\.rb)$/,
  },
  {
    type: "cli",
    manifest: /"bin"\s*:|\[(?:project|tool\.poetry)\.scripts\]|console_scripts|^clap\b|spf13\/cobra|urfave\/cli/m,
  },
  {
    type: "api",
    path: /^(?:api\/)?(?:openapi|swagger)\.(?:ya?ml|json)$/,
    manifest:
      /"dependencies"\s*:\s*\{[^}]*"(?:express|fastify|hono|koa|@nestjs\/core)"|\b(?:fastapi|flask|gin-gonic|axum|actix-web|spring-boot-starter-web)\b/i,
  },
  {
    type: "library",
    path: /^(?:src\/lib\.rs|setup\.py|[^/]+\.gemspec)$/,
    manifest: /"(?:exports|types)"\s*:|\[build-system\]/,
  },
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
    readFiles(git, inRoot(PATH_ROLES.readme).slice(0, 1)),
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

/** Null unless the paths, or the text of the package manifests in the root, make it clear. */
function projectTypeOf(paths: readonly string[], manifests: string): string | null {
  const found = TYPES.find(({ path, manifest }) => manifest?.test(manifests) || paths.some((each) => path?.test(each)));
  if (found) return found.type;
  const pages = paths.filter((path) => PATH_ROLES.prose.test(path)).length;
  return pages >= 5 && pages >= 0.8 * paths.length ? "docs" : null;
}
