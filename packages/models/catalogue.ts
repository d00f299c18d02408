import { didYouMean, InputError, NoModelError } from "#core/errors";
import { type Model, type ModelNames, type Models, NO_MODEL, type Secrets } from "#core/ports";
import { anthropicModel } from "./anthropic.js";
import { bedrockModel } from "./bedrock.js";
import { openAiModel } from "./openai.js";
import type { Provider } from "./remote.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Makes a model from what follows the colon. `fromSettings` says that a workspace's own file named it. */
export type ProviderFactory = (id: string, fromSettings: boolean) => Provider;

export interface CatalogueOptions {
  env: Environment;
  secrets: Secrets;
  /** Used when nothing names a model. */
  defaultModel: string;
  /** Providers that only some homes have, such as `local`. */
  providers?: Readonly<Record<string, ProviderFactory>>;
}

/** Finds the model for a role. A variable wins over the settings. */
export class ModelCatalogue implements Models {
  private readonly factories: Map<string, ProviderFactory>;
  private readonly opened = new Map<string, Provider>([[NO_MODEL, noModel()]]);

  constructor(private readonly options: CatalogueOptions) {
    const { env, secrets, providers } = options;
    this.factories = new Map<string, ProviderFactory>([
      ["bedrock", (id) => bedrockModel(id, env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || env.AWS_ENDPOINT_URL)],
      ["openai", (id) => openAiModel(id, env.OPENAI_BASE_URL, secrets)],
      ["anthropic", (id) => anthropicModel(id, env.ANTHROPIC_BASE_URL, secrets)],
      ...Object.entries(providers ?? {}),
    ]);
  }

  choose(role: "agent" | "editor", settings: ModelNames): Model {
    const { env, defaultModel } = this.options;
    const agent = [
      ["DARWIN_MODEL", env.DARWIN_MODEL],
      ["model in darwin.yaml", settings.model],
    ] as const;
    const editor = [
      ["DARWIN_EDITOR_MODEL", env.DARWIN_EDITOR_MODEL],
      ["editorModel in darwin.yaml", settings.editorModel],
    ] as const;
    const [origin = "", name = defaultModel] =
      (role === "editor" ? [...editor, ...agent] : agent).find(([, value]) => value?.trim()) ?? [];
    return { ...this.open(name.trim(), origin), standIn: origin === "" };
  }

  async close(): Promise<void> {
    for (const provider of this.opened.values()) await provider.close?.();
  }

  private open(name: string, origin: string): Provider {
    const known = this.opened.get(name);
    if (known) return known;
    const [, kind = name, id = ""] = /^([^:]*):(.*)$/s.exec(name) ?? [];
    const factory = this.factories.get(kind);
    if (factory === undefined || id === "") {
      const kinds = [...this.factories.keys()];
      const guess = factory ? "" : didYouMean(kind, [...kinds, NO_MODEL]);
      throw new InputError(
        `${origin} is "${name}".${guess} A model is written ${kinds.map((each) => `${each}:<name>`).join(", ")} or ${NO_MODEL}.`,
      );
    }
    const provider = factory(id, origin.endsWith("darwin.yaml"));
    this.opened.set(name, provider);
    return provider;
  }
}

function noModel(): Provider {
  const refuse = (): Promise<never> => Promise.reject(new NoModelError("No model is set."));
  return { name: NO_MODEL, endpoint: "", deterministic: true, concurrency: 1, ready: refuse, complete: refuse };
}
