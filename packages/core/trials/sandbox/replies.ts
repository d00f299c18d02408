import { z } from "zod";
import { type Model, ModelReplyError } from "#core/base";
import { ChangedFiles, Deeds } from "#core/checks";
import type { Settings } from "#core/formats";
import { errorScope, ReplyCache } from "#core/llm";
import { Table } from "#core/store";
import type { Team } from "#core/teams";

/** Each field names a blob. */
const Answer = z.object({ content: z.string(), files: z.string().optional(), deeds: z.string().optional() });
/** For what may repeat an end user's text, since a blob outlives its record by weeks. */
const Inline = Deeds.extend({ reply: z.string(), files: ChangedFiles });
const Reply = z.union([Answer, Inline, z.object({ error: z.string(), scope: z.string() })]);
type Reply = z.infer<typeof Reply>;

const replies = new Table("reply", Reply);

export type Outcome = z.infer<typeof Answer> | z.infer<typeof Inline> | { error: string };

/** The stored replies of the model on trial. An error is stored too, for as long as asking again would not help. */
export class Replies {
  private readonly cache: ReplyCache<Reply>;
  private readonly scope: string;

  constructor(team: Team, model: Model, settings: Settings, budget: string, quotes?: string) {
    this.scope = errorScope(model, settings, budget);
    this.cache = new ReplyCache(team, model, replies, {
      isValid: (reply) => !("error" in reply) || reply.scope === this.scope,
      quotes,
    });
  }

  get(key: readonly unknown[]): Promise<Outcome | undefined> {
    return this.cache.get(key);
  }

  getOrAsk(key: readonly unknown[], ask: () => Promise<Outcome>): Promise<Outcome> {
    return this.cache.getOrAsk(key, async () => {
      const outcome = await ask().catch((error: unknown): Outcome => {
        if (!(error instanceof ModelReplyError)) throw error;
        return { error: error.message };
      });
      return "error" in outcome ? { ...outcome, scope: this.scope } : outcome;
    });
  }
}
