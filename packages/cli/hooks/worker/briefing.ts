import { namedEditor } from "#core/llm";
import { errorWords, onlyProtects, riskTestFor, writeBriefing } from "#core/memory";
import type { Team } from "#core/teams";
import type { Workspace } from "#core/workspace";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import { queuedCorrections } from "../../connection/queue.js";
import type { HookFiles } from "../../hook-files/hook-files.js";
import { markLogs } from "../../hook-files/log-marks.js";
import { type State, sharedErrorLogs } from "../../hook-files/state.js";
import { correctionsAdded } from "./log-entries.js";

/** Leaves room under Claude Code's 10,000 characters for the news, JSON's escapes and a correction that is on its way. */
export const BOOT_BUDGET = 8500;
const UNSENT_BUDGET = 2000;
const UNSENT_READ = 50;

interface Unsent {
  error?: string | null | undefined;
  fix?: string | null | undefined;
}

/** Each reader's last boot text, headed by the corrections that have yet to reach the store or the server. */
export async function briefingTexts(
  files: HookFiles,
  state: State,
  copy: WorkingCopy,
): Promise<Record<string, string>> {
  const logs = sharedErrorLogs(files, state);
  const marks = markLogs(logs);
  const typed = logs.flatMap((path) => correctionsAdded(path, state.textLogs, marks, copy.team.clock.now()));
  const queued = queuedCorrections(files).map(({ correction }) => correction);
  const unsent: Unsent[] = [...typed, ...queued];
  const safe = unsent.length > 0 ? await latestSafe(unsent, await copy.inFolder(), copy.team) : [];
  if (safe.length === 0) return state.texts;
  const rules = safe.flatMap(({ fix }) => (fix ? { text: fix, skills: [], isPinned: false } : []));
  const errors = safe.flatMap(({ error }) => (error ? { text: errorWords(error), date: null, skill: null } : []));
  const head = writeBriefing(rules, errors, 0, UNSENT_BUDGET).replace(/^# .*/, "# Just corrected");
  const texts = Object.entries({ "": "", ...state.texts });
  // A text with no list in it only says that there are no corrections.
  return Object.fromEntries(texts.map(([agent, text]) => [agent, /^- /m.test(text) ? `${head}\n${text}` : head]));
}

/** These words reach agents before any guard has seen them, so they face the same test as a rule, and wait for a named editor. */
async function latestSafe(unsent: readonly Unsent[], workspace: Workspace, team: Team): Promise<Unsent[]> {
  const [risksOf, editor] = [await riskTestFor(workspace), namedEditor(team, workspace)];
  return unsent
    .filter(({ fix }) => editor === undefined || onlyProtects(fix ?? ""))
    .slice(-UNSENT_READ)
    .reverse()
    .filter(({ error, fix }) =>
      [errorWords(error ?? null), fix ?? ""].every((text) => risksOf(text, null).length === 0),
    );
}
