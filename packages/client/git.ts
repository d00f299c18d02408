import { execFile } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import { DarwinError, InputError, sha256 } from "#core/base";
import { kindOf, type Settings } from "#core/formats";
import { KNOWN_COMMITS } from "#core/jobs/sync";
import { bareLines } from "#core/text";
import { MAX_LOG_BYTES, namesIn, toStoredCopy } from "#core/workspace";
import { readIfPresent, resolveLinks, writeAtomically } from "#local/files/files";
import { pathWithin } from "#local/files/walk";
import { mayBeInRepository } from "#local/git/checkout";
import { sharedFiles } from "#local/working-copy/shared-files";

const EARLIER_VERSIONS = 20;
const USUAL_BRANCHES = ["main", "master"];
const REVERTS = "--grep=^This reverts commit ";
const SUBMODULE = "160000";

/** A file of a commit, as the store would hold it. */
export interface Version {
  hash: string;
  content: Uint8Array;
}

/** The repository that a workspace is in. Paths are from the workspace's root, which may be a folder of it. */
export class Repository {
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
    const bytes = await this.run(["cat-file", "--filters", `${commit}:./${real}`]).catch(() => undefined);
    const content = bytes && toStoredCopy(bytes, kindOf(path, settings), settings.encoding);
    return content && { hash: sha256(content), content };
  }

  /** Changes whenever git may have put other versions of files here: with all that moves HEAD but a commit, and with a stash. */
  async moves(): Promise<string> {
    const reflogOf = (ref: string): Promise<string | undefined> =>
      this.ask(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--"]);
    const [head = "", stash = ""] = await Promise.all([reflogOf("HEAD"), reflogOf("refs/stash")]);
    return sha256(
      [...head.split("\n").filter((line) => /^\w+ (?!commit(?::| \((?:initial|amend)\)))/.test(line)), stash].join(
        "\n",
      ),
    );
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

  /** Has this clone ignore a pattern, so that `git clean` leaves such files and `git add` passes them over. */
  async exclude(pattern: string): Promise<void> {
    const found = await this.ask(["rev-parse", "--git-path", "info/exclude"]);
    if (found === undefined) return;
    const path = resolve(this.root, found);
    const text = (await readIfPresent(path))?.toString() ?? "";
    if (!bareLines(text).includes(pattern)) await writeAtomically(path, `${text}\n${pattern}\n`);
  }

  async isShallow(): Promise<boolean> {
    return (await this.ask(["rev-parse", "--is-shallow-repository"])) === "true";
  }

  async hasRevert(): Promise<boolean> {
    return Boolean(await this.ask(["rev-list", REVERTS, "--max-count=1", "HEAD", "--"]));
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
    const status = await this.run(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", "."]);
    return status
      .toString()
      .split("\0")
      .filter(Boolean)
      .map((entry) => entry.slice("XY ".length + prefix.length));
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
    // A failure is not taken for "none", which would send what git was to keep here.
    const listed = await this.run(
      ["check-ignore", ...options, "-z", "--stdin"],
      names.map((name) => `./${name}`).join("\0"),
      1,
    );
    return new Set(
      listed
        .toString()
        .split("\0")
        .map((name) => name.slice("./".length)),
    );
  }

  private isLink(name: string): boolean {
    return lstatSync(join(this.root, name), { throwIfNoEntry: false })?.isSymbolicLink() === true;
  }

  /** Commits these files and no others, whatever else is staged. Gives the commit's id. */
  async commit(paths: readonly string[], message: string): Promise<string> {
    const list = (await this.realPaths(paths)).join("\0");
    const these = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    try {
      await this.run(["--literal-pathspecs", "add", "--all", ...these], list);
      await this.run(
        [
          "--literal-pathspecs",
          "commit",
          "--only",
          "--allow-empty",
          "--cleanup=whitespace",
          `--message=${message}`,
          ...these,
        ],
        list,
      );
    } catch (error) {
      // They were clean before Darwin wrote them, and the next sync offers the same again.
      await this.ask(["--literal-pathspecs", "restore", "--source=HEAD", "--staged", "--worktree", ...these], list);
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

  /** Undefined if git says no, or can't be run. */
  private async ask(args: string[], input?: string): Promise<string | undefined> {
    if (!mayBeInRepository(this.root)) return undefined;
    return this.run(args, input).then(
      (output) => output.toString().trim(),
      () => undefined,
    );
  }

  /** `fine` is an exit status, besides 0, that is no failure. */
  private run(args: string[], input = "", fine = 0): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const git = execFile(
        "git",
        args,
        { cwd: this.root, encoding: "buffer", maxBuffer: MAX_LOG_BYTES },
        (error, stdout, stderr) =>
          error && error.code !== fine
            ? reject(
                new DarwinError(
                  `git ${args.find((arg) => !arg.startsWith("-"))} failed: ${`${stderr}${stdout}`.trim() || `status ${error.code}, perhaps from a hook`}`,
                ),
              )
            : resolve(stdout),
      );
      git.stdin?.on("error", () => {}).end(input);
    });
  }
}
