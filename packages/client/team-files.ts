import pLimit from "p-limit";
import { MAX_UPLOAD_BYTES } from "#api/http/route";
import { ROUTES } from "#api/routes/index";
import { type Blobs, DarwinError, type Progress, sha256 } from "#core/base";
import { isInside, isPrivate } from "#core/formats";
import type { PushRequest, PushResult } from "#core/jobs/sync";
import type { Role } from "#core/teams";
import { checkTeamBytes, type Manifest, sizeOf } from "#core/workspace";
import type { ApiClient } from "./api-client.js";
import { followRun } from "./follow.js";

const TRANSFERS_AT_ONCE = 8;

export interface Listing {
  files: Manifest;
  origin: string;
  revision?: number | undefined;
  role: Role;
  git: boolean;
}

/** The team's files on its server, and a local store of those that have passed either way. */
export class TeamFiles {
  constructor(
    private readonly client: ApiClient,
    readonly cache: Blobs,
    private readonly progress: Progress,
  ) {}

  /** Uploads what the team's files, as `listing` has them, don't already hold. */
  async push(request: PushRequest, listing: Listing): Promise<PushResult> {
    const held = new Set(listing.files.values());
    const missing = request.files.flatMap(({ hash }) => (hash && !held.has(hash) ? hash : []));
    let bytes = 0;
    for (const hash of missing) bytes += await sizeOf(this.cache, hash);
    checkTeamBytes(bytes);
    // The server may have pruned the version that an edit was made from, and needs it to merge.
    for (const { from } of request.files)
      if (from && !held.has(from) && (await this.cache.has(from))) missing.push(from);
    await this.forEach("Uploading", missing, async (hash) => this.upload(await this.cache.get(hash)));
    const answer = await this.client.call(ROUTES.push, { body: request });
    const result = "run" in answer ? await followRun(this.client, this.progress, answer.run, "push") : answer;
    for (const warning of result.warnings) this.progress.warn(warning);
    return result;
  }

  /** Afterwards, the cache has them. */
  fetch(hashes: readonly string[]): Promise<void> {
    return this.forEach("Downloading", hashes, async (hash) => {
      if (!(await this.cache.has(hash))) await this.cache.put(await download(this.client, hash));
    });
  }

  private async upload(content: Uint8Array): Promise<void> {
    const parts: string[] = [];
    for (let start = 0; start === 0 || start < content.length; start += MAX_UPLOAD_BYTES) {
      const body = new Uint8Array(content.subarray(start, start + MAX_UPLOAD_BYTES));
      parts.push((await this.client.call(ROUTES.upload, { params: { hash: sha256(body) }, body })).hash);
    }
    if (parts.length > 1) await this.client.call(ROUTES.joinParts, { body: { parts } });
  }

  private async forEach(task: string, hashes: readonly string[], work: (hash: string) => Promise<void>): Promise<void> {
    const [distinct, limit] = [new Set(hashes), pLimit(TRANSFERS_AT_ONCE)];
    let done = 0;
    await limit
      .map(distinct, (hash) => work(hash).then(() => this.progress.update(task, ++done, distinct.size)))
      .finally(() => limit.clearQueue());
  }
}

export async function download(client: ApiClient, hash: string): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  do
    parts.push(
      await client.call(ROUTES.download, { params: { hash }, query: { offset: parts.length * MAX_UPLOAD_BYTES } }),
    );
  while (parts.at(-1)?.length === MAX_UPLOAD_BYTES);
  const content = Buffer.concat(parts);
  if (sha256(content) !== hash) throw new DarwinError(`The file ${hash} was damaged on its way from the server.`);
  return content;
}

export async function listFiles(client: ApiClient, snapshot?: string): Promise<Listing> {
  const files = new Map<string, string>();
  for (let cursor: string | undefined; ; ) {
    const page = await client.call(ROUTES.pull, { query: { snapshot, cursor } });
    for (const { path, hash } of page.items) {
      if (!isInside(path) || isPrivate(path))
        throw new DarwinError(`The server listed ${path}, which no workspace may hold.`);
      files.set(path, hash);
    }
    if (page.cursor === null) return { ...page, files };
    cursor = page.cursor;
  }
}
