import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROUTES } from "#api/routes/index";
import { messageOf } from "#core/errors";
import { contentId } from "#core/hash";
import type { FileChange } from "#core/jobs/push-request";
import type { Team } from "#core/teams/team";
import { isIdentity, kindOf, skillAt } from "#core/workspace/layout";
import { changedPaths, putManifest } from "#core/workspace/snapshot";
import { Workspace } from "#core/workspace/workspace";
import type { EmbeddedStore } from "#local/embedded-store";
import { writeAtomically } from "#local/files";
import { type Folder, readFolder } from "#local/working-copy/read-folder";
import { readOutputs } from "#local/working-copy/read-outputs";
import { STORE_FOLDER } from "#local/working-copy/working-copy";
import { writeBack } from "#local/working-copy/write-file";
import type { ApiClient } from "./api-client.js";
import { type Base, loadBase, saveBase } from "./base.js";
import { Repository } from "./git.js";
import { type Listing, listFiles, TeamFiles } from "./team-files.js";

export interface SyncReport {
  pushed: string[];
  pulled: string[];
  /** Those of the two above that were deletions. */
  deleted: string[];
  outputs: number;
  conflicts: string[];
  /** What is left differing from the team's, and why. */
  skipped: { path: string; reason: string }[];
  /** What could not be written. */
  problems: string[];
}

/** A folder and its team, for the length of one sync. */
export class TeamFolder {
  readonly report: SyncReport = {
    pushed: [],
    pulled: [],
    deleted: [],
    outputs: 0,
    conflicts: [],
    skipped: [],
    problems: [],
  };
  readonly files: TeamFiles;
  readonly repository: Repository;

  private constructor(
    private readonly client: ApiClient,
    private readonly cache: Team,
    readonly root: string,
    readonly listing: Listing,
    public folder: Folder,
    readonly base: Base,
  ) {
    this.files = new TeamFiles(client, cache.blobs, cache.progress);
    this.repository = new Repository(root);
  }

  /** Locks the folder for the work, and keeps the base afterwards, however that ends. */
  static async open(
    { client, store, root, ports }: Link,
    work: (copy: TeamFolder) => Promise<void>,
  ): Promise<SyncReport> {
    return store.exclusively(async () => {
      const listing = await listFiles(client);
      // A base from another team would make all of this one's missing files look deleted.
      const cache = store.team(contentId("remote", listing.origin), ports);
      const [folder, repository] = [await readFolder(cache, root), new Repository(root)];
      const copy = new TeamFolder(client, cache, root, listing, folder, await loadBase(cache, repository, folder));
      await work(copy).finally(() => saveBase(cache, repository, copy.base));
      return copy.report;
    });
  }

  async readAgain(): Promise<void> {
    this.folder = await readFolder(this.cache, this.root);
  }

  /** A file that is there, but too large or unreadable, has not been deleted. */
  isLeftOut(path: string): boolean {
    return (
      !this.folder.manifest.has(path) &&
      (existsSync(join(this.root, path)) || kindOf(path, this.folder.settings) === undefined)
    );
  }

  async changeOf(path: string, from: string | null | undefined): Promise<FileChange> {
    const hash = this.folder.manifest.get(path) ?? null;
    const teams = this.listing.files.get(path);
    const isUnsure = from === undefined && teams !== undefined && teams !== hash;
    const versions = isUnsure ? await this.repository.versions(path, this.folder.settings) : undefined;
    return { path, hash, from, ancestors: versions?.map((version) => version.hash) };
  }

  /** For a file that won't be pushed, which is the only other way to find that out. */
  async isOnlyOutOfDate(path: string): Promise<boolean> {
    const hash = this.folder.manifest.get(path);
    if (hash === undefined || this.base.has(path)) return false;
    return (await this.client.call(ROUTES.checkVersion, { params: { hash }, query: { path } })).isEarlier;
  }

  /** Reports what a push changed for the team. */
  notePush(paths: readonly string[], after: Listing): void {
    const changed = paths.filter((path) => after.files.get(path) !== this.listing.files.get(path));
    this.report.pushed = changed;
    this.report.deleted.push(...changed.filter((path) => !after.files.has(path)));
  }

  /** Makes the folder's files the team's, but for those that `keeps` names. */
  async pull({ files }: Listing, keeps: (path: string) => boolean): Promise<void> {
    const { settings } = this.folder;
    for (const path of new Set([...files.keys(), ...this.base.keys()]))
      if (files.get(path) === this.folder.manifest.get(path) && !keeps(path))
        this.base.set(path, files.get(path) ?? null);
    const paths = changedPaths(this.folder.manifest, files).filter(
      (path) => !keeps(path) && ![undefined, "read-only"].includes(kindOf(path, settings)),
    );
    if (paths.length === 0) return;
    await this.files.fetch(paths.flatMap((path) => files.get(path) ?? []));
    for (const path of paths)
      await (isIdentity(path) ? this.showIdentity(path, files.get(path)) : this.write(path, files.get(path)));
    await this.readAgain();
    // New settings may name logs that were no part of the workspace before.
    const logsOf = ({ errorLogs, learnings }: typeof settings): string => JSON.stringify([errorLogs, learnings]);
    if (logsOf(settings) !== logsOf(this.folder.settings))
      await this.pull(
        { ...this.listing, files },
        (path) => keeps(path) || kindOf(path, settings) !== undefined || this.folder.manifest.has(path),
      );
  }

  /** False if it was not written, as when it was edited meanwhile. */
  async write(path: string, hash: string | undefined): Promise<boolean> {
    try {
      await writeBack(this.root, this.folder, path, hash === undefined ? undefined : await this.cache.blobs.get(hash));
    } catch (error) {
      this.report.problems.push(`${path} was not written: ${messageOf(error)}.`);
      return false;
    }
    this.base.set(path, hash ?? null);
    if (hash === undefined) this.report.deleted.push(path);
    if (!this.report.pulled.includes(path)) this.report.pulled.push(path);
    return true;
  }

  async sendOutputs({ files, role }: Listing): Promise<void> {
    if (role === "read-only") return;
    const skills = await putManifest(this.cache.blobs, new Map([...files].filter(([path]) => skillAt(path))));
    await readOutputs(this.cache, this.root, await Workspace.at(this.cache, skills), async (skill, output) => {
      await this.client.call(ROUTES.addOutput, { body: { ...output, skill: skill.name }, isRepeatable: true });
      this.report.outputs++;
    });
  }

  private async showIdentity(path: string, hash: string | undefined): Promise<void> {
    const copy = `${STORE_FOLDER}/team/${path}`;
    if (hash !== undefined) await writeAtomically(join(this.root, copy), await this.cache.blobs.get(hash));
    const teams = hash === undefined ? "The team has deleted it." : `The team's is in ${copy}, for you to copy.`;
    this.report.skipped.push({ path, reason: `Darwin never writes an identity file. ${teams}` });
  }
}

/** What ties a folder to its team. */
export interface Link {
  client: ApiClient;
  store: EmbeddedStore;
  root: string;
  /** On the folder's own store, which keeps its chats. */
  ports: Team;
}
