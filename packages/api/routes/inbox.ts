import { z } from "zod";
import { InputError } from "#core/base";
import { type Act, InboxItem, listInbox, RecentDecision, recentDecisions } from "#core/jobs/decide";
import { refusalFor } from "../http/problems.js";
import { type Call, route } from "../http/route.js";
import { assignScope, decide, decideOnRules, startRevert } from "./decisions.js";
import { rollBack } from "./fitness.js";
import { changeGuard } from "./guards.js";

const Asked = z.strictObject({
  key: z.string().min(1).max(1000).describe("Of an item of the inbox, or of a recent decision."),
  choice: z.string().max(200).describe("The name of one of its choices."),
  without: z.array(z.string().max(100)).max(100).optional().describe("The parts to leave out of a draft or an offer."),
});

export const getInbox = route({
  method: "GET",
  path: "/inbox",
  summary: "All that needs a person, each thing once with its choices, and the most pressing first",
  access: "read-only",
  answer: z.object({ items: z.array(InboxItem) }),
  handle: async ({ team }) => ({ items: await listInbox(team) }),
});

export const listDecisions = route({
  method: "GET",
  path: "/inbox/decisions",
  summary: "The latest decisions, each with who made it, why, and the way back",
  access: "read-only",
  answer: z.object({ items: z.array(RecentDecision) }),
  handle: async ({ team }) => ({ items: await recentDecisions(team) }),
});

export const addDecisions = route({
  method: "POST",
  path: "/inbox/decisions",
  summary: "Take one choice on each of several items. One that is refused doesn't stop the rest.",
  access: "approver",
  isUnmetered: true,
  body: z.strictObject({ decisions: z.array(Asked).min(1).max(10), reason: z.string().max(2000).optional() }),
  answer: z.object({ refused: z.array(z.object({ key: z.string(), reason: z.string() })) }),
  async handle(call) {
    const { decisions, reason } = call.body;
    const [refused, faults] = [[] as { key: string; reason: string }[], [] as unknown[]];
    for (const { key, choice, without } of decisions) {
      try {
        await carryOut(call, await actOf(call, key, choice), reason, without);
      } catch (error) {
        const { status, detail } = refusalFor(error);
        if (status === 500) faults.push(error);
        refused.push({ key, reason: detail });
      }
    }
    if (faults.length > 0) throw faults[0];
    return { refused };
  },
});

/** The lists are read afresh each time, as one decision may settle another item. */
async function actOf({ team }: Call<unknown, unknown>, key: string, name: string): Promise<Act> {
  const isMeant = (each: { key: string }): boolean => each.key === key;
  const item = (await listInbox(team)).find(isMeant) ?? (await recentDecisions(team)).find(isMeant);
  if (!item?.choices.length)
    throw new InputError("This no longer waits. Someone has decided on it, or its skill has changed.");
  const choice = item.choices.find((each) => each.name === name);
  if (choice) return choice.act;
  throw new InputError(`"${name}" is not one of its choices: ${item.choices.map((each) => each.name).join(", ")}.`);
}

function carryOut(
  given: Call<unknown, unknown>,
  act: Act,
  reason: string | undefined,
  without: string[] | undefined,
): Promise<unknown> {
  const call = { ...given, query: {} };
  switch (act.do) {
    case "approve":
    case "reject": {
      const { do: decision, ...scope } = act;
      return decide.handle({ ...call, body: { ...scope, decision, reason, without } });
    }
    case "settle":
      return decideOnRules.handle({
        ...call,
        body: { rules: act.rules, between: act.between, decision: act.decision, reason },
      });
    case "revert":
      return startRevert.handle({ ...call, body: { target: act.target, reason } });
    case "roll back":
      return rollBack.handle({ ...call, param: () => act.target, body: { reason } });
    case "turn off":
      return changeGuard.handle({ ...call, body: { target: act.target, change: "off" } });
    case "assign":
      return assignScope.handle({ ...call, body: { target: act.target, skill: act.skill } });
  }
}
