import { bareLines } from "#core/text";
import { gitForReading, PLAIN_LOG } from "./run-git.js";

const COMMITS_READ = 500;

/** What each recent commit on any side of a merge did to a file, oldest first. None where git can't tell. */
export async function patchesOf(root: string, path: string): Promise<{ hash: string; patch: string[] }[]> {
  const options = ["--no-merges", "--full-history", "--topo-order", "--reverse", `--max-count=${COMMITS_READ}`];
  const args = ["log", ...PLAIN_LOG, ...options, "--format=%x00%H", "--unified=0", "--", `:(literal)${path}`];
  const log = await gitForReading()(root, args).catch(() => "");
  return log.split("\0").map((commit) => {
    const [hash = "", ...patch] = bareLines(commit);
    return { hash, patch };
  });
}

export function fileAt(root: string, hash: string, path: string): Promise<string | undefined> {
  return gitForReading()(root, ["cat-file", "blob", `${hash}:./${path}`]).catch(() => undefined);
}
