// The history of a copy's repository: what is kept out of it, and what the agent has added.
import type { Commit } from "#core/base";
import { INSTRUCTION_PATHS } from "#core/formats";
import { type Git, gitForReading, PLAIN_LOG } from "../git/run-git.js";

/** More than an agent puts in its prompt, or lists to learn the style of a project's messages. */
const RECENT_COMMITS = 20;
const ALSO_DARWINS = [".gitattributes", "SKILL.md", ...INSTRUCTION_PATHS].map(
  (name) => `:(top,exclude,glob)**/${name}`,
);
const COMMIT_LINE = /^[\da-f]+$/gm;
const PLAIN_MESSAGE = "Update notes\n";

/** Git, in the copy. */
type Ask = (args: readonly string[], input?: string) => Promise<string>;

/**
 * The latest commits may give the rule under test. So the files that were taken out read as empty in them, and one that
 * changes only those and other files that Darwin writes gets a plain message.
 */
export async function hideInHistory(git: Git, folder: string, takenOut: readonly string[]): Promise<void> {
  if (takenOut.length === 0) return;
  const ask: Ask = (args, input) => git(folder, args, input);
  const recent = await ask(["rev-list", "--topo-order", "--reverse", `-${RECENT_COMMITS}`, "HEAD"]).catch(() => "");
  const only = takenOut.map((path) => `:(literal)${path}`);
  const allBut = (paths: readonly string[]): string[] => [":/", ...paths.map((path) => `:(exclude,literal)${path}`)];
  const diffs = (paths: string[]): Promise<string> =>
    ask(["diff-tree", "--stdin", "-r", "--root", "--", ...paths], recent);
  const tracked = (paths: string[]): Promise<string> => ask(["ls-files", "--stage", "--", ...paths]);
  const changes = await diffs(only);
  const blobs = new Set(blobsIn(changes + (await tracked(only))));
  if (blobs.size === 0) return;

  const empty = await store(ask, "blob", "");
  for (const shared of [empty, ...blobsIn(await tracked(allBut(takenOut)))]) blobs.delete(shared);
  const withOtherWork = new Set((await diffs([...allBut(takenOut), ...ALSO_DARWINS])).match(COMMIT_LINE));
  const telling = (changes.match(COMMIT_LINE) ?? []).filter((commit) => !withOtherWork.has(commit));
  const moves = await reword(ask, recent.match(COMMIT_LINE) ?? [], telling);
  const emptied = [...blobs].map((blob) => `refs/replace/${blob} ${empty}`);
  await ask(["update-ref", "--no-deref", "--stdin"], [...emptied, ...moves].map((each) => `update ${each}\n`).join(""));
}

/** Makes the commits anew, since Claude Code's prompt ignores `git replace`. Gives each ref with its new commit. */
async function reword(ask: Ask, oldestFirst: readonly string[], telling: readonly string[]): Promise<string[]> {
  if (telling.length === 0) return [];
  const newIds = new Map<string, string>();
  for (const id of oldestFirst.slice(oldestFirst.findIndex((each) => telling.includes(each)))) {
    const [header = "", ...message] = (await ask(["cat-file", "commit", id])).split("\n\n");
    const relinked = header.replace(/(?<=^parent )\w+/gm, (parent) => newIds.get(parent) ?? parent);
    const parts = [relinked, ...(telling.includes(id) ? [PLAIN_MESSAGE] : message)];
    newIds.set(id, await store(ask, "commit", parts.join("\n\n")));
  }
  const isDetached = (await ask(["branch", "--show-current"])) === "";
  const refs = await ask(["show-ref", ...(isDetached ? ["--head"] : [])]);
  return [...refs.matchAll(/^(\w+) (.+)$/gm)].flatMap(([, id = "", ref]) =>
    newIds.has(id) ? `${ref} ${newIds.get(id)}` : [],
  );
}

async function store(ask: Ask, type: "blob" | "commit", content: string): Promise<string> {
  return (await ask(["hash-object", "-w", "--literally", "-t", type, "--stdin"], content)).trim();
}

/** In a raw diff or a list of the index. An id of zeros stands for no file. */
function blobsIn(listing: string): string[] {
  return listing.match(/(?<=^[^\t\n]* )(?!0+ )[\da-f]{40,64}(?= )/gm) ?? [];
}

/** The commits made in a copy, oldest first. Its reflogs start with none. */
export async function commitsIn(folder: string): Promise<Commit[]> {
  const args = ["log", ...PLAIN_LOG, "--walk-reflogs", "-z", "--format=%H %gD %gs%n%B"];
  // A branch's log names the branch. That of HEAD has every commit, in order, but fails while there is none.
  const [ofBranches = [], ofHead = []] = await Promise.all(
    ["--branches", "HEAD"].map(async (refs) => {
      const log = await gitForReading()(folder, [...args, refs]).catch(() => "");
      return [...log.matchAll(/(?:^|\0)(\w+) (?:refs\/heads\/)?(\S+)@\{[^}]*\} commit\b.*\n([^\0]*)/g)].reverse();
    }),
  );
  const branches = new Map(ofBranches.map(([, id, branch]) => [id, branch]));
  const messages = new Map([...ofHead, ...ofBranches].map(([, id, , message = ""]) => [id, message.trim()]));
  return [...messages].map(([id, message]) => ({ message, branch: branches.get(id) ?? "HEAD" }));
}
