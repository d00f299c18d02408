import { z } from "zod";
import { readInput } from "#core/base";
import { isStandingName } from "#core/formats";
import { MAX_REQUEST_LENGTH, storeRequest } from "#core/records";
import { newId, storeOnce } from "#core/store";
import type { Team } from "#core/teams";
import { Workspace } from "#core/workspace";

export const RequestText = z.string().max(MAX_REQUEST_LENGTH, `is over ${MAX_REQUEST_LENGTH} characters long`);

export const NewRequest = z.object({
  text: RequestText.regex(/[^\s\0]/, "is empty"),
  skill: z
    .string()
    .max(100, "is over 100 characters long")
    .nullish()
    .describe("The skill that answered it, if one did."),
});
export type NewRequest = z.infer<typeof NewRequest>;

export const RequestResult = z.object({ id: z.string(), duplicate: z.boolean() });
export type RequestResult = z.infer<typeof RequestResult>;

/** The same words count again each time, since that is what discovery looks for. Only a repeated `key` doesn't. */
export async function recordRequest(team: Team, input: NewRequest, key?: string): Promise<RequestResult> {
  const data = readInput(NewRequest, input, ({ path, message }) => `The request's ${String(path[0])} ${message}.`);
  const skill =
    data.skill?.trim() && !isStandingName(data.skill) ? (await Workspace.current(team)).skill(data.skill).name : null;
  const at = team.clock.now();
  const id = newId("q", at);
  const writes = storeRequest({ id, at, skill, correction: null }, data.text);
  const keys = key === undefined ? [] : [`request ${key}`];
  return storeOnce(team.records, keys, async () => ({ id, duplicate: false, writes }));
}
