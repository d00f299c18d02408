import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { isLog, kindOf } from "#core/formats";
import { getDocument, pointers, putDocument } from "#core/store";
import type { Team } from "#core/teams";
import { bareLines, decode, isRewording } from "#core/text";
import { nearestVersion, readText } from "#core/workspace";
import { gitPosition, hashOfMoves } from "#local/git/reflog";
import type { Folder } from "#local/working-copy/read-folder";
import type { Repository } from "./git.js";
import type { Listing } from "./team-files.js";

const BASE = "base";
const KEPT_VERSIONS = 20;
/** Past this many pairs of lines, a file is not searched for one that was reworded. */
const MAX_COMPARISONS = 2500;

const Notes = z.object({
  /** The versions that were shared before the last, newest first. */
  earlier: z.array(z.string()).default([]),
  /** When the file was created. Git replaces a file to change it, and most editors write into it. */
  born: z.number().default(0),
  /** A pull created it, so it is not this folder's own. */
  isPulled: z.boolean().default(false),
  wasTracked: z.boolean().default(false),
  wasIgnored: z.boolean().default(false),
  isInConflict: z.boolean().default(false),
});
type Notes = z.infer<typeof Notes>;

const StoredBase = z.object({
  lastSwap: z.string(),
  moves: z.string().default(""),
  commit: z.string(),
  revision: z.int().default(0),
  files: z.array(z.tuple([z.string(), z.string().nullable()])),
  notes: z.array(z.tuple([z.string(), Notes])).default([]),
});
type StoredBase = z.infer<typeof StoredBase>;
type Position = Pick<StoredBase, "lastSwap" | "moves" | "commit">;
const bases = pointers("working-copy");

/** For each path: the version that the folder's file was made from, or null if neither side had it. Unknown if absent. */
export class Base {
  private readonly files: Map<string, string | null>;
  private readonly notes: Map<string, Notes>;
  private revision: number;

  private constructor(
    private readonly cache: Team,
    private readonly repository: Repository,
    private readonly position: Position,
    last: StoredBase | undefined,
  ) {
    this.files = new Map(last?.files);
    this.notes = new Map(last?.notes);
    this.revision = last?.revision ?? 0;
  }

  static async load(cache: Team, repository: Repository, folder: Folder): Promise<Base> {
    const [pointer, { lastSwap }, moves, commit] = await Promise.all([
      bases.get(cache.records, BASE),
      gitPosition(repository.root),
      hashOfMoves(repository.root),
      repository.head(),
    ]);
    const last = pointer && (await getDocument(cache.blobs, StoredBase, pointer.value));
    const base = new Base(cache, repository, { lastSwap, moves, commit }, last);
    if (last && commit) await base.allowForGit(last, folder);
    return base;
  }

  async save(): Promise<void> {
    for (const path of this.files.keys()) this.notesOn(path).born = this.birthOf(path);
    const stored: StoredBase = {
      ...this.position,
      revision: this.revision,
      files: [...this.files],
      notes: [...this.notes],
    };
    await this.cache.records.transact([bases.overwrite(BASE, await putDocument(this.cache.blobs, stored))]);
  }

  get(path: string): string | null | undefined {
    return this.files.get(path);
  }

  paths(): string[] {
    return [...this.files.keys()];
  }

  /** Undefined makes it unknown. */
  set(path: string, hash: string | null | undefined): void {
    const [was, notes] = [this.files.get(path), this.notesOn(path)];
    if (was && was !== hash) notes.earlier = [...new Set([was, ...notes.earlier])].slice(0, KEPT_VERSIONS);
    if (hash === undefined) this.files.delete(path);
    else this.files.set(path, hash);
  }

  notesOn(path: string): Notes {
    const notes = this.notes.get(path) ?? Notes.parse({});
    this.notes.set(path, notes);
    return notes;
  }

  /** A service that was restored to an earlier time has lost changes, and has not undone them. They are pushed again. */
  follow({ files, revision = this.revision }: Listing): void {
    // This can tell only until the team has made as many changes as were lost.
    const isRestored = revision < this.revision;
    this.revision = revision;
    for (const [path, shared] of isRestored ? [...this.files] : []) {
      const teams = files.get(path) ?? null;
      if (teams !== shared)
        this.set(path, teams === null || this.notesOn(path).earlier.includes(teams) ? teams : undefined);
    }
  }

  /** False only where the file is surely the one that the last sync saw. */
  mayBeReplaced(path: string): boolean {
    const { born } = this.notesOn(path);
    return born === 0 || born !== this.birthOf(path);
  }

  /** A file that git has rewritten or removed may be older than its base. What it lacks then was not deleted. */
  private async allowForGit(last: StoredBase, folder: Folder): Promise<void> {
    for (const [path, shared] of last.files) {
      const own = folder.manifest.get(path) ?? null;
      if (own === shared || kindOf(path, folder.settings) === "read-only") continue;
      if (own === null || shared === null) {
        if (last.lastSwap !== this.position.lastSwap) this.set(path, undefined);
      } else if (this.mayBeReplaced(path) && !this.notesOn(path).isInConflict)
        this.set(path, await this.originOf(path, own, shared, last, folder));
    }
  }

  /** The version that `own` differs least from. Undefined for one of git's, whose history the server then goes by. */
  private async originOf(
    path: string,
    own: string,
    shared: string,
    last: StoredBase,
    { settings }: Folder,
  ): Promise<string | undefined> {
    const { blobs } = this.cache;
    const hasMoved = last.moves !== this.position.moves;
    // With no move, git can only have restored the file from the commit that was here.
    const gits = await this.repository.versionAt(hasMoved ? "HEAD" : last.commit || "HEAD", path, settings);
    if (!hasMoved && (gits === undefined || (gits.hash === own && (await this.repository.isTouched(path)))))
      return shared;
    if (!(await blobs.has(shared))) return undefined;
    const [text, sharedText] = [await readText(blobs, own), await readText(blobs, shared)];
    const kind = kindOf(path, settings);
    const inGit = gits ? [{ text: decode(gits.content).text }] : [];
    const nearest = await nearestVersion(blobs, text, [
      shared,
      ...inGit,
      ...(hasMoved ? this.notesOn(path).earlier : []),
    ]);
    // The lines of other logs are much alike by nature.
    const mayBeReworded = !hasMoved && (kind === "learnings" || !isLog(kind));
    return mayBeReworded && nearest && rewords(text, sharedText, nearest.text) ? shared : nearest?.hash;
  }

  private birthOf(path: string): number {
    try {
      return statSync(join(this.repository.root, path)).birthtimeMs;
    } catch {
      return 0;
    }
  }
}

/** Whether `own` has other words for each line that `newer` added to `older`, and so was made from `newer`. */
function rewords(own: string, newer: string, older: string): boolean {
  const old = new Set(bareLines(older));
  const [typed = [], added = []] = [own, newer].map((text) =>
    bareLines(text).filter((line) => line.trim() && !old.has(line)),
  );
  if (added.length === 0 || typed.length * added.length > MAX_COMPARISONS) return false;
  return added.every((line) => typed.some((each) => isRewording(line, each)));
}
