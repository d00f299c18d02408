import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { earlier } from "#core/calendar";
import { getSkillState } from "#core/evolution/skill-state";
import { sha256 } from "#core/hash";
import type { GivenOutput } from "#core/scoring/output";
import type { Team } from "#core/teams/team";
import { OUTPUTS_FOLDER } from "#core/workspace/layout";
import { putManifest } from "#core/workspace/snapshot";
import { type Skill, Workspace } from "#core/workspace/workspace";
import { checkoutOf, gitWith } from "./command/git.js";
import { ifMissing, readIfPresent } from "./files.js";
import { mayBeInRepository } from "./working-copy/git.js";
import { readFolder } from "./working-copy/read-folder.js";

const GIT_TIME_LIMIT_MS = 60_000;
const REFLOG_DEPTH = 1000;
const PLAIN = ["--no-show-signature", "--no-color", "--no-renames", "--no-follow", "--no-abbrev"];

type Made = Pick<GivenOutput, "madeAt" | "version">;

interface Commit {
  id: string;
  authoredAt: string;
  committedMs: number;
}

interface History {
  /** By a file's name and git's id for its content: the first commit that has it. */
  firstCommits: Map<string, Commit>;
  /** The commits that were made in this folder, and those of them since git last exchanged its files. */
  own: Set<string>;
  sinceSwap: Set<string>;
  hasSwapped: boolean;
}

/** The hash of a folder's skill, if the file has not been written since that time. */
async function versionSince(root: string, path: string, milliseconds: number): Promise<string | null> {
  const stats = await stat(join(root, path)).catch(ifMissing);
  const content =
    stats && Math.floor(stats.mtimeMs) <= milliseconds ? await readIfPresent(join(root, path)) : undefined;
  return content ? sha256(content) : null;
}

/** The version of a skill that an agent in this folder read at a time, or null if that is unknown. */
export async function versionAt(team: Team, root: string, name: string, time: string): Promise<string | null> {
  const { manifest } = await readFolder(team, root);
  const skill = (await Workspace.at(team, await putManifest(team.blobs, manifest))).findSkill(name);
  // A file's time is the machine's, whatever the team's clock is set to.
  const age = Date.parse(team.clock.now()) - Date.parse(time);
  return skill ? versionSince(root, skill.path, Date.now() - age) : null;
}

/** Tells which version of its skill made a file. Git and copying both give an old file a new time. */
export class OutputVersions {
  private history: Promise<History | undefined> | undefined;
  private readonly inCommits = new Map<string, string | null>();

  /** `places` are where the files lie, from the root. */
  constructor(
    private readonly team: Team,
    private readonly root: string,
    private readonly places: readonly string[] = [OUTPUTS_FOLDER],
  ) {}

  async of(skill: Skill, absolute: string, { madeAt }: Made): Promise<Made> {
    this.history ??= this.readHistory();
    const [history, { mtimeMs }, content] = await Promise.all([this.history, stat(absolute), readIfPresent(absolute)]);
    if (history === undefined || content === undefined) return { madeAt, version: null };
    const [commit] = gitIds(content).flatMap((id) => history.firstCommits.get(`${id} ${basename(absolute)}`) ?? []);
    if (commit && !isAsWritten(history, commit, mtimeMs))
      return { madeAt: earlier(commit.authoredAt, madeAt), version: await this.versionIn(commit, skill) };

    const version = await versionSince(this.root, skill.path, mtimeMs);
    if (version !== null || history.hasSwapped) return { madeAt, version };
    // The skill has been written since. A folder's own promotions reach it at once, so there the time can still tell.
    const newest = (await getSkillState(this.team.records, skill.name)).state.promotions.at(-1);
    const writtenAt = new Date(mtimeMs).toISOString();
    const isComparable = newest && (writtenAt <= this.team.clock.now() || writtenAt >= (newest.machineAt ?? ""));
    return isComparable ? { madeAt } : { madeAt, version: null };
  }

  private git(...args: string[]): Promise<string> {
    return gitWith(process.env, AbortSignal.timeout(GIT_TIME_LIMIT_MS))(this.root, args);
  }

  /** The skill as it was before the commit, since one that changes the skill too may hold what the old text made. */
  private async versionIn({ id }: Commit, { path }: Skill): Promise<string | null> {
    const key = `${id}^:./${path}`;
    if (!this.inCommits.has(key)) {
      const text = await this.git("cat-file", "blob", key).catch(() => undefined);
      this.inCommits.set(key, text === undefined ? null : await this.team.blobs.put(Buffer.from(text)));
    }
    return this.inCommits.get(key) ?? null;
  }

  /** Undefined if there is a repository that can't be read. */
  private async readHistory(): Promise<History | undefined> {
    const history: History = { firstCommits: new Map(), own: new Set(), sinceSwap: new Set(), hasSwapped: false };
    if (!mayBeInRepository(this.root) || !(await checkoutOf((_, args) => this.git(...args), this.root))) return history;
    const paths = this.places.map((place) => `:(literal)${place}`);
    const format = ["--format=%H %at %ct", "--raw", "-z", "--root"];
    const [log, reflog] = await Promise.all([
      this.git("log", "--all", "--reflog", "--date-order", "--full-history", ...PLAIN, ...format, "--", ...paths).catch(
        () => undefined,
      ),
      this.git("log", "-g", `-${REFLOG_DEPTH}`, ...PLAIN, "--format=%H %gs", "HEAD", "--").catch(() => ""),
    ]);
    if (log === undefined) return undefined;
    let commit: Commit | undefined;
    for (const [, id, authored, committed, blob, path = ""] of log.matchAll(
      /(\w+) (\d+) (\d+)\0|:\d+ \d+ \w+ (\w+) \w\0([^\0]*)\0/g,
    )) {
      if (id)
        commit = {
          id,
          authoredAt: new Date(Number(authored) * 1000 + 999).toISOString(),
          committedMs: Number(committed) * 1000 + 999,
        };
      else if (commit) history.firstCommits.set(`${blob} ${basename(path)}`, commit);
    }
    const entries = reflog
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
    for (const [index, [id = "", action = ""]] of entries.entries()) {
      const isCommit = action.startsWith("commit");
      // A new branch, which stays on the same commit, touches no file.
      history.hasSwapped ||= !isCommit && action !== "clone:" && id !== entries[index + 1]?.[0];
      if (isCommit) history.own.add(id);
      if (isCommit && !history.hasSwapped) history.sinceSwap.add(id);
    }
    return history;
  }
}

/** Whether a committed file is still the one that was written here, and not one that git has checked out. */
function isAsWritten({ own, sinceSwap }: History, { id, committedMs }: Commit, mtimeMs: number): boolean {
  return sinceSwap.has(id) || (own.has(id) && mtimeMs <= committedMs);
}

/** What git may call this content: by either hash, and with the line endings that it checks out or those it stores. */
function gitIds(content: Buffer): string[] {
  return [content, Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1")].flatMap((bytes) =>
    ["sha1", "sha256"].map((name) => createHash(name).update(`blob ${bytes.length}\0`).update(bytes).digest("hex")),
  );
}
