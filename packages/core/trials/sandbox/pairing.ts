import { z } from "zod";
import { AssertionResult, addResults, passRate, type Tally, tallyOf } from "#core/checks";
import type { Case } from "#core/formats";
import type { Agreement } from "#core/records";
import { redact, shorten } from "#core/text";
import type { Examiner, Marked } from "./examiner.js";
import type { PairedCase } from "./gate.js";

export interface Pairing {
  cases: PairedCase[];
  marked: Record<"current" | "candidate", Marked[]>;
  examples: Example[];
  /** How many cases have an assertion that counts. */
  countable: number;
  unscored: { cases: number; onEditAlone: number; onCurrentAlone: number };
}

/** Pairs the scores of two versions' cached replies. A case counts only when both have a result for it. */
export async function pair(
  examiner: Examiner,
  exam: { current: string; candidate: string; cases: readonly Case[]; samples: number },
  agreements: readonly Agreement[],
): Promise<Pairing> {
  const { cases, marked, examples, unscored }: Omit<Pairing, "countable"> = {
    cases: [],
    examples: [],
    marked: { current: [], candidate: [] },
    unscored: { cases: 0, onEditAlone: 0, onCurrentAlone: 0 },
  };
  let countable = 0;
  for (const each of exam.cases) {
    const [before, after] = [
      await examiner.marks(exam.current, each, exam.samples, agreements),
      await examiner.marks(exam.candidate, each, exam.samples, agreements),
    ];
    marked.current.push(...before);
    marked.candidate.push(...after);
    examples.push(...exampleOf(each.prompt, before, after));
    const paired = { current: tally(before, false), candidate: tally(after, false) };
    const { size } = examiner.countedOn(each, agreements);
    countable += Number(size > 0);
    // An assertion that couldn't be decided might be the one that got worse.
    const [hasCurrent, hasEdit] = [paired.current.length === size, paired.candidate.length === size];
    if (hasCurrent && hasEdit) cases.push(...(size > 0 ? [{ ...paired, ownGains: ownGains(before, after) }] : []));
    else unscored.cases++;
    if (hasCurrent !== hasEdit) unscored[hasCurrent ? "onEditAlone" : "onCurrentAlone"]++;
  }
  return { cases, marked, examples, countable, unscored };
}

export function tally(marks: readonly Marked[], withAdvisory = true): Tally[] {
  return addResults(
    [],
    marks.flatMap(({ results }) => results.filter(({ advisory }) => withAdvisory || !advisory)),
  );
}

function ownGains(before: readonly Marked[], after: readonly Marked[]): [string, number][] {
  const byName = (marks: readonly Marked[]): Tally[] =>
    addResults(
      [],
      marks.flatMap(({ results }) =>
        results.flatMap(({ names, result, advisory }) => (advisory ? [] : names.map((id) => ({ id, result })))),
      ),
    );
  const was = byName(before);
  return byName(after).map((now) => [now.id, passRate(now) - passRate(tallyOf(was, now.id)) || 0]);
}

const MOST_EXAMPLES = 12;
const LONGEST_TEXT = 6000;

const Side = z.object({ reply: z.string(), results: z.array(AssertionResult.pick({ id: true, result: true })) });

/** One case's first reply from each version, for a person to compare. */
export const Example = z.object({ prompt: z.string(), before: Side, after: Side });
export type Example = z.infer<typeof Example>;
export const Examples = z.array(Example);

export function exampleOf(prompt: string, [before]: readonly Marked[], [after]: readonly Marked[]): Example[] {
  const side = ({ reply, results }: Marked): z.infer<typeof Side> =>
    Side.parse({ reply: shorten(reply, LONGEST_TEXT), results });
  return before && after
    ? [{ prompt: shorten(redact(prompt), LONGEST_TEXT), before: side(before), after: side(after) }]
    : [];
}

/** Any that got worse come first, so that a cut hides none of them; then those that gained most. */
export function mostTelling(examples: readonly Example[]): Example[] {
  const changes = ({ before, after }: Example, from: string, to: string): number =>
    after.results.filter(({ result }, index) => result === to && before.results[index]?.result === from).length;
  return examples
    .toSorted(
      (a, b) =>
        changes(b, "pass", "fail") - changes(a, "pass", "fail") ||
        changes(b, "fail", "pass") - changes(a, "fail", "pass"),
    )
    .slice(0, MOST_EXAMPLES);
}
