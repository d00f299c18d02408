import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { promisify } from "node:util";
import { MODEL_ROLES } from "#core/base";
import { CRON_PATH } from "#local/crontab";
import { modelsFor } from "#local/local-models";
import { type Finding, fault, off, ok, type Setup } from "./finding.js";
import { missingProgram, wordsOf } from "./shell.js";

const REPLACE = 'Replace the line with the one that "darwin schedule" prints.';

export async function checkSchedule(setup: Setup): Promise<Finding[]> {
  const { root, env, signal, isLoggedIn } = setup;
  const listing = promisify(execFile)("crontab", ["-l"], { env, signal, timeout: 5000 });
  // It fails for a user who has no crontab, as it does where there is no cron.
  const { stdout } = await listing.catch(() => ({ stdout: "" }));
  const lines = stdout.split("\n").flatMap((line) => (line.trimStart().startsWith("#") ? [] : [wordsOf(line)]));
  const index = lines.findIndex((words) => words.includes("--due") && words.includes(root));
  const words = lines[index];
  if (words === undefined) {
    return isLoggedIn
      ? [ok("schedule", "The server keeps it.")]
      : [off("schedule", "Your crontab has no line for this folder.", '"darwin schedule" prints one.')];
  }
  const gone = words.slice(0, words.indexOf("--due")).find((word) => isAbsolute(word) && !existsSync(word));
  if (gone) return [fault("schedule", `The crontab line runs ${gone}, which is gone.`, REPLACE)];
  const settingsAbove = lines.slice(0, index).flatMap(([first]) => first ?? []);
  const lost = isLoggedIn ? undefined : await commandLostToCron(setup, [...settingsAbove, ...words]);
  return lost
    ? [fault("schedule", `Cron won't find ${lost}, which a model runs.`, `${REPLACE} Or give the full path.`)]
    : [ok("schedule", "Your crontab runs it.")];
}

/** Cron's run sees only the variables in the crontab, so it may have other models than this shell. */
async function commandLostToCron(setup: Setup, words: readonly string[]): Promise<string | undefined> {
  const { root, workspace } = setup;
  const assignments = words.map((word) => /^(\w+)=(.*)$/.exec(word)?.slice(1) ?? []).filter(({ length }) => length > 0);
  const env: Record<string, string> = { PATH: CRON_PATH.join(delimiter), ...Object.fromEntries(assignments) };
  const models = modelsFor(root, { ...setup, env });
  for (const role of MODEL_ROLES) {
    const lost = await missingProgram(models.named(role, workspace.settings).name, root, env.PATH);
    if (lost) return lost;
  }
  return undefined;
}
