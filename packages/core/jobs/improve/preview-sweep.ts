import { type Models, NO_MODEL } from "#core/base";
import { Slice } from "#core/llm";
import { addRules, distilRules, publishRules } from "#core/memory";
import { rehearsing, type Team } from "#core/teams";
import { plural } from "#core/text";
import { whyUntestable } from "#core/trials";
import { casesOf, costOf, FALSE_PROMOTION_RATE, setupFor, winsNeeded } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";
import {
  blockedResult,
  forEachSkill,
  isToBeShortened,
  noTrial,
  resultWithoutNewTrial,
  type SweepOptions,
  type SweepResult,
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
    const setup = await setupFor(team, workspace, skill, { trial: "", budget: "" }, new Slice(team));
    const [cases, needed] = [casesOf(setup, plan.caseKeys), winsNeeded(FALSE_PROMOTION_RATE)];
    const persons = plan.rules.filter(({ source }) => source === "person");
    const texts = (persons.length > 0 ? persons : plan.rules).map(({ text }) => text);
    const what = texts.map((text) => `"${text}"`).join(" and ") || "an edit by the editor";
    const obstacle =
      plan.model === NO_MODEL
        ? "no model is set"
        : whyUntestable(setup, needed)
          ? "it needs an agent with tools"
          : cases.length < needed &&
            `it takes ${needed} cases with assertions, and there are ${cases.length}. It would draft what is lacking`;
    // The editor's text isn't known yet, so it stands as one that has no stored reply.
    const edited = addRules(setup.file.text, texts.length > 0 ? texts : [what]);
    const cost = await costOf(setup, obstacle ? [] : cases, edited);
    if (obstacle) return { ...noTrial(skill, "unchanged", `Would not test ${what}: ${obstacle}.`), cost };
    const more = cost.calls > cost.earlyCalls ? ` if the result is plain, or else ${cost.calls}` : "";
    const reason = `Would try ${what} on ${plural(cases.length, "case")} with ${plan.model}: about ${plural(cost.earlyCalls, "call")}${more}, and roughly ${Number(cost.tokens.toPrecision(2))} tokens${more && " then"}.`;
    return { ...noTrial(skill, "unchanged", reason), cost };
  });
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
  };
}
