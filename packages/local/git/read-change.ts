import { InputError, InterruptedError } from "#core/base";
import type { Environment } from "#models/catalogue";
import { type FileChange, filesInDiff } from "./patch.js";
import { type Checkout, GitError, PLAIN_LOG, runGit } from "./run-git.js";
import { withoutWaysBack } from "./variables.js";

export interface Commit {
  /** Null for one that is about to be made. */
  hash: string | null;
  message: string;
  /** False for a merge, whose message git writes, and for a commit that touches nothing in the folder. */
  isOwn: boolean;
}

export interface Change {
  /** With paths from the repository's top. */
  files: FileChange[];
  commits: Commit[];
  /** Known only for the staged change, since a commit doesn't record its branch. */
  branch?: string | undefined;
  /** The commit that it is to be added to. */
  target?: string | undefined;
  /** The commits that it starts from. A merge has several, and a first commit none. */
  bases: string[];
  /** The commit that it ends at, if it is committed. */
  tip?: string | undefined;
}

export function isEmpty({ files, commits }: Change): boolean {
  return files.length === 0 && !commits.some(({ isOwn }) => isOwn);
}

/** For `diff-tree` and `diff-index`, which unlike `git diff` take no prefixes, colours or tools from the user's config. */
const PLAIN_DIFF = ["-p", "-U0", "-M", "-l1000", "--irreversible-delete", "--ignore-submodules=dirty"];
const FETCH_MORE = 'This clone is shallow: run "git fetch --unshallow", or give actions/checkout "fetch-depth: 0".';
const SCISSORS = /^. -{24} >8 -{24}$.*/ms;

/**
 * Reads the changes under one folder of a repository, and writes nothing. A range is compared at its two ends, so text
 * that one commit adds and another removes is not seen.
 */
export class ChangeReader {
  private constructor(
    readonly checkout: Checkout,
    private readonly options: { env: Environment; signal: AbortSignal },
  ) {}

  static async open(folder: string, variables: Environment, signal: AbortSignal): Promise<ChangeReader> {
    // During "git commit -a" or "git commit FILE", what will be committed is in an index of its own.
    const env = { ...withoutWaysBack(variables), GIT_INDEX_FILE: variables.GIT_INDEX_FILE, GIT_LITERAL_PATHSPECS: "0" };
    const found = await runGit(folder, ["rev-parse", "--show-toplevel", "--show-prefix"], { env, signal }).catch(
      (error: unknown) => {
        throw error instanceof GitError
          ? new InputError(`No change can be read in ${folder}. ${error.message}`)
          : error;
      },
    );
    const [top = "", prefix = ""] = found.toString().split("\n");
    return new ChangeReader({ top, prefix }, { env, signal });
  }

  /** `draft` is the file that git gives a commit-msg hook. */
  async staged(draft?: string): Promise<Change> {
    const [head, merged] = [await this.find("HEAD"), await this.find("MERGE_HEAD")];
    const bases = [head ?? [], merged ?? []].flat();
    const files = await this.files(bases, (base) => ["diff-index", "--cached", "--ita-invisible-in-index", base]);
    const message = draft === undefined ? undefined : await this.cleaned(draft);
    const isOwn = merged === undefined && (this.checkout.prefix === "" || files.length > 0);
    const commits = message === undefined ? [] : [{ hash: null, message, isOwn }];
    const branch = (await this.text(["branch", "--show-current"])) || undefined;
    return { files, commits, branch, target: head, bases };
  }

