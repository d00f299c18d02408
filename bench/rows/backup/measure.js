// Runs `darwin backup` on 5,000 generated files, edits one, and runs it again. What was written is read off the disk.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { darwin, inTempFolder, writeFiles } from "../../folders.js";
import { sized } from "../../size.js";

const SKILLS = 50;
const FILES = sized(5000, 110);
const EDITED = "skills/skill-7/references/note-107.md";

/** About 2 kB, and like no other. @param {number} n */
const note = (n) =>
  Array.from({ length: 40 }, (_, line) => `Line ${line} of note ${n} says what to do next.\n`).join("");

/** @param {string} root @returns {Map<string, import("node:fs").Stats>} */
function blobsIn(root) {
  const folder = join(root, ".darwin/blobs");
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return new Map(paths.map((path) => [path, statSync(join(folder, path))]).filter(([, stats]) => stats.isFile()));
}

/** @returns {Promise<import("../../figures.js").Figure[]>} */
export function measure() {
  return inTempFolder(async (root) => {
    for (let n = 0; n < FILES; n++) {
      const name = `skill-${n % SKILLS}`;
      const head = `---\nname: ${name}\ndescription: Does task ${n}.\n---\n\n`;
      if (n < SKILLS) writeFiles(root, { [`skills/${name}/SKILL.md`]: head + note(n) });
      else writeFiles(root, { [`skills/${name}/references/note-${n}.md`]: note(n) });
    }
    const first = await darwin(root, ["backup"]);
    const before = blobsIn(root);
    const edited = `${note(107)}One more line.\n`;
    writeFiles(root, { [EDITED]: edited });
    const second = await darwin(root, ["backup"]);
    // A blob that was written over counts too.
    const written = [...blobsIn(root)].filter(([path, { mtimeMs }]) => before.get(path)?.mtimeMs !== mtimeMs);

    assert.deepEqual([first.result.files, second.result.files], [FILES, FILES]);
    const copy = await darwin(root, ["restore", second.result.id, "--to", "copy"]);
    assert.equal(copy.result.files, FILES);
    assert.equal(readFileSync(join(root, "copy", EDITED), "utf8"), edited);

    /** @param {[string, import("node:fs").Stats][]} blobs */
    const kilobytes = (blobs) => blobs.reduce((sum, [, { size }]) => sum + size, 0) / 1000;
    const work = "Backup after one edit in 5,000 files";
    const besideFirst = { work, peer: "the first backup", target: null };
    return [
      {
        work,
        unit: "blobs",
        measured: written.length,
        beside: 2,
        peer: "the file and its manifest",
        target: { atMost: 1 },
      },
      { ...besideFirst, unit: "blobs", measured: written.length, beside: before.size },
      { ...besideFirst, unit: "kB written", measured: kilobytes(written), beside: kilobytes([...before]) },
      { ...besideFirst, unit: "s", measured: second.seconds, beside: first.seconds },
    ];
  });
}
