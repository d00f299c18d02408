import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Blobs, DarwinError, Hash, sha256 } from "#core/base";
import { blobKey, blobPrefix, DAMAGE_ADVICE } from "#core/store";
import { ifMissing, readIfPresent, writeAtomically } from "../files/files.js";

const LISTED_AT_ONCE = 1000;
const SET_ASIDE = "set-aside";

export class FileBlobs implements Blobs {
  constructor(
    private readonly folder: string,
    private readonly team: string,
  ) {}

  /** Putting content again mends a copy that was damaged. */
  async put(content: Uint8Array): Promise<string> {
    const hash = sha256(content);
    if (!(await this.has(hash))) await writeAtomically(this.pathOf(hash), content);
    return hash;
  }

  async get(hash: string): Promise<Uint8Array> {
    const content = (await this.read(hash)) ?? (await this.read(hash, this.asidePathOf(hash)));
    if (content === undefined)
      throw new DarwinError(`The store's file ${this.pathOf(hash)} is missing or damaged. ${DAMAGE_ADVICE}`);
    return content;
  }

  async has(hash: string): Promise<boolean> {
    return (await this.read(hash)) !== undefined;
  }

  async list(after = ""): Promise<string[]> {
    const namesIn = async (path: string): Promise<string[]> => ((await readdir(path).catch(ifMissing)) ?? []).sort();
    const hashes: string[] = [];
    for (const start of (await namesIn(this.home)).filter((name) => name >= after.slice(0, 2))) {
      const found = (await namesIn(join(this.home, start))).map((rest) => start + rest);
      hashes.push(...found.filter((hash) => hash > after && Hash.safeParse(hash).success));
      if (hashes.length >= LISTED_AT_ONCE) break;
    }
    return hashes;
  }

  async setAside(hash: string): Promise<void> {
    await mkdir(join(this.home, SET_ASIDE), { recursive: true });
    await rename(this.pathOf(hash), this.asidePathOf(hash)).catch(ifMissing);
  }

  async listSetAside(): Promise<string[]> {
    const names = (await readdir(join(this.home, SET_ASIDE)).catch(ifMissing)) ?? [];
    return names.filter((name) => Hash.safeParse(name).success);
  }

  destroySetAside(hash: string): Promise<void> {
    return rm(this.asidePathOf(hash), { force: true });
  }

  async destroy(hash: string): Promise<void> {
    await rm(this.pathOf(hash), { force: true });
    await this.destroySetAside(hash);
  }

  async eraseSome(): Promise<boolean> {
    await rm(this.home, { recursive: true, force: true, maxRetries: 3 });
    return false;
  }

  private get home(): string {
    return join(this.folder, blobPrefix(this.team));
  }

  private async read(hash: string, path = this.pathOf(hash)): Promise<Buffer | undefined> {
    const content = await readIfPresent(path);
    return content && sha256(content) === hash ? content : undefined;
  }

  private asidePathOf(hash: string): string {
    return join(this.home, SET_ASIDE, Hash.parse(hash));
  }

  private pathOf(hash: string): string {
    return join(this.folder, blobKey(this.team, hash));
  }
}
