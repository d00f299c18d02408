import { z } from "zod";
import { type Assertion, failuresIn } from "#core/checks";
import { type Chat, stepKey, traceOfChat } from "#core/records";
import type { Team } from "#core/teams";
import { checkKey } from "./chats.js";

/** Where a check fired. */
export const Place = z.object({
  chat: z.string().describe("Its session, or else its file's name."),
  at: z.string(),
  text: z.string().describe("The command, path or reply. Empty if the trace was not kept."),
});
export type Place = z.infer<typeof Place>;

/**
 * Undefined if none of the checks could be decided on the chat. `seen` keeps a step that a resumed chat repeats from
 * counting again. The trace is opened only for the text of places from `quotedFrom` on.
 */
export async function placesIn(
  team: Team,
  chat: Chat,
  checks: readonly Assertion[],
  seen: Set<string>,
  quotedFrom: string | null,
): Promise<Place[] | undefined> {
  const results = checks.flatMap((check) => [chat.failures[checkKey(check)] ?? undefined].filter((each) => !!each));
  if (results.length === 0) return undefined;
  const failures = results.flat().filter(({ key }) => !seen.has(key));
  for (const { key } of failures) seen.add(key);
  const isQuoted = quotedFrom !== null && failures.some(({ at }) => at >= quotedFrom);
  const trace = isQuoted ? await traceOfChat(team.blobs, chat) : undefined;
  const texts = new Map(
    trace &&
      checks
        .flatMap((check) => failuresIn(check, trace))
        .map(({ step, text }) => [stepKey(chat.id, trace, step, text), text]),
  );
  return failures.map(({ key, at }) => ({ chat: chat.name, at, text: texts.get(key) ?? "" }));
}
