export const SETTINGS_PATH = "darwin.yaml";
export const ECOSYSTEM_PATH = ".agents/ECOSYSTEM.md";
export const ACTIVITY_PATH = ".agents/PROJECT.md";
export const REPORTS_FOLDER = "reports";
export const REPORT_PATH = `${REPORTS_FOLDER}/DARWIN_REPORT.md`;
export const BRIEFS_FOLDER = `${REPORTS_FOLDER}/research`;
/** The researcher's name as an agent, and its writing skill's. */
export const HAWKING = "hawking";
/** Ends the name of a retired SKILL.md. */
export const ARCHIVE_SUFFIX = ".archived";
export const OUTPUTS_FOLDER = "outputs";
/** Ends the name of the other side's copy, which is left beside a file that both changed. */
export const CONFLICT_SUFFIX = ".darwin-conflict";
export const AGENTS_MD = "AGENTS.md";
export const CLAUDE_MD = "CLAUDE.md";
export const INSTRUCTION_PATHS = [AGENTS_MD, CLAUDE_MD];
/** Claude Code reads this one as it does CLAUDE.md. */
export const NESTED_CLAUDE = ".claude/CLAUDE.md";
export const STANDING_CHECKLIST = ".agents/checklist.json";
export const STANDING_EVALS = ".agents/evals/evals.json";
/**
 * A snapshot keeps its copies of the instructions that Darwin only reads under this name, and not at their own paths,
 * so that no sync or restore can write over the real files.
 */
export const READ_ONLY_FOLDER = ".read-only";

/** When two of these hold a skill of one name, the earlier wins. */
export const SKILL_FOLDERS = ["skills", ".claude/skills", ".agents/skills"];
/** Each plugin here, or in a category here, may have a skills folder of its own. */
export const PLUGINS_FOLDER = "plugins";
const IN_SKILL_FOLDER = /^((?:\.claude\/|\.agents\/|plugins\/(?:[^/]+\/)??([^/]+)\/)?skills)\/(.+)$/;
/** A SKILL.md under one of these is a sample that a skill comes with. */
const SAMPLES = /\/(?:references?|scripts|assets|evals|examples?|templates?|tests?|fixtures)\//;

const ERROR_LOGS = ["shared/ERRORS.md", "ERRORS.md", ".learnings/ERRORS.md", "tasks/lessons.md"];
const LEARNINGS = ["shared/LEARNINGS.md", "LEARNINGS.md", ".learnings/LEARNINGS.md"];

export type FileKind =
  | "identity"
  | "settings"
  | "instructions"
  | "read-only"
  | "errors"
  | "learnings"
  | "skill"
  | "skill-support"
  | "ecosystem"
  | "journal"
  | "report";

export interface LogPaths {
  errorLogs: readonly string[];
  learnings: readonly string[];
}

/** Every place that a log may be. Darwin writes to the first that exists. */
export function logPaths(kind: "errors" | "learnings", settings: LogPaths): string[] {
  return [
    ...new Set(kind === "errors" ? [...settings.errorLogs, ...ERROR_LOGS] : [...settings.learnings, ...LEARNINGS]),
  ];
}

/** What a path is to Darwin. Undefined means that it is not part of the workspace, and is never read or written. */
export function kindOf(path: string, settings: LogPaths): FileKind | undefined {
  if (!isInside(path) || isPrivate(path)) return undefined;
  if (path.startsWith(`${READ_ONLY_FOLDER}/`)) return /\.mdc?$/.test(path) ? "read-only" : undefined;
  if (isIdentity(path)) return "identity";
  if (path === SETTINGS_PATH) return "settings";
  if (INSTRUCTION_PATHS.includes(path)) return "instructions";
  if (skillAt(path) !== undefined) return "skill";
  if (inSkillFolder(path) || checksAt(path)) return "skill-support";
  if (logPaths("errors", settings).includes(path)) return "errors";
  if (logPaths("learnings", settings).includes(path)) return "learnings";
  if (path === ECOSYSTEM_PATH) return "ecosystem";
  if (/^\.agents\/[^/]+\.md$/.test(path)) return "journal";
  return path.startsWith(`${REPORTS_FOLDER}/`) && path.endsWith(".md") ? "report" : undefined;
}

