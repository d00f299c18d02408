import { Slice } from "#core/llm";
import { checksIn } from "#core/memory";
import {
  corrections,
  describeProofs,
  getSkillState,
  type Proof,
  proposals,
  rules,
  type Stage,
  type Trial,
} from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, conclude, type Step } from "#core/trials";
import { makeCandidate, withRules } from "#core/trials/editing";
import { proveByReplay, subjectOf } from "#core/trials/replay";
import { FALSE_PROMOTION_RATE, openSetup, type TestSetup } from "#core/trials/sandbox";
import { pruneStanding } from "./prune-standing.js";
import { replayStanding } from "./replay-standing.js";

/** Tests one rule at each call, on the moments where its check failed. What replay leaves open goes on to full runs. */
export const replay: Step = async (team, row) => {
  const trial = row.value;
  if (trial.kind === "instructions") return (trial.prunes ? pruneStanding : replayStanding)(team, row);
  const setup = await openSetup(team, trial);
  const [id, ...toProve] = trial.toProve;
  if (id === undefined) return afterReplay(team, row, setup);

  const { workspace, skill, file } = setup;
  const rule = await rules.find(team.records, id);
  const others = await checksIn(team, workspace, skill);
  const known = trial.proofs.filter((each) => each.rule !== id);
  if (rule === undefined) return advance(team, row, "replay", { toProve, proofs: known });
  const subject = await subjectOf(team, rule, others, await proposals.values(team.records));
  // Each rule is added to those that are proved, so that of two which do the same only one is.
  const proved = rulesFound({ ...trial, proofs: known.filter((each) => !toProve.includes(each.rule)) }, "better");
  const textWith = await withRules(team, trial.skill, file.text);
  const proof = await proveByReplay(
    { team, settings: workspace.settings, budget: trial.sweep, slice: new Slice(team), task: `${skill.name}: replay` },
    { workspace, skill, subject, others },
    { current: () => textWith(proved), candidate: () => textWith([...proved, rule]) },
    trial.proofs.find((each) => each.rule === id),
  );
  return advance(team, row, "replay", { toProve, proofs: [...known, proof] });
};

function rulesFound({ rules: all, proofs }: Trial, finding: Proof["finding"]): Trial["rules"] {
  return all.filter(({ id }) => proofs.some((each) => each.rule === id && each.finding === finding));
}

async function afterReplay(team: Team, row: Row<Trial>, setup: TestSetup): Promise<Stage> {
  const trial = row.value;
  const [proved, harmful, unproved] = [
    rulesFound(trial, "better"),
    rulesFound(trial, "worse"),
    rulesFound(trial, "indecisive"),
  ];
  const decided = [proved, harmful].find(({ length }) => length > 0);
  // A rule that has had its chance doesn't ride along with those that are still to be tried.
  if (decided === undefined && unproved.length < trial.rules.length)
    return advance(team, row, "propose", { unproven: [...trial.unproven, ...unproved.map(({ id }) => id)] });

  const tried = decided ?? unproved;
  const proofs = trial.proofs.filter(({ rule }) => tried.some(({ id }) => id === rule));
  const later = trial.rules.filter((rule) => !tried.includes(rule));
  const { state } = await getSkillState(team.records, trial.skill);
  const text = (await withRules(team, trial.skill, setup.file.text))(tried);
  const candidate = await makeCandidate(team, setup, state, text, {
    origin: "rules",
    diagnosis: "The skill doesn't say what its checks demand.",
    rules: tried.map(({ id }) => id),
    cases: [],
    alpha: FALSE_PROMOTION_RATE,
  });
  const decisions = proofs.flatMap(({ decision }) => decision ?? []);
  const waiting = later.length > 0 ? ` The next sweep takes up ${plural(later.length, "more rule")}.` : "";
  const decision = decisions[0] && {
    ...decisions[0],
    assertions: decisions.flatMap(({ assertions }) => assertions),
    reason: describeProofs(proofs) + waiting,
  };
  const value: Trial = {
    ...trial,
    rules: tried,
    evidence: await evidenceLeft(team, trial, later),
    candidates: [{ ...candidate, decision: decision ?? null }],
  };
  return conclude(team, { ...row, value }, setup);
}

/** The corrections behind the rules that must wait stay open. */
export async function evidenceLeft({ records }: Team, { evidence }: Trial, later: Trial["rules"]): Promise<string[]> {
  const theirs = (await corrections.findMany(records, evidence)).filter(({ consolidated }) =>
    later.some(({ id }) => consolidated?.rules.includes(id)),
  );
  return evidence.filter((id) => !theirs.some((each) => each.id === id));
}
