import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { z } from "zod";
import type { Progress } from "#core/base";
import type { Environment } from "../catalogue.js";
import { sizeOf } from "./cache.js";

const STALL_MS = 60_000;
const Repository = z.object({ siblings: z.array(z.object({ rfilename: z.string() })) });

/**
 * Reads one repository on Hugging Face, or on the mirror that HF_ENDPOINT names. The downloads of @huggingface/hub
 * neither resume nor check a checksum, and fail on a mirror that sends no ETag.
 */
export class Hub {
  private readonly endpoint: string;
  private readonly headers: Record<string, string>;

  constructor(
    private readonly repository: string,
    env: Environment,
    private readonly signal: AbortSignal,
  ) {
    if (isOffline(env)) throw new Error("it isn't downloaded yet, and HF_HUB_OFFLINE is set");
    this.endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
    this.headers = {
      "accept-encoding": "identity",
      ...(env.HF_TOKEN ? { authorization: `Bearer ${env.HF_TOKEN}` } : {}),
    };
  }

  listFiles(): Promise<string[]> {
    return this.request(`api/models/${this.repository}`, {}, async (response) => {
      this.expectSuccess(response);
      return Repository.parse(await response.json()).siblings.map(({ rfilename }) => rfilename);
    });
  }

  /** Carries on from a download that was cut short, and checks the result against the hub's checksum. */
  async download(file: string, target: string, progress: Progress | null): Promise<void> {
    if (await sizeOf(target)) return;
    const path = `${this.repository}/resolve/main/${file.split("/").map(encodeURIComponent).join("/")}`;
    // The checksum is on the hub's own answer, not on the one from the storage that it redirects to.
    const { headers } = await this.request(path, { method: "HEAD", redirect: "manual" }, async (response) => response);
    const checksum = /\b[0-9a-f]{64}\b/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
    const partial = `${target}.partial`;
    await this.transfer(path, partial, checksum ? await sizeOf(partial) : 0, progress);
    if (checksum !== undefined && checksum !== (await sha256Of(partial))) {
      await rm(partial);
      throw new Error(`${file} arrived damaged`);
    }
    await rename(partial, target);
  }

  private transfer(path: string, partial: string, offset: number, progress: Progress | null): Promise<void> {
    return this.request(
      path,
      offset > 0 ? { headers: { range: `bytes=${offset}-` } } : {},
      async (response, onData) => {
        if (response.status === 416) return;
        this.expectSuccess(response);
        let done = response.status === 206 ? offset : 0;
        const total = done + Number(response.headers.get("content-length") ?? 0);
        const output = await open(partial, done > 0 ? "a" : "w");
        try {
          for await (const chunk of response.body ?? []) {
            await output.writeFile(chunk);
            done += chunk.length;
            onData();
            if (total >= done) progress?.update(`Downloading ${this.repository}`, done, total, "bytes");
          }
        } finally {
          await output.close();
        }
      },
    );
  }

  /** Gives up when nothing has arrived for a minute. `read` calls `onData` to restart that. */
  private async request<T>(
    path: string,
    init: Pick<RequestInit, "method" | "redirect"> & { headers?: Record<string, string> },
    read: (response: Response, onData: () => void) => Promise<T>,
  ): Promise<T> {
    const stall = new AbortController();
    const timer = setTimeout(() => stall.abort(new Error(`the download stalled for ${STALL_MS / 1000} s`)), STALL_MS);
    try {
      const headers = { ...this.headers, ...init.headers };
      const signal = AbortSignal.any([this.signal, stall.signal]);
      return await read(await fetch(`${this.endpoint}/${path}`, { ...init, headers, signal }), () => timer.refresh());
    } finally {
      clearTimeout(timer);
    }
  }

  private expectSuccess({ ok, status }: Response): void {
    const hint =
      status === 401 || status === 403 || status === 404
        ? "; check the model's id, and set HF_TOKEN if it is gated"
        : "";
    if (!ok) throw new Error(`${this.endpoint} answered ${status}${hint}`);
  }
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

export function isOffline(env: Environment): boolean {
  return /^(?:1|true|yes|on)$/i.test(env.HF_HUB_OFFLINE ?? "");
}
