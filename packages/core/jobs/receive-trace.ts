import { z } from "zod";
import { chatId, checksForChats, type GivenChat, storeChats } from "../memory/chats.js";
import type { Team } from "../teams/team.js";
import { scrub } from "../text/personal.js";
import { oneLine } from "../text/wording.js";
import { toKeep } from "../traces/keep.js";
import { Trace } from "../traces/trace.js";
import { Workspace } from "../workspace/workspace.js";

export const NewTrace = z.strictObject({
  trace: Trace.refine(
    ({ client, session, steps }) =>
      (client ?? "").length <= 100 &&
      (session ?? "").length <= 200 &&
      steps.every(({ at }) => at === null || z.iso.datetime().safeParse(at).success),
    "needs ISO times in UTC, a client of at most 100 characters and a session of at most 200",
  ),
  name: z.string().max(500).default("chat").describe("What tells it from other chats, if it names no session."),
  madeAt: z.iso.datetime().optional().describe("For steps that have no time."),
});

/** Stores a chat that has not been redacted here, and scores it on the standing checklist. */
export async function receiveTrace(team: Team, { trace, name, madeAt }: z.infer<typeof NewTrace>): Promise<{ id: string }> {
  const given: GivenChat = { trace: toKeep(trace), name: oneLine(scrub(name)), madeAt: madeAt ?? team.clock.now() };
  await storeChats(team, [given], {
    checks: await checksForChats(team, await Workspace.current(team)),
    keepsTraces: true,
  });
  return { id: chatId(given) };
}
