import { DarwinError } from "#core/base";
import { commitAndPublish } from "#core/memory";
import {
  type Candidate,
  type Decision,
  fixedIn,
  getSkillState,
  hasWinner,
  isSplit,
  moveRules,
  nextRuleAlone,
  type Stage,
  type Trial,
} from "#core/records";
import { getDocument, type Row } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, conclude, rulesBehind, type Step } from "#core/trials";
import { partsOf, protectedRules } from "#core/trials/editing";
import {
  casesOf,
  differsOnSeveral,
  endpointOf,
  judgeCandidate,
  judgeEarly,
  judgeShorter,
  openSetup,
  type PairedCase,
  type TestSetup,
  tally,
} from "#core/trials/sandbox";
import { readText } from "#core/workspace";
import { BESIDE_RULES, isAhead, pairWithoutRules } from "./after-rules.js";
import { candidateInPlay, samplesOf, winningRules } from "./sandbox.js";
import { Results } from "./score.js";

/** An interim test that doesn't decide gives the alpha that it used. */
type TestResult = Decision | { spent: number };

/** Tests the candidate, and then asks for more samples, tries a smaller edit, or concludes the trial. */
export const gate: Step = async (team, stored) => {
  const setup = await openSetup(team, stored.value);
  const candidate = candidateInPlay(stored.value);
  const decision = await testCandidate(team, stored.value, setup, candidate);
  if ("spent" in decision) {
    const endpoint = await endpointForLastLook(team, stored.value, setup, candidate);
    return advance(team, stored, "sandbox", {
      candidates: stored.value.candidates.with(-1, { ...candidate, spentEarly: decision.spent, endpoint }),
    });
  }
  if (decision.finding === "better" && (await hasParts(team, stored.value, setup, candidate)))
    return advance(team, stored, "propose", {
      candidates: stored.value.candidates.with(-1, { ...candidate, wonAsWhole: decision }),
    });
  return afterDecision(team, stored, setup, candidate, decision);
};

/**
 * The editor is asked for the endpoint of rules that have none only now, when its answer could matter. That is as sound
 * as asking first: it sees no reply, and each look has its own share of the false promotion rate.
 */
async function endpointForLastLook(
  team: Team,
  trial: Trial,
  setup: TestSetup,
  { origin, endpoint = [], rules, results }: Candidate,
): Promise<string[]> {
  if (origin !== "rules" || endpoint.length > 0 || results === null) return endpoint;
  if (!differsOnSeveral(await getDocument(team.blobs, Results, results))) return endpoint;
  return endpointOf(
    team,
    setup,
    trial.rules.filter(({ id }) => rules.includes(id)),
    trial.sweep,
  );
}

async function hasParts(
  team: Team,
  trial: Trial,
  { file }: TestSetup,
  { origin, rules, content }: Candidate,
): Promise<boolean> {
  if (origin !== "editor") return origin === "rules" && rules.length > 1;
  const base = (await winningRules(team, trial)) ?? file.text;
  return partsOf(base, await readText(team.blobs, content), trial.rules).length > 1;
}

/** Stores the decision on the candidate in play, and goes on to the next candidate or to the verdict. */
export async function afterDecision(
  team: Team,
  stored: Row<Trial>,
  setup: TestSetup,
  candidate: Candidate,
  decision: Decision,
): Promise<Stage> {
  const risks = [
    ...candidate.risks,
    ...unscoredRisks(candidate),
    ...(await undoesRefusal(team, stored.value, candidate, decision)),
  ];
  const decided = { ...candidate, decision, risks };
  const trial = { ...stored.value, candidates: stored.value.candidates.with(-1, decided) };
  const row = { ...stored, value: trial };

  if (isSplit(trial) && candidate.rules.length === 1 && decision.finding === "worse" && !setup.sandbox.model.standIn) {
    // However the others fare, no agent should go on reading a rule that does harm by itself.
    const harmful = candidate.rules.filter((id) => !protectedRules(trial).includes(id));
    await commitAndPublish(team, async () => ({
      records: await moveRules(team.records, harmful, trial.skill, "withdrawn"),
    }));
  }
  const isEditorsTurn =
    trial.kind === "edit" &&
    trial.candidates.length === 1 &&
    candidate.origin === "rules" &&
    (!hasWinner(trial) || (await leavesRoom(team, setup, candidate)));
  return nextRuleAlone(trial) || isEditorsTurn ? advance(team, row, "propose") : conclude(team, row, setup);
}

