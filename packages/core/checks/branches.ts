import type { Step, ToolCall } from "#core/traces";
import { isWithin, worktreeOf } from "#core/traces/readers";
import { branchAfter, worktreeAdded } from "./git-commands.js";
import type { Command } from "./shell.js";
import { isOutside, pathFrom, UNKNOWN } from "./shell-paths.js";

/** Follows the git branch of the project, and of each other folder that the agent works in. */
export class Branches {
  private readonly project = new Checkout();
  private readonly others = new Map<string, Checkout>();
  /** The one that the client last reported on. */
  private watched = this.project;
  private reported: string | undefined;
  private root = ".";
  /** Names that are taken for a branch's when they could be a path. */
  private readonly names = new Set(["main", "master"]);

  constructor(steps: readonly Step[]) {
    for (const step of steps) if (step.type === "tool" && step.branch) this.names.add(step.branch);
  }

  /** A client's report lags behind the agent's own switches, so only a new report is believed. */
  start({ branch, folder, root }: ToolCall): void {
    this.root = root ?? this.root;
    for (const checkout of [this.project, ...this.others.values()]) checkout.settle();
    if (branch === undefined || branch === this.reported) return;
    this.watched = folder === undefined || this.reported === undefined ? this.project : this.checkoutOf(folder, true);
    this.reported = branch;
    this.watched.report(branch);
  }

  /** Without a folder, that of the place where the client is. */
  in(folder: string | undefined): string | undefined {
    return (folder === undefined ? this.watched : this.checkoutOf(folder)).current;
  }

  follow(command: Command, folder: string, { outcome, result }: ToolCall): void {
    const added = worktreeAdded(command);
    if (added && outcome !== "refused") this.others.set(pathFrom(folder, added.path), new Checkout(added.branch));
    const checkout = this.checkoutOf(folder);
    const named = branchAfter(command, { printed: result, current: checkout.current, names: this.names });
    if (named === undefined) return;
    const branch = named === "-" ? checkout.previous : (named ?? undefined);
    if (branch !== undefined) this.names.add(branch);
    const tookPlace = outcome === "failed" ? result.includes(`branch '${branch}'`) : outcome !== "refused";
    this.checkoutOf(folder, true).switchTo(branch, tookPlace);
    // An unknown folder may have been the project's.
    if (folder.startsWith(UNKNOWN)) this.project.switchTo(undefined, tookPlace);
  }

  /** Of a folder that is new, nothing is known. It is remembered if `keeps` says so. */
  private checkoutOf(folder: string, keeps = false): Checkout {
    const isInProject = this.root === "." ? !isOutside(folder) : isWithin(this.root, folder);
    const worktree = isInProject ? worktreeOf(folder, this.root) : folder;
    // A folder that holds the project is not the checkout of what is in the project.
    const [known] = [...this.others.keys()]
      .filter((path) => isWithin(path, folder) && !(isInProject && isWithin(path, this.root)))
      .sort((a, b) => b.length - a.length);
    const path = known ?? worktree;
    if (path === undefined) return this.project;
    const checkout = this.others.get(path) ?? new Checkout();
    if (keeps && !path.includes(UNKNOWN)) this.others.set(path, checkout);
    return checkout;
  }
}

class Checkout {
  previous: string | undefined;
  /** The branches that the agent has moved to, and the client has yet to report. */
  private unreported: (string | undefined)[] = [];
  /** Where the last call leaves things, if its switches didn't take place. */
  private undone: [string | undefined, string | undefined] | undefined;

  constructor(public current: string | undefined = undefined) {}

  settle(): void {
    if (this.undone) [this.current, this.previous] = this.undone;
    this.undone = undefined;
  }

  report(branch: string): void {
    const caughtUp = this.unreported.indexOf(branch) + 1;
    this.unreported = caughtUp > 0 ? this.unreported.slice(caughtUp) : [];
    if (this.unreported.length === 0 && branch !== this.current) [this.current, this.previous] = [branch, this.current];
  }

  switchTo(branch: string | undefined, tookPlace: boolean): void {
    this.undone = tookPlace ? undefined : (this.undone ?? [this.current, this.previous]);
    if (tookPlace) this.unreported.push(branch);
    [this.current, this.previous] = [branch, this.current];
  }
}
