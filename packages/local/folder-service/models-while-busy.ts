import type { Model, ModelNames, ModelRole, Models } from "#core/base";
import type { ModelCatalogue } from "#models/catalogue";
import type { LocalContext } from "#models/local/cache";
import { modelsFor } from "../local-models.js";

/** A folder's models, closed whenever no work holds them. That frees a local model's memory, and forgets a failure. */
export class ModelsWhileBusy implements Models {
  private catalogue: ModelCatalogue | undefined;
  private holders = 0;

  constructor(
    private readonly root: string,
    private readonly context: LocalContext,
  ) {}

  choose(role: ModelRole, settings: ModelNames): Model {
    this.catalogue ??= modelsFor(this.root, this.context);
    return this.catalogue.choose(role, settings);
  }

  /** Gives the function that lets go of them. */
  hold(): () => Promise<void> {
    this.holders++;
    return async () => {
      if (--this.holders === 0) await this.close();
    };
  }

  async close(): Promise<void> {
    const { catalogue } = this;
    this.catalogue = undefined;
    await catalogue?.close();
  }
}