  /** `A..B` and `A...B` are what B did since it left A. `A` alone ends at the working tree, and `A^!` is one commit. */
  async range(range: string): Promise<Change> {
    if (range.endsWith("^!")) return this.commit(range.slice(0, -2));
    const [, from = range, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
    if (range.trim() === "") throw new InputError("--diff needs a revision or a range, such as main...HEAD.");
    const [target, end] = [await this.need(from || "HEAD"), await this.need(to || "HEAD")];
    const common = await this.ask(["merge-base", "--all", target, end]);
    if (common === undefined)
      throw await this.missing(`${from || "HEAD"} and ${to || "HEAD"} have no commit in common here.`);
    const bases = common.split("\n");
    const tip = to === undefined ? undefined : end;
    const files = await this.files(bases, (base) => (tip ? ["diff-tree", base, tip] : ["diff-index", base]));
    return { files, commits: await this.commits(end, [target]), target, bases, tip };
  }

  /** A file's bytes in a commit, by its path from the top. */
  async fileAt(commit: string, path: string): Promise<Buffer | undefined> {
    const answer = await this.run(["cat-file", "--batch", "--follow-symlinks"], `${commit}:${path}\n`);
    const start = answer.indexOf("\n") + 1;
    return /^[0-9a-f]+ blob /.test(answer.toString("latin1", 0, start)) ? answer.subarray(start, -1) : undefined;
  }

  private async commit(revision: string): Promise<Change> {
    const tip = await this.need(revision);
    // Anywhere but in the object itself, a shallow clone's oldest commit looks like a first commit.
    const [header = ""] = (await this.text(["cat-file", "commit", tip])).split("\n\n", 1);
    const bases = header.match(/(?<=^parent )\w+$/gm) ?? [];
    for (const base of bases)
      if (!(await this.find(base))) throw await this.missing(`The parent of ${revision} is not here.`);
    const files = await this.files(bases, (base) => ["diff-tree", base, tip]);
    return { files, commits: await this.commits(tip, bases), target: bases[0], bases, tip };
  }

  /** A merge answers only for what differs from every side. */
  private async files(bases: readonly string[], compare: (base: string) => string[]): Promise<FileChange[]> {
    const [first = await this.text(["hash-object", "-t", "tree", "--stdin"]), ...others] = bases;
    let files = await this.diff(compare(first));
    for (const base of others) {
      const side = new Map((await this.diff(compare(base))).map(({ path, added }) => [path, added]));
      files = files
        .filter(({ path }) => side.has(path))
        .map((file) => ({ ...file, added: new Map([...file.added].filter(([at]) => side.get(file.path)?.has(at))) }));
    }
    return files;
  }

  private async diff([command = "", ...sides]: readonly string[]): Promise<FileChange[]> {
    const read = async (magic: string, ...flags: string[]): Promise<FileChange[]> => {
      const paths = `:(literal${magic})${this.checkout.prefix}`;
      return filesInDiff((await this.run([command, ...PLAIN_DIFF, ...flags, ...sides, "--", paths])).toString());
    };
    const files = await read("");
    if (!files.some(({ isBinary }) => isBinary)) return files;
    // With "-diff" in .gitattributes, as lock files often have, git calls a text file binary.
    const marked = new Map((await read(",attr:-diff", "--text")).map((file) => [file.path, file]));
    return files.map((file) => (file.isBinary && marked.get(file.path)) || file);
  }

  private async commits(tip: string, excluded: readonly string[]): Promise<Commit[]> {
    const { prefix } = this.checkout;
    const range = [tip, ...excluded.map((commit) => `^${commit}`), "--"];
    const inFolder = prefix ? [`:(literal)${prefix}`] : [];
    const own = new Set(
      (await this.text(["rev-list", "--no-merges", "--full-history", ...range, ...inFolder])).split("\n"),
    );
    const log = await this.text(["log", ...PLAIN_LOG, "-z", "--reverse", "--format=%H%n%B", ...range]);
    return log
      .split("\0")
      .filter(Boolean)
      .map((entry) => {
        const [hash = "", ...lines] = entry.split("\n");
        return { hash, message: lines.join("\n"), isOwn: own.has(hash) };
      });
  }

  /** Git drops comments only from a message that went through an editor, and tells a hook when none did. */
  private cleaned(draft: string): Promise<string> {
    const comments = this.options.env.GIT_EDITOR === ":" ? [] : ["--strip-comments"];
    return this.text(["stripspace", ...comments], draft.replace(SCISSORS, ""));
  }

  private async find(revision: string): Promise<string | undefined> {
    // Git would take these for an option and for an exclusion.
    return /^[-^]/.test(revision) ? undefined : this.ask(["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]);
  }

  private async need(revision: string): Promise<string> {
    const commit = await this.find(revision);
    if (commit !== undefined) return commit;
    throw await this.missing(`"${revision}" is not a commit in this repository.`);
  }

  private async missing(problem: string): Promise<InputError> {
    const isShallow = (await this.text(["rev-parse", "--is-shallow-repository"])) === "true";
    return new InputError(isShallow ? `${problem} ${FETCH_MORE}` : problem);
  }

  /** Undefined if git says no. */
  private ask(args: readonly string[]): Promise<string | undefined> {
    return this.text(args).catch((error: unknown) => {
      if (error instanceof GitError && typeof error.code === "number") return undefined;
      throw error;
    });
  }

  private async text(args: readonly string[], input?: string): Promise<string> {
    return (await this.run(args, input)).toString().trimEnd();
  }

  private run(args: readonly string[], input?: string): Promise<Buffer> {
    return runGit(this.checkout.top, args, { ...this.options, input }).catch((error: unknown) => {
      if (this.options.signal.aborted) throw new InterruptedError();
      if (error instanceof GitError && error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
        throw new InputError("This change is too large to read at once. Check it in smaller ranges.");
      throw error;
    });
  }
}
