import {
  DeleteObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import { type Blobs, DarwinError, sha256 } from "#core/base";
import { blobKey, blobPrefix } from "#core/store";
import { call, faultOf, persist } from "../service-calls.js";

export class S3Blobs implements Blobs {
  constructor(
    private readonly client: S3Client,
    private readonly bucket: string,
    private readonly team: string,
  ) {}

  /** S3 checks the content against its hash, and an object is never overwritten. */
  async put(content: Uint8Array): Promise<string> {
    const hash = sha256(content);
    const ChecksumSHA256 = Buffer.from(hash, "hex").toString("base64");
    const input = { ...this.objectOf(hash), Body: content, ChecksumSHA256, IfNoneMatch: "*" };
    await persist(`write to ${this.bucket}`, async () => {
      try {
        await this.client.send(new PutObjectCommand(input));
      } catch (error) {
        // 412 says that it is there. 409 says only that another write was under way, which may yet fail.
        const { status, name } = faultOf(error);
        if (status === 409) return name;
        if (status !== 412) throw error;
      }
      return null;
    });
    return hash;
  }

  async get(hash: string): Promise<Uint8Array> {
    const object = this.objectOf(hash);
    const content = (await this.read(object)) ?? (await this.readSetAside(object));
    if (content && sha256(content) === hash) return content;
    throw new DarwinError(
      `s3://${this.bucket}/${object.Key} is missing or damaged. Bring back its first version, as the runbook says.`,
    );
  }

  async has(hash: string): Promise<boolean> {
    const command = new HeadObjectCommand(this.objectOf(hash));
    return (await this.unlessMissing(() => this.client.send(command))) !== undefined;
  }

  async list(after: string | undefined): Promise<string[]> {
    const Prefix = blobPrefix(this.team);
    let ContinuationToken: string | undefined;
    do {
      const input = { Bucket: this.bucket, Prefix, StartAfter: after && this.objectOf(after).Key, ContinuationToken };
      const page = await call(`list ${this.bucket}`, () => this.client.send(new ListObjectsV2Command(input)));
      const hashes = (page.Contents ?? []).map(({ Key = "" }) => Key.slice(Prefix.length).replace("/", ""));
      if (hashes.length > 0) return hashes;
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
    return [];
  }

  /** A plain delete only hides an object, where it has a version. Where it has none, it stays. */
  async setAside(hash: string): Promise<void> {
    const object = this.objectOf(hash);
    const found = await this.unlessMissing(() => this.client.send(new HeadObjectCommand(object)));
    if (!found?.VersionId || found.VersionId === "null") return;
    await call(`delete from ${this.bucket}`, () => this.client.send(new DeleteObjectCommand(object)));
  }

  async listSetAside(): Promise<string[]> {
    const Prefix = blobPrefix(this.team);
    const [hidden, kept] = [new Set<string>(), new Set<string>()];
    let next: { KeyMarker?: string; VersionIdMarker?: string } | undefined = {};
    while (next) {
      const command: ListObjectVersionsCommand = new ListObjectVersionsCommand({
        Bucket: this.bucket,
        Prefix,
        ...next,
      });
      const page = await call(`list ${this.bucket}`, () => this.client.send(command));
      for (const { Key = "", IsLatest } of page.DeleteMarkers ?? []) if (IsLatest) hidden.add(Key);
      for (const { Key = "" } of page.Versions ?? []) kept.add(Key);
      next = page.IsTruncated
        ? { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker }
        : undefined;
    }
    return [...hidden].filter((key) => kept.has(key)).map((key) => key.slice(Prefix.length).replace("/", ""));
  }

  /** The bucket's lifecycle rule does it, so pruning needs no right to destroy anything. */
  async destroySetAside(): Promise<void> {}

  async destroy(hash: string): Promise<void> {
    while (await this.eraseSomeOf(this.objectOf(hash).Key));
  }

  eraseSome(): Promise<boolean> {
    return this.eraseSomeOf(blobPrefix(this.team));
  }

  /** Every version goes, as a plain delete would only hide an object in a versioned bucket. */
  private eraseSomeOf(Prefix: string): Promise<boolean> {
    const Bucket = this.bucket;
    return call(`erase from ${Bucket}`, async () => {
      const page = await this.client.send(new ListObjectVersionsCommand({ Bucket, Prefix }));
      const Objects = [...(page.Versions ?? []), ...(page.DeleteMarkers ?? [])].map(({ Key, VersionId }) => ({
        Key,
        VersionId,
      }));
      if (Objects.length === 0) return false;
      // The call succeeds even when some of its objects are refused.
      const { Errors: [refused] = [] } = await this.client.send(
        new DeleteObjectsCommand({ Bucket, Delete: { Objects, Quiet: true } }),
      );
      if (refused) throw new DarwinError(`Could not erase s3://${Bucket}/${refused.Key}: ${refused.Message}`);
      return true;
    });
  }

  private read(object: { Bucket: string; Key: string; VersionId?: string }): Promise<Uint8Array | undefined> {
    return this.unlessMissing(async () =>
      (await this.client.send(new GetObjectCommand(object))).Body?.transformToByteArray(),
    );
  }

  private async readSetAside({ Bucket, Key }: { Bucket: string; Key: string }): Promise<Uint8Array | undefined> {
    const command = new ListObjectVersionsCommand({ Bucket, Prefix: Key });
    const { Versions: [latest] = [] } = await call(`list ${Bucket}`, () => this.client.send(command));
    return latest && this.read({ Bucket, Key, VersionId: latest.VersionId });
  }

  /** A 403 is never taken for a missing object, though S3 gives one for that to a role without ListBucket. */
  private unlessMissing<T>(read: () => Promise<T>): Promise<T | undefined> {
    return call(`read from ${this.bucket}`, () =>
      read().catch((error: unknown) => {
        const { name, status } = faultOf(error);
        if (name === "NoSuchKey" || name === "NotFound") return undefined;
        if (status !== 403) throw error;
        throw new DarwinError(
          `Could not read from ${this.bucket}: access is denied. It takes s3:GetObject, s3:ListBucket and the bucket's key.`,
        );
      }),
    );
  }

  private objectOf(hash: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: blobKey(this.team, hash) };
  }
}