/** Logs tell what happened, so they are stored redacted, merged by keeping both sides, and never restored. */
export function isLog(kind: FileKind | undefined): boolean {
  return kind === "errors" || kind === "learnings" || kind === "ecosystem" || kind === "journal" || kind === "report";
}

export function isIdentity(path: string): boolean {
  // Windows ignores trailing dots and spaces in a name.
  return /(?:^|[/\\])(?:soul|identity|ban)\.md[. ]*$/i.test(path.normalize("NFKC"));
}

export function isLogPath(path: string): boolean {
  const taken = isIdentity(path) || inSkillFolder(path) || /(?:^|\/)(?:agents|claude|skill)\.md$/i.test(path);
  return isInside(path) && !isPrivate(path) && path.endsWith(".md") && !taken;
}

/** Where a snapshot's file is in the project. */
export function projectPath(path: string): string {
  return path.startsWith(`${READ_ONLY_FOLDER}/`) ? path.slice(READ_ONLY_FOLDER.length + 1) : path;
}

/** Either file's name, in any case, stands for the standing instructions. */
export function isStandingName(name: string | null | undefined): boolean {
  return INSTRUCTION_PATHS.some((path) => path.toLowerCase() === name?.trim().toLowerCase());
}

/** The name of the skill whose SKILL.md this is. */
export function skillAt(path: string): string | undefined {
  const rest = inSkillFolder(path)?.rest ?? "";
  return SAMPLES.test(rest) ? undefined : /([^/]+)\/SKILL\.md$/.exec(rest)?.[1];
}

/** The skills folder that a path is in, the plugin that has it, and the path from there. */
export function inSkillFolder(path: string): { folder: string; plugin: string | undefined; rest: string } | undefined {
  const [, folder, plugin, rest] = IN_SKILL_FOLDER.exec(path) ?? [];
  return folder && rest ? { folder, plugin, rest } : undefined;
}

/** A skill's name after those of its plugin and categories, as in `shop:ledger`. */
export function fullNameAt(path: string): string {
  const { plugin, rest = "" } = inSkillFolder(path) ?? {};
  return [plugin ?? [], rest.split("/").slice(0, -1)].flat().join(":");
}

/** The folders above a path, outermost first. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Which of a skill's two files of checks this is. */
export function checksAt(path: string): "checklist" | "evals" | undefined {
  if (path === STANDING_CHECKLIST) return "checklist";
  if (path === STANDING_EVALS) return "evals";
  const [, home, checklist] = /^(.+)\/(?:(checklist)|evals\/evals)\.json$/.exec(path) ?? [];
  if (home === undefined || skillAt(`${home}/SKILL.md`) === undefined) return undefined;
  return checklist ? "checklist" : "evals";
}

/** Credentials, version control, dependencies and Darwin's own store. */
export function isPrivate(path: string): boolean {
  return /(?:^|\/)(?:\.git|\.darwin|\.env[^/]*|\.ssh|\.aws|\.npmrc|\.netrc|(?:credentials|secrets?)\.(?:json|ya?ml|toml)|\.DS_Store|node_modules|\.?venv|__pycache__|id_(?:rsa|ecdsa|ed25519))(?:\/|$)|\.(?:env|pem|key|p12|pfx|darwin-conflict|darwin-tmp)$/i.test(
    path,
  );
}

/** Hawking never takes its own briefs or instructions for a source. */
export function isHawkingsOwn(path: string): boolean {
  return [BRIEFS_FOLDER, `skills/${HAWKING}`].some((folder) => `/${path}`.includes(`/${folder}/`));
}

export function isInside(path: string): boolean {
  return !/\\|^[a-z]:/i.test(path) && path.split("/").every((part) => part !== "" && part !== "." && part !== "..");
}
