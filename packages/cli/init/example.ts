import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { addDays, InputError, wholeDaysFrom } from "#core/base";

const PACKAGE = dirname(createRequire(import.meta.url).resolve("darwin-loop/package.json"));
const EXAMPLE = join(PACKAGE, "packages", "cli", "example");
/** The day that the example's own dates lead up to. */
const WRITTEN_FOR = "2026-03-30T00:00:00.000Z";

/** Its outputs and corrections are dated to the week before `now`, or its agents would look long idle. */
export async function copyExample(folder: string, now: string): Promise<string[]> {
  const names = await readdir(EXAMPLE);
  const clashes = names.filter((name) => existsSync(join(folder, name)));
  if (clashes.length > 0) {
    throw new InputError(
      `${folder} already has ${clashes.join(", ")}, so nothing was written. Give the example a folder of its own with --workspace.`,
    );
  }
  const days = wholeDaysFrom(WRITTEN_FOR, now);
  const moved = (day: string): string => addDays(`${day}T00:00:00.000Z`, days).slice(0, day.length);
  for (const path of await readdir(EXAMPLE, { recursive: true })) {
    if (!(await stat(join(EXAMPLE, path))).isFile()) continue;
    const target = join(folder, path.replace(/\d{4}-\d\d-\d\d/, moved));
    const text = await readFile(join(EXAMPLE, path), "utf8");
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, text.replace(/(?<=^## )\d{4}-\d\d-\d\d/gm, moved), { flag: "wx" });
  }
  return names;
}
