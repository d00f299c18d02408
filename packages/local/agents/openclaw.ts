// OpenClaw's hook and plugin are modules that its gateway loads: once for the user, whichever folders the agents work in.
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { InputError } from "#core/base";
import type { Step, Trace } from "#core/traces";
import { rowOf } from "#core/traces/readers";
import type { Environment } from "#models/catalogue";
import { ifMissing, readIfPresent, writeAtomically } from "../files/files.js";
import type { Agent, GatewayConnection, Health, HookChange, HookRequest, InstalledHooks, Place } from "./agent.js";
import { isOneSender, ownersIn, WEB_CHAT } from "./openclaw-owners.js";
import { MANIFEST, PLUGIN_ID, pluginEntry, pluginWarning } from "./openclaw-plugin.js";
import { builtHook, builtWorker, firstIn, userHome } from "./paths.js";
import { type Part, readToolSettings, removeIfEmpty, setPart } from "./settings-file.js";
import type { SettingsText } from "./settings-text.js";

export const openClaw: Agent = {
  name: "openclaw",
  title: "OpenClaw",
  signIn: (root) =>
    firstIn(root, ".openclaw", "openclaw.json", "HEARTBEAT.md") ??
    // Other agents have a SOUL.md too, so alone it is no sign.
    (firstIn(root, "SOUL.md") && firstIn(root, "TOOLS.md", "USER.md")) ??
    root.split(sep).find((folder) => folder === ".openclaw"),
  interpret,
  hooks: {
    summary: "add a hook and guards to OpenClaw's gateway, and join its agents' workspaces to this one",
    isPerProject: false,
    owners: {
      setting: "commands.ownerAllowFrom",
      problemWith: (owner) =>
        owner === WEB_CHAT || isOneSender(owner)
          ? undefined
          : `It must name one sender, as "telegram:123456789" does, or be "${WEB_CHAT}".`,
    },
    set,
    find,
  },
};

const HOOK_NAME = "darwin";

async function set({ env, root }: Place, { isWanted, keepsAll, owners }: HookRequest): Promise<HookChange> {
  const { hook, plugin, part } = homeOf(env);
  const settings = await readToolSettings(part);
  await refuseOthers("hook", hook);
  await refuseOthers("plugin", plugin);
  const configuredOwners = ownersIn(settings.get([]));
  const cause = isWanted ? whyNotEnabled(settings) : undefined;
  const connection = { root, node: process.execPath, worker: builtWorker(), keepsAll, owners, configuredOwners };
  const earlier = await readHook(hook);
  const changes = [
    cause === undefined && (await setPart(env, part, isWanted)),
    await setFiles(hook, hookFiles(connection), isWanted),
    await setFiles(plugin, pluginFiles(connection, plugin), isWanted),
  ];
  return {
    settings: part.path,
    changed: changes.includes(true),
    obstacle: cause === undefined ? undefined : notOn(cause),
    warning: isWanted ? pluginWarning(settings) : undefined,
    gateway: {
      hook,
      folders: agentFolders(env, settings),
      owners: [...new Set([...owners, ...configuredOwners])],
      earlierRoot: earlier?.root,
    },
  };
}

async function find({ env, root }: Place): Promise<InstalledHooks | undefined> {
  const { hook, plugin, part } = homeOf(env);
  const installed = await readHook(hook);
  if (installed?.root !== root) return undefined;
  const check = async (reconnect: string): Promise<Health> => {
    const settings = await readToolSettings(part);
    const cause = whyNotEnabled(settings) ?? (isEnabled(settings) ? undefined : `${part.path} doesn't name it`);
    if (cause) return notOn(cause);
    if (!existsSync(plugin) || !pluginEntry.isIn(settings))
      return { message: "The hook is on, but the plugin that enforces guards is not.", mend: reconnect };
    return pluginWarning(settings) ?? { message: "The hook is installed and on, and so are guards." };
  };
  return { ...installed, check };
}

function notOn(cause: string): Required<Health> {
  return {
    message: `The hook is installed but not on, as ${cause}.`,
    mend: `Run "openclaw hooks enable ${HOOK_NAME}".`,
  };
}

// Where OpenClaw keeps things, by its own variables and settings.

function homeOf(env: Environment): { state: string; hook: string; plugin: string; part: Part } {
  const profile = env.OPENCLAW_PROFILE?.trim() || "default";
  const usual = profile === "default" ? "~/.openclaw" : `~/.openclaw-${profile}`;
  const state = expand(env, env.OPENCLAW_STATE_DIR?.trim() || usual);
  const config = expand(env, env.OPENCLAW_CONFIG_PATH?.trim() || join(state, "openclaw.json"));
  const [hook, plugin] = [join(state, "hooks", HOOK_NAME), join(state, "extensions", PLUGIN_ID)];
  return { state, hook, plugin, part: settingsPart(config) };
}

