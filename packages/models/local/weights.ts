import { rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Environment } from "../catalogue.js";
import { cacheFolder, type LocalContext, sizeOf, whileLocked } from "./cache.js";
import { convertToGguf, DESCRIPTION_FILES, readDescription, WEIGHTS_FILE } from "./convert.js";
import { Hub } from "./hub.js";

const HUB_ID = /^(\w[\w.-]*\/\w[\w.-]*)(?:\/([\w./-]+\.gguf))?$/;
const PREFERRED_BUILDS = [/q4_k_m\.gguf$/i, /q8_0\.gguf$/i, /\.gguf$/i];

/** Where a model's GGUF file is or will be. Throws for a name that can never lead to one. */
export async function locateWeights(id: string, env: Environment): Promise<{ target: string; isThere: boolean }> {
  if (id.endsWith(".gguf") && (await sizeOf(id))) return { target: resolve(id), isThere: true };
  if (!HUB_ID.test(id) || id.includes(".."))
    throw new Error("it is neither a .gguf file nor a Hugging Face id such as owner/name");
  const target = cacheFolder(env, "models", id.replaceAll("/", "--"), "model.gguf");
  return { target, isThere: Boolean(await sizeOf(target)) };
}

/** The GGUF file for a path or a Hugging Face id, downloaded and converted on first use. */
export async function findWeights(id: string, context: LocalContext): Promise<string> {
  const { target, isThere } = await locateWeights(id, context.env);
  if (isThere) return target;
  const [, repository = "", file] = HUB_ID.exec(id) ?? [];
  const folder = dirname(target);
  const hub = new Hub(repository, context.env, context.signal);
  await whileLocked(folder, context, async () => {
    if (await sizeOf(target)) return;
    const files = file === undefined ? await hub.listFiles() : [file];
    const whole = files.filter((name) => !/-of-\d+\.gguf$|mmproj/i.test(name));
    const build = PREFERRED_BUILDS.flatMap((pattern) => whole.filter((name) => pattern.test(name)))[0];
    if (build !== undefined) return hub.download(build, target, context.progress);
    if (!files.includes(WEIGHTS_FILE)) throw new Error(`the repository has no .gguf file and no ${WEIGHTS_FILE}`);
    await buildFromSafetensors(hub, folder, target, context);
  });
  return target;
}

async function buildFromSafetensors(
  hub: Hub,
  folder: string,
  target: string,
  { progress, signal }: LocalContext,
): Promise<void> {
  for (const name of DESCRIPTION_FILES) await hub.download(name, join(folder, name), null);
  // This refuses a model that can't be converted before its weights are fetched.
  await readDescription(folder);
  await hub.download(WEIGHTS_FILE, join(folder, WEIGHTS_FILE), progress);
  await convertToGguf(folder, `${target}.partial`, (done, total) => {
    signal.throwIfAborted();
    progress.update("Preparing the model", done, total);
  });
  await rename(`${target}.partial`, target);
  await Promise.all([...DESCRIPTION_FILES, WEIGHTS_FILE].map((name) => rm(join(folder, name))));
}
