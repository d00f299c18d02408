import { contentId } from "#core/base";
import { casesByKey, checksAt } from "#core/formats";
import { rubricsOf } from "#core/judging";
import { callLimits } from "#core/llm";
import { checksIn, checksOf } from "#core/memory";
import {
  appliesIn,
  corrections,
  findLatestTrial,
  getSkillState,
  proposals,
  type Rule,
  type SkillState,
  skillSays,
  stateFor,
  stateOf,
  type Trial,
} from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { FEWEST_CHATS, findMoments, MOST_CHATS, subjectOf } from "#core/trials/replay";
import { chooseTraces, isTemplate, LAST_STEP, samplesFor, tookChance } from "#core/trials/sandbox";
import type { Skill, Workspace } from "#core/workspace";

/** An edit is a few lines. Further rules wait for the next sweep. */
const MAX_RULES_PER_TRIAL = 8;

/** What a sweep would do about one skill. Working it out changes nothing and calls no model. */
export interface Plan {
  /** Pending rules that the skill already holds. */
  alreadySaid: Rule[];
  rules: Rule[];
  /** Of those rules, the ones whose check has failed in a stored trace. */
  toProve: { id: string; chats: number }[];
  evidence: string[];
  held: Rule[];
  /** Rules that stay out of the skill until a person approves them again: withdrawn, or promoted and gone since. */
  leftOut: Rule[];
  caseKeys: string[];
  /** The ids of an application's traces to replay as cases. */
  traces: string[];
  isTemplate: boolean;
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
  const evidence = [...(await unanswered(team, state)), ...released].filter(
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
  const traces = await chooseTraces(team, workspace, skill, rules);
  const isFilled = await isTemplate(team, workspace, skill, [...cases.values()]);
  // A chat's moment has no values for a template.
  const replayable = agent.replays && !isFilled ? await momentsFor(team, workspace, skill, rules) : [];
  // A few more chats are no reason to try again. Enough for a first test, or for a full one, are.
  const enough = replayable.flatMap(({ id, chats }) => (chats < FEWEST_CHATS ? [] : `${id} ${chats === MOST_CHATS}`));
  const latest = await findLatestTrial(team.records, state);
  const tried = [
    skill.hash,
    assertions,
    caseKeys,
    ownChecks,
    materials,
    models,
    judging,
    rules.map((rule) => rule.text),
    evidence,
    ...enough,
  ];
  const fingerprintAt = (step: number): string => contentId("f", ...tried, ...(step > 0 ? [{ traces: step }] : []));
  // Fewer traces are no reason to try again. More are one only until a test has used its chance of a false promotion.
  const lowest = latest?.value.candidates.some(tookChance) ? 0 : traces.step;
  const asGood = Array.from({ length: LAST_STEP + 1 }, (_, step) => fingerprintAt(step)).slice(lowest);
  return {
    alreadySaid,
    rules,
    toProve: replayable,
    evidence,
    held: own.filter((rule) => stateOf(rule, skill.name) === "held"),
    leftOut: own.filter((rule) => ["withdrawn", "missing"].includes(stateOf(rule, skill.name, text))),
    caseKeys,
    traces: traces.ids,
    isTemplate: isFilled,
    model: agent.name,
    fingerprint: asGood.find((each) => each === latest?.value.fingerprint) ?? fingerprintAt(traces.step),
    limits: [...new Set([agent, editor, judge].map((model) => callLimits(model, workspace.settings)))].join(", "),
    latest,
  };
}

/** For each rule whose check has failed in a stored trace, how many chats there are to replay. */
async function momentsFor(
  team: Team,
  workspace: Workspace,
  skill: Skill,
  rules: readonly Rule[],
): Promise<{ id: string; chats: number }[]> {
  const checklist = await checksIn(team, workspace, skill);
  const found = [];
  for (const rule of rules.filter((each) => checksOf(each, checklist).length > 0)) {
    const subject = await subjectOf(team, rule, checklist, await proposals.values(team.records));
    const { failed, withheld } = await findMoments(team, { workspace, skill, subject, others: [] });
    if (failed.length + withheld > 0) found.push({ id: rule.id, chats: failed.length });
  }
  return found;
}

/** Sessions outside a canary go on failing the check that its edit mends. The promotion answers those failures too. */
async function unanswered({ records }: Team, { evidence, promotions }: SkillState): Promise<string[]> {
  const isMended = (rule: string, at: string): boolean =>
    promotions.some(({ rules, liveAt }) => rules.includes(rule) && at < liveAt);
  const answered = (promotions.length > 0 ? await corrections.findMany(records, evidence) : []).filter(
    ({ source, at, consolidated }) =>
      source === "scoring" &&
      at &&
      consolidated?.rules.length &&
      consolidated.rules.every((rule) => isMended(rule, at)),
  );
  return evidence.filter((id) => !answered.some((each) => each.id === id));
}
