import { z } from "zod";
import { InputError } from "#core/base";
import { addResults, tallyOf } from "#core/checks";
import { outputs, RuleStates, scoreInChats, withStates } from "#core/memory";
import { getSkillState, Rule, rulesOf } from "#core/records";
import type { Team } from "#core/teams";
import { isStanding } from "#core/workspace";
import { readAccount, readSources } from "./mistakes.js";
import { SkillStatus, skillStatus } from "./status.js";

const FAILURES_LISTED = 5;

export const SkillDetail = SkillStatus.extend({
  path: z.string(),
  text: z.string(),
  threshold: z.number(),
  cases: z.int(),
  rules: z
    .array(Rule.pick({ id: true, text: true }).extend(RuleStates.shape.scopes.element.omit({ skill: true }).shape))
    .describe("Each with its state in this skill."),
  days: z
    .array(z.object({ day: z.string(), outputs: z.int(), score: z.number() }))
    .describe("Its score in real use, by the UTC day that the outputs were made, oldest first."),
  assertions: z
    .array(
      z.object({
        id: z.string(),
        check: z.string().nullable(),
        type: z.string().nullable(),
        passed: z.int(),
        total: z.int(),
        failures: z
          .array(
            z.object({
              id: z.string(),
              name: z.string(),
              madeAt: z.string(),
              content: z.string(),
              trace: z.string().optional(),
            }),
          )
          .describe(
            "The latest outputs that failed it. Each one's content is the hash of a file, unless it has a trace.",
          ),
      }),
    )
    .describe("With their results on its last 50 outputs."),
});
export type SkillDetail = z.infer<typeof SkillDetail>;

export async function skillDetail(given: Team, name: string): Promise<SkillDetail> {
  const sources = await readSources(given);
  const { team, workspace } = sources;
  const skill = workspace.skill(name);
  const standing = await skillStatus(team, workspace, skill, await readAccount(sources));
  const { recent, days } = (await getSkillState(team.records, skill.name)).state;
  const tallies = isStanding(skill)
    ? (await scoreInChats(team, workspace)).tallies
    : addResults(
        [],
        recent.flatMap(({ results }) => results),
      );
  const failing = (id: string): string[] =>
    recent
      .filter(({ results }) => results.some((each) => each.id === id && each.result === "fail"))
      .map(({ output }) => output)
      .slice(-FAILURES_LISTED)
      .reverse();
  const assertions = (await workspace.assertions(skill).catch(noneIfBroken)).map(async ({ id, check, type }) => ({
    ...tallyOf(tallies, id),
    check,
    type,
    failures: await outputs.findMany(team.records, failing(id)),
  }));
  return {
    ...standing,
    path: skill.path,
    text: await workspace.text(skill.path),
    threshold: workspace.settings.threshold,
    rules: (await withStates(workspace, await rulesOf(team.records, skill.name))).flatMap(({ id, text, scopes }) =>
      scopes.flatMap(({ skill: name, state, reason }) =>
        name === skill.name && text && state !== "latent" ? { id, text, state, reason } : [],
      ),
    ),
    cases: (await workspace.cases(skill).catch(noneIfBroken)).length,
    days: days.map(({ day, outputs: count, passed, total }) => ({
      day,
      outputs: count,
      score: Math.round((100 * passed) / total),
    })),
    assertions: await Promise.all(assertions),
  };
}

/** `problem` says what is wrong with the file. */
function noneIfBroken(error: unknown): never[] {
  if (error instanceof InputError) return [];
  throw error;
}
