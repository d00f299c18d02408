import { z } from "zod";
import { DarwinError, InterruptedError } from "#core/base";
import { askForNewDraft, type Decided, SkillTest } from "#core/jobs/decide";
import { runAtOnce, startRun } from "#core/jobs/upkeep";
import { type Call, route } from "../http/route.js";

type Caller = Pick<Call<unknown, unknown>, "hosted" | "caller" | "isLocal">;

export const redraft = route({
  method: "POST",
  path: "/drafts",
  summary: "Draft a skill's checks again, as after a draft was rejected. Follow the run until it is finished.",
  access: "approver",
  body: z.strictObject({ skill: z.string().min(1).max(200) }),
  answer: SkillTest,
  statuses: [202],
  handle: async (call) => testSkill(call, await askForNewDraft(call.team, call.body.skill)),
});

/** Approved checks go straight on to the test that they were drafted for. Any other decision passes through. */
export async function withTest(call: Caller, decided: Decided): Promise<Decided> {
  if (!("draft" in decided) || decided.draft.status !== "approved") return decided;
  return { ...decided, ...(await testSkill(call, decided.draft.skill)) };
}

/** The decision is stored by now, so a test that can't start is no error. */
async function testSkill({ hosted, caller, isLocal }: Caller, skill: string): Promise<SkillTest> {
  const nothing = { run: null, notTested: null, tested: null };
  const request = { job: "sweep", skill } as const;
  try {
    if (isLocal) {
      const { result } = await runAtOnce(hosted, caller.name, request);
      return { ...nothing, tested: result?.sweep?.skills[0] ?? null };
    }
    const { id } = await startRun(hosted, caller.name, request, { isAfterChange: true });
    return { ...nothing, run: { id } };
  } catch (error) {
    if (!(error instanceof DarwinError)) throw error;
    return { ...nothing, notTested: error instanceof InterruptedError ? "It was interrupted." : error.message };
  }
}
