import type { CommitReport } from "#client/sync-commits";
import type { SyncReport } from "#client/team-folder";
import { CONFLICT_SUFFIX, DEFAULT_SETTINGS, kindOf } from "#core/formats";
import type { Standing } from "#core/jobs/upkeep";
import type { IssuedKey, Key } from "#core/teams";
import { oneLine, plural, shorten } from "#core/text";
import { printable, type View } from "../screen/terminal.js";
import { columns, paragraphs, when } from "./layout.js";

const FILES_NAMED = 20;

export function describeConflict(path: string): string {
  return `Your change to ${path} clashes with the team's. The team keeps its version, which is in ${path}${CONFLICT_SUFFIX}. Make yours what it should be, delete that copy, and sync again.`;
}

/** A skill's other files go with it, so they are named after what matters most. */
function named(paths: readonly string[]): string {
  const first = paths.toSorted((a, b) => Number(isSupport(a)) - Number(isSupport(b))).slice(0, FILES_NAMED);
  return first.join(", ") + (paths.length > first.length ? ` and ${paths.length - first.length} more` : "");
}

function isSupport(path: string): boolean {
  return kindOf(path, DEFAULT_SETTINGS) === "skill-support";
}

export function describeMissing(paths: readonly string[]): string {
  return `Missing or emptied here, and kept for the team: ${named(paths)}. "darwin sync --yes" deletes them for everyone, and "darwin sync --restore" fetches them again.`;
}

export function askToDelete(paths: readonly string[]): string {
  const listed = paths.map((path) => `  ${printable(path)}\n`).join("");
  return `These are missing or emptied here:\n${listed}Delete them for the whole team? "No" fetches them again. [y/N] `;
}

export const syncView: View<SyncReport & Partial<CommitReport>> = (report, paint) => {
  const {
    pushed,
    pulled,
    outputs,
    conflicts,
    skipped,
    problems,
    missing,
    ignored,
    commits = [],
    overruled = [],
  } = report;
  const list = (verb: string, paths: readonly string[]): string[] =>
    paths.length > FILES_NAMED ? [`${verb} ${plural(paths.length, "file")}`] : paths.map((path) => `${verb} ${path}`);
  const moved = (verb: string, deletion: string, paths: readonly string[]): string[] => [
    ...list(
      verb,
      paths.filter((path) => !report.deleted.includes(path)),
    ),
    ...paths.filter((path) => report.deleted.includes(path)).map((path) => `${deletion} ${path}`),
  ];
  const lines = paragraphs(
    [
      ...moved("Pushed", "Deleted for the team:", pushed),
      ...moved("Pulled", "Deleted here:", pulled),
      ...(outputs > 0 ? [`Sent ${plural(outputs, "output")}`] : []),
    ],
    commits.map(({ commit, subject }) => `${paint("dim", commit)} ${subject}`),
    skipped.map(({ path, reason }) => paint("yellow", `${path}: ${reason}`)),
    ignored.length > 0 ? [paint("dim", `Not sent, because git ignores them: ${named(ignored)}`)] : [],
    overruled.map((path) =>
      paint(
        "yellow",
        `Git and the team changed the same lines of ${path}. Git's stand; the team's are in the latest backup.`,
      ),
    ),
    [...conflicts.map(describeConflict), ...problems, ...(missing.length > 0 ? [describeMissing(missing)] : [])].map(
      (line) => paint("red", line),
    ),
  );
  return lines.length > 0 ? lines : ["Already in step with the team."];
};

export const keysView: View<{ keys: Key[] }> = ({ keys }, paint) =>
  columns([
    ["Name", "Role", "Made", "By"].map((title) => paint("bold", title)),
    ...keys.map(({ name, role, createdAt, createdBy }) => [name, role, when(createdAt), createdBy]),
  ]);

export const issuedKeyView: View<IssuedKey> = ({ name, role, apiKey }) => [
  `The key of ${name} (${role}), which is not shown again:`,
  "",
  `  ${apiKey}`,
];

export const teamsView: View<{ teams: Standing[] }> = ({ teams }, paint) => {
  const count = (number: number | undefined): string => number?.toLocaleString("en") ?? "–";
  const rows = teams.map(({ team, health, spending }) => [
    team,
    paint(health === "ok" ? "green" : health === "failing" ? "red" : "yellow", health),
    count(spending?.calls),
    count(spending?.tokens),
    count(spending?.budget),
  ]);
  if (rows.length === 0) return ['There are no teams. "darwin team create NAME" makes one.'];
  return paragraphs(
    columns([["Team", "Health", "Calls this month", "Tokens", "Budget"].map((title) => paint("bold", title)), ...rows]),
    teams.flatMap(({ team, problems }) => problems.map((problem) => `${team}: ${shorten(oneLine(problem), 200)}`)),
  );
};