function expand(env: Environment, path: string): string {
  const user = userHome(env);
  const under = (home: string, given: string): string => resolve(given.replace(/^~(?=$|[\\/])/, () => home));
  return under(under(user, env.OPENCLAW_HOME?.trim() || user), path);
}

const Folder = z.string().trim().min(1).optional().catch(undefined);
const Entry = z.object({ workspace: Folder, default: z.boolean().optional().catch(undefined) });
const Agents = z.object({
  defaults: z.object({ workspace: Folder }).optional().catch(undefined),
  entries: z.record(z.string(), Entry).optional().catch(undefined),
  /** What earlier releases have in place of `entries`. */
  list: z
    .array(Entry.extend({ id: z.string() }))
    .optional()
    .catch(undefined),
});

/** Each agent's folder, as far as the settings tell. The gateway names the true one whenever an agent runs. */
function agentFolders(env: Environment, settings: SettingsText): Record<string, string> {
  const { state } = homeOf(env);
  const { defaults, entries, list } = Agents.safeParse(settings.get(["agents"])).data ?? {};
  const named = entries ? Object.entries(entries).map(([id, agent]) => ({ id, ...agent })) : (list ?? []);
  const agents: typeof named = named.length > 0 ? named : [{ id: "main" }];
  const heir = agents.find((agent) => agent.default) ?? (agents.length === 1 || !entries ? agents[0] : undefined);
  const shared = defaults?.workspace;
  const usual = (id: string): string => {
    if (id === heir?.id) return shared ?? (env.OPENCLAW_WORKSPACE_DIR?.trim() || join(state, "workspace"));
    return shared ? join(shared, id.toLowerCase()) : join(state, `workspace-${id.toLowerCase()}`);
  };
  return Object.fromEntries(agents.map(({ id, workspace }) => [id.toLowerCase(), expand(env, workspace ?? usual(id))]));
}

// The hook's entry in the settings.

const SWITCH = ["hooks", "internal", "enabled"];
const ENTRIES = ["hooks", "internal", "entries"];

/** Why the hook can't be turned on without overruling the user, or guessing what another file holds. */
function whyNotEnabled(settings: SettingsText): string | undefined {
  if (settings.get(SWITCH) === false) return `${SWITCH.join(".")} is false`;
  if (settings.get([...ENTRIES, HOOK_NAME, "enabled"]) === false) return "it has been disabled";
  const isIncluded = [0, 1, 2, 3].some((depth) => settings.get([...ENTRIES.slice(0, depth), "$include"]) !== undefined);
  return isIncluded && !isEnabled(settings) ? "its settings may come from an $include" : undefined;
}

function settingsPart(path: string): Part {
  return {
    path,
    syntax: "JSON5",
    isIn: (settings) => isEnabled(settings) && pluginEntry.isIn(settings),
    add(settings) {
      pluginEntry.add(settings);
      if (isEnabled(settings)) return;
      // Earlier releases load no hook without this. Beside a named entry it turns on no other.
      if (settings.get(SWITCH) === undefined) settings.add(SWITCH, true);
      settings.add([...ENTRIES, HOOK_NAME, "enabled"], true);
    },
    remove(settings) {
      pluginEntry.remove(settings);
      if (settings.get([...ENTRIES, HOOK_NAME]) === undefined) return;
      settings.remove([...ENTRIES, HOOK_NAME]);
      // Left alone, the switch would turn on every hook that there is.
      if (!namesHooks(settings) && settings.get(SWITCH) === true) settings.remove(SWITCH);
    },
  };
}

/** With the switch on and no hook named, all are loaded, and naming one would turn the others off. */
function isEnabled(settings: SettingsText): boolean {
  const loadsAll = settings.get(SWITCH) === true && !namesHooks(settings);
  return loadsAll || settings.get([...ENTRIES, HOOK_NAME]) !== undefined;
}

function namesHooks(settings: SettingsText): boolean {
  return Object.keys(rowOf(settings.get(ENTRIES))).length > 0;
}

// The folders of the hook and the plugin.

const SIGNATURE = "Written by darwin connect openclaw, format 1";
const EVENTS = [
  "agent:bootstrap",
  "message:received",
  "message:sent",
  "command:new",
  "command:reset",
  "gateway:startup",
];

const Installed = z.object({ root: z.string(), keepsAll: z.boolean(), owners: z.array(z.string()).catch([]) });

const DESCRIPTION = `---
name: ${HOOK_NAME}
description: "Briefs each agent with Darwin's rules, and learns from the owner's chats"
metadata: ${JSON.stringify({ openclaw: { events: EVENTS } })}
---

# Darwin

${SIGNATURE}. To take it out, run \`darwin connect openclaw --remove\`.
`;

