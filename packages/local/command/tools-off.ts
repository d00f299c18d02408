import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Word } from "unbash";
import { z } from "zod";
import { ModelUnavailableError } from "#core/base";
import { parseJson, shellQuote } from "#core/text";
import { optionsIn, replaceAgentArguments, switchesIn } from "./agent-line.js";

/** Without this, Claude Code reads any file that the prompt names as `@path`, even with no tools. */
export const TOOLS_OFF_VARIABLES = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

const CLAUDE_OFF =
  "-p --tools '' --strict-mcp-config --safe-mode --disable-slash-commands --no-session-persistence".split(" ");

const CODEX_FEATURES = [
  ...["shell_tool", "code_mode", "code_mode_only", "view_image", "image_generation", "sleep_tool", "goals"],
  ...["browser_use", "computer_use", "apps", "plugins", "tool_suggest", "skill_mcp_dependency_install"],
  ...["multi_agent", "multi_agent_v2", "hooks", "memories", "request_permissions_tool"],
];
const CODEX_OFF = [
  // Unlike --disable, a setting may name a feature that this version doesn't know.
  ...CODEX_FEATURES.map((feature) => `features.${feature}=false`),
  'web_search="disabled"',
  'approval_policy="never"',
  "notify=[]",
  "agents.enabled=false",
  "skills.include_instructions=false",
  "tools.experimental_request_user_input.enabled=false",
];
/** Codex takes these tools from its list of models, and no setting turns them off. */
const NO_MODEL_TOOLS = {
  shell_type: "disabled",
  apply_patch_tool_type: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
  tool_mode: null,
  multi_agent_version: null,
};

const CodexModels = z.looseObject({ models: z.array(z.looseObject({})) });
const CodexServers = z.array(z.object({ name: z.string(), transport: z.object({ type: z.string() }) }));

/**
 * The user's line, with `claude` or `codex` unable to act. Of their arguments, only those stay that choose the model,
 * the account or the form of the output. `run` runs a line as the call will, and `folder` is for temporary files.
 */
export async function withToolsOff(
  line: string,
  folder: string,
  run: (line: string) => Promise<unknown>,
): Promise<string> {
  let hasCodex = false;
  const rewrite = (codex: (args: readonly Word[]) => string[]): string =>
    replaceAgentArguments(line, (agent, args) => {
      hasCodex ||= agent === "codex";
      return agent === "codex" ? codex(args) : [...claudeChoices(args), ...CLAUDE_OFF];
    });
  const withoutCodex = rewrite(() => []);
  if (!hasCodex) return withoutCodex;

  // The whole line is run, since any part of it may say which Codex and which settings are meant.
  async function ask<T>(question: string, schema: z.ZodType<T>, options: (args: readonly Word[]) => string[]) {
    const file = join(folder, question.replace(/\W+/g, "-"));
    const running = run(rewrite((args) => [...options(args), question, `>${shellQuote(file)}`]));
    // A later part of the line may fail for want of a reply, which matters only if there is no answer.
    await Promise.allSettled([running]);
    const answer = schema.safeParse(parseJson(await readFile(file, "utf8").catch(() => "")));
    if (answer.success) return answer.data;
    await running;
    throw new ModelUnavailableError(
      `Codex's tools can't be turned off, as "codex ${question}" gave no list. Update Codex, or name another model.`,
    );
  }
  const servers = await ask("mcp list --json", CodexServers, codexProfile);
  const catalogue = await ask("debug models", CodexModels, codexModelSettings);
  const models = catalogue.models.map((model) => ({ ...model, ...NO_MODEL_TOOLS }));
  const modelsFile = join(folder, "models.json");
  await writeFile(modelsFile, JSON.stringify({ ...catalogue, models }));
  const settings = [...CODEX_OFF, serversOff(servers), `model_catalog_json=${JSON.stringify(modelsFile)}`];
  return rewrite((args) => [
    "exec --sandbox read-only --skip-git-repo-check --ephemeral",
    ...codexChoices(args),
    ...settings.map((setting) => `-c ${shellQuote(setting)}`),
    "-",
  ]);
}

function claudeChoices(args: readonly Word[]): string[] {
  return [
    ...optionsIn(args, ["--model", "--fallback-model", "--effort", "--max-budget-usd", "--output-format"]),
    ...optionsIn(args, ["--settings", "--setting-sources"]),
    ...switchesIn(args, ["--bare", "--verbose"]),
  ];
}

function codexChoices(args: readonly Word[]): string[] {
  return [
    ...codexProfile(args),
    ...codexModelSettings(args),
    ...optionsIn(args, ["-m", "--model", "--local-provider", "-o", "--output-last-message"]),
    ...switchesIn(args, ["--oss", "--json", "--ignore-user-config"]),
  ];
}

function codexProfile(args: readonly Word[]): string[] {
  return optionsIn(args, ["-p", "--profile"]);
}

function codexModelSettings(args: readonly Word[]): string[] {
  return optionsIn(args, ["-c", "--config"], /^(?:model|\w+_base_url|service_tier)/);
}

/** Codex merges this table into the user's, so each server must be named. An entry is valid only with a transport. */
function serversOff(servers: z.infer<typeof CodexServers>): string {
  const entries = servers.map(({ name, transport }) => {
    const nowhere = transport.type === "stdio" ? 'command="false"' : 'url="http://127.0.0.1:9"';
    return `${JSON.stringify(name)}={enabled=false,${nowhere}}`;
  });
  return `mcp_servers={${entries.join(",")}}`;
}
