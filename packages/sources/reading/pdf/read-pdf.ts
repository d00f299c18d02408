import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { UnreadableError } from "#core/base";
import type { Content } from "../../content/content.js";
import { stopIfAborted } from "../../content/interruption.js";
import type { Answer } from "./worker.js";

const TIME_LIMIT_MS = 30_000;
const HEAP_MB = 512;
const BUNDLE = "pdf-worker.mjs";

const inTurn = pLimit(1);
/** Kept for the next PDF, since loading PDF.js takes longer than reading most. */
let idle: Worker | undefined;

/** In a thread that can be ended: PDF.js may spend minutes mending a small damaged file, and never yields meanwhile. */
export function readPdf(bytes: Uint8Array, signal: AbortSignal | undefined): Promise<Content> {
  return inTurn(async () => {
    stopIfAborted(signal);
    const answer = await ask(bytes, signal);
    if ("content" in answer) return answer.content;
    throw "refusal" in answer ? new UnreadableError(answer.refusal) : answer.fault;
  });
}

async function ask(bytes: Uint8Array, signal: AbortSignal | undefined): Promise<Answer> {
  const worker = idle ?? startWorker();
  idle = undefined;
  const timeLimit = AbortSignal.timeout(TIME_LIMIT_MS);
  // A copy, because a Buffer may be a view of a larger one, all of which would be sent.
  const copy = new Uint8Array(bytes);
  worker.ref();
  worker.postMessage(copy, [copy.buffer]);
  try {
    const [answer] = await once(worker, "message", { signal: AbortSignal.any([timeLimit, signal ?? timeLimit]) });
    worker.unref();
    idle = worker;
    return answer;
  } catch (error) {
    await worker.terminate();
    stopIfAborted(signal);
    throw timeLimit.aborted ? new UnreadableError(`it took more than ${TIME_LIMIT_MS / 1000} s to read`) : error;
  }
}

function startWorker(): Worker {
  const worker = new Worker(bundlePath(), { resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
  // One that fails between PDFs is only replaced.
  return worker.on("error", () => {
    if (idle === worker) idle = undefined;
  });
}

/** A Lambda is given the bundles alone, without the package around them. */
function bundlePath(): string {
  const { resolve } = createRequire(import.meta.url);
  try {
    return resolve(`./${BUNDLE}`);
  } catch {
    return join(dirname(resolve("darwin-loop/package.json")), "dist", "bundles", BUNDLE);
  }
}
