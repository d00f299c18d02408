import { z } from "zod";
import { InputError } from "#core/base";
import {
  type Act,
  changeGuard,
  type Decided,
  guardDecision,
  InboxItem,
  listInbox,
  RecentDecision,
  recentDecisions,
  SkillTest,
} from "#core/jobs/decide";
import { audit } from "#core/teams";
import { refusalFor, withoutCommands } from "../http/problems.js";
import { type Call, route } from "../http/route.js";
import { assignScope, decide, decideOnRules, startRevert } from "./decisions.js";
import { rollBack } from "./fitness.js";

const Asked = z.strictObject({
  key: z.string().min(1).max(1000).describe("Of an item of the inbox, or of a recent decision."),
  choice: z.string().max(200).describe("The name of one of its choices."),
  without: z.array(z.string().max(100)).max(100).optional().describe("The parts to leave out of a draft or an offer."),
});

const Outcomes = z.object({
  refused: z.array(z.object({ key: z.string(), reason: z.string() })),
  tests: z
    .array(SkillTest.omit({ tested: true }).extend({ skill: z.string() }))
    .describe("One for each draft that was approved."),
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
  answer: Outcomes,
  async handle(call) {
    const { decisions, reason } = call.body;
    const { refused, tests }: z.infer<typeof Outcomes> = { refused: [], tests: [] };
    const faults: unknown[] = [];
    for (const { key, choice, without } of decisions) {
      try {
        const decided = await carryOut(call, await actOf(call, key, choice), reason, without);
        if (decided && "draft" in decided && decided.draft.status === "approved")
          tests.push({ skill: decided.draft.skill, run: decided.run ?? null, notTested: decided.notTested ?? null });
      } catch (error) {
        const { status, detail } = refusalFor(error);
        if (status === 500) faults.push(error);
        refused.push({ key, reason: withoutCommands(detail) });
      }
    }
    if (faults.length > 0) throw faults[0];
    return { refused, tests };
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

async function carryOut(
  given: Call<unknown, unknown>,
  act: Act,
  reason: string | undefined,
  without: string[] | undefined,
): Promise<Decided | undefined> {
  const call = { ...given, query: {} };
  if (act.do === "approve" || act.do === "reject") {
    const { do: decision, ...scope } = act;
    return decide.handle({ ...call, body: { ...scope, decision, reason, without } });
  }
  if (act.do === "settle") {
    const { rules, between, decision } = act;
    await decideOnRules.handle({ ...call, body: { rules, between, decision, reason } });
  }
  if (act.do === "revert") await startRevert.handle({ ...call, body: { target: act.target, reason } });
  if (act.do === "roll back") await rollBack.handle({ ...call, param: () => act.target, body: { reason } });
  if (act.do === "turn off") {
    const changed = await changeGuard(call.team, { target: act.target, change: "off" });
    await audit(call.team, call.caller.name, "changed a guard", `${act.target}: off`, [guardDecision(changed, reason)]);
  }
  if (act.do === "assign") await assignScope.handle({ ...call, body: { target: act.target, skill: act.skill } });
  return undefined;
}
