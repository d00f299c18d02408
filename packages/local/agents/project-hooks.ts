// Hooks that are commands in a project's settings, in the format that Claude Code began and other agents share.
import { existsSync } from "node:fs";
import { appendFile, mkdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { commandsIn } from "#core/checks";
import { shellQuote } from "#core/text";
import { rowOf, stringOf } from "#core/traces/readers";
import type { Environment } from "#models/catalogue";
import { checkoutOf, type Git, gitWith } from "../git/run-git.js";
import type { Connection, Health, Hooks } from "./agent.js";
import { builtHook, builtWorker } from "./paths.js";
import { type Part, readToolSettings, setPart } from "./settings-file.js";
import type { JsonPath, SettingsText } from "./settings-text.js";

const TIME_LIMIT_SECONDS = 10;
/** The most that Codex allows, and it warns of more. */
const END_LIMIT_SECONDS = 3;
const EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd"];
const CORRECTIONS_ONLY = "--corrections-only";

interface Dialect {
  /** From the project's root. */
  settings: string;
  canAsk: boolean;
  nextStep?: string;
  /** Throws if hooks must not go into the settings at this path. */
  checkPath?(path: string, env: Environment): void;
  /** Whether the agent will run the hooks that are there. */
  checkEnabled?(path: string, env: Environment): Promise<Health>;
}

export function projectHooks(agent: string, dialect: Dialect): Hooks {
  return {
    summary: `add hooks to a project's ${dialect.settings}`,
    isPerProject: true,
    command: { canAsk: dialect.canAsk, protocol: "claude-code-protocol" },
    nextStep: dialect.nextStep,

    async set({ env, root, project }, { isWanted, keepsAll, signal }) {
      const path = join(project, dialect.settings);
      if (isWanted) dialect.checkPath?.(path, env);
      // The hooks name paths on this machine. A file that was there before is its owner's to commit or not.
      if (isWanted && !existsSync(path)) await keepOutOfGit(gitWith(env, signal), project, dialect.settings);
      return {
        settings: path,
        changed: await setPart(env, hooksPart(agent, path, { root, project, keepsAll }), isWanted),
      };
    },

    async find({ env, root: expectedRoot, project }) {
      const path = join(project, dialect.settings);
      const settings = await readToolSettings({ path, syntax: "JSON" });
      const commands = darwinsHooks(agent, settings).map((hook) => commandOf(settings.get(hook)));
      if (commands[0] === undefined) return undefined;
      const [node = "", hook = "", worker = "", root = ""] = commandsIn(commands[0])[0] ?? [];
      const keepsAll = !commands.some((command) => command.includes(CORRECTIONS_ONLY));
      const check = async (reconnect: string): Promise<Health> => {
        if (!hooksPart(agent, path, { root, project, keepsAll }).isIn(settings))
          return { message: "The hooks were edited, or belong to an earlier Darwin or another Node.", mend: reconnect };
        const where = `${project === expectedRoot ? "" : ` in ${project}`}${root === expectedRoot ? "" : `, and report to ${root}`}`;
        const { message = "", mend } = (await dialect.checkEnabled?.(path, env)) ?? {};
        return { message: `The hooks are installed${where}. ${message}`.trimEnd(), mend };
      };
      return { root, keepsAll, owners: [], paths: [node, hook, worker, root], check };
    },
  };
}

function hooksPart(
  agent: string,
  path: string,
  { root, project, keepsAll }: Omit<Connection, "node" | "worker">,
): Part {
  const flags = [keepsAll ? [] : CORRECTIONS_ONLY, project === root ? [] : ["--project", project]].flat();
  const words = [process.execPath, builtHook(agent), builtWorker(), root, ...flags];
  const run = words.map(shellQuote).join(" ");
  const gone = { systemMessage: `Darwin's hook could not start. Run darwin connect ${agent} again.` };
  const wanted = EVENTS.map((event) => {
    // The hook itself never fails, but Node or Darwin may have moved.
    const otherwise = event === "SessionStart" ? `echo ${shellQuote(JSON.stringify(gone))}` : "true";
    const timeout = event === "SessionEnd" ? END_LIMIT_SECONDS : TIME_LIMIT_SECONDS;
    const hook = { type: "command", command: `${run} || ${otherwise}`, timeout };
    return { event, hook };
  });
  return {
    path,
    syntax: "JSON",
    isIn(settings) {
      // A matcher would keep some tools from the guards.
      const found = darwinsHooks(agent, settings).map((hook) => [
        hook[1],
        !settings.get([...hook.slice(0, -2), "matcher"]) && settings.get(hook),
      ]);
      return (
        found.length === wanted.length &&
        isDeepStrictEqual(Object.fromEntries(found), Object.fromEntries(wanted.map(({ event, hook }) => [event, hook])))
      );
    },
    add(settings) {
      for (const { event, hook } of wanted) settings.add(["hooks", event, -1], { hooks: [hook] });
    },
    remove(settings) {
      for (const hook of darwinsHooks(agent, settings).reverse()) {
        const isAlone = listOf(settings.get(hook.slice(0, -1))).length === 1;
        settings.remove(isAlone ? hook.slice(0, -2) : hook);
      }
    },
  };
}

function darwinsHooks(agent: string, settings: SettingsText): JsonPath[] {
  const isDarwins = (hook: unknown): boolean => commandOf(hook).includes(basename(builtHook(agent)));
  return Object.entries(rowOf(settings.get(["hooks"]))).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, place) =>
      listOf(rowOf(group).hooks).flatMap((hook, index) =>
        isDarwins(hook) ? [["hooks", event, place, "hooks", index]] : [],
      ),
    ),
  );
}

function commandOf(hook: unknown): string {
  return stringOf(rowOf(hook).command) ?? "";
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Has this clone alone ignore a file, given from the project's root. No committed file changes. */
async function keepOutOfGit(git: Git, project: string, path: string): Promise<void> {
  const checkout = await checkoutOf(git, project);
  if (!checkout || (await git(project, ["check-ignore", path]).catch(() => "")) !== "") return;
  const exclude = resolve(project, (await git(project, ["rev-parse", "--git-path", "info/exclude"])).trim());
  await mkdir(dirname(exclude), { recursive: true });
  await appendFile(exclude, `\n/${(checkout.prefix + path).replace(/[\\*?[]/g, "\\$&")}\n`);
}
