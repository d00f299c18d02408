import { canarySetting, newTest } from "#core/applications/canary";
import { addDays } from "#core/base";
import { Arms, canaryTests, eventAbout, isInCanary, type Stage, type Trial, trials } from "#core/records";
import { addTask, type Row } from "#core/store";
import { storeAndAnnounce, type Team } from "#core/teams";
import { plural } from "#core/text";
import { advance, CANARY_MINUTES, canaryEnding, finish, type Step, settle, whyUnservable } from "#core/trials";
import { Workspace } from "#core/workspace";

/** An execution enters here twice: to give the edit to a share of sessions, and to act on what they showed. */
export const canary: Step = async (team, row) => {
  const trial = row.value;
  if (!isInCanary(trial)) return start(team, row);
  const ending = await canaryEnding(team, await Workspace.current(team), trial);
  if (ending === undefined) return advance(team, row, "done");
  const { verdict, canary: ended } = ending;
  const reason = `${ended.reason} Before that: ${trial.reason}`;
  if (verdict === "promoted")
    return advance(team, row, "promote", { canary: ended, reason, ending: { verdict, reason } });
  // Its evidence stays open, for the next sweep.
  if (verdict === "unchanged") return advance(team, row, "done", { canary: ended, verdict, reason });
  return settle(team, { ...row, value: { ...trial, canary: ended } }, verdict, reason);
};

async function start(team: Team, row: Row<Trial>): Promise<Stage> {
  const { id: trial, skill, base, attempt } = row.value;
  const workspace = await Workspace.current(team);
  const setting = canarySetting(workspace, skill);
  if (setting === undefined) return finish(team, row, { verdict: "promoted", reason: row.value.reason });
  // The next step refuses these two.
  const target = workspace.findSkill(skill);
  if (target?.hash !== base || (await whyUnservable(team, workspace, target, row.value)))
    return advance(team, row, "promote");
  const [{ share, days }, id, startedAt] = [setting, `${trial}-${attempt}`, team.clock.now()];
  const test = newTest(share / 100);
  const reason = `It goes to ${share}% of new sessions, for up to ${plural(days, "day")}.`;
  const none = Arms.parse(test.feedback);
  const started: Trial = {
    ...row.value,
    stage: "done",
    verdict: "indecisive",
    resumeAt: null,
    promotedAt: null,
    revert: null,
    canary: {
      id,
      outcome: "running",
      share,
      startedAt,
      until: addDays(startedAt, days),
      feedback: none,
      checks: none,
      reason,
    },
  };
  await storeAndAnnounce(
    team,
    eventAbout("canary.started", started, reason),
    trials.put(trial, started, row),
    canaryTests.put(id, { ...test, trial, skill }),
    addTask(team, "canary", id, { minutes: CANARY_MINUTES }),
  );
  return "done";
}
