import { z } from "zod";
import { InputError } from "#core/base";
import {
  Assignment,
  approve,
  assign,
  Decided,
  DecidedRules,
  decideAndPlace,
  decisionsIn,
  MarkedConflict,
  markConflict,
  NewConflict,
  RuleDecision,
  RuleScope,
  RulesOutcome,
  reject,
  revert,
  ruleDecisions,
  Waiting,
  waitingDrafts,
} from "#core/jobs/decide";
import { diff, examplesOf, status, Why, why } from "#core/jobs/report";
import { Side, standingLines } from "#core/memory";
import { Rollback, rollbacks } from "#core/records";
import { audit } from "#core/teams";
import { latestTrials, reportTrial, TrialReport, targetNamed } from "#core/trials";
import { DraftReport } from "#core/trials/drafting";
import { Examples } from "#core/trials/sandbox";
import { Workspace } from "#core/workspace";
import { byKey, newestFirst, PageQuery, pageOf, pageSchema, valuesOf } from "../http/paging.js";
import { route } from "../http/route.js";
import { withTest } from "./drafts.js";

const Target = z.strictObject({
  target: z.string().min(1).max(200).describe("An id, or a skill that has just one thing that it could mean."),
  reason: z.string().max(2000).optional(),
});

export const listTrials = route({
  method: "GET",
  path: "/trials",
  summary: "List trials, newest first",
  access: "read-only",
  query: PageQuery.extend({ skill: z.string().optional(), withEdit: z.enum(["true", "false"]).optional() }),
  answer: pageSchema(TrialReport),
  async handle({ team, query: { skill, limit, cursor, withEdit } }) {
    const workspace = await Workspace.current(team);
    const search = {
      skill: skill ? (await targetNamed(team.records, workspace, skill)).name : undefined,
      limit: limit + 1,
      cursor,
      withEdit: withEdit === "true",
    };
    const { found, cursors } = await latestTrials(team, workspace, search);
    const reports = await Promise.all(found.slice(0, limit).map((trial) => reportTrial(team, trial)));
    return pageOf(reports, found.length > limit, (index) => cursors[index]);
  },
});

export const getTrial = route({
  method: "GET",
  path: "/trials/{id}",
  summary: "One trial, or a skill's latest with an edit",
  access: "read-only",
  answer: TrialReport,
  handle: ({ team, param }) => diff(team, param("id")),
});

export const listExamples = route({
  method: "GET",
  path: "/trials/{id}/examples",
  summary:
    "Up to 12 of a trial's cases, each with a reply from before the edit and after. Any that got worse are first.",
  access: "read-only",
  answer: z.object({ examples: Examples }),
  handle: async ({ team, param }) => ({ examples: await examplesOf(team, param("id")) }),
});

export const explain = route({
  method: "GET",
  path: "/why/{id}",
  summary: "The chain from a correction to its promotion, and whether the mistake has come back",
  access: "read-only",
  answer: Why,
  handle: ({ team, param }) => why(team, param("id")),
});

export const listApprovals = route({
  method: "GET",
  path: "/approvals",
  summary: "List what waits for a person",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Waiting),
  handle: async ({ team, query }) =>
    byKey((await status(team)).waiting, query, ({ id, kind, skill, conflict }) =>
      [id, kind, skill, conflict?.older.id ?? []].flat().map(String).join(" "),
    ),
});

export const listDrafts = route({
  method: "GET",
  path: "/drafts",
  summary: "List the drafted assertions and cases that wait for approval",
  access: "read-only",
  query: PageQuery.extend({ skill: z.string().optional() }),
  answer: pageSchema(DraftReport),
  handle: async ({ team, query }) => byKey(await waitingDrafts(team, query.skill), query, ({ skill }) => skill),
});

