import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "#core/base";
import { noteReader } from "#core/memory";
import type { Agent, HookChange, Place } from "#local/agents/agent";
import { AGENTS, hookPlaces, hooksAt } from "#local/agents/registry";
import { trustAllGuards } from "#local/guards/trust-guards";
import { readChatSettings, updateChatSettings } from "#local/settings/chat-settings";
import { findRoot } from "#local/working-copy/working-copy";
import { HookFiles } from "../hook-files/hook-files.js";
import { joinedFolders } from "../hook-files/log-marks.js";
import { removeChatFiles } from "../hooks/quick/chat-paths.js";
import { takeLock } from "../hooks/quick/worker-lock.js";
import type { Session } from "../session/session.js";
import { type ChatUse, type Connected, connectView, type Gateway } from "../views/connect.js";
import { trustedGuardsView } from "../views/trusted-guards.js";
import { printNextStep } from "./next-step.js";

interface Options {
  remove?: boolean;
  correctionsOnly?: boolean;
  shareTraces?: boolean;
  project?: string;
  owner?: string[];
}

export function addConnectCommand(program: Command, session: Session): void {
  const parent = program.command("connect").description("install hooks that brief an agent and learn from your chats");
  for (const agent of AGENTS) {
    const { summary, isPerProject, owners } = agent.hooks;
    const command = parent
      .command(agent.name)
      .description(summary)
      .option("--corrections-only", "keep no trace, output or request once a chat has been read")
      .option("--share-traces", "send chat text to the server that this folder is logged in to")
      .option("--remove", "take the hooks out again")
      .action((options: Options) => connect(session, agent, options));
    const addOwner = (owner: string, earlier: string[] = []): string[] => {
      const problem = owners?.problemWith(owner);
      if (problem) throw new InvalidArgumentError(problem);
      return [...earlier, owner];
    };
    if (isPerProject)
      command.option("--project <dir>", `the folder that ${agent.title} runs in (default: the workspace)`);
    if (owners) command.option("--owner <channel:id>", "also read this sender's chats; may be repeated", addOwner);
  }
}

async function connect(session: Session, agent: Agent, options: Options): Promise<void> {
  const { env, cwd, signal } = session.io;
  const root = await findRoot(session.folder);
  const place = { env, root, project: options.project ? await findRoot(resolve(cwd, options.project)) : root };
  const [files, isWanted] = [new HookFiles(root), !options.remove];
  const before = await readChatSettings(env, root);
  const request = { isWanted, keepsAll: !options.correctionsOnly, owners: options.owner ?? [], signal };
  const isFirst = isWanted && (await hooksAt(hookPlaces(place, before.projects))).length === 0;
  const { settings, changed, obstacle, warning, gateway } = await agent.hooks.set(place, request);
  if (place.project !== root) await recordProject(place, before.projects);
  // No hook will end the chats that are open in a workspace which the agent has left.
  const ownPlaces = hookPlaces(place, before.projects).filter((each) => each.agent === agent);
  if (!isWanted && (await hooksAt(ownPlaces)).length === 0) removeChatFiles(files, agent.name);
  if (gateway?.earlierRoot && gateway.earlierRoot !== root)
    removeChatFiles(new HookFiles(gateway.earlierRoot), agent.name);

  // The options hold for the whole workspace. Taking hooks out changes none of them.
  const use: ChatUse = isWanted
    ? { correctionsOnly: options.correctionsOnly === true, sharesTraces: options.shareTraces === true }
    : { correctionsOnly: before.correctionsOnly, sharesTraces: before.sharesTraces };
  const hasNewUse = use.correctionsOnly !== before.correctionsOnly || use.sharesTraces !== before.sharesTraces;
  if (hasNewUse) await updateChatSettings(env, root, use);
  if (isWanted) await session.withWorkingCopy(({ team }) => noteReader(team, agent.name));

  // Connecting says yes to the guards that are there now. Those that arrive later wait for "darwin trust".
  const trusted = isFirst
    ? await session.withWorkingCopy(async (copy) => trustAllGuards(env, root, await copy.inFolder()))
    : [];

  const joined = gateway && joinGateway(files, gateway, isWanted);
  if (isWanted) await prepareBriefing(session, files);
  for (const problem of [obstacle, warning]) if (problem) session.progress.warn(`${problem.message} ${problem.mend}`);
  session.failIf(obstacle !== undefined);
  const state = { tool: agent.name, connected: isWanted && !obstacle, changed: changed || hasNewUse };
  const result: Connected = { ...state, workspace: root, settings, ...joined, ...use };
  session.print({ ...result, trusted }, (shown) => [...connectView(agent, shown), ...trustedGuardsView(shown.trusted)]);
  if (state.connected) await printNextStep(session);
}

/** A project's chats belong to the workspace for as long as any agent has hooks there. */
async function recordProject(here: Place, projects: readonly string[]): Promise<void> {
  const { env, root, project } = here;
  const installed = await hooksAt(hookPlaces(here, [project]).filter(({ place }) => place.project === project));
  const others = projects.filter((each) => each !== project);
  await updateChatSettings(env, root, { projects: installed.length > 0 ? [...others, project] : others });
}

/** Joins the folders of a gateway's agents to the workspace, or parts them from it. */
function joinGateway(files: HookFiles, gateway: NonNullable<HookChange["gateway"]>, isWanted: boolean): Gateway {
  const { hook, folders, owners } = gateway;
  if (!isWanted) {
    rmSync(files.path("joined"), { force: true });
    return { hook: null, agents: [], owners: [] };
  }
  // A folder that the gateway has named is surer than one worked out from its settings.
  const joined = { ...folders, ...Object.fromEntries(joinedFolders(files)) };
  files.write("joined", joined);
  return { hook, agents: Object.entries(joined).map(([agent, folder]) => ({ agent, folder })), owners };
}

/** So that the first session has its text at once. */
async function prepareBriefing({ io: { env, signal }, progress }: Session, files: HookFiles): Promise<void> {
  const { work } = await import("../hooks/worker/worker.js");
  const failure = takeLock(files) && (await work(files, { env, progress, signal }));
  if (failure) progress.warn(`The hooks will queue what they catch until this is mended: ${messageOf(failure)}`);
}
