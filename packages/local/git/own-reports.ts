import { basename, join } from "node:path";
import { messageOf, type Progress } from "#core/base";
import { REPORT_PATH, REPORTS_FOLDER } from "#core/formats";
import { resolveLinks } from "../files/files.js";
import { keepOutOfGit } from "./exclude.js";
import { gitForReading } from "./run-git.js";

const DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";
/** Exact, since the folder also holds people's own files and the briefs that they asked for. */
const PATTERNS = [`/${basename(REPORT_PATH)}`, `/harvest-${DAY}.md`, `/harvest-${DAY}-[0-9].md`];
const OWN = new RegExp(`^${REPORTS_FOLDER}(?:${PATTERNS.join("|").replaceAll(".", "\\.")})$`);

/** Whether a workspace's path is one of the reports that Darwin writes unasked. */
export function isOwnReport(path: string): boolean {
  return OWN.test(path);
}

/** Keeps those reports out of `git status`, once one has been written. */
export async function hideOwnReports(root: string, written: readonly string[], progress: Progress): Promise<void> {
  if (!written.some(isOwnReport)) return;
  try {
    // The folder may be a link, or a repository of its own.
    await keepOutOfGit(gitForReading(), await resolveLinks(join(root, REPORTS_FOLDER)), PATTERNS);
  } catch (error) {
    progress.warn(`Darwin's reports will show in "git status", as git can't be told of them: ${messageOf(error)}.`);
  }
}
