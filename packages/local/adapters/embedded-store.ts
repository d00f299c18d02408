import { existsSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import {
  DarwinError,
  type Execution,
  FormatError,
  InterruptedError,
  messageOf,
  type ResearchExecution,
} from "#core/base";
import { BlobCache, DAMAGE_ADVICE } from "#core/store";
import type { Team } from "#core/teams";
import {
  afterExecution,
  afterResearch,
  RESEARCH_STEPS,
  RESEARCH_WORKFLOW,
  STEPS,
  TRIAL_WORKFLOW,
  withoutLongWaits,
} from "#core/workflows";
import { hasCode, writeAtomically } from "../files/files.js";
import { FileBlobs } from "./file-blobs.js";
import { InProcessEvents } from "./in-process-events.js";
import { bindSteps, InProcessWorkflows } from "./in-process-workflows.js";
import { logMetrics } from "./log-metrics.js";
import { RecordsDatabase } from "./sqlite-records.js";

export const DATABASE = "records.db";
const PAGE_BYTES = 4096;
const [TRIAL, RESEARCH] = [withoutLongWaits(TRIAL_WORKFLOW), withoutLongWaits(RESEARCH_WORKFLOW)];

export type EmbeddedTeam = Team & { events: InProcessEvents };

/** The ports on one machine, kept in one folder. */
export class EmbeddedStore {
  private readonly blobCache = new BlobCache();

  private constructor(
    private readonly folder: string,
    private readonly database: RecordsDatabase,
  ) {}

  static async open(folder: string): Promise<EmbeddedStore> {
    await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw new DarwinError(
        `Darwin can't keep its store in ${folder}: ${hasCode(error, "EEXIST") ? "a file is in the way" : messageOf(error)}.`,
        { cause: error },
      );
    });
    // SQLite doesn't wait its turn to change a new file's journal mode.
    return exclusively(folder, async () => {
      refuseLostRecords(folder);
      const store = new EmbeddedStore(folder, new RecordsDatabase(join(folder, DATABASE)));
      if (!existsSync(join(folder, ".gitignore"))) await writeAtomically(join(folder, ".gitignore"), "*\n");
      return store;
    });
  }

  /** Unless other workflows are given, starting a trial or research waits for its end. */
  team(
    name: string,
    rest: Pick<Team, "clock" | "models" | "library" | "progress" | "signal">,
    workflows?: Pick<Team, "workflows" | "researchWorkflow">,
  ): EmbeddedTeam {
    const team: EmbeddedTeam = {
      ...rest,
      records: this.database.forTeam(name),
      blobs: this.blobCache.around(name, new FileBlobs(join(this.folder, "blobs"), name), rest.clock),
      events: new InProcessEvents(rest.progress),
      workflows:
        workflows?.workflows ??
        new InProcessWorkflows<Execution>(
          TRIAL,
          bindSteps(STEPS, (step) => step(team)),
          (execution, failure) => afterExecution(team, execution, failure),
        ),
      researchWorkflow:
        workflows?.researchWorkflow ??
        new InProcessWorkflows<ResearchExecution>(
          RESEARCH,
          bindSteps(RESEARCH_STEPS, (step) => step(team)),
          (execution, failure) => afterResearch(team, execution, failure),
        ),
      metrics: logMetrics(join(this.folder, "metrics.log"), rest.clock, name),
    };
    return team;
  }

  /** Keeps other processes out for the length of a short piece of work. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return exclusively(this.folder, work);
  }

  /** Null, at once, while another process is in here. A tick may run for hours, so a later one doesn't wait. */
  ifNoOtherTick<T>(work: () => Promise<T>): Promise<T | null> {
    return this.ifFree("tick.lock", work);
  }

  /** Two processes would pay to have the same chats read, so the later one waits. */
  async whileLearning<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      const done = await this.ifFree("learn.lock", async () => ({ result: await work() }));
      if (done) return done.result;
      if (signal.aborted) throw new InterruptedError();
      await setTimeout(200);
    }
  }

  private async ifFree<T>(name: string, work: () => Promise<T>): Promise<T | null> {
    const path = join(this.folder, name);
    const options = { lockfilePath: path, realpath: false, stale: 120_000, onCompromised: () => {} };
    const release = await lock(path, options).catch((error: unknown) => {
      if (!hasCode(error, "ELOCKED")) throw error;
    });
    return release ? work().finally(() => release().catch(() => {})) : null;
  }

  flushDeletions(): void {
    this.database.flushDeletions();
  }

  emptyLog(): void {
    this.database.emptyLog();
  }

  close(): void {
    this.database.close();
  }
}

/** SQLite would take a missing or empty file for a new database, and a short one may open and lack its last pages. */
export function refuseLostRecords(folder: string): void {
  const path = join(folder, DATABASE);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size ? size % PAGE_BYTES === 0 : !existsSync(join(folder, "blobs"))) return;
  const state = size === undefined ? "missing" : size === 0 ? "empty" : "cut short";
  throw new FormatError(
    `${path} can't be opened: it is ${state}. It held the history, so put a copy back if you have one. ${DAMAGE_ADVICE}`,
  );
}

export async function exclusively<T>(folder: string, work: () => Promise<T>, attempts = 1200): Promise<T> {
  const retries = { retries: attempts, minTimeout: 20, maxTimeout: 100, randomize: true };
  // Records change by compare-and-swap, so a lock that goes stale under load costs a retry and loses nothing.
  const options = { lockfilePath: join(folder, "lock"), stale: 10_000, retries, onCompromised: () => {} };
  const release = await lock(folder, options).catch((error: unknown) => {
    throw hasCode(error, "ELOCKED")
      ? new DarwinError(`Another Darwin has been holding ${folder} for two minutes. Try again when it is done.`)
      : error;
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
