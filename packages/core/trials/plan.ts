import { contentId } from "#core/base";
import { casesByKey, checksAt } from "#core/formats";
import { rubricsOf } from "#core/judging";
import { callLimits } from "#core/llm";
import { appliesIn, getSkillState, type Rule, skillSays, stateFor, stateOf, type Trial, trials } from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { samplesFor } from "#core/trials/sandbox";
import type { Skill, Workspace } from "#core/workspace";

/** An edit is a few lines. Further rules wait for the next sweep. */
const MAX_RULES_PER_TRIAL = 8;

/** What a sweep would do about one skill. Working it out changes nothing and calls no model. */
export interface Plan {
  /** Pending rules that the skill already holds. */
  alreadySaid: Rule[];
  rules: Rule[];
  evidence: string[];
  held: Rule[];
  /** Rules that stay out of the skill until a person approves them again: withdrawn, or promoted and gone since. */
  leftOut: Rule[];
  caseKeys: string[];
  model: string;
  fingerprint: string;
  limits: string;
  latest: Row<Trial> | undefined;
}

/** Throws InputError when the skill's checklist or cases can't be read. */
export async function planSkill(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  allRules: readonly Rule[],
): Promise<Plan> {
  const assertions = await workspace.assertions(skill);
  const cases = casesByKey(await workspace.cases(skill));
  const caseKeys = [...cases.keys()].sort();
  const text = await workspace.text(skill.path);
  const { state } = await getSkillState(team.records, skill.name);
  const own = allRules.filter((rule) => stateFor(rule, skill.name) !== undefined);
  const pending = own.filter((rule) => stateOf(rule, skill.name) === "pending");
  const alreadySaid = pending.filter((rule) => skillSays(text, rule));
  const rules = pending
    .filter((rule) => !alreadySaid.includes(rule))
    .sort((a, b) => Number(b.source === "person") - Number(a.source === "person"))
    .slice(0, MAX_RULES_PER_TRIAL);
  const moot = [
    ...alreadySaid.filter(({ source }) => source === "person"),
    ...own.filter((rule) => !appliesIn(rule, skill.name) && stateOf(rule, skill.name) !== "withdrawn"),
  ];
  // A rule that was held or withdrawn has no open correction by the time that a person releases it.
  const released = rules.flatMap(({ source, corrections }) =>
    source === "person" && !corrections.some((id) => state.evidence.includes(id)) ? corrections.slice(-1) : [],
  );
  const evidence = [...state.evidence, ...released].filter(
    (id) => !moot.some(({ corrections }) => corrections.includes(id)),
  );
  const [agent, editor] = [
    team.models.choose("agent", workspace.settings),
    team.models.choose("editor", workspace.settings),
  ];
  const samples = samplesFor(agent, workspace.settings);
  const models = [agent.endpoint, agent.name, agent.standIn, editor.name, samples];
  // Reference files and a case's files change what the sandbox sees.
  const folder = skill.path.replace(/SKILL\.md$/, "");
  const bundled = [...workspace.files].filter(
    ([path]) => path.startsWith(folder) && path !== skill.path && !checksAt(path),
  );
  const { withoutTools, maxReferenceBytes } = workspace.settings;
  const materials = [bundled.map(([, hash]) => hash), withoutTools.includes(skill.name), maxReferenceBytes];
  const ownChecks = caseKeys.map((key) => cases.get(key)?.assertions);
  const judge = team.models.choose("judge", workspace.settings);
  const isJudged = rubricsOf(skill.name, assertions, [...cases.values()]).length > 0;
  const judging = isJudged ? [judge.endpoint, judge.name, workspace.settings.agreement, state.calibrated] : [];
  return {
    alreadySaid,
    rules,
    evidence,
    held: own.filter((rule) => stateOf(rule, skill.name) === "held"),
    leftOut: own.filter((rule) => ["withdrawn", "missing"].includes(stateOf(rule, skill.name, text))),
    caseKeys,
    model: agent.name,
    fingerprint: contentId(
      "f",
      skill.hash,
      assertions,
      caseKeys,
      ownChecks,
      materials,
      models,
      judging,
      rules.map((rule) => rule.text),
      evidence,
    ),
    limits: [...new Set([agent, editor, judge].map((model) => callLimits(model, workspace.settings)))].join(", "),
    latest: state.latestTrial === null ? undefined : await trials.get(team.records, state.latestTrial),
  };
}
