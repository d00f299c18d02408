// What `darwin learn` and the hooks both do with chats.
import { ROUTES } from "#api/routes/index";
import type { Model } from "#core/base";
import type { TeamMemory } from "#core/jobs/capture";
import { type Asker, editorFor, type Limits } from "#core/llm";
import { checksForChats, type Keeping, updateChat } from "#core/memory";
import { chats, traceOfChat } from "#core/records";
import type { Workspace } from "#core/workspace";
import { modelsFor } from "#local/local-models";
import { dropTraces, type TakenIn, takeInChats } from "#local/take-in-chats";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";
import type { Connection } from "../connection/connect.js";

const MOST_RULES = 1000;

interface Reading {
  workspace: Workspace;
  paths: readonly string[];
  /** If not, every trace is dropped once the work is done. */
  keepsTraces: boolean;
  /** The model to use where no editor is named. */
  fallback: string | undefined;
  budget: Limits & { id: string };
  mayUse?(model: Model): boolean;
}

/** Stores the chats in the files, and hands them to `work` with the model that is to read them, if there is one. */
export async function readChats<T>(
  copy: WorkingCopy,
  env: Environment,
  { workspace, paths, keepsTraces, fallback, budget, mayUse = () => true }: Reading,
  work: (read: TakenIn & Pick<Keeping, "checks"> & { asker: Asker | undefined }) => Promise<T>,
): Promise<T> {
  const { team, root, store } = copy;
  const { progress, signal } = team;
  const models =
    fallback !== undefined && team.models.choose("editor", workspace.settings).standIn
      ? modelsFor(root, { env: { ...env, DARWIN_EDITOR_MODEL: fallback }, progress, signal })
      : undefined;
  try {
    const editor = editorFor({ ...team, models: models ?? team.models }, workspace.settings, budget.id, budget);
    const asker = editor && mayUse(editor.model) ? editor : undefined;
    const read = async (): Promise<T> => {
      const [checks, isForModel] = [await checksForChats(team, workspace), asker !== undefined];
      const taken = await takeInChats(copy, paths, { checks, keepsTraces: keepsTraces || isForModel }, isForModel);
      return work({ ...taken, checks, asker });
    };
    return await store.whileLearning(() => read().finally(() => (keepsTraces ? undefined : dropTraces(team))), signal);
  } finally {
    await models?.close();
  }
}

export async function rulesOf(team: Connection): Promise<TeamMemory["rules"]> {
  return (await team.call(ROUTES.findRules, { query: { limit: MOST_RULES } })).rules;
}

/** Sends the server, if there is one, those of these chats that it lacks. Says how many. */
export async function shareChats({ link, copy: { team } }: Connection, ids: ReadonlySet<string>): Promise<number> {
  if (link === undefined) return 0;
  const rows = await chats.getMany(team.records, [...ids]);
  let sent = 0;
  for (const { value: chat } of rows.filter(({ value }) => value.sharedUntil !== value.endedAt)) {
    const trace = await traceOfChat(team.blobs, chat);
    if (trace === undefined) continue;
    await link.client.call(ROUTES.addTrace, { body: { trace, name: chat.name, madeAt: chat.endedAt } });
    await updateChat(team, chat.id, (now) => ({ ...now, sharedUntil: chat.endedAt }));
    team.progress.update("Sending chats", ++sent, rows.length);
  }
  return sent;
}
