// The detached process that a hook starts, and hands the lock to: main.js WORKSPACE.
import { rmSync } from "node:fs";
import { messageOf } from "#core/errors";
import { hideSecretsOf, redact } from "#core/text/redact";
import { HookFiles } from "../quick/hook-files.js";
import type { NewsItem } from "../quick/news.js";
import { work } from "./worker.js";

hideSecretsOf(process.env);
const files = new HookFiles(process.argv[2] ?? process.cwd());
const progress = { update() {}, warn() {} };
try {
  await work(files, { env: process.env, progress, signal: new AbortController().signal });
  rmSync(files.path("failure"), { force: true });
} catch (error) {
  // Nobody is reading this process's output.
  const subject = `its hooks have failed: ${redact(messageOf(error))}`;
  if (files.read("failure") === undefined)
    files.write("news", { kind: "trouble", subject } satisfies NewsItem, "failure");
  files.write("failure", subject);
}
