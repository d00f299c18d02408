import { contentId } from "#core/base";
import { type JournalEntry, readActivity, readJournal } from "#core/formats";
import type { Workspace } from "#core/workspace";
import { Activity } from "./activity.js";

const ACTIVITY_LOG = ".agents/project.md";
const NO_JOURNAL = /^(?:readme|agents|claude|gemini|project|ecosystem|darwin_report)$/i;
// An outcome is free text, in which "0 failed" is no failure. So only a plain verdict that opens or ends it is read.
const FAILED =
  /^\W{0,3}(?:[❌✗✘]|(?:fail(?:ed|ure)?|blocked|aborted)(?:$|\s?[:.,;(—–-])|失[敗败]|실패)|[❌✗✘]\W{0,3}$/iu;
const SUCCEEDED =
  /^\W{0,3}(?:[✅✓✔]|(?:ok|done|pass(?:ed)?|success|completed?)(?:$|\s?[:.,;(—–-]))|(?:[✅✓✔]|(?<![未미] ?)(?:完了|完成|완료|통과))\W{0,3}$/iu;

export interface Note extends JournalEntry {
  /** Stays the same while its date and title do. */
  key: string;
  agent: string;
  at: string | null;
}

interface TeamLogs {
  rows: Activity[];
  notes: Note[];
  /** Each agent's journal. */
  journals: Map<string, string>;
}

/** `.agents/PROJECT.md` and the journals. `startOf` gives a day's time, or null for one that is still to come. */
export async function readTeamLogs(workspace: Workspace, startOf: (day: string) => string | null): Promise<TeamLogs> {
  const logs: TeamLogs = { rows: [], notes: [], journals: new Map() };
  for (const path of workspace.pathsOf("journal")) {
    const text = await workspace.text(path);
    const agent = path.replace(/^.*\/|\.md$/g, "");
    if (path.toLowerCase() === ACTIVITY_LOG) logs.rows = rowsIn(text, startOf);
    if (NO_JOURNAL.test(agent)) continue;
    logs.journals.set(agent, path);
    for (const entry of readJournal(text).entries) {
      const key = contentId("j", agent.toLowerCase(), entry.date, entry.title ?? entry.lesson);
      const at = entry.date && startOf(entry.date);
      if (entry.date === null || at !== null) logs.notes.push({ ...entry, key, agent, at });
    }
  }
  return logs;
}

/** A row that names several agents is a chain. */
function rowsIn(text: string, startOf: (day: string) => string | null): Activity[] {
  return readActivity(text).entries.flatMap(({ date, agents, outcome: said, line }) => {
    const at = date && startOf(date);
    const outcome = FAILED.test(said ?? "") ? "failure" : SUCCEEDED.test(said ?? "") ? "success" : null;
    const id = `row ${line}`;
    return at ? agents.map((agent) => Activity.parse({ id, at, agent, chain: id, outcome })) : [];
  });
}
