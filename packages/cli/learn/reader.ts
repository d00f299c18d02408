import { type Model, sha256 } from "#core/base";
import type { Settings } from "#core/formats";
import { type Asker, editorFor, type Limits } from "#core/llm";
import { modelsFor } from "#local/local-models";
import type { ChatSettings } from "#local/settings/chat-settings";
import type { WorkingCopy } from "#local/working-copy/working-copy";
import type { Environment } from "#models/catalogue";

/** Works with the editor model, or where none is named with `fallback`. Undefined is given if there is neither. */
export async function withReader<T>(
  { team, root }: WorkingCopy,
  env: Environment,
  { settings, fallback, budget }: { settings: Settings; fallback: string | undefined; budget: Limits & { id: string } },
  work: (asker: Asker | undefined) => Promise<T>,
): Promise<T> {
  if (fallback === undefined || !team.models.choose("editor", settings).standIn)
    return work(editorFor(team, settings, budget.id, budget));
  const { progress, signal } = team;
  const models = modelsFor(root, { env: { ...env, DARWIN_EDITOR_MODEL: fallback }, progress, signal });
  return work(editorFor({ ...team, models }, settings, budget.id, budget)).finally(() => models.close());
}

export function readerEntry({ name, endpoint }: Model): ChatSettings["readers"][number] {
  return { model: name, address: sha256(endpoint) };
}

/** A yes holds for one model at one address. */
export function mayRead({ readers }: ChatSettings, model: Model): boolean {
  const wanted = readerEntry(model);
  return readers.some((each) => each.model === wanted.model && each.address === wanted.address);
}
