import { readFile, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { stringify } from "yaml";
import type { Problem } from "#core/base";
import { isLogPath, readErrorsLog, readLearnings } from "#core/formats";
import { decode, redact } from "#core/text";
import { MAX_LOG_BYTES, type Workspace } from "#core/workspace";

const KINDS = {
  errors: { setting: "errorLogs", fileName: /^(?:errors?|corrections|mistakes|lessons(?:[-_ ]learned)?)\.md$/i },
  learnings: { setting: "learnings", fileName: /^learnings?\.md$/i },
} as const;
const KIND_NAMES = ["errors", "learnings"] as const;
type Kind = keyof typeof KINDS;
const PAGE_OF_A_MANUAL =
  /(?:^|\/)(?:docs?|documentation|wiki|website|content|references?|guides?|api|src)\/.*\b[Ee]rrors?\.md$/;

export type Log = { path: string; warnings: Problem[] } & (
  | { kind: "errors"; corrections: number; toolFailures: number }
  | { kind: "learnings"; rules: number }
);

export async function logsRead(workspace: Workspace): Promise<Log[]> {
  const logs: Log[] = [];
  for (const kind of KIND_NAMES)
    for (const path of workspace.pathsOf(kind)) logs.push(count(kind, path, await workspace.text(path)));
  return logs;
}

/** Files that look like logs, in places where Darwin doesn't look. */
export async function logsNotRead(workspace: Workspace, root: string, paths: readonly string[]): Promise<Log[]> {
  // A log may be read under another name: through a link, or in another letter case.
  const read = KIND_NAMES.flatMap((kind) => workspace.pathsOf(kind));
  const realPaths = await Promise.all(read.map((path) => realpath(join(root, path)).catch(() => path)));
  const logs: Log[] = [];
  for (const path of paths) {
    const kind = KIND_NAMES.find((each) => KINDS[each].fileName.test(basename(path)));
    if (kind === undefined || !isLogPath(path) || PAGE_OF_A_MANUAL.test(path) || realPaths.includes(join(root, path)))
      continue;
    const content = await stat(join(root, path))
      .then(({ size }) => (size > MAX_LOG_BYTES ? undefined : readFile(join(root, path))))
      .catch(() => undefined);
    logs.push(count(kind, path, redact(decode(content).text)));
  }
  return logs;
}

/** The lines of darwin.yaml that would add these logs. Darwin writes to the first, so the one in use stays first. */
export function settingsFor(workspace: Workspace, logs: readonly Log[]): string[] {
  return KIND_NAMES.flatMap((kind) => {
    const added = logs.filter((log) => log.kind === kind).map(({ path }) => path);
    if (added.length === 0) return [];
    const { setting } = KINDS[kind];
    const [named, inUse] = [workspace.settings[setting], workspace.logPath(kind)];
    const kept = named.length === 0 && workspace.files.has(inUse) ? [inUse] : named;
    const list = stringify([...kept, ...added], {
      collectionStyle: "flow",
      flowCollectionPadding: false,
      lineWidth: 0,
    });
    return `${setting}: ${list.trimEnd()}`;
  });
}

function count(kind: Kind, path: string, text: string): Log {
  if (kind === "learnings") {
    const { entries, warnings } = readLearnings(text);
    return { path, kind, rules: entries.filter((entry) => entry.text !== "").length, warnings };
  }
  const { entries, warnings } = readErrorsLog(text);
  const toolFailures = entries.filter(({ incident }) => incident).length;
  return { path, kind, corrections: entries.length - toolFailures, toolFailures, warnings };
}
