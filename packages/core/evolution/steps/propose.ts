import { NoModelError } from "../../errors.js";
import { corrections } from "../../memory/correction.js";
import { allRules, skillSays, stateFor } from "../../memory/rule.js";
import { standingSafetyRules } from "../../memory/rule-risks.js";
import { scoreOutput } from "../../scoring/assertions.js";
import type { Row } from "../../store/table.js";
import type { Team } from "../../teams/team.js";
import { oneLine, plural } from "../../text/wording.js";
import { editRisks } from "../../workspace/risk.js";
import { type Bench, openBench, promptsOf } from "../bench.js";
import { addRules, editKeys } from "../edit.js";
import { askEditor, type Brief } from "../editor.js";
import { FALSE_PROMOTION_RATE, winsNeeded } from "../gate.js";
import { askModel } from "../model-calls.js";
import { settle } from "../settle.js";
import { getSkillState, type SkillState } from "../skill-state.js";
import { type Candidate, nextRuleAlone, type Stage, type Trial } from "../trial.js";
import { concludeWithoutWinner } from "./gate.js";
import { advance, type Step } from "./step.js";

/** What the first candidate leaves of the false promotion rate for those after it: just enough for six wins out of six. */
const SECOND_SHARE = 1 / 64;

/** First the rules as they were worded, which costs nothing; then the editor's reflection on what still fails. */
export const propose: Step = async (team, row) => {
  const bench = await openBench(team, row.value);
  const { state } = await getSkillState(team.records, row.value.skill);
  const trial = row.value;
  const alone = nextRuleAlone(trial);
  if (alone)
    return proposeRules(team, row, bench, state, [alone], SECOND_SHARE / (trial.candidates[0]?.rules.length ?? 1));
  if (trial.candidates.length > 0 || trial.rules.length === 0) return proposeEditors(team, row, bench, state);
  const fresh = trial.rules.filter(({ id }) => !trial.unproven.includes(id));
  const byPersons = (rules: Trial["rules"]): Trial["rules"] => rules.filter(({ source }) => source === "person");
  const first = [byPersons(fresh), byPersons(trial.rules), fresh].find((rules) => rules.length > 0) ?? trial.rules;
  const mayFollow = first.length > 1 || promptsOf(bench, state.split.heldOut).length >= winsNeeded(SECOND_SHARE);
  return proposeRules(team, row, bench, state, first, FALSE_PROMOTION_RATE - (mayFollow ? SECOND_SHARE : 0));
};

async function proposeRules(
  team: Team,
  row: Row<Trial>,
  bench: Bench,
  state: SkillState,
  rules: Trial["rules"],
  alpha: number,
): Promise<Stage> {
  const texts = rules.map(({ text }) => text);
  const candidate = await makeCandidate(team, bench, state, addRules(bench.file.text, texts), {
    origin: "rules",
    diagnosis: `The skill doesn't say what ${rules[0]?.source === "person" ? "the correction asks for" : "its checks demand"}.`,
    rules: rules.map(({ id }) => id),
    cases: [...bench.prompts.keys()],
    alpha,
  });
  return advance(team, row, "sandbox", { candidates: [...row.value.candidates, candidate] });
}