async function testCandidate(team: Team, trial: Trial, setup: TestSetup, candidate: Candidate): Promise<TestResult> {
  const [{ blobs }, { samples }] = [team, setup.sandbox];
  if (candidate.results === null) throw new DarwinError(`Trial ${trial.id} reached the gate unscored.`);
  const results = await getDocument(blobs, Results, candidate.results);
  if (trial.kind === "shortening") {
    const decision = judgeShorter(results, candidate.unscored?.cases ?? 0);
    return decision.finding === "better" && candidate.spentEarly === null && samples > 1 ? { spent: 0 } : decision;
  }
  if (candidate.overRules === null) return decide(candidate, results, samples);

  // The rules have won already, so what the editor added must earn its own place.
  const { alpha, endpoint } = candidate;
  const [overRules, level] = [await getDocument(blobs, Results, candidate.overRules), alpha * BESIDE_RULES];
  const gain = decide({ ...candidate, alpha: level }, overRules, samples);
  if ("spent" in gain) return gain;
  const whole = judgeCandidate(results, alpha, 0, endpoint);
  if (gain.finding === "better") return { ...whole, reason: `${whole.reason} Against the rule alone: ${gain.reason}` };

  const rules = await winningRules(team, trial);
  if (rules === undefined || whole.finding !== "better" || !isAhead(overRules, endpoint)) return gain;
  const added = await pairWithoutRules(setup, trial, rules, await readText(blobs, candidate.content));
  const alone = judgeCandidate(added, alpha, 0, endpoint);
  const ahead = `Against the rule alone: ${gain.before}% → ${gain.after}%. The addition by itself: ${alone.reason}`;
  return alone.finding === "better" ? { ...whole, reason: `${whole.reason} ${ahead}` } : gain;
}

function decide(
  { alpha, spentEarly, unscored, endpoint }: Candidate,
  results: readonly PairedCase[],
  samples: number,
): TestResult {
  const missing = unscored?.cases ?? 0;
  // Don't decide early while cases are unscored: more samples may score them.
  if (spentEarly === null && samples > 1) return missing > 0 ? { spent: 0 } : judgeEarly(results, alpha, endpoint);
  const decision = judgeCandidate(results, alpha, spentEarly ?? 0, endpoint);
  return missing === 0
    ? decision
    : { ...decision, reason: `${decision.reason} ${plural(missing, "more case")} could not be scored.` };
}

/** One case that only the edit has no result for may be a passing fault. More may be harm that the gate can't see. */
function unscoredRisks({
  unscored: { onEditAlone, onCurrentAlone } = { cases: 0, onEditAlone: 0, onCurrentAlone: 0 },
}: Candidate): string[] {
  return onEditAlone > Math.max(1, onCurrentAlone)
    ? [`gave only errors on ${onEditAlone} cases where the current skill gave none`]
    : [];
}

/** The checks go on failing after a person's "no" or a pulled canary, and would bring the same edit back in other words. */
async function undoesRefusal(
  { records }: Team,
  trial: Trial,
  candidate: Candidate,
  decision: Decision,
): Promise<string[]> {
  const behind = rulesBehind(trial, candidate);
  if (trial.rules.some(({ id, source }) => source === "person" && behind.includes(id))) return [];
  const { refusedFixes } = (await getSkillState(records, trial.skill)).state;
  const again = fixedIn({ decision }).filter((id) => refusedFixes.includes(id));
  return again.length > 0 ? [`mends ${again.join(", ")}, like an edit that was turned down or pulled`] : [];
}

/** Whether a winner mostly fails an assertion on some held-out case, where a further edit could beat it. */
async function leavesRoom(team: Team, setup: TestSetup, winner: Candidate): Promise<boolean> {
  const { evaluator, skill } = setup;
  const { state } = await getSkillState(team.records, skill.name);
  const [text, agreements] = [await readText(team.blobs, winner.content), await evaluator.agreements()];
  const scores = await Promise.all(
    casesOf(setup, state.split.heldOut).map((each) =>
      evaluator.scores(text, each, samplesOf(setup, winner), agreements),
    ),
  );
  return scores.some((replies) => tally(replies, false).some(({ passed, total }) => passed * 2 < total));
}
