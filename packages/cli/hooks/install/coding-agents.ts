import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { JSONPath } from "jsonc-parser";
import { shellQuote } from "#core/text";
import type { Environment } from "#models/catalogue";
import { fieldsOf, textOf } from "../files/hook-files.js";
import type { CodingAgent } from "../quick/coding-agent.js";
import { builtHook, WORKER } from "./built-files.js";
import { type Part, readToolSettings } from "./settings-file.js";
import type { SettingsText } from "./settings-text.js";

const TIME_LIMIT_SECONDS = 10;
/** The most that Codex allows, and it warns of more. */
const END_LIMIT_SECONDS = 3;
const EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd"];

interface Client {
  title: string;
  /** From the project's root. */
  settings: string;
  /** The tools that run a command, or send a prompt that could pass for the person's. */
  guarded: string;
}

export const CODING_AGENTS: Readonly<Record<CodingAgent, Client>> = {
  "claude-code": {
    title: "Claude Code",
    // The commands name paths on this machine, so they go in the settings that are not committed.
    settings: ".claude/settings.local.json",
    guarded: "^(Bash|Monitor|CronCreate|ScheduleWakeup|SendMessage)$",
  },
  codex: { title: "Codex", settings: ".codex/hooks.json", guarded: "^Bash$" },
};
export const CODING_AGENT_NAMES: readonly CodingAgent[] = ["claude-code", "codex"];

export const CODEX_REVIEW =
  "Codex skips hooks that you have not reviewed, and says nothing. Start it in the project, trust the folder, and accept them in /hooks.";

export function hooksPart(client: CodingAgent, project: string, root: string, keepsAll: boolean): Part {
  const { settings, guarded } = CODING_AGENTS[client];
  const words = [process.execPath, builtHook(client), WORKER, root, ...(keepsAll ? [] : ["--corrections-only"])];
  const run = words.map(shellQuote).join(" ");
  const gone = { systemMessage: `Darwin's hook could not start. Run darwin connect ${client} again.` };
  const wanted = EVENTS.map((event) => {
    // The hook itself never fails, but Node or Darwin may have moved.
    const otherwise = event === "SessionStart" ? `echo ${shellQuote(JSON.stringify(gone))}` : "true";
    const timeout = event === "SessionEnd" ? END_LIMIT_SECONDS : TIME_LIMIT_SECONDS;
    const hook = { type: "command", command: `${run} || ${otherwise}`, timeout };
    return { event, matcher: event === "PreToolUse" ? guarded : undefined, hook };
  });
  return {
    path: join(project, settings),
    syntax: "JSON",
    isIn(settings) {
      const found = darwinsHooks(client, settings).map((path) => [path[1], settings.get(path)]);
      return (
        found.length === wanted.length &&
        isDeepStrictEqual(Object.fromEntries(found), Object.fromEntries(wanted.map(({ event, hook }) => [event, hook])))
      );
    },
    add(settings) {
      for (const { event, matcher, hook } of wanted) settings.add(["hooks", event, -1], { matcher, hooks: [hook] });
    },
    remove(settings) {
      for (const path of darwinsHooks(client, settings).reverse()) {
        const isAlone = listOf(settings.get(path.slice(0, -1))).length === 1;
        settings.remove(isAlone ? path.slice(0, -2) : path);
      }
    },
  };
}

/** The command lines of Darwin's hooks in a project, whichever Darwin wrote them. */
export async function installedCommands(client: CodingAgent, project: string): Promise<string[]> {
  const settings = await readToolSettings({ path: join(project, CODING_AGENTS[client].settings), syntax: "JSON" });
  return darwinsHooks(client, settings).map((path) => textOf(fieldsOf(settings.get(path)).command));
}

/** The same for all clients. One whose settings are broken runs no hooks. */
export async function hookCommandsIn(project: string): Promise<string[]> {
  const found = CODING_AGENT_NAMES.map((client) => installedCommands(client, project).catch(() => []));
  return (await Promise.all(found)).flat();
}

export async function isConnected(project: string): Promise<boolean> {
  return (await hookCommandsIn(project)).length > 0;
}

export function codexHome(env: Environment): string {
  return resolve(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"));
}

function darwinsHooks(client: CodingAgent, settings: SettingsText): JSONPath[] {
  const isDarwins = (hook: unknown): boolean => textOf(fieldsOf(hook).command).includes(basename(builtHook(client)));
  return Object.entries(fieldsOf(settings.get(["hooks"]))).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, place) =>
      listOf(fieldsOf(group).hooks).flatMap((hook, index) =>
        isDarwins(hook) ? [["hooks", event, place, "hooks", index]] : [],
      ),
    ),
  );
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
