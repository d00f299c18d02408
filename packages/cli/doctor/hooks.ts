import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "#core/base";
import { plural } from "#core/text";
import { readIfPresent } from "#local/files/files";
import { readChatSettings } from "#local/settings/chat-settings";
import { HookFiles, textOf } from "../hooks/files/hook-files.js";
import {
  CODEX_REVIEW,
  CODING_AGENT_NAMES,
  codexHome,
  hooksPart,
  installedCommands,
} from "../hooks/install/coding-agents.js";
import { OpenClawHook } from "../hooks/install/openclaw-hook.js";
import { HOOK_NAME, OpenClawHome, openClawPart, whyNotEnabled } from "../hooks/install/openclaw-settings.js";
import { readToolSettings } from "../hooks/install/settings-file.js";
import type { CodingAgent } from "../hooks/quick/coding-agent.js";
import { type Finding, fault, off, ok, type Setup, warning } from "./finding.js";
import { wordsOf } from "./shell.js";

export async function checkHooks(setup: Setup): Promise<Finding[]> {
  const findings: Finding[] = [];
  const { projects } = await readChatSettings(setup.env, setup.root);
  const checks = [setup.root, ...projects].flatMap((project) =>
    CODING_AGENT_NAMES.map((tool) => ({ tool, check: () => checkCodingAgent(setup, tool, project) })),
  );
  for (const { tool, check } of [...checks, { tool: "openclaw", check: () => checkOpenClaw(setup, "openclaw") }]) {
    const finding = await check().catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      return warning(tool, error.message, "Mend that file: no hook in it can run.");
    });
    if (finding) findings.push(finding);
  }
  if (findings.length === 0)
    findings.push(
      off("hooks", "None is installed here.", '"darwin connect" has them brief your agents and learn from your chats.'),
    );
  return [...findings, ...checkBacklog(new HookFiles(setup.root))];
}

async function checkCodingAgent(
  { root, env }: Setup,
  tool: CodingAgent,
  project: string,
): Promise<Finding | undefined> {
  const [command] = await installedCommands(tool, project);
  if (command === undefined) return undefined;
  const [node = "", hook = "", worker = "", workspace = ""] = wordsOf(command);
  const keepsAll = !command.includes("--corrections-only");
  const { sharesTraces } = await readChatSettings(env, workspace);
  // Connecting again without the options would change them.
  const again = [
    tool,
    project === root ? [] : `--project ${project}`,
    keepsAll ? [] : "--corrections-only",
    sharesTraces ? "--share-traces" : [],
  ]
    .flat()
    .join(" ");
  const gone = checkPaths(tool, [node, hook, worker, workspace], again);
  if (gone) return gone;
  const part = hooksPart(tool, project, workspace, keepsAll);
  if (!part.isIn(await readToolSettings(part)))
    return warning(tool, "The hooks were edited, or belong to an earlier Darwin or another Node.", reconnect(again));
  const installed = `The hooks are installed${project === root ? "" : ` in ${project}`}${workspace === root ? "" : `, and report to ${workspace}`}.`;
  if (tool !== "codex") return ok(tool, installed);
  // Codex notes each reviewed hook under its file's path. How it hashes the hook is its own affair.
  const isReviewed = (await readIfPresent(join(codexHome(env), "config.toml")))?.includes(`${part.path}:`);
  return isReviewed
    ? ok(tool, `${installed} Codex skips any that has changed since you reviewed it in /hooks.`)
    : warning(tool, `${installed} They have not been reviewed.`, CODEX_REVIEW);
}

async function checkOpenClaw({ root, env }: Setup, tool: string): Promise<Finding | undefined> {
  const home = new OpenClawHome(env);
  const paths = await new OpenClawHook(home.state).pathsFor(root);
  if (paths === undefined) return undefined;
  const part = openClawPart(home.config);
  const settings = await readToolSettings(part);
  const obstacle = whyNotEnabled(settings) ?? (part.isIn(settings) ? undefined : `${part.path} doesn't name it`);
  const state = obstacle
    ? warning(tool, `The hook is installed but not on, as ${obstacle}.`, `Run "openclaw hooks enable ${HOOK_NAME}".`)
    : ok(tool, "The hook is installed and on.");
  return checkPaths(tool, paths) ?? state;
}

function checkPaths(tool: string, paths: readonly string[], again = tool): Finding | undefined {
  const gone = paths.find((path) => !existsSync(path));
  return gone === undefined ? undefined : fault(tool, `The hooks need ${gone}, which is gone.`, reconnect(again));
}

function reconnect(args: string): string {
  return `Run "darwin connect ${args}" again.`;
}

function checkBacklog(files: HookFiles): Finding[] {
  const failure = textOf(files.read("failure"));
  const [queued, refused] = [files.list("queue").length, files.list("refused").length];
  const backlog: [isThere: boolean, message: string, mend: string][] = [
    [failure !== "", `Their last work failed: ${failure}`, "Mend the cause. They try again at the next prompt."],
    [queued > 0, `The queue holds ${plural(queued, "message")}.`, "Mend any other fault here, and it empties itself."],
    [refused > 0, `${plural(refused, "message")} could not be recorded.`, `Read and delete ${files.path("refused")}.`],
  ];
  return backlog.flatMap(([isThere, message, mend]) => (isThere ? warning("hooks", message, mend) : []));
}
