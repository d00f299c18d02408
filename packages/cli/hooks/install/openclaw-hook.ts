import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { InputError } from "#core/base";
import { ifMissing, readIfPresent, writeAtomically } from "#local/files/files";
import type { GatewayConnection } from "../quick/darwin-openclaw.js";
import { builtHook } from "./built-files.js";
import { HOOK_NAME } from "./openclaw-settings.js";
import { removeIfEmpty } from "./settings-file.js";

const SIGNATURE = "Written by darwin connect openclaw, format 1";
const EVENTS = [
  "agent:bootstrap",
  "message:received",
  "message:sent",
  "command:new",
  "command:reset",
  "gateway:startup",
];

const Installed = z.object({ root: z.string(), keepsAll: z.boolean() });

const DESCRIPTION = `---
name: ${HOOK_NAME}
description: "Briefs each agent with Darwin's rules, and learns from the owner's chats"
metadata: ${JSON.stringify({ openclaw: { events: EVENTS } })}
---

# Darwin

${SIGNATURE}. To take it out, run \`darwin connect openclaw --remove\`.
`;

/** The handler only points at Darwin's own code, so an upgrade reaches it, and an uninstall can't break the gateway. */
function handlerFor(connection: GatewayConnection): string {
  return `// ${SIGNATURE}.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const connection = ${JSON.stringify(connection, null, 2)};

let handler = () => {};
try {
  handler = createRequire(import.meta.url)(${JSON.stringify(builtHook("openclaw"))}).handlerFor(connection);
} catch {
  console.warn("Darwin's hook could not start. Run darwin connect openclaw again.");
}
// The gateway keeps a hook that has been removed until it is restarted.
export default async (event) => (existsSync(new URL(import.meta.url)) ? handler(event) : undefined);
`;
}

/** The folder that OpenClaw finds the hook in. */
export class OpenClawHook {
  readonly folder: string;

  constructor(state: string) {
    this.folder = join(state, "hooks", HOOK_NAME);
  }

  /** Throws if the folder holds somebody else's hook. */
  async check(): Promise<void> {
    for (const name of (await readdir(this.folder).catch(ifMissing)) ?? []) {
      const isHookFile = /^(?:HOOK\.md|package\.json|(?:handler|index)\.[jt]s)$/.test(name);
      if (isHookFile && !(await readIfPresent(join(this.folder, name)))?.includes(SIGNATURE))
        throw new InputError(`${this.folder} holds a hook that is not Darwin's. Nothing was changed. Rename it first.`);
    }
  }

  /** What the hook was installed with, whichever Darwin wrote it. */
  async installed(): Promise<z.infer<typeof Installed> | undefined> {
    const handler = (await readIfPresent(join(this.folder, "handler.js")))?.toString() ?? "";
    const [, connection = ""] = /^const connection = (\{.*?^\});/ms.exec(handler) ?? [];
    return handler.includes(SIGNATURE) ? Installed.safeParse(parse(connection)).data : undefined;
  }

  /** The files that the hook starts, if it is installed for this workspace. */
  async pathsFor(root: string): Promise<string[] | undefined> {
    const handler = (await readIfPresent(join(this.folder, "handler.js")))?.toString() ?? "";
    if (!handler.includes(SIGNATURE) || !handler.includes(`"root": ${JSON.stringify(root)}`)) return undefined;
    const paths = handler.matchAll(/(?:"(?:node|worker)": |import\.meta\.url\)\()("(?:[^"\\]|\\.)*")/g);
    return [...paths].map(([, quoted = '""']) => String(JSON.parse(quoted)));
  }

  /** Writes the hook, or with no connection deletes it. False if it already was as it should be. */
  async set(connection: GatewayConnection | undefined): Promise<boolean> {
    const files = {
      "package.json": `${JSON.stringify({ type: "module", description: SIGNATURE })}\n`,
      "handler.js": connection ? handlerFor(connection) : "",
      "HOOK.md": DESCRIPTION,
    };
    let isChanged = false;
    for (const [name, text] of Object.entries(files)) {
      const path = join(this.folder, name);
      if ((await readIfPresent(path))?.toString() === (connection && text)) continue;
      await (connection ? writeAtomically(path, text) : rm(path));
      isChanged = true;
    }
    if (isChanged && !connection) for (const folder of [this.folder, dirname(this.folder)]) await removeIfEmpty(folder);
    return isChanged;
  }
}
