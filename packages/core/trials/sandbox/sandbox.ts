import { z } from "zod";
import { type Model, ModelReplyError, UnscorableError } from "#core/base";
import { type Assertion, ChangedFiles, Deeds, isHeldUp, MAX_ERROR_SHARE, type Work } from "#core/checks";
import type { Case, Settings } from "#core/formats";
import { checksOn } from "#core/judging";
import { askModel, errorScope, ReplyCache, type Slice } from "#core/llm";
import { getDocument, putDocument, Table } from "#core/store";
import { persistently, type Team } from "#core/teams";
import type { Materials } from "./materials.js";

const Reply = z.union([
  z.object({ content: z.string(), files: z.string().optional(), deeds: z.string().optional() }),
  z.object({ error: z.string(), scope: z.string() }),
]);
type Reply = z.infer<typeof Reply>;

const replies = new Table("reply", Reply);

export function samplesFor(model: Model, settings: Settings): number {
  return model.deterministic ? 1 : settings.samples;
}

interface Run {
  skill: string;
  each: Case;
  sample: number;
}

/** Runs versions of a skill on cases, and never pays for the same reply twice. */
export class Sandbox {
  readonly model: Model;
  /** How many replies to one case are worth having. */
  readonly samples: number;
  private readonly cache: ReplyCache<Reply>;

  constructor(
    private readonly team: Team,
    private readonly scope: { trial: string; budget: string },
    private readonly settings: Settings,
    readonly materials: Materials,
    private readonly checklist: readonly Assertion[],
    private readonly slice: Slice,
    private readonly series?: string,
  ) {
    this.model = team.models.choose("agent", settings);
    this.samples = samplesFor(this.model, settings);
    this.cache = new ReplyCache(team, this.model, replies, {
      isValid: (reply) => "content" in reply || reply.scope === this.errorScope,
    });
  }

  /** Gets the replies that are still missing. False when the slice ended first. */
  run(task: string, skills: readonly string[], cases: readonly Case[], samples: number): Promise<boolean> {
    const runs = cases.flatMap((each) => skills.flatMap((skill) => runsOf(skill, each, samples)));
    // One skill text at a time, because servers and the local model reuse the work on a shared prefix.
    runs.sort((a, b) => skills.indexOf(a.skill) - skills.indexOf(b.skill));
    const errors: { skill: string; error: string }[] = [];
    return this.slice.forEach(task, runs, this.model.concurrency, async (run) => {
      const reply = await this.cache.getOrAsk(this.keyOf(run), () => this.ask(run));
      if ("error" in reply) errors.push({ skill: run.skill, error: reply.error });
      // The last version is the edit. Judging it by its surviving replies would hide the ones that it ruins.
      const editsShare = (errors.filter(({ skill }) => skill === skills.at(-1)).length * skills.length) / runs.length;
      if (Math.max(errors.length / runs.length, editsShare) > MAX_ERROR_SHARE)
        throw new UnscorableError(
          `Too many replies from ${this.model.name} could not be scored: ${errors.at(-1)?.error}.`,
        );
    });
  }

  /** The usable replies that `run` got for one skill and case. */
  async repliesTo(skill: string, each: Case, samples: number): Promise<Work[]> {
    const { blobs } = this.team;
    const found = await Promise.all(runsOf(skill, each, samples).map((run) => this.cache.get(this.keyOf(run))));
    return Promise.all(
      found
        .flatMap((reply) => (reply && "content" in reply ? reply : []))
        .map(async ({ content, files, deeds }) => ({
          reply: Buffer.from(await blobs.get(content)).toString(),
          files: files === undefined ? [] : await getDocument(blobs, ChangedFiles, files),
          ...(deeds !== undefined && (await getDocument(blobs, Deeds, deeds))),
        })),
    );
  }

  /** The same model with separate samples, for choices that would bias the gate if it saw the same replies. */
  apart(): Sandbox {
    const { team, scope, settings, materials, checklist, slice, model } = this;
    return model.deterministic ? this : new Sandbox(team, scope, settings, materials, checklist, slice, "apart");
  }

  private keyOf({ skill, each, sample }: Run): unknown[] {
    const { model, materials, scope } = this;
    const messages = [materials.isReadFromFile ? skill : materials.systemMessage(skill), materials.userMessage(each)];
    const draw = this.series === undefined ? sample : `${this.series} ${sample}`;
    // An agent reads a project that keeps changing, so both versions must be run afresh in each trial.
    return [...messages, draw, ...(model.hasTools ? [scope.trial] : [])];
  }

  private get errorScope(): string {
    return errorScope(this.model, this.settings, this.scope.budget);
  }

  private async ask(run: Run): Promise<Reply> {
    try {
      const { team, materials } = this;
      const work = await askModel(team, this.scope.budget, this.model, this.settings, {
        system: materials.systemMessage(run.skill),
        user: materials.userMessage(run.each),
        project: materials.project(run.skill, run.each),
      });
      const { reply: text, files, steps, commits, denial } = work;
      // As an error, it counts against neither version, and the next sweep runs it again.
      if (denial && isHeldUp(checksOn(this.checklist, run.each), work))
        return { error: denial, scope: this.errorScope };
      if (denial) team.progress.warn(`${denial}.`);
      return {
        content: await persistently(team, () => team.blobs.put(Buffer.from(text))),
        ...(files.length > 0 && { files: await persistently(team, () => putDocument(team.blobs, files)) }),
        ...((steps ?? commits) && {
          deeds: await persistently(team, () => putDocument(team.blobs, { steps, commits })),
        }),
      };
    } catch (error) {
      if (!(error instanceof ModelReplyError)) throw error;
      return { error: error.message, scope: this.errorScope };
    }
  }
}

function runsOf(skill: string, each: Case, samples: number): Run[] {
  return Array.from({ length: samples }, (_, sample) => ({ skill, each, sample }));
}
