import { z } from "zod";
import { isAction, MAX_ERROR_SHARE, tallyOf } from "#core/checks";
import type { Agreement, Candidate } from "#core/records";
import { putDocument } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, end, finish, type Step, stop } from "#core/trials";
import {
  bestExamples,
  casesOf,
  howToGiveTools,
  openSetup,
  PairedCase,
  type Pairing,
  pair,
  type TestSetup,
  tally,
  toolNeedIn,
} from "#core/trials/sandbox";
import { readText } from "#core/workspace";
import { candidateInPlay, samplesOf, winningRules } from "./sandbox.js";

const LISTED_FILES = 20;

export const Results = z.array(PairedCase);

/** Scores the sandbox's replies, and stops a trial whose replies can decide nothing. */
export const score: Step = async (team, stored) => {
  const setup = await openSetup(team, stored.value);
  const { evaluator, sandbox, skill, workspace } = setup;
  const candidate = candidateInPlay(stored.value);
  const agreements = await evaluator.agreements();
  const evaluation = {
    candidate: await readText(team.blobs, candidate.content),
    cases: casesOf(setup, candidate.cases),
    samples: samplesOf(setup, candidate),
  };
  const pairing = await pair(evaluator, { ...evaluation, current: setup.file.text }, agreements);
  const { cases, scoredReplies, countable, unscored } = pairing;
  const noted = await withScoredReplies(team, candidate, pairing, agreements);
  const row = { ...stored, value: { ...stored.value, candidates: stored.value.candidates.with(-1, noted) } };

  const mayNeedTools =
    !sandbox.model.hasTools && setup.traces.length === 0 && !workspace.settings.withoutTools.includes(skill.name);
  const need =
    mayNeedTools && row.value.candidates.length === 1 && toolNeedIn(scoredReplies.candidate.map(({ reply }) => reply));
  if (need) {
    const reason = howToGiveTools(skill.name, need);
    return end(team, row, setup, { verdict: "not-sandboxed", reason, needsTools: true });
  }
  if (countable === 0) {
    const why = agreements.map(({ id, reason }) => `${id}: ${reason}.`).join(" ");
    const reason = `Every check is advisory, so nothing counts toward a promotion. ${why}`;
    return finish(team, row, { verdict: "indecisive", reason });
  }
  if (cases.length * 2 < countable || unscored.onEditAlone > countable * MAX_ERROR_SHARE)
    return stop(team, row, { verdict: "failed", reason: whyUnscored(setup, pairing) }, "sandbox");

  const rules = await winningRules(team, row.value);
  const overRules =
    rules === undefined ? undefined : await pair(evaluator, { ...evaluation, current: rules }, agreements);
  const scored = {
    ...noted,
    unscored,
    results: await putDocument(team.blobs, cases),
    overRules: overRules ? await putDocument(team.blobs, overRules.cases) : null,
  };
  return advance(team, row, "gate", { candidates: row.value.candidates.with(-1, scored) });
};

/** What a person is shown of a candidate's replies. */
export async function withScoredReplies(
  { blobs }: Team,
  candidate: Candidate,
  { scoredReplies, examples }: Pairing,
  agreements: readonly Agreement[],
): Promise<Candidate> {
  const judged = agreements.map((each) => ({
    ...each,
    before: tallyOf(tally(scoredReplies.current), each.id),
    after: tallyOf(tally(scoredReplies.candidate), each.id),
  }));
  const wrote = [
    ...new Set([...scoredReplies.current, ...scoredReplies.candidate].flatMap(({ files }) => files)),
  ].sort();
  return {
    ...candidate,
    judged,
    examples: await putDocument(blobs, bestExamples(examples)),
    wrote: wrote.slice(0, LISTED_FILES),
  };
}

function whyUnscored({ skill, traces, checklist }: TestSetup, { cases, scoredReplies, countable }: Pairing): string {
  const undecided = [...scoredReplies.current, ...scoredReplies.candidate]
    .flatMap(({ results }) => results)
    .find(({ result, advisory }) => result === "error" && !advisory);
  // An action's reason quotes the call, which may hold an end user's words.
  const mayQuote = traces.length > 0 && checklist.some((each) => each.id === undecided?.id && isAction(each));
  const why = mayQuote ? "its calls don't decide it" : undecided?.reason;
  const cause = undecided ? ` In ${skill.checklistPath} or its cases, ${undecided.id}: ${why}.` : "";
  return `Only ${cases.length} of ${plural(countable, "case")} could be scored on both versions.${cause}`;
}
