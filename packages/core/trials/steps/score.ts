import { z } from "zod";
import { MAX_ERROR_SHARE, tallyOf } from "#core/checks";
import type { Agreement, Candidate } from "#core/records";
import { putDocument } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, finish, type Step, stop } from "#core/trials";
import {
  type Bench,
  casesOf,
  howToGiveTools,
  mostTelling,
  openBench,
  PairedCase,
  type Pairing,
  pair,
  tally,
  toolNeedIn,
} from "#core/trials/sandbox";
import { readText } from "#core/workspace";
import { candidateInPlay, samplesOf, winningRules } from "./sandbox.js";

const LISTED_FILES = 20;

export const Results = z.array(PairedCase);

/** Scores the sandbox's replies, and stops a trial whose replies can decide nothing. */
export const score: Step = async (team, stored) => {
  const bench = await openBench(team, stored.value);
  const { examiner, sandbox, skill, workspace } = bench;
  const candidate = candidateInPlay(stored.value);
  const agreements = await examiner.agreements();
  const exam = {
    candidate: await readText(team.blobs, candidate.content),
    cases: casesOf(bench, candidate.cases),
    samples: samplesOf(bench, candidate),
  };
  const pairing = await pair(examiner, { ...exam, current: bench.file.text }, agreements);
  const { cases, marked, countable, unscored } = pairing;
  const noted = await withMarks(team, candidate, pairing, agreements);
  const row = { ...stored, value: { ...stored.value, candidates: stored.value.candidates.with(-1, noted) } };

  const mayNeedTools = !sandbox.model.hasTools && !workspace.settings.withoutTools.includes(skill.name);
  const need =
    mayNeedTools && row.value.candidates.length === 1 && toolNeedIn(marked.candidate.map(({ reply }) => reply));
  if (need) return finish(team, row, { verdict: "not-sandboxed", reason: howToGiveTools(skill.name, need) });
  if (countable === 0) {
    const why = agreements.map(({ id, reason }) => `${id}: ${reason}.`).join(" ");
    const reason = `Every assertion is advisory, so nothing counts toward a promotion. ${why}`;
    return finish(team, row, { verdict: "indecisive", reason });
  }
  if (cases.length * 2 < countable || unscored.onEditAlone > countable * MAX_ERROR_SHARE)
    return stop(team, row, { verdict: "failed", reason: whyUnscored(bench, pairing) }, "sandbox");

  const rules = await winningRules(team, row.value);
  const overRules = rules === undefined ? undefined : await pair(examiner, { ...exam, current: rules }, agreements);
  const scored = {
    ...noted,
    unscored,
    results: await putDocument(team.blobs, cases),
    overRules: overRules ? await putDocument(team.blobs, overRules.cases) : null,
  };
  return advance(team, row, "gate", { candidates: row.value.candidates.with(-1, scored) });
};

/** What a person is shown of a candidate's replies. */
export async function withMarks(
  { blobs }: Team,
  candidate: Candidate,
  { marked, examples }: Pairing,
  agreements: readonly Agreement[],
): Promise<Candidate> {
  const judged = agreements.map((each) => ({
    ...each,
    before: tallyOf(tally(marked.current), each.id),
    after: tallyOf(tally(marked.candidate), each.id),
  }));
  const wrote = [...new Set([...marked.current, ...marked.candidate].flatMap(({ files }) => files))].sort();
  return {
    ...candidate,
    judged,
    examples: await putDocument(blobs, mostTelling(examples)),
    wrote: wrote.slice(0, LISTED_FILES),
  };
}

function whyUnscored({ skill }: Bench, { cases, marked, countable }: Pairing): string {
  const undecided = [...marked.current, ...marked.candidate]
    .flatMap(({ results }) => results)
    .find(({ result, advisory }) => result === "error" && !advisory);
  const cause = undecided ? ` In ${skill.checklistPath} or its cases, ${undecided.id}: ${undecided.reason}.` : "";
  return `Only ${cases.length} of ${plural(countable, "case")} could be scored on both versions.${cause}`;
}
