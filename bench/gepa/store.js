// Replies, results and logs are kept in Darwin's cache folder, so that arms can be run at different times.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder } from "#models/local/cache";
import { digest } from "./tasks.js";

export const HOME = cacheFolder(process.env, "bench", "gepa");

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Another run may be reading, so the file appears whole. @param {string} path @param {unknown} value */
function writeJson(path, value) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, `${JSON.stringify(value, null, 2)}\n`);
  renameSync(`${path}.${process.pid}`, path);
}

/**
 * @param {unknown} model All that its replies depend on, other than the request.
 * @param {import("./models.js").Generate} generate
 * @returns {import("./models.js").Generate}
 */
export function withReplyCache(model, generate) {
  return async (request) => {
    const path = join(HOME, "replies", `${digest([model, request.system, request.user])}.json`);
    if (existsSync(path)) return readJson(path);
    const reply = await generate(request);
    writeJson(path, reply);
    return reply;
  };
}

/** @param {import("./run.js").Run} run */
export const runName = ({ task, arm, budget }) => `${task}.${arm}.${budget}`;

/** @param {string} folder @param {import("./run.js").Result} result */
export const saveResult = (folder, result) => writeJson(join(folder, `${runName(result)}.json`), result);

/** @param {string} folder @returns {import("./run.js").Result[]} */
export const readResults = (folder) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith(".json"))
    .map((name) => readJson(join(folder, name)));
