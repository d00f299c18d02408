import { setMaxListeners } from "node:events";
import type { Execution, ResearchExecution } from "#core/base";
import { findRun, performRun } from "#core/jobs/upkeep";
import { publishCorrections } from "#core/memory";
import { getTrial, isTesting } from "#core/records";
import type { BackgroundWork, Hosted, Team } from "#core/teams";
import type { LocalContext } from "#models/local/cache";
import { Background } from "../adapters/background.js";
import { libraryFor } from "../adapters/local-library.js";
import { noteSignals } from "../working-copy/note-signals.js";
import { LOCAL_TEAM, WorkingCopy } from "../working-copy/working-copy.js";
import { Freshness } from "./freshness.js";
import { hostFolder } from "./host-folder.js";
import { ModelsWhileBusy } from "./models-while-busy.js";
import { endLeftovers, noteAsOwn } from "./own-work.js";

/** Hosts a folder for as long as `darwin ui` runs: it follows the files, and does runs and research in the background. */
export class FolderService {
  readonly hosted: Hosted;
  private readonly background: Background;
  private readonly freshness: Freshness;
  private readonly heldBack = new Set<string>();

  private constructor(
    private readonly copy: WorkingCopy,
    private readonly context: LocalContext,
    private readonly models: ModelsWhileBusy,
    private readonly stopping: AbortController,
  ) {
    this.background = new Background((line) => context.progress.warn(line));
    this.freshness = new Freshness(copy);
    const team: Team = {
      ...copy.team,
      workflows: {
        atOnce: Number.POSITIVE_INFINITY,
        heldBack: this.heldBack,
        start: (name, input) => this.startTrial(name, input),
      },
      researchWorkflow: { start: (name, input) => this.startResearch(name, input) },
    };
    this.hosted = hostFolder(team, copy.root, (_, task) => this.queue(task));
  }

  static async open(root: string, { env, progress }: Omit<LocalContext, "signal">): Promise<FolderService> {
    const stopping = new AbortController();
    setMaxListeners(0, stopping.signal);
    const context = { env, progress, signal: stopping.signal };
    const models = new ModelsWhileBusy(root, context);
    const copy = await WorkingCopy.open(root, context, models);
    try {
      await copy.synced(() => endLeftovers(copy.team).then(() => noteSignals(copy.team, root)));
    } catch (error) {
      copy.store.close();
      throw error;
    }
    return new FolderService(copy, context, models, stopping);
  }

  /** Whether any of Darwin's changes failed to reach the folder. */
  get hasUnwritten(): boolean {
    return this.copy.unwritten.size > 0;
  }

  read<T>(job: () => Promise<T>): Promise<T> {
    return this.background.track(this.freshness.ensure().then(job));
  }

  /** As a command does it. A service would leave a correction out of the log until the next pull. */
  change<T>(job: () => Promise<T>): Promise<T> {
    const release = this.models.hold();
    const changing = this.copy.synced(() => job().finally(() => publishCorrections(this.copy.team)));
    return this.background.track(changing.finally(release));
  }

  private async queue(task: BackgroundWork): Promise<void> {
    if (task.kind !== "run") return;
    const { team } = this.hosted;
    await noteAsOwn(team, { run: task.id });
    this.inBackground("A run", async () => {
      if ((await findRun(team, task.id)).value.job === "verification") await noteSignals(team, this.copy.root);
      await performRun(team, task.id);
    });
  }

  /** Work stops at its next safe point, and what it had done is written back. */
  async close(): Promise<void> {
    this.stopping.abort();
    await this.background.idle();
    try {
      await endLeftovers(this.teamWith({ signal: new AbortController().signal }));
      await this.copy.sync();
    } finally {
      await this.models.close();
      this.copy.store.close();
    }
  }

  /** Trials are tested one at a time, as by a command. A promotion or a revert is quick, and is waited for. */
  private async startTrial(name: string, execution: Execution): Promise<void> {
    const { records, workflows } = this.copy.team;
    if (!isTesting((await getTrial(records, execution.trial)).value)) return workflows.start(name, execution);
    this.heldBack.add(execution.trial);
    this.inBackground("A trial", () => {
      this.heldBack.delete(execution.trial);
      return workflows.start(name, execution);
    });
  }

  private async startResearch(name: string, execution: ResearchExecution): Promise<void> {
    // A library keeps what it has read, and the folder may have changed since.
    const team = this.teamWith({ library: libraryFor(this.context) });
    await noteAsOwn(team, execution);
    this.inBackground(name, () => team.researchWorkflow.start(name, execution));
  }

  private inBackground(lane: string, work: () => Promise<void>): void {
    // The models are held from now, so that they stay loaded from one trial to the next.
    const release = this.models.hold();
    this.background.inTurn(lane, async () => {
      try {
        if (!this.stopping.signal.aborted) await work().finally(() => this.copy.sync());
      } finally {
        await release();
      }
    });
  }

  private teamWith(ports: Partial<Pick<Team, "signal" | "library">>): Team {
    return this.copy.store.team(LOCAL_TEAM, { ...this.copy.team, ...ports });
  }
}
