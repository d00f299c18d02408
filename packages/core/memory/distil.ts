import { currentName, getSkillState, skillStates } from "../evolution/skill-state.js";
import type { RecordWrite } from "../ports.js";
import { type Row, retryOnConflict } from "../store/table.js";
import { stopIfInterrupted, type Team } from "../teams/team.js";
import { bareLines } from "../text/lines.js";
import { oneLine } from "../text/wording.js";
import type { Workspace } from "../workspace/workspace.js";
import { type Correction, corrections, toConsolidate } from "./correction.js";
import {
  allRules,
  differsByTypo,
  LISTED_CORRECTIONS,
  type Rule,
  ruleId,
  rules,
  skillSays,
  stateFor,
  withState,
} from "./rule.js";
import { ruleRisks } from "./rule-risks.js";

const MAX_RULES_PER_CORRECTION = 20;
const MAX_EVIDENCE = 20;

/** Turns each correction that is new or was edited into rules, and into evidence for its skill's next sweep. */
export async function distilRules(team: Team, workspace: Workspace): Promise<void> {
  const queued = await corrections.follow(team.records, await toConsolidate.list(team.records));
  if (queued.length === 0) return;
  // A rule keeps its id when its words are edited, so it is also looked up by what it says now.
  const reworded = new Map((await allRules(team.records)).map(({ id, text }) => [ruleId(text), id]));
  queued.sort((a, b) => (a.at ?? a.date ?? "").localeCompare(b.at ?? b.date ?? ""));
  for (const [index, { id }] of queued.entries()) {
    stopIfInterrupted(team);
    await retryOnConflict(() => distil(team, workspace, id, reworded));
    team.progress.update("Consolidating", index + 1, queued.length);
  }
}

async function distil(
  team: Team,
  workspace: Workspace,
  id: string,
  reworded: ReadonlyMap<string, string>,
): Promise<void> {
  const [ticket, row] = [await toConsolidate.get(team.records, id), await corrections.get(team.records, id)];
  if (ticket === undefined || row === undefined) return;
  const skill = row.value.skill && (await currentName(team.records, workspace, row.value.skill));
  const correction = { ...row.value, skill };
  const path = skill === null ? undefined : workspace.findSkill(skill)?.path;
  const skillText = path === undefined ? "" : await workspace.text(path);
  const writes = new Map<string, RecordWrite>();
  const texts = ruleTexts(correction);
  let isEvidence = texts.length === 0 && correction.source !== "incident";
  for (const text of texts) {
    const stored = await findRule(team, correction, reworded.get(ruleId(text)) ?? ruleId(text), texts.length === 1);
    const risks = await ruleRisks(workspace, text, skill);
    const { rule, isNews } = learn(
      stored?.value ?? newRule(text, correction, risks, team.clock.now()),
      correction,
      text,
      risks,
      skillText,
    );
    writes.set(rule.id, rules.put(rule.id, rule, stored));
    isEvidence ||= isNews && rule.status === "active" && skill !== null && stateFor(rule, skill) !== "withdrawn";
  }
  const all = [
    ...writes.values(),
    corrections.put(id, { ...row.value, rules: [...writes.keys()] }, row),
    toConsolidate.delete(ticket),
  ];
  if (isEvidence && skill !== null) {
    const { state, row: stateRow } = await getSkillState(team.records, skill);
    all.push(
      skillStates.put(
        skill,
        { ...state, evidence: [...new Set([...state.evidence, id])].slice(-MAX_EVIDENCE) },
        stateRow,
      ),
    );
  }
  await team.records.transact(all);
}

/** A person's fix is one rule. A failed output has a line for each assertion, so that repeats of each add up. */
function ruleTexts({ source, fix }: Correction): string[] {
  const texts = source === "scoring" ? bareLines(fix ?? "") : [fix ?? ""];
  return texts
    .map((text) => oneLine(text).replace(/^[-*+] /, ""))
    .filter(Boolean)
    .slice(0, MAX_RULES_PER_CORRECTION);
}

/** The rule with these words; or, when a person edited the entry, the rule that came from it alone. */
async function findRule(
  team: Team,
  correction: Correction,
  id: string,
  isOnlyRule: boolean,
): Promise<Row<Rule> | undefined> {
  const [earlier] = correction.rules;
  const same = await rules.get(team.records, id);
  if (same || earlier === undefined || !isOnlyRule) return same;
  const own = await rules.get(team.records, earlier);
  return own && (own.value.count === 1 || differsByTypo(own.value.text, correction.fix ?? "")) ? own : undefined;
}

function newRule(text: string, { source }: Correction, risks: string[], createdAt: string): Rule {
  return {
    id: ruleId(text),
    text,
    source,
    createdAt,
    status: "latent",
    risks,
    count: 0,
    corrections: [],
    alreadyCounted: 0,
    skills: [],
  };
}

/** The rule once it has taken the correction in, and whether the correction told it anything new. */
function learn(
  known: Rule,
  correction: Correction,
  text: string,
  risks: string[],
  skillText: string,
): { rule: Rule; isNews: boolean } {
  const { id, skill, source } = correction;
  const admitted = risks.length > 0 ? "held" : "active";
  const aimed = (rule: Rule): Rule =>
    skill === null ||
    stateFor(rule, skill) === "withdrawn" ||
    (stateFor(rule, skill) === "live" && skillSays(skillText, rule.text))
      ? rule
      : withState(rule, skill, "pending");

  if (correction.rules.includes(known.id)) {
    const reworded = known.count === 1 && ruleId(text) !== ruleId(known.text);
    const isNews =
      (reworded && !differsByTypo(known.text, text)) || (skill !== null && stateFor(known, skill) === undefined);
    const rule: Rule = reworded ? { ...known, text } : known;
    const retested =
      reworded && (rule.status === "held" || (rule.status === "active" && risks.join() !== rule.risks.join()));
    const checked: Rule = retested ? { ...rule, risks, status: admitted } : rule;
    const retagged = known.count === 1 && isNews ? { ...checked, skills: [] } : checked;
    return { rule: isNews ? aimed(retagged) : checked, isNews };
  }

  const predatesRule = correction.foundIn !== null && correction.recordedAt <= known.createdAt;
  const rule = { ...known, text: known.text || text };
  if (known.corrections.includes(id) || (known.alreadyCounted > 0 && predatesRule)) {
    const isNews = skill !== null && stateFor(rule, skill) === "pending";
    return { rule: { ...rule, alreadyCounted: Math.max(0, rule.alreadyCounted - 1) }, isNews };
  }

  const counted: Rule = {
    ...rule,
    source: source === "person" ? source : rule.source,
    count: rule.count + 1,
    corrections: [...rule.corrections, id].slice(-LISTED_CORRECTIONS),
  };
  if (rule.status === "latent" && (source !== "incident" || counted.count > 1)) {
    return { rule: aimed({ ...counted, status: admitted, risks }), isNews: true };
  }
  if ((rule.status === "deleted" || rule.status === "rejected") && source === "person") {
    return { rule: aimed({ ...counted, status: "held", risks: [`was ${rule.status} earlier`] }), isNews: true };
  }
  return { rule: aimed(counted), isNews: true };
}
