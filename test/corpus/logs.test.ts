import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readErrorsLog, writeLearnings } from "#core/formats";
import { inspect } from "#core/jobs/report";
import { corpusFiles } from "../support/corpus.js";
import { ERRORS, RULE, SCOUT, SKILL, SKILL_TEXT, workspace } from "../support/workspace.js";

const logs = ["errors", "learnings", "activity", "journal"].flatMap((kind) =>
  corpusFiles(kind).map((file) => ({ ...file, kind })),
);

const WARNINGS = {
  "errors/gse/ERRORS.md": [/^line 131: this entry was not read/],
  "activity/f1predictor/archivist.md": [/^line 28: .* is not one clear day/],
};

/** Model-labelled: how many of a log's entries have a day, and how many are incidents. */
const ERROR_LOGS = {
  "quota-pet": { dated: 4, incidents: 4 },
  gse: { dated: 53, incidents: 52 },
  marvin: { dated: 5, incidents: 5 },
  "big-calendar": { dated: 0, incidents: 0 },
  "ember-trove": { dated: 9, incidents: 14 },
  "oni-mods": { dated: 11, incidents: 11 },
  kinema: { dated: 0, incidents: 0 },
  "agent-taskboard": { dated: 0, incidents: 0 },
  perplbot: { dated: 3, incidents: 0 },
  "memory-hub": { dated: 0, incidents: 0 },
};

test.each(logs)("$name has $entries entries, however it is saved", async ({ name, path, kind, entries }) => {
  const read = await workspace({}).json("inspect", path);
  expect([read.kind, read.entries.length]).toEqual([kind, entries]);
  expect(read.warnings).toEqual((WARNINGS[name] ?? []).map((warning) => expect.stringMatching(warning)));
  const fromWindows = `\ufeff${readFileSync(path, "utf8").replace(/\r?\n/g, "\r\n")}`;
  expect(inspect(path, Buffer.from(fromWindows, "utf16le"))).toEqual(read);
});

test.each(corpusFiles("skill"))("$name is one skill", ({ path }) => {
  expect(inspect(path, readFileSync(path))).toMatchObject({ kind: "skill", entries: [{}] });
});

test.each(corpusFiles("errors"))(
  "$name has its dates, fixes and incidents, and no agent or skill",
  ({ name, path }) => {
    const { entries } = readErrorsLog(readFileSync(path, "utf8"));
    expect({
      dated: entries.filter(({ date }) => date).length,
      incidents: entries.filter(({ incident }) => incident).length,
    }).toEqual(ERROR_LOGS[name.split("/")[1]]);
    expect(entries.filter(({ fix, agent, skill }) => !fix || agent || skill)).toEqual([]);
  },
);

test.each(corpusFiles("errors"))("a correction added to $name changes no byte and no entry", async ({ path }) => {
  const log = readFileSync(path, "utf8");
  const ws = workspace({ [SKILL]: SKILL_TEXT, [ERRORS]: log });
  await ws.correct("A bare figure.", RULE);
  expect(ws.read(ERRORS).startsWith(log)).toBe(true);
  expect(readErrorsLog(ws.read(ERRORS)).entries).toMatchObject([
    ...readErrorsLog(log).entries,
    { skill: SCOUT, error: "A bare figure.", fix: RULE, incident: false },
  ]);
});

test.each(corpusFiles("learnings"))("a rule added to $name changes no byte and no entry", ({ path }) => {
  const file = readFileSync(path, "utf8");
  const written = writeLearnings(file, new Map([["r-1", { text: RULE, skills: [], marker: { id: "r-1" } }]]), true);
  expect(written.startsWith(file)).toBe(true);
  expect(inspect(path, Buffer.from(written)).entries).toMatchObject([
    ...inspect(path, Buffer.from(file)).entries,
    { id: "r-1", text: RULE },
  ]);
});
