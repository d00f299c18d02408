import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { parseJson } from "#core/text";
import { type Row, rowOf } from "#core/traces/readers";

const BYTES_READ = 1_000_000;

/** The last row of a kind near the end of a transcript, for a hook that has no time to read it all. */
export function lastRow(path: string, isWanted: (row: Row) => boolean): Row {
  const rowIn = (line: string | undefined): Row => rowOf(line && parseJson(line));
  return rowIn(
    endOf(path)
      .split("\n")
      .findLast((line) => isWanted(rowIn(line))),
  );
}

/** Empty if the file can't be read. */
function endOf(path: string): string {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const { size } = fstatSync(file);
    const bytes = Buffer.allocUnsafe(Math.min(size, BYTES_READ));
    return bytes.toString("utf8", 0, readSync(file, bytes, { position: size - bytes.length }));
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
