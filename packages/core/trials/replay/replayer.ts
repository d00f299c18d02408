import { z } from "zod";
import { type Model, UnscorableError } from "#core/base";
import { MAX_ERROR_SHARE } from "#core/checks";
import type { Settings } from "#core/formats";
import { askForAction, inTime, type Slice } from "#core/llm";
import { getDocument, putDocument } from "#core/store";
import { persistently, type Team } from "#core/teams";
import type { Step } from "#core/traces";
import { Replies, samplesFor } from "#core/trials/sandbox";
import { requestAt, type Secrecy, stepsOf, type Version } from "./context.js";
import type { Moment } from "./moments.js";

const Action = z.object({
  reply: z.string(),
  calls: z.array(z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) })),
});

/** One model call. */
export interface Draw {
  moment: Moment;
  version: Version;
  sample: number;
}

export interface Replaying {
  team: Team;
  settings: Settings;
  budget: string;
  slice: Slice;
  /** For the progress line. */
  task: string;
}

/** Gets the model's next action at a moment, and never pays for the same one twice. */
export class Replayer {
  readonly model: Model;
  readonly samples: number;
  private readonly replies: Replies;
  private readonly drawn = new Set<string>();

  constructor(
    private readonly replaying: Replaying,
    private readonly secrecy: Secrecy,
  ) {
    const { team, settings, budget } = replaying;
    this.model = team.models.choose("agent", settings);
    this.samples = samplesFor(this.model, settings);
    this.replies = new Replies(team, this.model, settings, budget);
  }

  /** How many different calls it has needed, cached ones too. */
  get calls(): number {
    return this.drawn.size;
  }

  /** The steps that the model took in each draw, or none where its reply was an error. Throws `SliceEnded`. */
  async actions(draws: readonly Draw[]): Promise<Map<Draw, Step[]>> {
    const { team, slice, task } = this.replaying;
    const taken = new Map<Draw, Step[]>();
    const errors: string[] = [];
    const isDone = await slice.forEach(task, draws, this.model.concurrency, async (draw) => {
      const { moment, version, sample } = draw;
      const request = requestAt(moment, version, this.model, this.secrecy);
      // Two chats may read alike, and are two cases all the same.
      const key = ["replay", request, moment.trace.session, moment.trace.steps[moment.step]?.at, sample];
      this.drawn.add(JSON.stringify(key));
      const stored = await this.replies.getOrAsk(key, () => this.ask(request));
      if ("content" in stored) taken.set(draw, stepsOf(moment, await getDocument(team.blobs, Action, stored.content)));
      else if ("error" in stored && errors.push(stored.error) > Math.max(1, draws.length * MAX_ERROR_SHARE))
        throw new UnscorableError(`Too many replies from ${this.model.name} could not be scored: ${stored.error}.`);
    });
    inTime(isDone);
    return taken;
  }

  private async ask(request: ReturnType<typeof requestAt>): Promise<{ content: string }> {
    const { team, budget, settings } = this.replaying;
    const action = await askForAction(team, budget, this.model, settings, request);
    return { content: await persistently(team, () => putDocument(team.blobs, action)) };
  }
}