async function proposeEditors(team: Team, row: Row<Trial>, bench: Bench, state: SkillState): Promise<Stage> {
  const trial = row.value;
  const [first] = trial.candidates;
  const giveUp = (why: string): Promise<Stage> =>
    first ? concludeWithoutWinner(team, row, bench, why) : settle(team, row, "unchanged", why);
  const heldOut = state.split.heldOut.filter((key) => bench.prompts.has(key));
  const alpha = first ? SECOND_SHARE : FALSE_PROMOTION_RATE;
  if (bench.assertions.length === 0 || heldOut.length < winsNeeded(alpha)) {
    const needs = `An edit by the editor needs a checklist and ${plural(2 * winsNeeded(alpha) - 1, "case")}.`;
    return first ? giveUp("") : settle(team, row, "indecisive", `There is no new rule to try. ${needs}`);
  }
  const editor = team.models.choose("editor", bench.workspace.settings);
  try {
    await editor.ready();
  } catch (error) {
    if (first && error instanceof NoModelError) return giveUp("");
    throw error;
  }

  const training = promptsOf(bench, state.split.training);
  if (!(await bench.sandbox.run(`${trial.skill}: finding failures`, [bench.file.text], training))) return "propose";
  const failures = await failuresOn(bench, training);
  if (failures.length === 0)
    return giveUp(first ? "" : "No training case shows the mistake. Add cases that provoke it.");
  const rows = await Promise.all(trial.evidence.map((id) => corrections.get(team.records, id)));
  const brief = {
    skill: bench.file.text,
    corrections: rows.flatMap((each) => each?.value ?? []),
    failures,
    alreadyTried: trial.rules.filter(({ id }) => first?.rules.includes(id)).map(({ text }) => text),
  };
  team.progress.update(`${trial.skill}: asking the editor`, 0, 1);
  const answer = await askEditor(brief, (system, user) =>
    askModel(team, trial.sweep, editor, {
      system,
      user,
      maxTokens: bench.workspace.settings.maxTokens,
    }),
  );
  team.progress.update(`${trial.skill}: asking the editor`, 1, 1);
  if ("fault" in answer) {
    // The evidence stays open, for another editor or another correction to take up.
    const reason = `The editor gave no usable edit: ${answer.fault}.`;
    return first ? giveUp(reason) : settle(team, row, "indecisive", reason);
  }
  const objection = await objectTo(team, trial, bench, state, answer.text);
  if (objection !== null) return giveUp(`The editor's edit ${objection}.`);
  const details = { origin: "editor" as const, diagnosis: answer.diagnosis, rules: [], cases: heldOut, alpha };
  return advance(team, row, "sandbox", {
    candidates: [...trial.candidates, await makeCandidate(team, bench, state, answer.text, details)],
  });
}

async function failuresOn(bench: Bench, prompts: readonly string[]): Promise<Brief["failures"]> {
  const failures = [];
  for (const prompt of prompts) {
    const scored = (await bench.sandbox.repliesTo(bench.file.text, prompt)).map((reply) => {
      const failed = scoreOutput(bench.assertions, reply).flatMap(({ id, result, reason }, index) =>
        result === "fail" ? [`${bench.assertions[index]?.check ?? id} No: ${reason}`] : [],
      );
      return { prompt, reply, failed };
    });
    failures.push(...scored.filter(({ failed }) => failed.length > 0).slice(0, 1));
  }
  return failures;
}

/** Why the editor's edit isn't worth a sandbox, as words that follow "The editor's edit". */
async function objectTo(
  team: Team,
  trial: Trial,
  { file }: Bench,
  state: SkillState,
  text: string,
): Promise<string | null> {
  if (oneLine(text) === oneLine(file.text)) return "changes nothing";
  if (editKeys(file.text, text).some((key) => state.refusedLines.includes(key)))
    return "was rejected or reverted before";
  const rules = (await allRules(team.records)).filter((rule) => stateFor(rule, trial.skill) !== undefined);
  if (rules.some((rule) => skillSays(file.text, rule) && !skillSays(text, rule)))
    return "cuts a line that came from a correction";
  return null;
}

async function makeCandidate(
  team: Team,
  { file, workspace }: Bench,
  state: SkillState,
  text: string,
  details: Pick<Candidate, "origin" | "diagnosis" | "rules" | "cases" | "alpha">,
): Promise<Candidate> {
  const risks = editRisks(file.text, text, await standingSafetyRules(workspace));
  if (editKeys(file.text, text).some((key) => state.refusedLines.includes(key)))
    risks.push("was rejected or reverted before");
  return { ...details, content: await team.blobs.put(file.encode(text)), risks, results: null, decision: null };
}
