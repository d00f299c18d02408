// Runs the example application against a service of its own, on loopback and in a scratch folder.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { messageOf } from "#core/base";
import { shellQuote } from "#core/text";
import { DEFAULT_MODEL } from "#models/local/local-model";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cli = inRepository("dist/packages/cli/main.js");
const model = process.env.DARWIN_MODEL || DEFAULT_MODEL;
const children = [];
let isStopping = false;

async function stop(status) {
  if (isStopping) return;
  isStopping = true;
  // The application goes first, since it still has spans to send.
  for (const child of children.toReversed()) if (child.kill()) await once(child, "exit");
  process.exit(status);
}

/** Gives the address in its first line. It is detached, so that a Ctrl-C reaches it only through `stop`. */
async function start(args, env) {
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"], detached: true });
  children.push(child.on("exit", () => stop(1)));
  const [line] = await once(createInterface(child.stdout), "line");
  return /http:\/\/[\d.]+:\d+/.exec(line)[0];
}

/** The variables that lead the application to the model. */
async function modelVariables() {
  const [, provider, name] = /^(openai|local):(.+)/.exec(model) ?? [];
  if (!provider) throw new Error(`The example can't use ${model}. Set DARWIN_MODEL to openai:<name>, or unset it.`);
  if (provider === "openai") return { OPENAI_MODEL: name };
  if (process.env.OPENAI_BASE_URL) console.error("To use OPENAI_BASE_URL, also set DARWIN_MODEL to openai:<name>.");
  console.error(`Loading ${model}. The first time, it is downloaded.`);
  const progress = { update() {}, warn: console.error };
  const { serveLocalModel } = await import("./example-model.js");
  const url = await serveLocalModel(name, { env: process.env, progress, signal: new AbortController().signal });
  return { OPENAI_MODEL: name, OPENAI_BASE_URL: url, OPENAI_API_KEY: "" };
}

async function main() {
  const forModel = await modelVariables();
  const scratch = mkdtempSync(join(tmpdir(), "darwin-application-"));
  const [data, workspace] = [join(scratch, "data"), join(scratch, "workspace")];
  cpSync(inRepository("examples/support-agent/workspace"), workspace, { recursive: true });

  const env = { ...process.env, DARWIN_MODEL: model };
  const darwin = (...args) =>
    JSON.parse(execFileSync(process.execPath, [cli, ...args, "--json"], { cwd: workspace, env }).toString());
  env.DARWIN_API_KEY = darwin("team", "create", "shop", "--data", data).apiKey;
  env.DARWIN_URL = await start([cli, "serve", "--port", "0", "--data", data], env);
  darwin("sync");
  const { apiKey } = darwin("keys", "add", "support-agent", "--role", "agent");
  const page = await start([inRepository("examples/support-agent/server.js")], {
    ...env,
    ...forModel,
    DARWIN_API_KEY: apiKey,
  });

  console.log(`
The support agent runs on ${model}.

  Chat       ${page}
  Dashboard  ${env.DARWIN_URL}  (sign in with the key below)

Ask "Where is order 1001?", and rate the reply. Then, in another terminal:

  export DARWIN_URL=${env.DARWIN_URL} DARWIN_API_KEY=${env.DARWIN_API_KEY}
  darwin() { node ${shellQuote(cli)} "$@"; }
  cd ${shellQuote(workspace)}

  darwin traces    # your chats, a few seconds after each reply
  darwin status    # their ratings, and what waits for you
  darwin correct --skill support --error 'No thanks' --fix 'Start every reply with "Thanks for writing in."'
  darwin sweep     # tests that edit and, if it wins, gives it to half of new chats

docs/applications.md has the rest. Ctrl-C stops all of it.`);
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop(0));
await main().catch((error) => {
  console.error(messageOf(error));
  return stop(1);
});
