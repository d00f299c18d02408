// OpenClaw's hook is a module that its gateway loads: one for the user, whichever folders the agents work in.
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
    summary: "add a hook to OpenClaw's gateway, and join its agents' workspaces to this one",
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
  const { hook, part } = homeOf(env);
  const settings = await readToolSettings(part);
  await refuseOthersHook(hook);
  const configuredOwners = ownersIn(settings.get([]));
  const cause = isWanted ? whyNotEnabled(settings) : undefined;
  const connection = { root, node: process.execPath, worker: builtWorker(), keepsAll, owners, configuredOwners };
  const earlier = await readHook(hook);
  const changes = [
    cause === undefined && (await setPart(env, part, isWanted)),
    await writeHook(hook, isWanted ? connection : undefined),
  ];
  return {
    settings: part.path,
    changed: changes.includes(true),
    obstacle: cause === undefined ? undefined : notOn(cause),
    gateway: {
      hook,
      folders: agentFolders(env, settings),
      owners: [...new Set([...owners, ...configuredOwners])],
      earlierRoot: earlier?.root,
    },
  };
}

async function find({ env, root }: Place): Promise<InstalledHooks | undefined> {
  const { hook, part } = homeOf(env);
  const installed = await readHook(hook);
  if (installed?.root !== root) return undefined;
  const check = async (): Promise<Health> => {
    const settings = await readToolSettings(part);
    const cause = whyNotEnabled(settings) ?? (isEnabled(settings) ? undefined : `${part.path} doesn't name it`);
    return cause ? notOn(cause) : { message: "The hook is installed and on." };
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

function homeOf(env: Environment): { state: string; hook: string; part: Part } {
  const profile = env.OPENCLAW_PROFILE?.trim() || "default";
  const usual = profile === "default" ? "~/.openclaw" : `~/.openclaw-${profile}`;
  const state = expand(env, env.OPENCLAW_STATE_DIR?.trim() || usual);
  const config = expand(env, env.OPENCLAW_CONFIG_PATH?.trim() || join(state, "openclaw.json"));
  return { state, hook: join(state, "hooks", HOOK_NAME), part: settingsPart(config) };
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
    isIn: isEnabled,
    add(settings) {
      // Earlier releases load no hook without this. Beside a named entry it turns on no other.
      if (settings.get(SWITCH) === undefined) settings.add(SWITCH, true);
      settings.add([...ENTRIES, HOOK_NAME, "enabled"], true);
    },
    remove(settings) {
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

// The hook's own folder.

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

async function refuseOthersHook(folder: string): Promise<void> {
  for (const name of (await readdir(folder).catch(ifMissing)) ?? []) {
    const isHookFile = /^(?:HOOK\.md|package\.json|(?:handler|index)\.[jt]s)$/.test(name);
    if (isHookFile && !(await readIfPresent(join(folder, name)))?.includes(SIGNATURE))
      throw new InputError(`${folder} holds a hook that is not Darwin's. Nothing was changed. Rename it first.`);
  }
}

async function readHook(folder: string): Promise<Omit<InstalledHooks, "check"> | undefined> {
  const handler = (await readIfPresent(join(folder, "handler.js")))?.toString() ?? "";
  const [, connection = ""] = /^const connection = (\{.*?^\});/ms.exec(handler) ?? [];
  const installed = handler.includes(SIGNATURE) ? Installed.safeParse(parse(connection)).data : undefined;
  const paths = handler.matchAll(/(?:"(?:node|worker)": |import\.meta\.url\)\()("(?:[^"\\]|\\.)*")/g);
  return installed && { ...installed, paths: [...paths].map(([, quoted = '""']) => String(JSON.parse(quoted))) };
}

/** Writes the hook, or with no connection deletes it. False if it already was as it should be. */
async function writeHook(folder: string, connection: GatewayConnection | undefined): Promise<boolean> {
  const files = {
    "package.json": `${JSON.stringify({ type: "module", description: SIGNATURE })}\n`,
    "handler.js": connection ? handlerFor(connection) : "",
    "HOOK.md": DESCRIPTION,
  };
  let isChanged = false;
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, name);
    if ((await readIfPresent(path))?.toString() === (connection && text)) continue;
    await (connection ? writeAtomically(path, text) : rm(path));
    isChanged = true;
  }
  if (isChanged && !connection) for (const each of [folder, dirname(folder)]) await removeIfEmpty(each);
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
