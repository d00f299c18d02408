import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scrub } from "#core/text";
import { toKeep } from "#core/traces";
import { readTrace } from "#core/traces/readers";
import { readTranscriptFile } from "#local/transcripts/index";
import { corpusTranscripts } from "../support/corpus.js";

const transcripts = corpusTranscripts();
const ofType = ({ steps }, wanted) => steps.filter(({ type }) => type === wanted);

test.each(transcripts)(
  "$name has $turns turns and $calls tool calls",
  async ({ path, client, turns, calls, labels }) => {
    const { trace, warnings } = readTrace(readFileSync(path, "utf8"));
    expect([trace.client, ofType(trace, "user").length, ofType(trace, "tool").length, warnings]).toEqual([
      client,
      turns,
      calls,
      [],
    ]);
    // A label has the start of its turn.
    expect(ofType(trace, "user").map(({ text }, turn) => text.slice(0, labels[turn].text.length))).toEqual(
      labels.map(({ text }) => text),
    );

    const { trace: kept } = await readTranscriptFile(path);
    expect(kept).toEqual(toKeep(trace));
    expect(toKeep(kept)).toEqual(kept);
    expect(kept.steps.map(({ type, at }) => [type, at])).toEqual(trace.steps.map(({ type, at }) => [type, at]));
    expect(ofType(kept, "tool").map(({ command }) => command)).toEqual(
      ofType(trace, "tool").map(({ command }) => command && scrub(command)),
    );
  },
);

test.each(transcripts)("$name, cut off anywhere, gives the steps up to there", ({ path }) => {
  const text = readFileSync(path, "utf8");
  const stepsOf = (part) => readTrace(part).trace.steps.map(({ type, at, text }) => ({ type, at, text }));
  const all = stepsOf(text);
  for (let tenths = 2; tenths < 10; tenths += 1) {
    const steps = stepsOf(text.slice(0, (text.length * tenths) / 10));
    expect(steps).toEqual(all.slice(0, steps.length));
  }
});
