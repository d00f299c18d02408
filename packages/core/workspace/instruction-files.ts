import { posix } from "node:path";
import { AGENTS_MD, CLAUDE_MD, INSTRUCTION_PATHS, NESTED_CLAUDE, projectPath, READ_ONLY_FOLDER } from "#core/formats";
import { frontMatterText, parseMarkdown, remembering } from "#core/text";
import { passagesOf } from "./passages.js";
import type { Workspace } from "./workspace.js";

export const CLIENTS = ["claude-code", "codex", "gemini", "cursor", "openclaw"] as const;
export type Client = (typeof CLIENTS)[number];

export const GEMINI_MD = "GEMINI.md";

/** As deep as Claude Code follows them. */
export const MAX_IMPORT_DEPTH = 5;

const FOLLOW_IMPORTS: readonly Client[] = ["claude-code", "gemini"];
const IMPORT = /(?<=^|\s)@([^\s`]*[^\s`.,;:)])/g;
const RULES_FILE = /^(.*\/)?\.(?:(claude)\/rules\/.+\.md|cursor\/rules\/.+\.mdc?)$/;
const NAMED_FILE = /^(.*?\/)??(?:(?:\.claude\/)?(CLAUDE)|AGENTS|GEMINI)\.md$/;

/** A file of instructions, and who loads it when. */
export interface InstructionFile {
  /** In the project. */
  path: string;
  text: string;
  /** Whether some agent, known to Darwin or not, loads it for every task, rather than for some folders or files. */
  isGeneral: boolean;
  /** The clients that load it for every task, and those that load it at all. */
  alwaysReadBy: Set<Client>;
  readBy: Set<Client>;
}

/** Whether agents find a file at this path by themselves. */
export function isInstructionPath(path: string): boolean {
  return RULES_FILE.test(path) || NAMED_FILE.test(path);
}

/** The file that a link leads to. Where git can't make a link it leaves such a text, and a snapshot does the same. */
function linkIn(text: string): string | undefined {
  return /^[\w./-]+\.mdc?$/.test(text) ? text : undefined;
}

/** The Markdown files that a file brings in, from its own folder. */
export const importsIn = remembering((text): readonly string[] => {
  if (linkIn(text)) return [text];
  return passagesOf(parseMarkdown(text))
    .filter(({ inert }) => !inert)
    .flatMap((passage) => [...passage.text.replace(/`[^`]*`/g, "").matchAll(IMPORT)].map(([, path = ""]) => path))
    .filter((path) => /\.mdc?$/.test(path) && !/^[~/]/.test(path));
});

/**
 * Every file of standing instructions: AGENTS.md and CLAUDE.md first. A link is the file that it leads to.
 * The file at `planned` counts even if it doesn't exist yet.
 */
export async function instructionFiles(workspace: Workspace, planned?: string): Promise<InstructionFile[]> {
  const stored = new Map(workspace.pathsOf("instructions").map((path) => [path, path]));
  if (planned !== undefined) stored.set(planned, planned);
  for (const path of workspace.pathsOf("read-only")) stored.set(projectPath(path), path);
  const entries = [...stored.keys()].filter(isInstructionPath);
  // An imported log is left out, since Darwin's own lines in it would be cited against themselves.
  for (const path of workspace.files.keys())
    if (["identity", "skill", "skill-support"].includes(workspace.kindOf(path) ?? "")) stored.set(path, path);
  const textOf = (path: string): Promise<string> => workspace.text(stored.get(path) ?? path);
  const files = new Map<string, InstructionFile>();

  async function load(entry: string, clients: readonly Client[], isGeneral: boolean): Promise<void> {
    const queue = [{ path: entry, depth: 0, clients }];
    for (const { path, depth, clients } of queue) {
      const text = await textOf(path);
      const isLink = linkIn(text) !== undefined;
      if (!isLink) {
        const file = files.get(path) ?? { path, text, isGeneral, alwaysReadBy: new Set(), readBy: new Set() };
        files.set(path, file);
        file.isGeneral ||= isGeneral;
        for (const client of clients) file.readBy.add(client);
        for (const client of isGeneral ? clients : []) file.alwaysReadBy.add(client);
      }
      for (const name of depth < MAX_IMPORT_DEPTH ? importsIn(text) : []) {
        const next = posix.join(posix.dirname(path), name);
        if (!stored.has(next) || queue.some((each) => each.path === next)) continue;
        queue.push({
          path: next,
          depth: depth + 1,
          clients: clients.filter((each) => isLink || FOLLOW_IMPORTS.includes(each)),
        });
      }
    }
  }

  const fallsBack = !hasClaudeFile(workspace);
  for (const path of entries) {
    const rules = RULES_FILE.exec(path);
    const [, folder, claude] = rules ?? NAMED_FILE.exec(path) ?? [];
    const name = rules ? undefined : posix.basename(path);
    const reads: Record<Client, boolean> = {
      "claude-code": claude !== undefined || (name === AGENTS_MD && fallsBack),
      codex: name === AGENTS_MD,
      gemini: name === GEMINI_MD,
      cursor: name === AGENTS_MD || (rules !== null && claude === undefined),
      openclaw: path === AGENTS_MD,
    };
    const clients = CLIENTS.filter((client) => reads[client]);
    await load(path, clients, !folder && (!rules || appliesAlways(await textOf(path), claude !== undefined)));
  }
  // Darwin never writes GEMINI.md. Its rules go into AGENTS.md, which `connect` and `doctor` ask the user to import.
  if (stored.has(AGENTS_MD) && !INSTRUCTION_PATHS.some((path) => files.get(path)?.alwaysReadBy.has("gemini")))
    await load(AGENTS_MD, ["gemini"], true);
  const isRoot = ({ path }: InstructionFile): number => Number(INSTRUCTION_PATHS.includes(path));
  return [...files.values()].sort((a, b) => isRoot(b) - isRoot(a) || Number(b.isGeneral) - Number(a.isGeneral));
}

/** Claude Code reads AGENTS.md by itself only while the project has no file of its own. */
export function hasClaudeFile(workspace: Workspace): boolean {
  return [CLAUDE_MD, NESTED_CLAUDE].some((path) => hasInstructionsAt(workspace, path));
}

export function hasInstructionsAt({ files }: Workspace, path: string): boolean {
  return files.has(path) || files.has(`${READ_ONLY_FOLDER}/${path}`);
}

/** Claude Code's rules do unless they name paths, and Cursor's only if they say so. */
function appliesAlways(text: string, isClaudes: boolean): boolean {
  // Not parsed as YAML: the globs that people write there, such as *.ts, are seldom valid in it.
  const frontMatter = frontMatterText(text);
  return isClaudes ? !/^paths[ \t]*:/m.test(frontMatter) : /^alwaysApply[ \t]*:[ \t]*true\b/m.test(frontMatter);
}
