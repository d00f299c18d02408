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
import type { Candidate, Stage, Trial } from "../trial.js";
import { concludeWithoutWinner } from "./gate.js";
import { advance, type Step } from "./step.js";

/** What is kept back for the editor when rules go first: just enough for six wins out of six. */
const EDITORS_SHARE = 1 / 64;

/** First the rules as they were worded, which costs nothing; then the editor's reflection on what still fails. */
export const propose: Step = async (team, row) => {
  const bench = await openBench(team, row.value);
  const { state } = await getSkillState(team.records, row.value.skill);
  const fromRules = row.value.candidates.length === 0 && row.value.rules.length > 0;
  return (fromRules ? proposeRules : proposeEditors)(team, row, bench, state);
};

async function proposeRules(team: Team, row: Row<Trial>, bench: Bench, state: SkillState): Promise<Stage> {
  const persons = row.value.rules.filter(({ source }) => source === "person");
  const rules = persons.length > 0 ? persons : row.value.rules;
  const editorMayFollow = promptsOf(bench, state.split.heldOut).length >= winsNeeded(EDITORS_SHARE);
  const candidate = await makeCandidate(
    team,
    bench,
    state,
    addRules(
      bench.file.text,
      rules.map(({ text }) => text),
    ),
    {
      origin: "rules",
      diagnosis:
        persons.length > 0
          ? "The skill doesn't say what the correction asks for."
          : "The skill doesn't say what its checks demand.",
      rules: rules.map(({ id }) => id),
      cases: [...bench.prompts.keys()],
      alpha: FALSE_PROMOTION_RATE - (editorMayFollow ? EDITORS_SHARE : 0),
    },
  );
  return advance(team, row, "sandbox", { candidates: [candidate] });
}

async function proposeEditors(team: Team, row: Row<Trial>, bench: Bench, state: SkillState): Promise<Stage> {
  const trial = row.value;
  const [first] = trial.candidates;
  const giveUp = (why: string): Promise<Stage> =>
    first ? concludeWithoutWinner(team, row, bench, why) : settle(team, row, "unchanged", why);
  const heldOut = state.split.heldOut.filter((key) => bench.prompts.has(key));
  const alpha = first ? EDITORS_SHARE : FALSE_PROMOTION_RATE;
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
  if ("fault" in answer) return giveUp(`The editor gave no usable edit: ${answer.fault}.`);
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
  if (rules.some((rule) => skillSays(file.text, rule.text) && !skillSays(text, rule.text)))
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
