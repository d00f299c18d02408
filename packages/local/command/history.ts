// The history of a copy's repository: what is kept out of it, and what the agent has added.
import type { Commit } from "#core/base";
import { type Git, gitForReading, PLAIN_LOG } from "../git/run-git.js";

/** More than an agent puts in its prompt, or lists to learn the style of a project's messages. */
const RECENT_COMMITS = 20;
const COMMIT_LINE = /^[\da-f]+$/gm;
const PLAIN_MESSAGE = "Update notes\n";

/**
 * The latest commits of the files that were taken out may give the rule under test, in their messages or their diffs.
 * Git is told to show an empty file in their place, and a plain message unless the commit has other work in it. Every
 * id stays as it is.
 */
export async function hideInHistory(
  git: Git,
  folder: string,
  takenOut: readonly string[],
  underTest: readonly string[],
): Promise<void> {
  const ask = (args: string[], input?: string): Promise<string> => git(folder, args, input);
  const recent = takenOut.length > 0 ? await ask(["rev-list", `-${RECENT_COMMITS}`, "HEAD"]).catch(() => "") : "";
  if (recent === "") return;
  const paths = takenOut.map((path) => `:(literal)${path}`);
  const allBut = (names: readonly string[]): string[] => [":/", ...names.map((path) => `:(exclude,literal)${path}`)];
  const diffs = (which: string[]): Promise<string> =>
    ask(["diff-tree", "--stdin", "-r", "--root", "--", ...which], recent);
  const changes = await diffs(paths);
  const withOtherWork = new Set((await diffs(allBut([...takenOut, ...underTest]))).match(COMMIT_LINE));
  const tracked = (which: string[]): Promise<string> => ask(["ls-files", "--stage", "--", ...which]);
  const others = new Set(idsIn(await tracked(allBut(takenOut))));
  const store = async (type: string, content: string): Promise<string> =>
    (await ask(["hash-object", "-w", "--literally", "-t", type, "--stdin"], content)).trim();

  const empty = await store("blob", "");
  const replaced = new Map<string, string>();
  for (const blob of idsIn(changes + (await tracked(paths))))
    if (!others.has(blob) && blob !== empty && /[^0]/.test(blob)) replaced.set(blob, empty);
  for (const commit of changes.match(COMMIT_LINE) ?? []) {
    if (withOtherWork.has(commit)) continue;
    const [header] = (await ask(["cat-file", "commit", commit])).split("\n\n");
    const plain = await store("commit", `${header}\n\n${PLAIN_MESSAGE}`);
    if (plain !== commit) replaced.set(commit, plain);
  }
  const refs = [...replaced].map(([id, other]) => `update refs/replace/${id} ${other}\n`);
  await ask(["update-ref", "--stdin"], refs.join(""));
}

/** Of the blobs in a raw diff or a list of the index. */
function idsIn(listing: string): string[] {
  return [...listing.matchAll(/(?<=^[^\t\n]* )[\da-f]{40,64}(?= )/gm)].map(([id]) => id);
}

/** The commits made in a copy, oldest first. Its reflogs start empty, so they hold nothing else. */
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
