import { isoTime, lines, PROJECT_PATHSPECS, type ProjectGit } from "../git/project-git.js";

const TRUNK = /^(?:HEAD|main|master|trunk|develop)$/;
const RELEASE = /(?:^|[/@_-])v?\d+\.\d+|^v\d+$|^release/i;

interface Ref {
  time: string;
  name: string;
}

/** The branches whose last commit was work on the project, and the repository's release tags, from a time to now. */
export async function refsSince(git: ProjectGit, since: string): Promise<{ branches: Ref[]; releases: Ref[] }> {
  const format = "--format=%(creatordate:unix) %(objectname) %(refname)";
  const listed = await git.run(["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"]);
  const refs = lines(listed).flatMap((line) => {
    const [, seconds, id = "", place, name = ""] =
      /^(\d{1,11}) (\w+) refs\/(heads|tags|remotes\/[^/]+)\/(.+)$/.exec(line) ?? [];
    if (seconds === undefined) return [];
    const time = isoTime(seconds);
    return time > since && time <= git.now ? [{ time, id, name, isTag: place === "tags" }] : [];
  });
  const branches = refs.filter(({ isTag, name }) => !isTag && !TRUNK.test(name));
  const tips = [...branches.map(({ id }) => id), ""].join("\n");
  const args = ["rev-list", "--no-walk", "--stdin", "--", ...PROJECT_PATHSPECS];
  const relevant = new Set(branches.length === 0 ? [] : lines(await git.run(args, tips)));
  // A branch and its copies on remotes are one branch.
  const byName = new Map(branches.filter(({ id }) => relevant.has(id)).map((branch) => [branch.name, branch]));
  return { branches: [...byName.values()], releases: refs.filter(({ isTag, name }) => isTag && RELEASE.test(name)) };
}
