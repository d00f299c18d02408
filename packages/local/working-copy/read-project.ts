import { z } from "zod";
import { isPrivate } from "#core/formats";
import type { Project } from "#core/teams";
import { parseJson } from "#core/text";
import { isOwnPath } from "../git/project-git.js";
import { checkoutOf, gitForReading } from "../git/run-git.js";
import { PATH_ROLES } from "./path-roles.js";

const MANIFESTS_READ = 3;
const Package = z.object({ scripts: z.record(z.string(), z.string()).default({}) });
/** Badges and logos, which fill the top of many a README. */
const DECORATION = /^[ \t]*(?:\[?!\[|<(?!\/?private\b)).*\n/gim;

/** Undefined outside git. Texts come from git's index, so no link is followed and no ignored file is opened. */
export async function readProject(root: string): Promise<Project | undefined> {
  const git = gitForReading();
  if ((await checkoutOf(git, root)) === undefined) return undefined;
  const list = async (...options: string[]): Promise<string[]> =>
    (await git(root, ["ls-files", "-z", ...options])).split("\0").filter((path) => path !== "");
  const gone = new Set([...(await list("--deleted")), ...(await list("--cached", "--ignored", "--exclude-standard"))]);
  const paths = [...new Set(await list())].filter(
    (path) => !gone.has(path) && !isPrivate(path) && !isOwnPath(path) && !PATH_ROLES.vendored.test(path),
  );
  const atTop = (role: RegExp, most: number): string[] =>
    paths.filter((path) => !path.includes("/") && role.test(path)).slice(0, most);
  const openings = [];
  for (const path of [...atTop(PATH_ROLES.readme, 1), ...atTop(PATH_ROLES.manifest, MANIFESTS_READ)]) {
    // The index has no one text for a file that is in conflict.
    const text = await git(root, ["cat-file", "blob", `:./${path}`]).catch(() => "");
    openings.push({ path, text: PATH_ROLES.readme.test(path) ? text.replace(DECORATION, "").trim() : scriptsIn(text) });
  }
  return { paths, openings };
}

/** A manifest that isn't JSON is given as it is. */
function scriptsIn(manifest: string): string {
  const { data } = Package.safeParse(parseJson(manifest));
  return data ? JSON.stringify(data) : manifest;
}
