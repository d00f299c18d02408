import { didYouMean, InputError } from "#core/base";
import { corrections, currentName, getSkillState, moveRules, rules, skillStates, stateFor } from "#core/records";
import { putDocument } from "#core/store";
import type { Team } from "#core/teams";
import {
  type DraftReport,
  drafts,
  filesWith,
  findDraft,
  invitationTo,
  reportDraft,
  reportWaiting,
  waitingDraft,
} from "#core/trials/drafting";
import { FALSE_PROMOTION_RATE, winsNeeded } from "#core/trials/sandbox";
import { type Skill, Workspace } from "#core/workspace";
import { type Approval, commitDecision } from "./approval.js";

const KEPT_DECISIONS = 200;

/** Assertions and cases that a model drafted for a skill. */
export const DRAFT: Approval<{ draft: DraftReport }> = {
  prefix: "d-",
  allowsPartial: true,
  async listInSkill(team, skill) {
    const waiting = await draftsFor(team, [skill]);
    return waiting.map((draft) => ({ id: draft.id, skill: draft.skill, kind: "draft", reason: invitationTo(draft) }));
  },
  async approve(team, { id, without, only }) {
    if (only) throw new InputError(`"only" is for an offer of rules. Leave parts of ${id} out with "without".`);
    return { draft: await decideDraft(team, id, without) };
  },
  reject: async (team, { id }) => ({ draft: await decideDraft(team, id, null) }),
};

/** The drafts that wait, for one skill or for all. */
export async function waitingDrafts(team: Team, skill: string | undefined): Promise<DraftReport[]> {
  const workspace = await Workspace.current(team);
  return draftsFor(team, skill === undefined ? workspace.skills : [workspace.skill(skill)]);
}

async function draftsFor(team: Team, skills: readonly Skill[]): Promise<DraftReport[]> {
  const reports: DraftReport[] = [];
  for (const each of skills) {
    const draft = await waitingDraft(team, (await getSkillState(team.records, each.name)).state);
    if (draft) reports.push(await reportWaiting(team, draft, each));
  }
  return reports;
}

/**
 * Adds a draft's assertions and cases to the skill's files, but for those in `without`; or, with null, turns it down.
 * Either way its corrections are not drafted for again.
 */
async function decideDraft(team: Team, id: string, without: readonly string[] | null): Promise<DraftReport> {
  await commitDecision(team, `before approving ${id}`, async (workspace) => {
    const row = await refuseIfDecided(team, id);
    const name = await currentName(team.records, workspace, row.value.skill);
    const { state, row: stateRow } = await getSkillState(team.records, name);
    const next = { ...state, draft: null, drafted: [...state.drafted, ...row.value.evidence].slice(-KEPT_DECISIONS) };
    if (without === null)
      return {
        records: [drafts.put(id, { ...row.value, status: "rejected" }, row), skillStates.put(name, next, stateRow)],
      };

    const skill = workspace.skill(name);
    const kept = leaveOut(await reportWaiting(team, row.value, skill), without);
    const files = await filesWith(workspace, skill, kept);
    // With too few cases for any verdict, a later trial may draft more for the same evidence.
    const isEnough = (await workspace.cases(skill)).length + kept.cases.length >= winsNeeded(FALSE_PROMOTION_RATE);
    // A rule that was passed over, because nothing could measure it, now gets its trial.
    const logged = await corrections.getMany(team.records, row.value.evidence);
    const behind = await rules.getMany(team.records, [
      ...new Set(logged.flatMap(({ value }) => value.consolidated?.rules ?? [])),
    ]);
    const passedOver = behind.filter(({ value }) => stateFor(value, name) === "tried").map((rule) => rule.id);
    const reopened = logged.filter(({ value }) => value.consolidated?.rules.every((rule) => passedOver.includes(rule)));
    const evidence = [...new Set([...state.evidence, ...reopened.map((each) => each.id)])];
    return {
      files,
      records: [
        drafts.put(id, { ...row.value, status: "approved", content: await putDocument(team.blobs, kept) }, row),
        skillStates.put(name, { ...next, evidence, drafted: isEnough ? next.drafted : state.drafted }, stateRow),
        ...(await moveRules(team.records, passedOver, name, "pending")),
      ],
    };
  });
  return reportDraft(team, (await findDraft(team, id)).value);
}

async function refuseIfDecided(team: Team, id: string): ReturnType<typeof findDraft> {
  const row = await findDraft(team, id);
  const { status, skill } = row.value;
  if (status === "waiting") return row;
  if (status === "attached") throw new InputError(`Draft ${id} comes with a new skill. Decide on ${skill} itself.`);
  const next = status === "replaced" ? ` "darwin review ${skill}" shows the newer one.` : "";
  throw new InputError(`Draft ${id} has been ${status}.${next}`);
}

/** An assertion is named by its id, and a case by its number. */
function leaveOut(draft: DraftReport, without: readonly string[]): DraftReport {
  const [ids, numbers] = [draft.assertions.map(({ id }) => id), draft.cases.map((_, index) => String(index + 1))];
  const unknown = without.find((name) => !ids.includes(name) && !numbers.includes(name));
  if (unknown !== undefined)
    throw new InputError(
      `Draft ${draft.id} has no assertion or case "${unknown}", so nothing was approved.${didYouMean(unknown, ids)}`,
    );
  return {
    ...draft,
    assertions: draft.assertions.filter(({ id }) => !without.includes(id)),
    cases: draft.cases.filter((_, index) => !without.includes(String(index + 1))),
  };
}
