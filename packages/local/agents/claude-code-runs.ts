// How `claude -p` runs a case, and what it says of the run.
import { join } from "node:path";
import { z } from "zod";
import { sum } from "#core/base";
import { decode, parseJson, shellQuote } from "#core/text";
import type { Environment } from "#models/catalogue";
import { readIfPresent } from "../files/files.js";
import type { Preset, RunPlace, RunReport } from "./agent.js";
import { commandsIn, optionsIn, switchesIn, withoutOptions } from "./cli-arguments.js";
import { userHome } from "./paths.js";

/** A team's server may have any name in the user's settings, so it is known by its tools. */
export const DARWINS_TOOLS = [
  "get_boot_text",
  "log_correction",
  "search_rules",
  "submit_output",
  "start_research",
  "get_research",
];
const PROJECT_SETTINGS = { project: ".claude/settings.json", local: ".claude/settings.local.json" };
const MODES_THAT_EDIT = ["auto", "bypassPermissions"];

const Settings = z.object({
  permissions: z.object({ allow: z.array(z.string()).catch([]), defaultMode: z.string().catch("") }),
});
const Count = z.number().default(0);
export const Result = z.object({
  type: z.literal("result"),
  subtype: z.string().default(""),
  is_error: z.boolean().default(false),
  result: z.string().default(""),
  errors: z.array(z.string()).catch([]),
  /** Unlike `usage`, it counts subagents. */
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: Count,
        outputTokens: Count,
        cacheReadInputTokens: Count,
        cacheCreationInputTokens: Count,
      }),
    )
    .catch({}),
  permission_denials: z.array(z.object({ tool_use_id: z.string() })).catch([]),
});
/** A deny rule or a hook refuses what the user wants refused. */
const Refusals = z.object({
  tool_result_meta: z.array(z.object({ id: z.string(), refused_by: z.string().optional() })),
});

export function claudeHome(env: Environment): string {
  return env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude");
}

export const preset: Preset = {
  async argumentsFor(args, place) {
    const own = await permissionsIn(join(claudeHome(place.env), "settings.json"));
    const hasMode =
      MODES_THAT_EDIT.includes(own.defaultMode) ||
      optionsIn(args, ["--permission-mode"]).length + switchesIn(args, ["--dangerously-skip-permissions"]).length > 0;
    const sources = optionsIn(args, ["--setting-sources"]).at(-1);
    // The copy is a folder that the user has never trusted, where Claude Code ignores these rules.
    const allowed = await allowedIn(place, (source) => sources?.includes(source) ?? true);
    return [
      ...allowed.map((rule) => shellQuote(`--allowedTools=${rule}`)),
      // Standing instructions often say to run it, and here it does nothing.
      shellQuote("--allowedTools=Bash(darwin:*)"),
      ...DARWINS_TOOLS.map((tool) => shellQuote(`--disallowedTools=mcp__*__${tool}`)),
      ...(hasMode ? [] : ["--permission-mode acceptEdits"]),
      "--output-format stream-json --verbose --no-session-persistence",
      ...withoutOptions(args, ["--output-format"]),
    ];
  },

  report({ rows }, chat): RunReport | undefined {
    const end = rows.findLast((row) => row.type === "result");
    const result = Result.safeParse(end).data;
    if (result === undefined) return undefined;
    const refusals = rows.flatMap((row) => Refusals.safeParse(row).data?.tool_result_meta ?? []);
    return {
      reply: result.result,
      error: result.is_error ? result.result || result.errors.join(" ") || result.subtype : undefined,
      tokens: sum(Object.values(result.modelUsage).flatMap((counts) => Object.values(counts))),
      denied: result.permission_denials.flatMap(({ tool_use_id: id }) =>
        refusals.some((each) => each.id === id && each.refused_by) ? [] : (chat.callWith(id) ?? []),
      ),
    };
  },

  howToAllow(calls) {
    const rules = calls.flatMap(({ name, command }) => (command === undefined ? name : rulesFor(name, command)));
    const list = [...new Set(rules)].map((rule) => JSON.stringify(rule)).join(", ");
    return `To allow that, list ${list} under permissions.allow in ${PROJECT_SETTINGS.local}. What should stay refused goes under permissions.deny`;
  },
};

async function allowedIn({ project, copy }: RunPlace, isRead: (source: string) => boolean): Promise<string[]> {
  const files = Object.entries(PROJECT_SETTINGS).flatMap(([source, path]) => (isRead(source) ? join(copy, path) : []));
  const rules = (await Promise.all(files.map(permissionsIn))).flatMap(({ allow }) => allow);
  return rules.map((rule) => rule.replaceAll(`${project}/`, () => `${copy}/`));
}

/** Claude Code passes over a file that it can't read, too. */
async function permissionsIn(path: string): Promise<z.infer<typeof Settings>["permissions"]> {
  const settings = Settings.safeParse(parseJson(decode(await readIfPresent(path)).text));
  return settings.data?.permissions ?? { allow: [], defaultMode: "" };
}

/** A rule for each program in a script, with its subcommand. */
function rulesFor(tool: string, script: string): string[] {
  return commandsIn(script).flatMap(({ name, suffix: [first] }) => {
    const subcommand = first?.type === "Word" && /^[a-z][\w-]*$/.test(first.value) ? ` ${first.value}` : "";
    return name ? `${tool}(${name.value}${subcommand}:*)` : [];
  });
}
