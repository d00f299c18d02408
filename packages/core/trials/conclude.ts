import { NO_MODEL } from "#core/base";
import {
  chosenCandidate,
  describeProofs,
  type Ending,
  hasWinner,
  isSplit,
  type Stage,
  type Trial,
  type Verdict,
} from "#core/records";
import type { Row } from "#core/store";
import type { Team } from "#core/teams";
import { plural } from "#core/text";
import { isWorthDrafting } from "#core/trials/drafting";
import { casesOf, howToGiveTools, openSetup, type TestSetup, toolNeedOf } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";
import { doubtAboutCanary, needsCanary } from "./canary.js";
import { settle } from "./settle.js";
import { advance } from "./step.js";

/** Ends the testing. The verdict is that of the chosen candidate. */
export function conclude(team: Team, row: Row<Trial>, setup: TestSetup, note = ""): Promise<Stage> {
  return end(team, row, setup, endingOf(row.value, setup, note));
}

/** Checks that are missing are drafted on the way out. */
export async function end(team: Team, row: Row<Trial>, setup: TestSetup, given: Ending): Promise<Stage> {
  const ending = withReplays(row.value, given);
  return (await isWorthDrafting(team, row.value, setup, ending))
    ? advance(team, row, "draft", { ending })
    : finish(team, row, ending);
}

/** Where the sandbox can't take up what replay left open, the verdict is the replay's. */
function withReplays({ proofs, candidates }: Trial, ending: Ending): Ending {
  if (proofs.length === 0 || candidates.some(({ decision }) => decision !== null)) return ending;
  const verdict = ending.verdict === "not-sandboxed" ? "indecisive" : ending.verdict;
  return { ...ending, verdict, reason: `${describeProofs(proofs)} As for full runs: ${ending.reason}` };
}

export async function finish(team: Team, row: Row<Trial>, { verdict, reason }: Ending): Promise<Stage> {
  if (verdict !== "promoted") return settle(team, row, verdict, reason);
  const workspace = await Workspace.current(team);
  if (needsCanary(workspace, row.value)) return advance(team, row, "canary", { reason, ending: { verdict, reason } });
  const doubt = await doubtAboutCanary(team, workspace, row.value);
  return doubt
    ? settle(team, row, "awaiting-approval", `${reason} ${doubt}`)
    : advance(team, row, "promote", { reason });
}

/** For work that can't go on now. The next sweep takes it up at `resumeAt`; but an edit that has won is not kept waiting. */
export async function stop(
  team: Team,
  row: Row<Trial>,
  why: Ending & { verdict: Exclude<Verdict, "promoted"> },
  resumeAt: Stage,
): Promise<Stage> {
  const trial = row.value;
  const { ending } = trial;
  if (hasWinner(trial))
    team.progress.warn(`${trial.skill}: an edit has won, and the work after it was cut short. ${why.reason}`);
  if (trial.stage === "draft" && ending) {
    const reason = `${ending.reason} No checks were drafted. ${why.reason}`;
    if (hasWinner(trial)) return finish(team, row, ending);
    return settle(
      team,
      row,
      ending.verdict === "not-sandboxed" && why.verdict !== "failed" ? ending.verdict : why.verdict,
      reason,
      resumeAt,
    );
  }
  if (hasWinner(trial) && !isSplit(trial)) return finish(team, row, endingOf(trial, await openSetup(team, trial), ""));
  return settle(team, row, why.verdict, why.reason, resumeAt);
}

function endingOf(trial: Trial, setup: TestSetup, note: string): Ending {
  const { decision, risks = [] } = chosenCandidate(trial) ?? {};
  const { standIn, name } = setup.sandbox.model;
  const saying = (...parts: (string | false | undefined)[]): string =>
    [decision?.reason, ...parts].filter(Boolean).join(" ");
  const ofStandIn = `That is from the default model, which may say little about yours. Set DARWIN_MODEL, or put "model: ${name}" in darwin.yaml to rely on it.`;

  if (decision?.finding === "better") {
    if (risks.length > 0) return { verdict: "awaiting-approval", reason: saying(`It ${risks.join(" and ")}.`) };
    return standIn
      ? { verdict: "awaiting-approval", reason: saying(ofStandIn) }
      : { verdict: "promoted", reason: saying() };
  }
  const reason = saying(
    trial.candidates[1]?.origin === "editor" && "The editor's edit did not pass either.",
    note,
    standIn && ofStandIn,
  );
  if (trial.kind === "new-skill" && decision?.finding !== "worse")
    return { verdict: "awaiting-approval", reason: `It has not been shown to beat having no skill: ${reason}` };
  if (trial.kind === "shortening") return { verdict: "unchanged", reason };
  return { verdict: decision?.finding === "worse" && !standIn ? "rejected" : "indecisive", reason };
}

/** Set when the skill, or too many of its cases, need what this model can't be given. */
export function whyUntestable(setup: TestSetup, needed: number): Ending | undefined {
  const { skill, sandbox, workspace, cases, file } = setup;
  if (sandbox.model.name === NO_MODEL) return undefined;
  const unfilled = [...cases.values()].flatMap((each) => {
    const obstacle = setup.variables.obstacleTo(each);
    return obstacle ? `case ${each.id} ${obstacle}` : [];
  });
  if (unfilled.length > 0 && casesOf(setup, [...cases.keys()]).length < needed)
    return { verdict: "not-sandboxed", reason: `${plural(unfilled.length, "case")} can't be run: ${unfilled[0]}.` };
  // An application's traces bring their own tools.
  if (sandbox.model.hasTools || setup.traces.length > 0) return undefined;
  const need = workspace.settings.withoutTools.includes(skill.name)
    ? undefined
    : toolNeedOf(file.text, sandbox.materials.bundled, cases.size > 0);
  if (need) return { verdict: "not-sandboxed", reason: howToGiveTools(skill.name, need), needsTools: true };

  const blocked = [...cases.values()].flatMap((each) => {
    const obstacle = sandbox.materials.obstacleTo(each);
    return obstacle ? `case ${each.id} ${obstacle}` : [];
  });
  if (blocked.length === 0 || casesOf(setup, [...cases.keys()]).length >= needed) return undefined;
  const reason = `${plural(blocked.length, "case")} can't be given to a model without tools: ${blocked[0]}. Put such files there as text, or run the skill through your own agent, with DARWIN_MODEL="command:claude -p" or the like.`;
  return { verdict: "not-sandboxed", reason, needsTools: true };
}
