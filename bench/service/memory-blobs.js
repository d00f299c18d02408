import { sha256 } from "#core/base";

/** One team's blobs. */
export class MemoryBlobs {
  /** @type {Map<string, Uint8Array>} */
  live = new Map();
  /** @type {Map<string, Uint8Array>} */
  aside = new Map();

  copy() {
    return Object.assign(new MemoryBlobs(), { live: new Map(this.live), aside: new Map(this.aside) });
  }

  async put(content) {
    const hash = sha256(content);
    this.live.set(hash, content);
    return hash;
  }

  async get(hash) {
    return this.live.get(hash) ?? this.aside.get(hash) ?? Promise.reject(new Error(`There is no blob ${hash}.`));
  }

  async has(hash) {
    return this.live.has(hash);
  }

  /** A page is as long as S3's. */
  async list(after = "") {
    return [...this.live.keys()]
      .filter((hash) => hash > after)
      .sort()
      .slice(0, 1000);
  }

  async setAside(hash) {
    if (this.live.has(hash)) this.aside.set(hash, this.live.get(hash));
    this.live.delete(hash);
  }

  async listSetAside() {
    return [...this.aside.keys()];
  }

  async destroySetAside(hash) {
    this.aside.delete(hash);
  }
}
