import type { Commit } from "../git/project-git.js";
import { PATH_ROLES } from "./path-roles.js";

export type CommitKind =
  "features" | "fixes" | "refactors" | "tests" | "dependencies" | "performance" | "infrastructure";

/** A ticket number, a bracketed tag or an emoji. */
const LEAD_IN = /^(?:\[[^\]]{0,100}\]|[A-Z]+-\d+|:\w{1,50}:|[^\p{L}])*/u;
const PREFIX = /^([\w./-]+)(?:\(([^)]*)\))?!?:\s*/;
const DEPENDENCY_UPDATE =
  /^(?:bump|update|upgrade|pin)\b.*\b(?:deps|dependenc(?:y|ies)|lock ?file|from v?\d\S* to v?\d)/;

const BY_PREFIX = new Map<string, CommitKind | null>([
  ["feat", "features"],
  ["feature", "features"],
  ["fix", "fixes"],
  ["bugfix", "fixes"],
  ["hotfix", "fixes"],
  ["revert", "fixes"],
  ["refactor", "refactors"],
  ["test", "tests"],
  ["tests", "tests"],
  ["perf", "performance"],
  ["infra", "infrastructure"],
  ["ops", "infrastructure"],
  ...["docs", "chore", "style", "build", "ci", "release"].map((prefix) => [prefix, null] as const),
]);

/** The first that matches decides. */
const BY_WORDS: readonly [CommitKind, RegExp][] = [
  ["fixes", /^(?:(?:hot|bug)?fix(?:e[sd]|ing)?|(?:repair|correct|revert|patch|prevent)(?:s|ed)?|resolve[sd]?)\b/],
  ["tests", /^(?:test(?:s|ed)?|cover)\b|^(?:add|writ|updat|improv|more)\w* (?:[\w-]+ ){0,2}(?:tests?|specs?)\b/],
  ["performance", /^(?:optimi[sz]e[sd]?|speeds? up|cache)\b|\b(?:performance|latency|throughput|faster|caching)\b/],
  [
    "infrastructure",
    /\b(?:infra(?:structure)?|terraform|kubernetes|k8s|auto-?scal\w+|load balanc\w+|shard(?:s|ing)?)\b/,
  ],
  ["refactors", /^(?:refactor\w*|clean(?:s|ed)? ?up|simplif\w+|tidy|(?:rename|move|restructure)[sd]?|extract|split)\b/],
  ["features", /^(?:(?:add|implement|support|allow)(?:s|ed|ing)?|(?:introduce|create|enable)[sd]?|new)\b/],
];

/** A commit has one kind at most, so that shares add up. */
export function kindOfCommit({ subject, author, changes }: Commit): CommitKind | null {
  const text = subject.replace(LEAD_IN, "").toLowerCase();
  const [, prefix = "", scope = ""] = PREFIX.exec(text) ?? [];
  const words = text.replace(PREFIX, "");
  const touchesOnly = (...roles: RegExp[]) => changes.every(({ path }) => roles.some((role) => role.test(path)));
  const isUpdate = /^deps/.test(scope || prefix) || /dependabot|renovate/.test(author) || DEPENDENCY_UPDATE.test(words);
  if (isUpdate || touchesOnly(PATH_ROLES.lockfile)) return "dependencies";
  const declared = BY_PREFIX.get(prefix);
  if (declared) return scope === "infra" ? "infrastructure" : declared;
  if (touchesOnly(PATH_ROLES.test)) return "tests";
  if (touchesOnly(PATH_ROLES.deploy, PATH_ROLES.infrastructure)) return "infrastructure";
  if (declared === null) return null;
  const [worded] = BY_WORDS.find(([, pattern]) => pattern.test(words)) ?? [];
  const addsCode = changes.some(
    ({ path, isNew }) => isNew && !PATH_ROLES.test.test(path) && !PATH_ROLES.prose.test(path),
  );
  return worded ?? (addsCode ? "features" : null);
}
