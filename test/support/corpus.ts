import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

const folder = resolve(process.env.DARWIN_CORPUS ?? "");
if (!existsSync(resolve(folder, "SOURCES.tsv")))
  throw new Error("Set DARWIN_CORPUS to the folder that holds SOURCES.tsv.");

const linesOf = (file) => readFileSync(resolve(folder, file), "utf8").trim().split("\n");
const rowsOf = (file) =>
  linesOf(file)
    .slice(1)
    .map((row) => row.split("\t"));

/** The corpus's files of one kind, each with its number of entries. */
export function corpusFiles(wanted) {
  return rowsOf("SOURCES.tsv").flatMap(([name, , , , , kind, entries]) =>
    kind === wanted ? { name, path: resolve(folder, name), entries: Number(entries) } : [],
  );
}

/** Its transcripts, each with its numbers of a person's turns and of tool calls, and a label for each turn. */
export function corpusTranscripts() {
  const labels = linesOf("transcripts/labels.jsonl").map((line) => JSON.parse(line));
  return rowsOf("transcripts/SOURCES.tsv").map(([name, , , , , client, , turns, calls]) => ({
    name,
    path: resolve(folder, "transcripts", name),
    client,
    turns: Number(turns),
    calls: Number(calls),
    labels: labels.filter(({ file }) => file === name),
  }));
}
