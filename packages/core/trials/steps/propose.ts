import { getSkillState, nextRuleAlone, type SkillState, type Stage, type Trial } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { advance, finish, type Step } from "#core/trials";
import { makeCandidate, withRules } from "#core/trials/editing";
import {
  ALPHA_FOR_LATER_CANDIDATES,
  casesOf,
  endpointOf,
  FALSE_PROMOTION_RATE,
  openSetup,
  sidesOf,
  type TestSetup,
  unbiasedCases,
  winsNeeded,
} from "#core/trials/sandbox";
import { proposeFewer } from "./propose-fewer.js";
import { proposeSearch } from "./propose-search.js";
import { proposeShorter } from "./propose-shorter.js";
import { evidenceLeft } from "./replay.js";

/** First tries the rules word for word, which costs nothing. Then asks the editor model to fix what still fails. */
export const propose: Step = async (team, row) => {
  const setup = await openSetup(team, row.value);
  const { state } = await getSkillState(team.records, row.value.skill);
  const trial = row.value;
  if (trial.kind === "shortening") return proposeShorter(team, row, setup, state);
  const unfilled = trial.rules.filter((rule) => faultIn(setup, rule));
  if (unfilled.length > 0 && trial.candidates.length === 0) return refuseRules(team, row, setup, unfilled);
  const won = trial.candidates.at(-1)?.wonAsWhole;
  if (won) return proposeFewer(team, row, setup, state, won);
  const alone = nextRuleAlone(trial);
  if (alone)
    return proposeRules(
      team,
      row,
      setup,
      state,
      [alone],
      ALPHA_FOR_LATER_CANDIDATES / (trial.candidates[0]?.rules.length ?? 1),
    );
  if (trial.candidates.length > 0 || trial.rules.length === 0) return proposeSearch(team, row, setup, state);
  const fresh = trial.rules.filter(({ id }) => !trial.unproven.includes(id));
  const byPersons = (rules: Trial["rules"]): Trial["rules"] => rules.filter(({ source }) => source === "person");
  const first = [byPersons(fresh), byPersons(trial.rules), fresh].find((rules) => rules.length > 0) ?? trial.rules;
  const mayTryAnother =
    first.length > 1 || casesOf(setup, sidesOf(setup, state).heldOut).length >= winsNeeded(ALPHA_FOR_LATER_CANDIDATES);
  return proposeRules(
    team,
    row,
    setup,
    state,
    first,
    FALSE_PROMOTION_RATE - (mayTryAnother ? ALPHA_FOR_LATER_CANDIDATES : 0),
  );
};

function faultIn({ file, variables }: TestSetup, rule: Trial["rules"][number]): string | undefined {
  return variables.faultIn(`${file.text}\n${rule.text}`);
}

/** Beside other rules they only wait, and get a verdict of their own at a later sweep. */
async function refuseRules(team: Team, row: Row<Trial>, setup: TestSetup, refused: Trial["rules"]): Promise<Stage> {
  const faults = refused.map((rule) => `Rule ${rule.id} ${faultIn(setup, rule)}.`).join(" ");
  const reason = `${faults} Correct it in other words, or add the variable to ${setup.skill.path} yourself.`;
  const rules = row.value.rules.filter((rule) => !refused.includes(rule));
  if (rules.length === 0) return finish(team, row, { verdict: "rejected", reason });
  team.progress.warn(`${setup.skill.name}: ${reason}`);
  const value = { ...row.value, rules, evidence: await evidenceLeft(team, row.value, refused) };
  return propose(team, { ...row, value });
}

async function proposeRules(
  team: Team,
  row: Row<Trial>,
  setup: TestSetup,
  state: SkillState,
  rules: Trial["rules"],
  alpha: number,
): Promise<Stage> {
  const text = (await withRules(team, row.value.skill, setup.file.text, setup.variables.isTemplate))(rules);
  const candidate = await makeCandidate(team, setup, state, text, {
    origin: "rules",
    diagnosis: `The skill doesn't say what ${rules[0]?.source === "person" ? "the correction asks for" : "its checks demand"}.`,
    rules: rules.map(({ id }) => id),
    cases: await unbiasedCases(team, row.value, setup, [...setup.cases.keys()]),
    alpha,
  });
  const endpoint = await endpointOf(team, setup, rules);
  return advance(team, row, "sandbox", { candidates: [...row.value.candidates, { ...candidate, endpoint }] });
}
