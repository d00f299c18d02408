import { join } from "node:path";
import { DarwinError } from "#core/errors";
import { sha256 } from "#core/hash";
import type { Blobs } from "#core/ports";
import { DAMAGE_ADVICE } from "#core/store/format";
import { blobKey } from "#core/store/keys";
import { readIfPresent, writeAtomically } from "./files.js";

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
    const content = await this.read(hash);
    if (content === undefined)
      throw new DarwinError(`The store's file ${this.pathOf(hash)} is missing or damaged. ${DAMAGE_ADVICE}`);
    return content;
  }

  async has(hash: string): Promise<boolean> {
    return (await this.read(hash)) !== undefined;
  }

  private async read(hash: string): Promise<Buffer | undefined> {
    const content = await readIfPresent(this.pathOf(hash));
    return content && sha256(content) === hash ? content : undefined;
  }

  private pathOf(hash: string): string {
    return join(this.folder, blobKey(this.team, hash));
  }
}
