import { z } from "zod";
import type { GuardReport } from "#core/memory";
import {
  actions,
  findLatestTrial,
  getSkillState,
  isActive,
  proposals,
  rules,
  stateOf,
  type Trial,
  trials,
} from "#core/records";
import { auditLog, type LoggedDecision, type Team } from "#core/teams";
import { standingOf, TrialStanding } from "#core/trials";
import { drafts } from "#core/trials/drafting";
import { choicesOfKind, choicesOfTrial, NamedChoice, type Offered, offer, rollingBack, turningOff } from "./choices.js";
import { offerId, reportGuards } from "./decide-guard.js";
import { subjectOf } from "./subject.js";

const SHOWN = 20;
/** Of the audit log, where decisions are among runs and pushes. */
const ENTRIES_READ = 500;

const NOUNS: Readonly<Record<string, string>> = {
  r: "rule",
  p: "proposed rule",
  g: "guard",
  h: "outsider's correction",
  c: "correction",
  d: "drafted checks",
  a: "change",
  t: "edit",
};

export const RecentDecision = z.object({
  key: z.string(),
  at: z.string(),
  by: z.string(),
  action: z.string().describe('Such as "approved" or "turned off".'),
  id: z.string().describe("Of what was decided on."),
  noun: z.string().describe("What that is."),
  subject: z.string().describe("Its words. Empty once they are gone."),
  skill: z.string().nullable(),
  reason: z.string().nullable(),
  edit: TrialStanding.pick({ state: true })
    .extend({ id: z.string(), isGoing: z.boolean() })
    .nullable()
    .describe(
      "Where the edit stands now. For drafted checks, that is their skill's latest, while it answers the same corrections.",
    ),
  choices: z.array(NamedChoice).describe("The way back, if there still is one."),
});
export type RecentDecision = z.infer<typeof RecentDecision>;

type Listed = Omit<RecentDecision, "choices"> & { choices: Offered[] };

/** Newest first, wherever they were made. */
export async function recentDecisions(team: Team): Promise<Listed[]> {
  const { rows } = await auditLog.page(team.records, { limit: ENTRIES_READ, descending: true });
  const latest = rows
    .flatMap(({ id, value: { at, by, decided = [] } }) =>
      decided.map((each, index) => ({ ...each, key: `${id} ${index}`, at, by })),
    )
    .slice(0, SHOWN);
  const guards = latest.some(({ id }) => id.startsWith("g-")) ? await reportGuards(team) : [];
  return Promise.all(
    latest.map(async (each): Promise<Listed> => {
      const { id, skill = null, reason = null } = each;
      const isLastWord = each === latest.find((other) => other.id === id && other.skill === each.skill);
      const trial = await editOf(team, each);
      const standing = trial && (await standingOf(team, trial));
      const choices = standing && trial.id === id ? choicesOfTrial(id, standing) : await wayBack(team, each, guards);
      return {
        ...each,
        noun: NOUNS[id.charAt(0)] ?? "",
        subject: await subjectOf(team, id, guards),
        ...{ skill: skill ?? trial?.skill ?? null, reason },
        edit: standing && isLastWord ? { id: trial.id, state: standing.state, isGoing: trial.stage !== "done" } : null,
        choices: isLastWord && !standing?.needsDecision ? choices : [],
      };
    }),
  );
}

async function editOf({ records }: Team, { id, action }: LoggedDecision): Promise<Trial | undefined> {
  if (id.startsWith("t-")) return trials.find(records, id);
  const draft = id.startsWith("d-") && action === "approved" ? await drafts.find(records, id) : undefined;
  if (draft === undefined) return undefined;
  const latest = (await findLatestTrial(records, (await getSkillState(records, draft.skill)).state))?.value;
  const isItsOwn = draft.evidence.length === 0 || latest?.evidence.some((each) => draft.evidence.includes(each));
  return isItsOwn ? latest : undefined;
}

/** Offered only while what was decided still holds. */
async function wayBack(
  team: Team,
  { id, action, skill }: LoggedDecision,
  guards: readonly GuardReport[],
): Promise<Offered[]> {
  const { records } = team;
  const afterAll = (label: string, choices: Offered[]): Offered[] =>
    choices.flatMap((each) => (each.name === "approve" ? { ...each, label } : []));
  switch (id.slice(0, 2)) {
    case "r-": {
      const rule = await rules.find(records, id);
      if (!rule?.text) return [];
      const scope = { target: id, skill, again: true } as const;
      if (action === "rejected" && stateOf(rule, skill) === "rejected")
        return [offer("approve", ["Bring it back", "Agents are told it again."], { do: "approve", ...scope })];
      const effect = "No agent is told it, and the lines that Darwin wrote for it are taken out.";
      return action === "approved" && isActive(rule) && stateOf(rule, skill) !== "rejected"
        ? [offer("reject", ["Reject after all", effect], { do: "reject", ...scope })]
        : [];
    }
    case "p-": {
      const { status, ruleId } = (await proposals.find(records, id)) ?? {};
      if (status === "dropped") return afterAll("Keep after all", choicesOfKind({ id, kind: "proposal", skill: null }));
      return ruleId ? wayBack(team, { id: ruleId, action }, guards) : [];
    }
    case "d-": {
      const draft = await drafts.find(records, id);
      if (draft?.status !== "rejected" || (await getSkillState(records, draft.skill)).state.draft !== null) return [];
      const effect = "They are all added to the skill, and its edit is then tested on them.";
      return [offer("approve", ["Add them after all", effect], { do: "approve", target: id })];
    }
    case "g-": {
      const guard = guards.find((each) => each.id === id);
      if (guard === undefined) return [];
      if (guard.enforce) return [turningOff(id)];
      return afterAll("Turn the guard on", choicesOfKind({ id: offerId(guard), kind: "guard offer", skill: null }));
    }
    case "a-": {
      const { state } = (await actions.find(records, id)) ?? {};
      return action === "approved" && (state === "live" || state === "announced") ? [rollingBack(id)] : [];
    }
    default:
      return [];
  }
}
