import { z } from "zod";
import { contentId, earlier, type Records, type RecordWrite, sha256 } from "#core/base";
import { AssertionResult } from "#core/checks";
import { requestIdFor, requests, storeRequest } from "#core/records";
import { pointers, retryOnConflict, Table, timeKey } from "#core/store";
import type { Team } from "#core/teams";
import { redact } from "#core/text";
import { traceOfReply } from "#core/traces";
import { readTrace } from "#core/traces/readers";
import { promotionsBehind } from "#core/watch";
import { isStanding, type Skill } from "#core/workspace";
import { receiveChat } from "./chats.js";

/** What a skill produced in real use. */
export const Output = z.object({
  id: z.string(),
  skill: z.string(),
  name: z.string(),
  /** The blob that holds its text. */
  content: z.string(),
  trace: z.string().optional().describe("The application's trace that has its text. Its content is then empty."),
  madeAt: z.string(),
  /** The promotion that was being watched when it was made. */
  promotion: z.string().nullable(),
  madeWith: z.array(z.string()).optional().describe("The promotions that were in the skill that made it."),
  isStale: z.boolean().optional().describe("Its time falls after a promotion that it is not known to be made with."),
  results: z.array(AssertionResult).nullable(),
});
export type Output = z.infer<typeof Output>;

export const outputs = new Table("output", Output);
export const outputsByTime = pointers("output-by-time");
export const toScore = pointers("to-score");

/** The id of the correction that logs an output's failure. */
export function failureIdOf({ skill, content }: Pick<Output, "skill" | "content">): string {
  return contentId("c", "output", skill, content);
}

/** How an output's name starts if a hook took it from a chat. */
export const TURN_PREFIX = "turn-";

/** What an output answered, if that is known. */
export async function requestBehind(records: Records, { id, madeAt }: Output): Promise<string | undefined> {
  return (await requests.get(records, timeKey(madeAt, requestIdFor(id))))?.value.text;
}

export interface GivenOutput {
  name: string;
  text: string;
  madeAt: string;
  /** The hash of the skill that made it, or null if that is unknown. Left out, it is the team's as of `madeAt`. */
  version?: string | null | undefined;
  /** What it answered. A transcript says that itself. */
  request?: string | undefined;
}

/** For an output that is not yet known. */
export function queueOutput({ clock }: Team, output: Output): RecordWrite[] {
  const { id } = output;
  return [outputs.put(id, output), toScore.put(id, id), outputsByTime.put(timeKey(clock.now(), id), id)];
}

/** Stores an output for the next scoring run, unless it is already known. */
export async function submitOutput(team: Team, skill: Skill, given: GivenOutput): Promise<Output> {
  const text = redact(given.text).replace(/\r\n?/g, "\n");
  const name = redact(given.name);
  const id = contentId("o", skill.name, name, sha256(text));
  // It may have been stored when its secret was not yet known as one.
  const idAsGiven = contentId("o", skill.name, name, sha256(given.text.replace(/\r\n?/g, "\n")));
  const madeAt = earlier(given.madeAt, team.clock.now());
  const trace = readTrace(given.text)?.trace;
  // Redacting a transcript as one text could cut into its JSON.
  const bytes = Buffer.from(
    trace ? JSON.stringify(trace, (_, value) => (typeof value === "string" ? redact(value) : value)) : text,
  );
  if (isStanding(skill)) await receiveChat(team, { trace: trace ?? traceOfReply(text), name, madeAt });
  return retryOnConflict(async () => {
    const [known] = await outputs.getMany(team.records, [...new Set([id, idAsGiven])]);
    if (known) return known.value;
    const output = {
      id,
      skill: skill.name,
      name,
      content: await team.blobs.put(bytes),
      madeAt,
      ...(await promotionsBehind(team, skill, { madeAt, version: given.version })),
      results: null,
    };
    await team.records.transact([
      ...queueOutput(team, output),
      ...storeRequest(
        { id: requestIdFor(id), at: madeAt, skill: skill.name, correction: null },
        given.request ?? trace?.steps.find(({ type }) => type === "user")?.text,
      ),
    ]);
    return output;
  });
}
