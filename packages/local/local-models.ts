import { resolve } from "node:path";
import { ModelUnavailableError } from "#core/errors";
import { ModelCatalogue, type ProviderFactory } from "#models/catalogue";
import type { LocalContext } from "#models/local/cache";
import { DEFAULT_MODEL, localModel } from "#models/local/local-model";
import { secretsFrom } from "./environment.js";
import { isTrusted } from "./trust.js";

/** A name that makes Darwin fetch and load a file of someone else's choosing. */
export function needsTrust(model: string): boolean {
  return model.startsWith("local:") && model !== DEFAULT_MODEL;
}

/** The hosted providers, and open models run on this machine. */
export function modelsFor(folder: string, context: LocalContext): ModelCatalogue {
  const { env } = context;
  const local: ProviderFactory = (id, fromSettings) => {
    const name = `local:${id}`;
    const model = localModel(fromSettings && id.startsWith(".") ? resolve(folder, id) : id, context);
    if (!fromSettings || !needsTrust(name) || isTrusted(env, folder, name)) return model;
    const refuse = (): Promise<never> =>
      Promise.reject(
        new ModelUnavailableError(
          `darwin.yaml names ${name}, which you haven't trusted. If you do, run "darwin trust".`,
        ),
      );
    return { ...model, ready: refuse, complete: refuse };
  };
  return new ModelCatalogue({ env, secrets: secretsFrom(env), defaultModel: DEFAULT_MODEL, providers: { local } });
}
