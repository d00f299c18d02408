import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { BoundaryError, messageOf, type Progress } from "#core/base";
import { ACTIVITY_PATH, ECOSYSTEM_PATH, type LogPaths, logPaths, REPORT_PATH, REPORTS_FOLDER } from "#core/formats";
import { lineEnding } from "#core/text";
import { readIfPresent, resolveLinks } from "../files/files.js";
import { pathWithin } from "../files/walk.js";
import { isOwnReport } from "./own-reports.js";
import { gitForReading, mayBeInRepository } from "./run-git.js";

const HEADING = "# Added by Darwin: when two clones both change one of these logs, git keeps both sides.";

/**
 * Has git merge the logs beside those that were `written` with its built-in union driver, which needs no config.
 * The lines go in each log's own folder and are the same in every clone, so they don't conflict in turn.
 */
export async function setMergeAttributes(
  root: string,
  written: readonly string[],
  settings: LogPaths,
  progress: Progress,
): Promise<void> {
  const logs = [...logPaths("errors", settings), ...logPaths("learnings", settings)];
  const patterns = [...logs, ECOSYSTEM_PATH, ACTIVITY_PATH, REPORT_PATH, `${REPORTS_FOLDER}/harvest-*.md`];
  if (written.length === 0 || !mayBeInRepository(root)) return;
  const hidden = await ignoredAmong(root, written.filter(isOwnReport));
  // Agents write the activity log, so the first that Darwin sees of it may be a conflict.
  const folders = [...written.filter((path) => !hidden.includes(path)), ACTIVITY_PATH]
    .map((path) => dirname(path))
    .filter((folder) => existsSync(join(root, folder)));
  const wanted = patterns.filter((pattern) => folders.includes(dirname(pattern)));
  try {
    const unset = await withoutMergeAttribute(root, await realPaths(root, wanted));
    for (const folder of new Set(unset.map((path) => dirname(path))))
      await addLines(
        join(root, folder, ".gitattributes"),
        unset.filter((path) => dirname(path) === folder).map((path) => `${patternFor(basename(path))} merge=union`),
      );
  } catch (error) {
    progress.warn(`.gitattributes was not written, so the logs may conflict in git: ${messageOf(error)}.`);
  }
}

async function ignoredAmong(root: string, paths: readonly string[]): Promise<string[]> {
  const ignored: string[] = [];
  for (const path of paths) {
    // Git refuses a path that goes through a link, so it is asked in the file's own folder.
    const answer = await gitForReading()(join(root, dirname(path)), ["check-ignore", basename(path)]).catch(() => "");
    if (answer) ignored.push(path);
  }
  return ignored;
}

/** Git merges the file that a link leads to. */
async function realPaths(root: string, paths: readonly string[]): Promise<string[]> {
  const real = await Promise.all(paths.map((path) => resolveLinks(join(root, path))));
  return [...new Set(real.flatMap((path) => pathWithin(root, path) ?? []))];
}

/** A driver that the project has chosen for a file stands. Where git can't answer, there is nothing to merge. */
async function withoutMergeAttribute(root: string, paths: readonly string[]): Promise<string[]> {
  const args = ["-c", "core.attributesFile=", "check-attr", "-z", "merge", "--", ...paths];
  const answer = await gitForReading()(root, args).catch(() => "");
  return paths.filter((path) => `\0${answer}`.includes(`\0${path}\0merge\0unspecified\0`));
}

function patternFor(name: string): string {
  const pattern = `/${name.replace(/[[?]/g, "\\$&")}`;
  return /[\s"]/.test(name) ? JSON.stringify(pattern) : pattern;
}

async function addLines(path: string, lines: readonly string[]): Promise<void> {
  if ((await resolveLinks(path)) !== path) throw new BoundaryError("it is a link");
  const bytes = await readIfPresent(path);
  if (bytes?.includes(0)) throw new BoundaryError("it is not UTF-8");
  const text = bytes?.toString() ?? "";
  const missing = lines.filter((line) => !text.includes(line));
  if (missing.length === 0) return;
  const lead = [...(/[^\r\n]$/.test(text) ? [""] : []), ...(text.includes(HEADING) ? [] : [HEADING])];
  await mkdir(dirname(path), { recursive: true });
  await appendFile(path, [...lead, ...missing].map((line) => line + lineEnding(text)).join(""));
}
