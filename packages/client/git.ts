import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { InputError, sha256 } from "#core/base";
import { kindOf, type Settings } from "#core/formats";
import { KNOWN_COMMITS } from "#core/jobs/sync";
import { MAX_LOG_BYTES, namesIn, toStoredCopy } from "#core/workspace";
import { hasCode, resolveLinks } from "#local/files/files";
import { pathWithin } from "#local/files/walk";
import { askGit, mayBeInRepository, runGit } from "#local/git/run-git";
import { sharedFiles } from "#local/git/shared-files";

const EARLIER_VERSIONS = 20;
const USUAL_BRANCHES = ["main", "master"];
const REVERTS = "--grep=^This reverts commit ";
const SUBMODULE = "160000";

/** A file of a commit, as the store would hold it. */
export interface Version {
  hash: string;
  content: Uint8Array;
}

/** What a sync asks of the repository that a workspace is in. Paths are from the workspace's root, which may be a folder of it. */
export class Repository {
  private isRevertUnclear: Promise<boolean> | undefined;

  constructor(readonly root: string) {}

  /** Empty outside git. */
  async head(): Promise<string> {
    return (await this.ask(["rev-parse", "--verify", "--quiet", "HEAD"])) ?? "";
  }

  /** A file in its last commits, newest first. None outside git. */
  async versions(path: string, settings: Settings): Promise<Version[]> {
    const listed = ["rev-list", "--topo-order", `--max-count=${EARLIER_VERSIONS}`, "HEAD", "--"];
    const commits = await this.ask(["--literal-pathspecs", ...listed, ...(await this.realPaths([path]))]);
    const versions = [];
    for (const commit of commits?.split("\n").filter(Boolean) ?? [])
      versions.push((await this.versionAt(commit, path, settings)) ?? []);
    return versions.flat();
  }

  async versionAt(commit: string, path: string, settings: Settings): Promise<Version | undefined> {
    const [real = path] = await this.realPaths([path]);
    const args = ["cat-file", "--filters", `${commit}:./${real}`];
    const bytes = await runGit(this.root, args, { maxBuffer: MAX_LOG_BYTES }).catch(() => undefined);
    const content = bytes && toStoredCopy(bytes, kindOf(path, settings), settings.encoding);
    return content && { hash: sha256(content), content };
  }

  /** Whether something other than git has written the file since git last looked at it. */
  async isTouched(path: string): Promise<boolean> {
    const real = await this.realPaths([path]);
    return Boolean(await this.ask(["--literal-pathspecs", "diff-files", "--name-only", "--", ...real]));
  }