/** A module only points at Darwin's own code, so an upgrade reaches it, and an uninstall can't break the gateway. */
function moduleFor(connection: GatewayConnection, body: string): string {
  return `// ${SIGNATURE}.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";

const connection = ${JSON.stringify(connection, null, 2)};
const script = ${JSON.stringify(builtHook("openclaw"))};

let darwin;
try {
  // What a plugin requires from its own address is copied, and this script needs the files beside it.
  darwin = createRequire(script)(script);
} catch {
  console.warn("Darwin's hook could not start. Run darwin connect openclaw again.");
}
// The gateway keeps a module that has been removed until it is restarted.
${body}
`;
}

function hookFiles(connection: GatewayConnection): Record<string, string> {
  const body = `const handler = darwin?.handlerFor(connection);
export default async (event) => (existsSync(new URL(import.meta.url)) ? handler?.(event) : undefined);`;
  return {
    "package.json": `${JSON.stringify({ type: "module", description: SIGNATURE })}\n`,
    "handler.js": moduleFor(connection, body),
    "HOOK.md": DESCRIPTION,
  };
}

function pluginFiles(connection: GatewayConnection, folder: string): Record<string, string> {
  // The gateway may run a copy of a plugin, so the module's own address doesn't tell whether it was removed.
  const body = `const isInstalled = () => existsSync(${JSON.stringify(join(folder, "index.js"))});
export default {
  id: "${PLUGIN_ID}",
  register(api) {
    const handlers = darwin?.guardsFor(connection, (message) => api.logger.warn(message)) ?? {};
    for (const [name, handler] of Object.entries(handlers))
      api.on(name, (event, context) => (isInstalled() ? handler(event, context) : undefined));
  },
};`;
  const openclaw = { extensions: ["./index.js"] };
  return {
    "package.json": `${JSON.stringify({ name: PLUGIN_ID, type: "module", description: SIGNATURE, openclaw })}\n`,
    "index.js": moduleFor(connection, body),
    "openclaw.plugin.json": `${JSON.stringify({ ...MANIFEST, description: `Enforces guards. ${SIGNATURE}.` })}\n`,
  };
}

async function refuseOthers(what: "hook" | "plugin", folder: string): Promise<void> {
  for (const name of (await readdir(folder).catch(ifMissing)) ?? []) {
    const isLoaded = /^(?:HOOK\.md|(?:package|openclaw\.plugin)\.json|(?:handler|index)\.[jt]s)$/.test(name);
    if (isLoaded && !(await readIfPresent(join(folder, name)))?.includes(SIGNATURE))
      throw new InputError(`${folder} holds a ${what} that is not Darwin's. Nothing was changed. Rename it first.`);
  }
}

async function readHook(folder: string): Promise<Omit<InstalledHooks, "check"> | undefined> {
  const handler = (await readIfPresent(join(folder, "handler.js")))?.toString() ?? "";
  const [, connection = ""] = /^const connection = (\{.*?^\});/ms.exec(handler) ?? [];
  const installed = handler.includes(SIGNATURE) ? Installed.safeParse(parse(connection)).data : undefined;
  const paths = handler.matchAll(/(?:"(?:node|worker)": |script = |import\.meta\.url\)\()("(?:[^"\\]|\\.)*")/g);
  return installed && { ...installed, paths: [...paths].map(([, quoted = '""']) => String(JSON.parse(quoted))) };
}

/** Writes the files, or deletes them. False if they already were as they should be. */
async function setFiles(folder: string, files: Record<string, string>, isWanted: boolean): Promise<boolean> {
  let isChanged = false;
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    if ((await readIfPresent(path))?.toString() === (isWanted ? text : undefined)) continue;
    await (isWanted ? writeAtomically(path, text) : rm(path));
    isChanged = true;
  }
  if (isChanged && !isWanted) for (const each of [folder, dirname(folder)]) await removeIfEmpty(each);
  return isChanged;
}

const SLASH_COMMAND = /^\s*\/(?:skill\s+)?([\w:.-]{1,100})(?:\s+|$)/;

/** Marks its commands, and that several messages may await one reply. */
function interpret(trace: Trace): Trace {
  const lastReply = trace.steps.findLastIndex(({ type }) => type === "assistant");
  const steps = trace.steps.map((step, index): Step => {
    if (step.type !== "user") return step;
    // The web chat's replies may raise no event, and then each message is a turn.
    const midTurn = (trace.steps[index - 1]?.type === "user" && index < lastReply) || undefined;
    const [command, skill] = SLASH_COMMAND.exec(step.text) ?? [];
    return command === undefined
      ? { ...step, midTurn }
      : { ...step, type: "context", skill, typed: step.text.slice(command.length), midTurn };
  });
  return { ...trace, steps };
}
