// The thread in which PDF.js runs. The build bundles it as dist/bundles/pdf-worker.mjs.
import { parentPort } from "node:worker_threads";
import { messageOf, UnreadableError } from "#core/base";
import type { Content } from "../../content/content.js";
import { contentOfPdf } from "./text.js";

export type Answer = { content: Content } | { refusal: string } | { fault: Error };

async function answerTo(bytes: Uint8Array): Promise<Answer> {
  try {
    return { content: await contentOfPdf(bytes) };
  } catch (error) {
    if (error instanceof UnreadableError) return { refusal: error.message };
    return { fault: error instanceof Error ? error : new Error(messageOf(error)) };
  }
}

parentPort?.on("message", async (bytes: Uint8Array) => parentPort?.postMessage(await answerTo(bytes)));
