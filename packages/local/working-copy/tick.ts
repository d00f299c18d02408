import { type DomainEvent, InputError, InterruptedError, type JobName, messageOf } from "#core/base";
import type { SweepOptions } from "#core/jobs/improve";
import { type JobResult, needsTick, runScheduled, tick } from "#core/jobs/upkeep";
import { scheduleOf } from "#core/schedule";
import { redact } from "#core/text";
import { noteSignals } from "./note-signals.js";
import { settingsIn } from "./read-folder.js";
import type { WorkingCopy } from "./working-copy.js";

export interface JobOutcome extends JobResult {
  job: JobName;
  failure: { message: string; isInput: boolean } | null;
}

export interface TickOutcome {
  jobs: JobOutcome[];
  events: DomainEvent[];
}

/** One tick for a folder. While another is at work, or nothing is due, it reads darwin.yaml and no other file. */
export async function tickFolder(copy: WorkingCopy, options: SweepOptions): Promise<TickOutcome> {
  const { team, root, store } = copy;
  const outcome = await store.ifNoOtherTick(async () => {
    const settings = await settingsIn(team, root);
    const schedule = scheduleOf({ settings, timeZone: settings.timeZone ?? team.clock.timeZone });
    return (await needsTick(team, schedule)) ? copy.synced(() => tickInProcess(copy, options)) : null;
  });
  return outcome ?? { jobs: [], events: [] };
}

/** Runs each job as it is queued. One that fails doesn't stop the next. */
async function tickInProcess({ team, root }: WorkingCopy, options: SweepOptions): Promise<TickOutcome> {
  const outcome: TickOutcome = { jobs: [], events: [] };
  team.events.subscribe((event) => void outcome.events.push(event));
  await tick(team, {
    async queue(job) {
      try {
        if (job === "verification") await noteSignals(team, root);
        const result = await runScheduled(team, job, options);
        if (result) outcome.jobs.push({ job, ...result, failure: null });
      } catch (error) {
        if (error instanceof InterruptedError) throw error;
        const failure = { message: redact(messageOf(error)), isInput: error instanceof InputError };
        outcome.jobs.push({ job, problems: [], failure });
      }
    },
  });
  return outcome;
}
