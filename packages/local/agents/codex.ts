import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { shellQuote } from "#core/text";
import { readIfPresent } from "../files/files.js";
import type { Agent, CliProbe, NewArguments } from "./agent.js";
import { optionsIn, switchesIn } from "./cli-arguments.js";
import { codexHome, preset, profile, Servers, serverOff } from "./codex-runs.js";
import { projectHooks, refuseUserSettings } from "./project-hooks.js";

const REVIEW =
  "Codex skips hooks that you have not reviewed, and says nothing. Start it in the project, trust the folder, and accept them in /hooks.";

export const codex: Agent = {
  name: "codex",
  title: "Codex",
  chatFolders: async (env) => ["sessions", "archived_sessions"].map((name) => join(codexHome(env), name)),

  hooks: projectHooks("codex", {
    settings: ".codex/hooks.json",
    // It takes "ask" for a hook's mistake, and runs the command.
    canAsk: false,
    nextStep: REVIEW,
    checkPath: (path, env) => refuseUserSettings("Codex", path, codexHome(env)),
    // It notes each reviewed hook under its file's path. How it hashes the hook is its own affair.
    checkEnabled: async (path, env) =>
      (await readIfPresent(join(codexHome(env), "config.toml")))?.includes(`${path}:`)
        ? { message: "Codex skips any that has changed since you reviewed it in /hooks." }
        : { message: "They have not been reviewed.", mend: REVIEW },
  }),

  cli: {
    programs: ["codex"],
    batchMode: ["exec", "e"],
    suggestion: "codex exec --skip-git-repo-check --ephemeral -",
    preset,
    toolsOff,
  },
};

const FEATURES = [
  ...["shell_tool", "code_mode", "code_mode_only", "view_image", "image_generation", "sleep_tool", "goals"],
  ...["browser_use", "computer_use", "apps", "plugins", "tool_suggest", "skill_mcp_dependency_install"],
  ...["multi_agent", "multi_agent_v2", "hooks", "memories", "request_permissions_tool"],
];
const SETTINGS_OFF = [
  // Unlike --disable, a setting may name a feature that this version doesn't know.
  ...FEATURES.map((feature) => `features.${feature}=false`),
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

const Models = z.looseObject({ models: z.array(z.looseObject({})) });

async function toolsOff({ ask, folder }: CliProbe): Promise<NewArguments> {
  const modelSettings: NewArguments = (args) =>
    optionsIn(args, ["-c", "--config"], /^(?:model|\w+_base_url|service_tier)/);
  const servers = await ask("mcp list --json", Servers, profile);
  const catalogue = await ask("debug models", Models, modelSettings);
  const models = catalogue.models.map((model) => ({ ...model, ...NO_MODEL_TOOLS }));
  const modelsFile = join(folder, "models.json");
  await writeFile(modelsFile, JSON.stringify({ ...catalogue, models }));
  const serversOff = `mcp_servers={${servers.map(serverOff).join(",")}}`;
  const settings = [...SETTINGS_OFF, serversOff, `model_catalog_json=${JSON.stringify(modelsFile)}`];
  return (args) => [
    "exec --sandbox read-only --skip-git-repo-check --ephemeral",
    ...profile(args),
    ...modelSettings(args),
    ...optionsIn(args, ["-m", "--model", "--local-provider", "-o", "--output-last-message"]),
    ...switchesIn(args, ["--oss", "--json", "--ignore-user-config"]),
    ...settings.map((setting) => `-c ${shellQuote(setting)}`),
    "-",
  ];
}
