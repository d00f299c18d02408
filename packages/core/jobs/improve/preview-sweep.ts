import { type Models, NO_MODEL, sum } from "#core/base";
import { isStandingName } from "#core/formats";
import { Slice } from "#core/llm";
import { addRules, distilRules, publishRules } from "#core/memory";
import { allRules, getSkillState } from "#core/records";
import { rehearsing, type Team } from "#core/teams";
import { plural } from "#core/text";
import { awaitingSecondLook, planProofs, reportTrial, whyUntestable } from "#core/trials";
import { isForInstructions } from "#core/trials/editing";
import { FEWEST_CHATS } from "#core/trials/replay";
import { casesOf, costOf, FALSE_PROMOTION_RATE, samplesFor, setupFor, winsNeeded } from "#core/trials/sandbox";
import { type Skill, Workspace } from "#core/workspace";
import {
  blockedResult,
  forEachSkill,
  isToBeShortened,
  noTrial,
  resultWithoutNewTrial,
  type SweepOptions,
  type SweepResult,
  skillsOf,
} from "./sweep.js";

/** Says what a sweep would try. It changes no file, record or queue, and calls no model. */
export async function previewSweep(stored: Team, options: SweepOptions): Promise<SweepResult> {
  const team = rehearsing(stored);
  const workspace = await Workspace.currentWithSettings(team);
  const withoutModels: Models = { choose: (...wanted) => ({ ...team.models.choose(...wanted), name: NO_MODEL }) };
  await distilRules({ ...team, models: withoutModels }, workspace);
  await publishRules(team);
  const skills = await forEachSkill(team, workspace, options, async (skill, plan) => {
    const blocked = await blockedResult(team, workspace, skill, plan, options);
    if (blocked) return blocked;
    if (isToBeShortened(team, workspace, plan, options))
      return noTrial(skill, "unchanged", "Would look for lines to shorten.");
    const standing = await resultWithoutNewTrial(team, skill, plan);
    if (standing) return standing;
    const setup = await setupFor(
      team,
      workspace,
      skill,
      { trial: "", budget: "", traces: plan.traces },
      new Slice(team),
    );
    const replayed = plan.toProve.filter(({ chats }) => chats >= FEWEST_CHATS);
    if (replayed.length > 0)
      return wouldReplay(team, workspace, skill, replayed.length, sum(replayed.map(({ chats }) => chats)));
    const [cases, needed] = [casesOf(setup, [...setup.cases.keys()]), winsNeeded(FALSE_PROMOTION_RATE)];
    const persons = plan.rules.filter(({ source }) => source === "person");
    const texts = (persons.length > 0 ? persons : plan.rules).map(({ text }) => text);
    const what = texts.map((text) => `"${text}"`).join(" and ") || "an edit by the editor";
    const untestable = whyUntestable(setup, needed);
    const obstacle =
      plan.model === NO_MODEL
        ? "no model is set"
        : untestable
          ? untestable.needsTools
            ? "it needs an agent with tools"
            : untestable.reason.slice(0, -1)
          : cases.length < needed &&
            `it takes ${needed} cases with checks, and there are ${cases.length}. It would draft what is lacking`;
    // The editor's text isn't known yet, so it stands as one that has no stored reply.
    const edited = addRules(setup.file.text, texts.length > 0 ? texts : [what]);
    const cost = await costOf(setup, obstacle ? [] : cases, edited);
    if (obstacle) return { ...noTrial(skill, "unchanged", `Would not test ${what}: ${obstacle}.`), cost };
    const more = cost.calls > cost.earlyCalls ? ` if the result is plain, or else ${cost.calls}` : "";
    const reason = `Would try ${what} on ${plural(cases.length, "case")} with ${plan.model}: about ${plural(cost.earlyCalls, "call")}${more}, and roughly ${Number(cost.tokens.toPrecision(2))} tokens${more && " then"}.`;
    return { ...noTrial(skill, "unchanged", reason), cost };
  });
  if (options.skill === undefined || isStandingName(options.skill)) {
    const offered = (await allRules(team.records)).filter(isForInstructions).map(({ id }) => id);
    const { toProve, chats } = await planProofs(team, workspace, offered);
    if (options.shorten && team.models.choose("agent", workspace.settings).replays)
      skills.push(
        noTrial(workspace.standing, "unchanged", "Would look for idle lines by replay, unless rules are on offer."),
      );
    else if (toProve.length > 0) skills.push(wouldReplay(team, workspace, workspace.standing, toProve.length, chats));
  }
  const secondLooks: SweepResult["secondLooks"] = [];
  for (const { name } of skillsOf(workspace, options))
    for (const { trial } of await awaitingSecondLook(team, (await getSkillState(team.records, name)).state))
      secondLooks.push(await reportTrial(team, trial));
  return {
    skills,
    offer: null,
    cited: [],
    modelCalls: 0,
    tokens: 0,
    consolidated: null,
    report: null,
    backup: null,
    reverts: [],
    secondLooks,
  };
}

/** A guess: a moment's context is cut to about 3,000, and the instructions come on top. */
const REPLAY_TOKENS = 4000;

function wouldReplay(
  { models }: Team,
  { settings }: Workspace,
  skill: Skill,
  rules: number,
  chats: number,
): SweepResult["skills"][number] {
  const model = models.choose("agent", settings);
  const [earlyCalls, calls] = [2 * chats, 2 * chats * samplesFor(model, settings)];
  const how =
    chats === 0
      ? "by full runs of its cases"
      : `by replay of ${plural(chats, "chat")}: about ${earlyCalls} calls if the result is plain, and up to ${calls}`;
  const reason = `Would test ${plural(rules, "rule")} with ${model.name}, ${how}.`;
  return { ...noTrial(skill, "unchanged", reason), cost: { earlyCalls, calls, tokens: calls * REPLAY_TOKENS } };
}
