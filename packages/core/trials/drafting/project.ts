import { posix } from "node:path";
import { excerpt } from "#core/llm";
import type { Project, Team } from "#core/teams";
import { redact } from "#core/text";
import { type TestSetup, withoutAnswers } from "#core/trials/sandbox";

const SHOWN = { paths: 300, characters: 12_000 };
/** How many turns a hidden file or folder waits. Those mostly hold tools' settings and notes, not the work. */
const HIDDEN_TURNS = 4;
const URL = /\b[a-z]{2,10}:\/\/\S+/gi;
/** A folder may have its name in brackets, as routes do. */
const WORD = /(?:[\p{L}\d_.~@/-]|(?<=\/)[[(][\w.-]+[\])])+/gu;

/** The project that a skill's cases are run in. A model without tools has none: its cases must hold all that it needs. */
export async function projectOf(team: Team, { sandbox, workspace }: TestSetup): Promise<Project | undefined> {
  const project = sandbox.model.hasTools ? await team.readProject?.() : undefined;
  const hidden = withoutAnswers(workspace);
  const paths = project?.paths.filter((path) => !hidden.has(path)) ?? [];
  return project && paths.length > 0 ? { ...project, paths } : undefined;
}

/** What a model is shown. Folders take turns, from the top down, so that a large one crowds no other out. */
export function pictureOf({ paths, openings }: Project): object {
  const counts = new Map<string, number>();
  const ranked = paths.map((path) => {
    const [folder, depth] = [posix.dirname(path), path.split("/").length];
    const place = counts.get(folder) ?? 0;
    counts.set(folder, place + 1);
    return { path, rank: place + depth + (/(?:^|\/)\./.test(path) ? HIDDEN_TURNS : 0) };
  });
  let characters = 0;
  const shown = ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, SHOWN.paths)
    .filter(({ path }) => {
      characters += path.length;
      return characters <= SHOWN.characters;
    });
  return {
    openings: Object.fromEntries(openings.map(({ path, text }) => [path, excerpt(text)])),
    fileCount: paths.length,
    files: shown.map(({ path }) => redact(path)).sort(),
  };
}

/**
 * Finds the files and folders that a text names and the project lacks. A word is taken for a path if it starts with
 * one of the project's top folders, or ends as one of its files does. It may leave out the folders above it.
 */
export function missingPathsIn({ paths }: Project): (text: string) => string[] {
  const tops = new Set(paths.flatMap((path) => (path.includes("/") ? path.split("/", 1) : [])));
  const endings = new Set(paths.map((path) => posix.extname(path)).filter((ending) => /^\.[a-z]/i.test(ending)));
  const listing = paths.map((path) => `/${path}/`).join("\n");
  const isPath = (word: string): boolean =>
    endings.has(posix.extname(word)) || (word.includes("/") && tops.has(word.split("/", 1).join()));
  return (text) =>
    (text.replace(URL, " ").match(WORD) ?? [])
      .map((word) => word.replace(/^@?(?:\.\/)?/, "").replace(/(?<!\.)\.+$/, ""))
      .filter((word) => isPath(word) && !listing.includes(`/${word.replace(/\/$/, "")}/`));
}