export const decide = route({
  method: "POST",
  path: "/approvals",
  summary:
    "Approve or reject an edit, a draft, a rule, a proposal, a guard or a held correction. Follow an approved edit's trial until it is finished.",
  access: "approver",
  isUnmetered: true,
  body: Target.extend({
    decision: z.enum(["approve", "reject"]),
    ifWaiting: z.boolean().optional().describe("Refuse unless this id still waits, as someone else may have decided."),
    ...RuleScope.shape,
    without: z
      .array(z.string().max(100))
      .max(100)
      .optional()
      .describe(
        "Of a draft: assertions by id, and cases by number, to leave out. Of an offer: rules, which stay told. Of an edit: `canary`.",
      ),
    only: z
      .array(z.string().max(100))
      .max(100)
      .optional()
      .describe("Of an offer: the rules to place. Any that neither list names stay on offer."),
  }),
  answer: Decided,
  statuses: [200, 202],
  statusOf: (decided) => ("trial" in decided && !decided.trial.finished ? 202 : 200),
  async handle(call) {
    const {
      team,
      caller: { name },
    } = call;
    const { target, decision, reason, without, only, ifWaiting, ...scope } = call.body;
    const isMeant = ({ id, skill }: Waiting): boolean => id === target && skill === (scope.skill ?? skill);
    if (ifWaiting && !(await status(team)).waiting.some(isMeant))
      throw new InputError("This no longer waits. Someone has decided on it, or its skill has changed.");
    const decided = await (decision === "approve"
      ? approve(team, target, name, without, reason, only, scope)
      : reject(team, target, name, reason, scope));
    const action = decision === "approve" ? "approved" : "rejected";
    const logged = decisionsIn(decided, { action, reason, skill: scope.skill });
    const id = [...logged, ...("trials" in decided ? decided.trials : [])].map((each) => each.id).join();
    await audit(team, name, action, reason ? `${id}: ${reason}` : id, logged);
    return withTest(call, decided);
  },
});

export const decideOnRules = route({
  method: "POST",
  path: "/rules/decisions",
  summary:
    "Approve or reject several rules. Approving both of two that conflict keeps both, and one that all agents are told goes into the standing instructions.",
  access: "approver",
  isUnmetered: true,
  body: RuleDecision,
  answer: RulesOutcome,
  async handle({ team, caller: { name }, body }) {
    const decided = await decideAndPlace(team, body, name);
    const { rules, decision, reason, skill } = body;
    const action = decision === "approve" ? "approved" : "rejected";
    await audit(
      team,
      name,
      action,
      [rules].flat().join(),
      ruleDecisions(decided.rules, rules, { action, reason, skill }),
    );
    return decided;
  },
});

export const addConflict = route({
  method: "POST",
  path: "/conflicts",
  summary: "Mark a rule as in conflict with another, or with a line of the standing instructions",
  access: "approver",
  isRepeatable: true,
  body: NewConflict,
  answer: MarkedConflict,
  async handle({ team, caller: { name }, body }) {
    const marked = await markConflict(team, body);
    await audit(team, name, "marked a conflict", `${body.rule} with ${body.with}`);
    return marked;
  },
});

export const listInstructions = route({
  method: "GET",
  path: "/instructions",
  summary: "List the lines of the standing instructions, which a rule may conflict with",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Side),
  handle: async ({ team, query }) =>
    byKey(await standingLines(await Workspace.current(team)), query, ({ place = "" }) =>
      place.replace(/\d+$/, (line) => line.padStart(8, "0")),
    ),
});

export const assignScope = route({
  method: "POST",
  path: "/assignments",
  summary: "Say who a correction or a rule is for: one skill, one agent, or all agents",
  access: "approver",
  isRepeatable: true,
  body: Assignment,
  answer: DecidedRules,
  async handle({ team, caller: { name }, body }) {
    const assigned = await assign(team, body);
    await audit(team, name, "assigned", `${body.target} to ${body.skill ?? (body.agent || "all agents")}`, [
      { id: body.target, action: "assigned", skill: body.skill },
    ]);
    return assigned;
  },
});

export const startRevert = route({
  method: "POST",
  path: "/reverts",
  summary: "Take a promotion out. Follow its trial until it is finished.",
  access: "approver",
  isUnmetered: true,
  body: Target,
  answer: z.object({ trial: TrialReport }),
  statuses: [202],
  async handle({ team, caller: { name }, body: { target, reason } }) {
    const trial = await revert(team, target, name, reason);
    await audit(team, name, "reverted", reason ? `${trial.id}: ${reason}` : trial.id, [
      { id: trial.id, action: "reverted", reason },
    ]);
    return { trial };
  },
});

export const listReverts = route({
  method: "GET",
  path: "/reverts",
  summary: "The rollback log, newest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Rollback),
  handle: ({ team, query }) => newestFirst(team.records, rollbacks, query, valuesOf),
});
