import { sha256 } from "#core/base";
import { bareLines } from "#core/text";
import { askGit } from "./run-git.js";

const REFLOG_DEPTH = 1000;
const WHOLE = -1;

type Ask = (args: string[]) => Promise<string | undefined>;

/** One move of a ref. */
export interface ReflogEntry {
  commit: string;
  subject: string;
  /** The subject's first word, such as "commit:" or "rebase". */
  action: string;
  /** Its commit, second and action, which tell it from other entries. */
  key: string;
  /** It left the ref on another commit. A checkout of a new branch doesn't, and touches no file. */
  hasMoved: boolean;
}

/** Newest first. Empty outside git. */
export async function readReflog(ask: Ask, ref = "HEAD", depth = REFLOG_DEPTH): Promise<ReflogEntry[]> {
  const format = ["--no-show-signature", "--no-color", "--date=unix", "--format=%H %gd %gs"];
  const log = await ask(["log", "--walk-reflogs", `--max-count=${depth}`, ...format, ref, "--"]);
  const lines = bareLines(log ?? "").map((line) => line.split(" "));
  return lines.map(([commit = "", time, ...words], index) => {
    const [subject, action = ""] = [words.join(" "), words[0]];
    return { commit, subject, action, key: `${commit} ${time} ${action}`, hasMoved: commit !== lines[index + 1]?.[0] };
  });
}

export interface GitPosition {
  /** Empty outside git and on a detached head. */
  branch: string;
  /** The last time that git exchanged the files for others. It tells a return to a branch from never having left. */
  lastSwap: string;
  /** The last time that the head moved other than by a plain commit, as by a clone or a pull. */
  lastArrival: string;
}

export async function gitPosition(folder: string): Promise<GitPosition> {
  const ask: Ask = (args) => askGit(folder, args);
  const [branch = "", reflog] = await Promise.all([
    ask(["symbolic-ref", "--quiet", "--short", "HEAD"]),
    readReflog(ask),
  ]);
  const swaps = reflog
    .filter(({ action, hasMoved }) => (action === "checkout:" ? hasMoved : /^(?:reset|rebase)/.test(action)))
    .map(({ key }) => key);
  return {
    branch,
    lastArrival: reflog.find(({ action }) => action !== "commit:")?.key ?? "",
    // The reflog counts whole seconds, so two stashes in one second differ only in how many there are.
    lastSwap: swaps.filter((swap) => swap === swaps[0]).join(", "),
  };
}

/** Changes whenever git may have put other versions of files here: with all that moves HEAD but a commit, and with a stash. */
export async function hashOfMoves(folder: string): Promise<string> {
  const ask: Ask = (args) => askGit(folder, args);
  const [head, stash] = await Promise.all([readReflog(ask, "HEAD", WHOLE), readReflog(ask, "refs/stash", WHOLE)]);
  const moves = head.filter(({ subject }) => !/^commit(?::| \((?:initial|amend)\))/.test(subject));
  const lineOf = ({ commit, subject }: ReflogEntry): string => `${commit} ${subject}`;
  return sha256([...moves.map(lineOf), stash.map(lineOf).join("\n")].join("\n"));
}