  /** Which of these git tracks, and which of those a sparse checkout or a missing submodule leaves out. Undefined outside git. */
  async tracking(paths: readonly string[]): Promise<{ tracked: Set<string>; outside: Set<string> } | undefined> {
    const real = await this.realPaths(paths);
    const tops = new Set(real.map((path) => namesIn(path)[0] ?? path));
    const listed = await this.ask(["--literal-pathspecs", "ls-files", "-z", "-t", "--stage", "--", ...tops]);
    if (listed === undefined) return undefined;
    const entries = new Map(listed.split("\0").map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry]));
    const [tracked, outside] = [new Set<string>(), new Set<string>()];
    for (const [index, path] of paths.entries()) {
      const name = namesIn(real[index] ?? path).find((each) => entries.has(each));
      const [tag, mode] = entries.get(name ?? "")?.split(" ") ?? [];
      if (name !== undefined) tracked.add(path);
      if (tag === "S" || (mode === SUBMODULE && !existsSync(join(this.root, `${name}/.git`)))) outside.add(path);
    }
    return { tracked, outside };
  }

  /** The files that `git revert` has deleted, each with the commit before the latest such revert. */
  async revertedAway(): Promise<Map<string, string>> {
    const which = [REVERTS, "--diff-filter=D", "--no-renames", `--max-count=${KNOWN_COMMITS}`];
    const shown = ["--no-show-signature", "-z", "--name-only", "--relative", "--format=%x01%H"];
    const reverts = (await this.ask(["log", ...which, ...shown, "HEAD", "--"]))?.split("\x01").reverse() ?? [];
    return new Map(
      reverts.flatMap((revert) => {
        const [commit, ...paths] = revert.split(/\0\n?/).filter(Boolean);
        return paths.map((path) => [path, `${commit}^`] as const);
      }),
    );
  }

  /** Only git's history tells a file that was reverted from one that is out of date, and a shallow clone lacks it. */
  hasRevertWithoutHistory(): Promise<boolean> {
    this.isRevertUnclear ??= this.isShallow().then(
      async (isShallow) => isShallow && Boolean(await this.ask(["rev-list", REVERTS, "--max-count=1", "HEAD", "--"])),
    );
    return this.isRevertUnclear;
  }

  private async isShallow(): Promise<boolean> {
    return (await this.ask(["rev-parse", "--is-shallow-repository"])) === "true";
  }

  async history(): Promise<string[]> {
    const listed = await this.ask(["rev-list", `--max-count=${KNOWN_COMMITS}`, "--first-parent", "HEAD", "--"]);
    if (!listed)
      throw new InputError(`--commit takes a git repository with a commit in it, and ${this.root} is not in one.`);
    if ((await this.isShallow()) && listed.split("\n").length < KNOWN_COMMITS)
      throw new InputError(
        'This clone is shallow, so what changed since the last sync can\'t be told. Run "git fetch --unshallow", or check out with fetch-depth: 0.',
      );
    if ((await this.ask(["var", "GIT_COMMITTER_IDENT"])) === undefined)
      throw new InputError("Git doesn't know who commits. Set user.name and user.email.");
    return listed.split("\n");
  }

  /** Whether the branch that agents read has this commit. The remote's copy of the branch counts, if there is one. */
  async isLive(branch: string | undefined): Promise<boolean> {
    const usual = [
      (await this.ask(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]))?.replace("origin/", "") ?? [],
      USUAL_BRANCHES,
    ].flat();
    for (const ref of (branch ? [branch] : usual).flatMap((name) => [
      `refs/remotes/origin/${name}`,
      `refs/heads/${name}`,
    ])) {
      if (await this.ask(["rev-parse", "--verify", "--quiet", ref]))
        return (await this.ask(["merge-base", "--is-ancestor", "HEAD", ref])) !== undefined;
    }
    if (branch) throw new InputError(`There is no branch "${branch}".`);
    const branches = await this.ask(["for-each-ref", "--count=2", "--format=%(refname)", "refs/heads", "refs/remotes"]);
    if (!branches?.includes("\n")) return true;
    throw new InputError("There is no main or master here. Name the branch that agents read with --branch.");
  }

  async uncommitted(): Promise<string[]> {
    const prefix = (await this.ask(["rev-parse", "--show-prefix"])) ?? "";
    const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", "."];
    const entries = `${await runGit(this.root, args)}`.split("\0").filter(Boolean);
    return entries.map((entry) => entry.slice("XY ".length + prefix.length));
  }

  /**
   * Those of the paths that git ignores, under their own name or the one that a link leads to. A repository inside this
   * one has its own rules as well, and outside git the .gitignore files still count.
   */
  async ignored(paths: readonly string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const real = await this.realPaths(paths);
    const names = paths.map((path, index) =>
      real[index] === path ? [path] : [real[index] ?? path, namesIn(path).find((name) => this.isLink(name)) ?? path],
    );
    const ignored = await this.ignoredNames([...new Set(names.flat())]);
    return new Set(paths.filter((_, index) => names[index]?.some((name) => ignored.has(name))));
  }

  private async ignoredNames(names: readonly string[]): Promise<Set<string>> {
    const inner = new Map<string, string[]>();
    for (const name of names) {
      const top = namesIn(name).find((folder) => folder !== name && existsSync(join(this.root, folder, ".git")));
      if (top !== undefined) inner.set(top, [...(inner.get(top) ?? []), name]);
    }
    const nested = new Set([...inner.values()].flat());
    const ignored = await this.askIgnored([...names.filter((name) => !nested.has(name)), ...inner.keys()]);
    // Git refuses a path in a submodule, unless it is told to leave the index out.
    if (nested.size > 0) for (const name of await this.askIgnored([...nested], "--no-index")) ignored.add(name);
    for (const [top, held] of inner) {
      const within = held.map((name) => name.slice(top.length + 1));
      const found = ignored.has(top) ? within : await new Repository(join(this.root, top)).ignoredNames(within);
      for (const name of found) ignored.add(`${top}/${name}`);
    }
    return ignored;
  }

  private async askIgnored(names: readonly string[], ...options: string[]): Promise<Set<string>> {
    if (!mayBeInRepository(this.root)) {
      const shared = new Set(await (await sharedFiles(this.root)).among(names));
      return new Set(names.filter((name) => !shared.has(name)));
    }
    const input = names.map((name) => `./${name}`).join("\0");
    const listed = await runGit(this.root, ["check-ignore", ...options, "-z", "--stdin"], { input }).catch(
      (error: unknown) => {
        // Status 1 means "none". To take any other failure for that would send what git was to keep here.
        if (!hasCode(error, "1")) throw error;
        return "";
      },
    );
    return new Set(`${listed}`.split("\0").map((name) => name.slice("./".length)));
  }

  private isLink(name: string): boolean {
    return lstatSync(join(this.root, name), { throwIfNoEntry: false })?.isSymbolicLink() === true;
  }

  /** Commits these files and no others, whatever else is staged. Gives the commit's id. */
  async commit(paths: readonly string[], message: string): Promise<string> {
    const input = (await this.realPaths(paths)).join("\0");
    const onThese = (...args: string[]): Promise<Buffer> =>
      runGit(this.root, ["--literal-pathspecs", ...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
    try {
      await onThese("add", "--all");
      await onThese("commit", "--only", "--allow-empty", "--cleanup=whitespace", `--message=${message}`);
    } catch (error) {
      // They were clean before Darwin wrote them, and the next sync offers the same again.
      await onThese("restore", "--source=HEAD", "--staged", "--worktree").catch(() => {});
      throw error;
    }
    return (await this.ask(["rev-parse", "--short", "HEAD"])) ?? "";
  }

  /** Git refuses a path that leads through a link. */
  realPaths(paths: readonly string[]): Promise<string[]> {
    return Promise.all(
      paths.map(
        async (path) => pathWithin(this.root, await resolveLinks(join(this.root, path)).catch(() => "/")) ?? path,
      ),
    );
  }

  private ask(args: string[]): Promise<string | undefined> {
    return askGit(this.root, args);
  }
}
