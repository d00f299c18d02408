import { existsSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { InputError, messageOf } from "#core/base";
import { noteReader } from "#core/memory";
import { gitWith } from "#local/git/run-git";
import { readChatSettings, updateChatSettings } from "#local/settings/chat-settings";
import { findRoot } from "#local/working-copy/working-copy";
import { HookFiles } from "../hooks/files/hook-files.js";
import { WORKER } from "../hooks/install/built-files.js";
import {
  CODING_AGENT_NAMES,
  CODING_AGENTS,
  codexHome,
  hooksPart,
  isConnected,
} from "../hooks/install/coding-agents.js";
import { keepOutOfGit } from "../hooks/install/git-exclude.js";
import { OpenClawHook } from "../hooks/install/openclaw-hook.js";
import { HOOK_NAME, OpenClawHome, openClawPart, whyNotEnabled } from "../hooks/install/openclaw-settings.js";
import { readToolSettings, setPart } from "../hooks/install/settings-file.js";
import { type ChatUse, codingAgentView, openClawView } from "../hooks/install/view.js";
import type { CodingAgent } from "../hooks/quick/coding-agent.js";
import { joinedFolders } from "../hooks/quick/log-marks.js";
import { isOneSender, ownersIn, WEB_CHAT } from "../hooks/quick/owners.js";
import { takeLock } from "../hooks/quick/worker-lock.js";
import type { Session } from "../session/session.js";

interface Options {
  remove?: boolean;
  correctionsOnly?: boolean;
  shareTraces?: boolean;
}

export function addConnectCommand(program: Command, session: Session): void {
  const connect = program.command("connect").description("install hooks that brief an agent and learn from your chats");
  const tool = (name: string, description: string): Command =>
    connect
      .command(name)
      .description(description)
      .option("--corrections-only", "keep no trace, output or request once a chat has been read")
      .option("--share-traces", "send chat text to the server that this folder is logged in to")
      .option("--remove", "take the hooks out again");

  for (const client of CODING_AGENT_NAMES) {
    const { title, settings } = CODING_AGENTS[client];
    tool(client, `add hooks to a project's ${settings}`)
      .option("--project <dir>", `the folder that ${title} runs in (default: the workspace)`)
      .action((options: Options & { project?: string }) => connectCodingAgent(session, client, options));
  }

  tool("openclaw", "add a hook to OpenClaw's gateway, and join its agents' workspaces to this one")
    .option("--owner <channel:id>", "also read this sender's chats; may be repeated", addOwner)
    .action((options: Options & { owner?: string[] }) => connectOpenClaw(session, options));
}

async function connectCodingAgent(
  session: Session,
  client: CodingAgent,
  options: Options & { project?: string },
): Promise<void> {
  const { env, cwd, signal } = session.io;
  const connected = !options.remove;
  const workspace = await findRoot(session.folder);
  const project = options.project ? await findRoot(resolve(cwd, options.project)) : workspace;
  const part = hooksPart(client, project, workspace, !options.correctionsOnly);
  if (connected && dirname(part.path) === codexHome(env))
    throw new InputError(`Codex runs the hooks in ${part.path} in every project. Name one with --project.`);
  const before = await readChatSettings(env, workspace);
  // The hooks name paths on this machine. A file that was there before is its owner's to commit or not.
  if (connected && !existsSync(part.path))
    await keepOutOfGit(gitWith(env, signal), project, CODING_AGENTS[client].settings);
  const hasNewHooks = await setPart(env, part, connected);
  if (project !== workspace) {
    const others = before.projects.filter((each) => each !== project);
    await updateChatSettings(env, workspace, {
      projects: (await isConnected(project)) ? [...others, project] : others,
    });
  }
  const { isChanged, ...use } = await recordOptions(session, client, workspace, options);
  if (connected) await prepareBriefing(session, new HookFiles(workspace));
  const changed = hasNewHooks || isChanged;
  session.print({ tool: client, connected, changed, workspace, settings: part.path, ...use }, codingAgentView);
}

/** The options hold for the whole workspace. Taking hooks out changes none of them. */
async function recordOptions(
  session: Session,
  client: string,
  root: string,
  options: Options,
): Promise<ChatUse & { isChanged: boolean }> {
  const before = await readChatSettings(session.io.env, root);
  const { correctionsOnly, sharesTraces } = options.remove
    ? before
    : { correctionsOnly: options.correctionsOnly === true, sharesTraces: options.shareTraces === true };
  const isChanged = correctionsOnly !== before.correctionsOnly || sharesTraces !== before.sharesTraces;
  if (isChanged) await updateChatSettings(session.io.env, root, { correctionsOnly, sharesTraces });
  if (!options.remove) await session.withWorkingCopy(({ team }) => noteReader(team, client));
  return { correctionsOnly, sharesTraces, isChanged };
}

async function connectOpenClaw(session: Session, options: Options & { owner?: string[] }): Promise<void> {
  const { remove, correctionsOnly, owner: owners = [] } = options;
  const files = new HookFiles(await findRoot(session.folder));
  const home = new OpenClawHome(session.io.env);
  const [part, hook] = [openClawPart(home.config), new OpenClawHook(home.state)];
  const settings = await readToolSettings(part);
  await hook.check();
  const configuredOwners = ownersIn(settings.get([]));
  const obstacle = remove ? undefined : whyNotEnabled(settings);
  const connection = { root: files.root, node: process.execPath, worker: WORKER, keepsAll: !correctionsOnly };
  const earlier = await hook.installed();
  const changes = [
    obstacle === undefined && (await setPart(session.io.env, part, !remove)),
    await hook.set(remove ? undefined : { ...connection, owners, configuredOwners }),
  ];
  // No hook will end the chats that are open in a workspace which the gateway has left.
  for (const root of [files.root, earlier?.root ?? files.root])
    if (remove || root !== files.root) rmSync(new HookFiles(root).path("chats"), { recursive: true, force: true });
  const { isChanged, ...use } = await recordOptions(session, "openclaw", files.root, options);
  if (remove) rmSync(files.path("joined"), { force: true });
  else {
    // A folder that the gateway has named is surer than one worked out from its settings.
    files.write("joined", { ...home.folders(settings), ...Object.fromEntries(joinedFolders(files)) });
    await prepareBriefing(session, files);
  }
  if (obstacle)
    session.progress.warn(
      `The hook is installed but not on, as ${obstacle}. Run "openclaw hooks enable ${HOOK_NAME}".`,
    );
  session.failIf(obstacle !== undefined);
  const result = {
    tool: "openclaw",
    connected: !remove && obstacle === undefined,
    changed: isChanged || changes.includes(true),
    workspace: files.root,
    settings: part.path,
    hook: remove ? null : hook.folder,
    agents: [...joinedFolders(files)].map(([agent, folder]) => ({ agent, folder })),
    owners: remove ? [] : [...new Set([...owners, ...configuredOwners])],
    ...use,
  };
  session.print(result, openClawView);
}

/** So that the first session has its text at once. */
async function prepareBriefing({ io: { env, signal }, progress }: Session, files: HookFiles): Promise<void> {
  const { work } = await import("../hooks/worker/worker.js");
  const failure = takeLock(files) && (await work(files, { env, progress, signal }));
  if (failure) progress.warn(`The hooks will queue what they catch until this is mended: ${messageOf(failure)}`);
}

function addOwner(owner: string, earlier: string[] = []): string[] {
  if (owner === WEB_CHAT || isOneSender(owner)) return [...earlier, owner];
  throw new InvalidArgumentError(`It must name one sender, as "telegram:123456789" does, or be "${WEB_CHAT}".`);
}
