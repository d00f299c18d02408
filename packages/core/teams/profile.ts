import { z } from "zod";
import { InputError, type Records } from "#core/base";
import { ONLY, Table } from "#core/store";

export const Allowance = z.object({
  monthlyTokens: z.int().min(0).describe("Model tokens in a calendar month, by UTC."),
  requestsPerMinute: z.int().min(1),
});
export type Allowance = z.infer<typeof Allowance>;

const DEFAULT_CEILING: Allowance = { monthlyTokens: 50_000_000, requestsPerMinute: 12_000 };

/** What a team's admin decides. A null leaves it to the operator. */
export const Choices = z.object({
  paused: z.boolean().describe("No job runs and no model is called. Corrections, approvals and reverts go on."),
  model: z.string().nullable(),
  editorModel: z.string().nullable(),
  judgeModel: z.string().nullable(),
  monthlyTokens: Allowance.shape.monthlyTokens.nullable(),
  requestsPerMinute: Allowance.shape.requestsPerMinute.nullable(),
  git: z.boolean().describe("Its agents read their skills from git, so a watch starts when the edit is merged."),
  githubLogins: z.array(z.string().max(50)).max(1000).describe("Taken for members, whatever GitHub calls them."),
});
export type Choices = z.infer<typeof Choices>;

/** Only a hosted team has one. It is kept with the team's own records, where its jobs can read it. */
export const Profile = Choices.extend({
  ceiling: Allowance,
  deleted: z.boolean(),
  /** Tells it from an earlier team of the same name. */
  origin: z.string(),
});
export type Profile = z.infer<typeof Profile>;

export const NEW_PROFILE: Profile = {
  paused: false,
  model: null,
  editorModel: null,
  judgeModel: null,
  monthlyTokens: null,
  requestsPerMinute: null,
  git: false,
  githubLogins: [],
  ceiling: DEFAULT_CEILING,
  deleted: false,
  origin: "",
};

export const profiles = new Table("profile", Profile);

export async function getProfile(records: Records): Promise<Profile | undefined> {
  return profiles.find(records, ONLY);
}

/** Undefined if there is no such team, or it has been deleted. */
export async function liveProfile(records: Records): Promise<Profile | undefined> {
  const profile = await getProfile(records);
  return profile?.deleted ? undefined : profile;
}

export function allowanceOf({ monthlyTokens, requestsPerMinute, ceiling }: Profile): Allowance {
  return {
    monthlyTokens: Math.min(monthlyTokens ?? ceiling.monthlyTokens, ceiling.monthlyTokens),
    requestsPerMinute: Math.min(requestsPerMinute ?? ceiling.requestsPerMinute, ceiling.requestsPerMinute),
  };
}

export function checkChoices(choices: Partial<Choices>, ceiling: Allowance, offeredModels: readonly string[]): void {
  for (const limit of Allowance.keyof().options) {
    if ((choices[limit] ?? 0) > ceiling[limit])
      throw new InputError(`${limit} can be at most ${ceiling[limit]}, unless the operator raises that.`);
  }
  for (const role of ["model", "editorModel", "judgeModel"] as const) {
    const model = choices[role];
    if (typeof model === "string" && !offeredModels.includes(model))
      throw new InputError(`${role} must be one that this service offers: ${offeredModels.join(", ")}.`);
  }
}
