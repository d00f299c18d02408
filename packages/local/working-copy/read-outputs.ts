import { basename, join } from "node:path";
import { z } from "zod";
import { earlier, InputError, messageOf, sha256 } from "#core/base";
import { OUTPUTS_FOLDER } from "#core/formats";
import type { GivenOutput } from "#core/memory";
import { getDocument, pointers, putDocument } from "#core/store";
import type { Team } from "#core/teams";
import { decodeText, findDate } from "#core/text";
import type { Skill, Workspace } from "#core/workspace";
import { readSmallFile } from "../files/files.js";
import { walk } from "../files/walk.js";
import { OutputVersions } from "./output-versions.js";

const MAX_OUTPUT_BYTES = 5_000_000;
const INDEX = "outputs";

const Index = z.array(z.object({ path: z.string(), stamp: z.string(), hash: z.string() }));
const indexes = pointers("working-copy");

/** Submits the files under outputs/ that are new or changed. One that was only moved is not new. */
export async function readOutputs(
  team: Team,
  root: string,
  workspace: Workspace,
  submit: (skill: Skill, output: GivenOutput) => Promise<unknown>,
  leaveOut?: (paths: readonly string[]) => Promise<ReadonlySet<string>>,
): Promise<void> {
  const stored = await indexes.find(team.records, INDEX);
  const known = new Map(
    (stored === undefined ? [] : await getDocument(team.blobs, Index, stored)).map((entry) => [entry.path, entry]),
  );
  const found = (await walk(root, OUTPUTS_FOLDER, team.progress)).filter(({ path }) => !basename(path).startsWith("."));
  const leftOut = await leaveOut?.(found.map(({ path }) => path));
  const files = found.filter(({ path }) => !leftOut?.has(path));
  const paths = new Set(files.map(({ path }) => path));
  const moved = new Set([...known.values()].flatMap(({ path, hash }) => (paths.has(path) ? [] : [hash])));
  const originals = new Set([...known.values()].map(({ path, hash }) => `${hash} ${basename(path)}`));
  const versions = new OutputVersions(team, root);
  const index: z.infer<typeof Index> = [];
  for (const { path, stats } of files) {
    const [, folder = "", ...name] = path.split("/");
    const skill = name.length > 0 ? workspace.findSkill(folder) : undefined;
    const stamp = `${stats.size}:${stats.mtimeMs}:${skill?.name}`;
    const earlier = known.get(path);
    if (earlier?.stamp === stamp) {
      index.push(earlier);
      continue;
    }
    let hash = earlier?.hash ?? "";
    try {
      if (skill) {
        const output = await readOutput(join(root, path), path, name.join("/"), stats);
        hash = sha256(output.text);
        if (output.text.trim() !== "" && hash !== earlier?.hash && !moved.has(hash)) {
          const isCopy = originals.has(`${hash} ${basename(path)}`);
          await submit(skill, {
            ...output,
            ...(isCopy ? { version: null } : await versions.of(skill, join(root, path), output)),
          });
        }
      } else if (name.length > 0 && workspace.skills.length > 0) {
        team.progress.warn(`${OUTPUTS_FOLDER}/${folder} is not scored. ${workspace.describeUnknownSkill(folder)}`);
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      team.progress.warn(`${error.message} It is not scored.`);
    }
    index.push({ path, stamp, hash });
  }
  const updated = await putDocument(team.blobs, index);
  if (updated !== stored) await team.records.transact([indexes.overwrite(INDEX, updated)]);
}

/** An output was made when its file was written, or on the day in its name if that is earlier. */
export async function readOutput(
  absolute: string,
  shown: string,
  name: string,
  stats: { size: number; mtime: Date },
): Promise<GivenOutput> {
  if (stats.size > MAX_OUTPUT_BYTES)
    throw new InputError(`${shown}: an output may be at most ${MAX_OUTPUT_BYTES / 1e6} MB.`);
  const content = await readSmallFile(absolute).catch((error: unknown) => {
    throw new InputError(`${shown} can't be read: ${messageOf(error)}.`);
  });
  const named = findDate(name)?.day;
  const times = [stats.mtime.toISOString(), ...(named ? [`${named}T23:59:59.999Z`] : [])];
  return { name, text: decodeText(content, shown), madeAt: times.reduce(earlier) };
}
