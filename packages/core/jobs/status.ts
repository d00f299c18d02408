import { InputError } from "../errors.js";
import { judgeBreaker } from "../evolution/breaker.js";
import { getSkillState } from "../evolution/skill-state.js";
import { getTrial, lapsedRules, type Trial, type Verdict, waitsForPerson } from "../evolution/trial.js";
import { livePromotions } from "../evolution/watch.js";
import { toConsolidate } from "../memory/correction.js";
import { allRules, isActive, isMissingFrom, type Rule, stateFor } from "../memory/rule.js";
import { toScore } from "../scoring/output.js";
import { type Production, productionOf } from "../scoring/production.js";
import type { Team } from "../teams/team.js";
import { type Skill, Workspace } from "../workspace/workspace.js";

export interface SkillStatus extends Production {
  skill: string;
  pendingRules: number;
  promotions: number;
  latestTrial: { id: string; verdict: Verdict | "reverted" | "running" } | null;
  /** The newest promotion, while errors can still revert it. */
  watch: { trial: string; until: string; errors: number; limit: number } | null;
  /** Why its checklist or cases can't be read. */
  problem: string | null;
}

export interface Waiting {
  id: string;
  skill: string | null;
  kind: "edit" | "held rule" | "withdrawn rule" | "missing rule" | "failed revert";
  reason: string;
}

export interface Status {
  skills: SkillStatus[];
  waiting: Waiting[];
  rules: number;
  /** What the next run would take in. */
  unprocessed: { corrections: number; outputs: number };
}

export async function status(team: Team): Promise<Status> {
  const workspace = await Workspace.currentWithSettings(team);
  const rules = await allRules(team.records);
  const skills: SkillStatus[] = [];
  const waiting = rules.flatMap(waitingRule);
  for (const skill of workspace.skills) {
    const { state } = await getSkillState(team.records, skill.name);
    const trial = state.latestTrial === null ? undefined : (await getTrial(team.records, state.latestTrial)).value;
    const live = await livePromotions(team, skill, state);
    const newest = live.at(-1);
    if (
      trial &&
      waitsForPerson(trial) &&
      trial.base === skill.hash &&
      (await lapsedRules(team.records, trial)).length === 0
    )
      waiting.push({ id: trial.id, skill: skill.name, kind: "edit", reason: trial.reason });
    for (const { trial: id } of live.filter(({ alarmed }) => alarmed)) {
      waiting.push({
        id,
        skill: skill.name,
        kind: "failed revert",
        reason: (await getTrial(team.records, id)).value.revert?.failure ?? "",
      });
    }
    const text = await workspace.text(skill.path);
    for (const rule of rules.filter((each) => isMissingFrom(each, skill.name, text))) {
      const reason = `"${rule.text}" It was promoted, and is not in ${skill.path} now. Approve it to try it again.`;
      waiting.push({ id: rule.id, skill: skill.name, kind: "missing rule", reason });
    }
    skills.push({
      skill: skill.name,
      ...productionOf(state, workspace.settings.threshold),
      pendingRules: rules.filter((rule) => rule.status === "active" && stateFor(rule, skill.name) === "pending").length,
      promotions: live.length,
      latestTrial: trial ? { id: trial.id, verdict: outcomeOf(trial) } : null,
      watch:
        newest && newest.until >= team.clock.now()
          ? {
              trial: newest.trial,
              until: newest.until,
              errors: judgeBreaker(newest).errors.length,
              limit: newest.limit,
            }
          : null,
      problem: await problemOf(workspace, skill),
    });
  }
  const unprocessed = {
    corrections: (await toConsolidate.list(team.records)).length,
    outputs: (await toScore.list(team.records)).length,
  };
  return { skills, waiting, rules: rules.filter(isActive).length, unprocessed };
}

function outcomeOf({ verdict, revert }: Trial): Verdict | "reverted" | "running" {
  return revert?.at ? "reverted" : (verdict ?? "running");
}

function waitingRule({ id, text, status, risks, skills }: Rule): Waiting[] {
  if (status === "held")
    return [{ id, skill: skills[0]?.name ?? null, kind: "held rule", reason: `"${text}" It ${risks.join(" and ")}.` }];
  return skills
    .filter(({ state }) => status === "active" && state === "withdrawn")
    .map(({ name }) => ({
      id,
      skill: name,
      kind: "withdrawn rule",
      reason: `"${text}" Its edit was rejected or reverted.`,
    }));
}

async function problemOf(workspace: Workspace, skill: Skill): Promise<string | null> {
  try {
    await workspace.assertions(skill);
    await workspace.cases(skill);
    return null;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
