import { z } from "zod";
import { CorrectResult, screenSoon } from "#core/jobs/capture";
import {
  AssertionChange,
  addAssertion as addAssertionJob,
  addCase as addCaseJob,
  addSkill as addSkillJob,
  CaseChange,
  CorrectionChange,
  changeAssertion as changeAssertionJob,
  changeCase as changeCaseJob,
  changeSkill as changeSkillJob,
  type Editor,
  editCorrection as editCorrectionJob,
  NewAssertion,
  NewCase,
  NewSkill,
  Rewording,
  removeAssertion as removeAssertionJob,
  removeCase as removeCaseJob,
  removeSkill as removeSkillJob,
  rewordRule as rewordRuleJob,
  Seen,
  SkillChange,
} from "#core/jobs/edit";
import { Workspace } from "#core/workspace";
import { type Call, route } from "../http/route.js";

const Changed = z.object({ id: z.string() });
const Named = z.object({ skill: z.string() });

async function editorOf({ team, caller }: Call<unknown, unknown>): Promise<Editor> {
  return { team, by: caller.name, workspace: await Workspace.currentWithSettings(team) };
}

export const editCorrection = route({
  method: "PATCH",
  path: "/corrections/{id}",
  summary: "Change a correction's words, or give it a fix. A rule that has its words from it follows.",
  access: "approver",
  body: CorrectionChange,
  answer: CorrectResult.pick({ id: true, warning: true, held: true }),
  async handle({ hosted, team, caller, param, body }) {
    const id = param("id");
    return { id, ...(await editCorrectionJob(team, caller.name, id, body, screenSoon(hosted))) };
  },
});

export const rewordRule = route({
  method: "PUT",
  path: "/rules/{id}/text",
  summary: "Reword a rule, wherever it stands. It keeps its id, its count, its checks and its guards.",
  access: "approver",
  body: Rewording,
  answer: Changed.extend({ text: z.string() }),
  handle: async (call) => rewordRuleJob(await editorOf(call), call.param("id"), call.body),
});

export const addSkill = route({
  method: "POST",
  path: "/skills",
  summary: "Add a skill",
  access: "approver",
  body: NewSkill,
  answer: Named,
  statuses: [201],
  handle: async (call) => ({ skill: await addSkillJob(await editorOf(call), call.body) }),
});

export const changeSkill = route({
  method: "PUT",
  path: "/skills/{skill}/text",
  summary: "Change a skill's text. What others changed meanwhile is merged, or else the change is refused.",
  access: "approver",
  body: SkillChange,
  answer: Named,
  async handle(call) {
    await changeSkillJob(await editorOf(call), call.param("skill"), call.body);
    return { skill: call.param("skill") };
  },
});

export const removeSkill = route({
  method: "DELETE",
  path: "/skills/{skill}",
  summary: "Remove a skill's files, after a backup. Its corrections and rules stay.",
  access: "approver",
  answer: z.object({ removed: z.array(z.string()) }),
  handle: async (call) => ({ removed: await removeSkillJob(await editorOf(call), call.param("skill")) }),
});

export const addAssertion = route({
  method: "POST",
  path: "/skills/{skill}/assertions",
  summary: "Add an assertion to a skill's checklist, unless it has the very same",
  access: "approver",
  isRepeatable: true,
  body: NewAssertion,
  answer: Changed,
  statuses: [201],
  handle: async (call) => ({ id: await addAssertionJob(await editorOf(call), call.param("skill"), call.body) }),
});

export const changeAssertion = route({
  method: "PATCH",
  path: "/skills/{skill}/assertions/{id}",
  summary: "Change some of an assertion's fields",
  access: "approver",
  body: AssertionChange,
  answer: Changed,
  async handle(call) {
    await changeAssertionJob(await editorOf(call), call.param("skill"), call.param("id"), call.body);
    return { id: call.param("id") };
  },
});

export const removeAssertion = route({
  method: "DELETE",
  path: "/skills/{skill}/assertions/{id}",
  summary: "Remove an assertion, and with it its guard",
  access: "approver",
  query: Seen,
  answer: Changed,
  async handle(call) {
    await removeAssertionJob(await editorOf(call), call.param("skill"), call.param("id"), call.query);
    return { id: call.param("id") };
  },
});

export const addCase = route({
  method: "POST",
  path: "/skills/{skill}/cases",
  summary: "Add a case to a skill, unless it has one with that prompt",
  access: "approver",
  isRepeatable: true,
  body: NewCase,
  answer: Changed,
  statuses: [201],
  handle: async (call) => ({ id: await addCaseJob(await editorOf(call), call.param("skill"), call.body) }),
});

export const changeCase = route({
  method: "PATCH",
  path: "/skills/{skill}/cases/{id}",
  summary: "Change a case's prompt, which gives it a new id",
  access: "approver",
  body: CaseChange,
  answer: Named,
  async handle(call) {
    await changeCaseJob(await editorOf(call), call.param("skill"), call.param("id"), call.body);
    return { skill: call.param("skill") };
  },
});

export const removeCase = route({
  method: "DELETE",
  path: "/skills/{skill}/cases/{id}",
  summary: "Remove a case",
  access: "approver",
  query: Seen,
  answer: Changed,
  async handle(call) {
    await removeCaseJob(await editorOf(call), call.param("skill"), call.param("id"), call.query);
    return { id: call.param("id") };
  },
});
