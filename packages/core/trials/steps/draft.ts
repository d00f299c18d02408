import { DarwinError } from "#core/base";
import { getSkillState, latestRequests, type Request, requestsBehind, skillStates } from "#core/records";
import { retryOnConflict } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { draftSkill, finish, type Step } from "#core/trials";
import {
  draftChecks,
  drafts,
  ENOUGH_CASES,
  isCaught,
  MOST_ASSERTIONS,
  mistakeOf,
  newDraft,
  reportDraft,
  stillWanted,
  waitingDraft,
} from "#core/trials/drafting";
import { openSetup, type TestSetup } from "#core/trials/sandbox";

/** Drafts the assertions and cases that the trial found lacking, then gives the verdict that it had reached. */
export const draft: Step = async (team, row) => {
  const trial = row.value;
  if (trial.kind === "new-skill") return draftSkill(team, row);
  if (trial.ending === null) throw new DarwinError(`Trial ${row.id} came to drafting with no verdict.`);
  const setup = await openSetup(team, trial);

  // A skill has one draft at a time, so this one takes over what an earlier one was still waiting with.
  const { state } = await getSkillState(team.records, trial.skill);
  const earlier = await waitingDraft(team, state);
  const open = [...new Set([...(earlier?.evidence ?? []), ...trial.evidence])].filter(
    (id) => !state.drafted.includes(id),
  );
  const checklist = await setup.workspace.text(setup.skill.checklistPath);
  const uncaught = (await stillWanted(team, open)).filter(
    (each) => each.source === "person" && !checklist.includes(each.id) && !isCaught(trial, each),
  );
  const later = uncaught.slice(MOST_ASSERTIONS).map(({ id }) => id);
  const evidence = open.filter((id) => !later.includes(id));

  const corrected = await requestsBehind(team.records, evidence);
  const real = [...corrected, ...(await otherRequests(team, setup))].map(({ text }) => ({
    prompt: text,
    origin: "real" as const,
  }));
  const checks = await draftChecks(setup, {
    instructions: setup.file.text,
    mistakes: uncaught.slice(0, MOST_ASSERTIONS).map(mistakeOf),
    given: [...real, ...(earlier ? (await reportDraft(team, earlier)).cases : [])],
    unfair: setup.cases.size < ENOUGH_CASES ? corrected.length : 0,
  });
  if (later.length > 0) checks.notes.push(`The next draft takes up ${plural(later.length, "more correction")}.`);

  // Cases alone are of no use to a skill that has nothing to mark them with.
  const isUseful = checks.assertions.length > 0 || (checks.cases.length > 0 && setup.checklist.length > 0);
  if (!isUseful)
    return finish(team, row, { ...trial.ending, reason: [trial.ending.reason, ...checks.notes].join(" ") });

  const { id, write } = await newDraft(team, row.id, { skill: trial.skill, status: "waiting", evidence }, checks);
  await retryOnConflict(async () => {
    const now = await getSkillState(team.records, trial.skill);
    const old =
      now.state.draft === null || now.state.draft === id ? undefined : await drafts.get(team.records, now.state.draft);
    await team.records.transact([
      write,
      skillStates.put(trial.skill, { ...now.state, draft: id }, now.row),
      ...(old ? [drafts.put(old.id, { ...old.value, status: "replaced" }, old)] : []),
    ]);
  });
  const isBare = setup.checklist.length === 0 && setup.cases.size === 0;
  const reason = isBare ? "The skill had no checks to test the edit with." : trial.ending.reason;
  return finish(team, { ...row, value: { ...trial, draft: id } }, { ...trial.ending, reason });
};

/** The latest that the skill answered, for as long as cases are lacking. */
async function otherRequests({ records }: Team, { skill, cases }: TestSetup): Promise<Request[]> {
  if (cases.size >= ENOUGH_CASES) return [];
  const own = (await latestRequests(records)).filter((each) => each.skill === skill.name);
  return [...new Map(own.map((each) => [each.text, each])).values()].slice(0, ENOUGH_CASES - cases.size);
}
