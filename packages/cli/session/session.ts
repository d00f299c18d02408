import { userInfo } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { findLogin, type Login } from "#client/login";
import type { Link } from "#client/team-folder";
import { InputError } from "#core/base";
import type { Team } from "#core/teams";
import { modelsFor } from "#local/local-models";
import { readChatSettings } from "#local/settings/chat-settings";
import { findRoot, WorkingCopy } from "#local/working-copy/working-copy";
import { HookFiles } from "../hooks/files/hook-files.js";
import { takeBackDecided } from "../hooks/post-news.js";
import { sendQueued } from "../hooks/queue.js";
import { ifPossible } from "../hooks/quick/hook.js";
import { withQueue } from "../hooks/typed-corrections.js";
import { localLoop } from "../loop/local-loop.js";
import type { Loop } from "../loop/loop.js";
import { fitTables } from "../screen/tables.js";
import { type Io, painterFor, printable, TerminalProgress, type View } from "../screen/terminal.js";

/** One invocation of the CLI: where it works, how it prints, and how it ends. */
export class Session {
  readonly progress: TerminalProgress;
  exitCode = 0;

  constructor(
    readonly io: Io,
    private readonly program: Command,
  ) {
    this.progress = new TerminalProgress(io.stderr);
  }

  get folder(): string {
    return resolve(this.io.cwd, this.program.opts<{ workspace?: string }>().workspace ?? ".");
  }

  /** Who to name on an approval, a rejection or a revert. */
  get person(): string {
    try {
      return this.io.env.USER || userInfo().username;
    } catch {
      return "a person";
    }
  }

  /** Whether a person is there to be asked. */
  get isInteractive(): boolean {
    return (
      !this.program.opts<{ json?: boolean }>().json && this.io.stdout.isTTY === true && this.io.stdin?.isTTY === true
    );
  }

  async login(): Promise<Login | undefined> {
    return findLogin(this.io.env, await findRoot(this.folder));
  }

  /** On the server if the folder is logged in, and otherwise on its own store. */
  async inLoop<T>(work: (loop: Loop, copy: WorkingCopy) => Promise<T>): Promise<T> {
    if (!(await this.login()))
      return this.withWorkingCopy((copy) => {
        const { team, root } = copy;
        const loop = localLoop(team, root, this.person);
        return copy.synced(() => work(loop, copy));
      });
    const { remoteLoop } = await import("../loop/remote-loop.js");
    return this.withLink((link, copy) => {
      const loop = remoteLoop(link, () => this.failIf(true));
      return work(withQueue(loop, new HookFiles(link.root), link.ports.clock), copy);
    });
  }

  async withLink<T>(work: (link: Link, copy: WorkingCopy) => Promise<T>, { sendsQueue = true } = {}): Promise<T> {
    const login = await this.login();
    if (login === undefined)
      throw new InputError(
        'This folder is not logged in to a team. Run "darwin login URL", or set DARWIN_URL and DARWIN_API_KEY.',
      );
    const { ApiClient } = await import("#client/api-client");
    return this.withWorkingCopy(async (copy) => {
      const { root, store, team } = copy;
      const link = { client: new ApiClient(login, team.progress, team.signal), root, store, ports: team };
      if (sendsQueue) await this.sendQueued(link);
      return work(link, copy);
    });
  }

  /** What was queued while the server was down goes first. If that fails, it stays queued, and the command goes on. */
  private async sendQueued(link: Link): Promise<void> {
    const files = new HookFiles(link.root);
    if (files.list("queue").length === 0) return;
    const [{ ApiClient }, { remoteLoop, CORRECT_WITHIN_MS }] = await Promise.all([
      import("#client/api-client"),
      import("../loop/remote-loop.js"),
    ]);
    const patience = { attempts: 2, timeLimitMs: CORRECT_WITHIN_MS };
    const client = new ApiClient(link.client.login, this.progress, this.io.signal, patience);
    const loop = remoteLoop({ ...link, client }, () => {});
    const { sharesTraces } = await readChatSettings(this.io.env, link.root);
    const onRefusal = (refusal: string): void => this.progress.warn(refusal);
    await sendQueued(files, loop, { takesChats: sharesTraces, onRefusal }).catch(() => {});
  }

  inWorkspace<T>(job: (team: Team, root: string) => Promise<T>): Promise<T> {
    return this.withWorkingCopy((copy) => copy.synced(() => job(copy.team, copy.root)));
  }

  async withWorkingCopy<T>(work: (copy: WorkingCopy) => Promise<T>): Promise<T> {
    const root = await findRoot(this.folder);
    const context = { env: this.io.env, progress: this.progress, signal: this.io.signal };
    const models = modelsFor(root, context);
    const copy = await WorkingCopy.open(root, context, models);
    try {
      const result = await work(copy);
      this.failIf(copy.unwritten.size > 0);
      return result;
    } finally {
      await ifPossible(() => takeBackDecided(new HookFiles(root), copy.team));
      copy.store.close();
      await models.close();
    }
  }

  print<T>(result: T, view: View<T>): void {
    const { stdout, env } = this.io;
    this.progress.clear();
    if (this.program.opts<{ json?: boolean }>().json) {
      stdout.write(`${JSON.stringify(result, null, 2)}\n`);
      return;
    }
    const safe: T = JSON.parse(JSON.stringify(result), (_, value: unknown) =>
      typeof value === "string" ? printable(value) : value,
    );
    const lines = fitTables(view(safe, painterFor(stdout, env)), stdout.isTTY ? stdout.columns : undefined);
    if (lines.length > 0) stdout.write(`${lines.join("\n")}\n`);
  }

  failIf(fellShort: boolean): void {
    if (fellShort) this.exitCode ||= 1;
  }
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
