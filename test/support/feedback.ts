import { expect } from "vitest";
import { hostedService } from "./hosted.js";
import { sendChat } from "./otlp.js";
import { briefIn } from "./scripted-model.js";

const SYSTEM = "You answer the customers of a tea shop. Be brief and kind, and never promise a delivery date.";

export const NO_TICKET = {
  when: /[^.]*ticket[^.]*/i,
  cause: "The reply gave no reference by which to follow the matter up.",
  rule: "End every reply with the ticket number.",
  question: "Does the reply end with a ticket number?",
  check: { id: "has_ticket", type: "icontains", value: "ticket" },
  pass: [[{ say: "It is on its way. Ticket 4711." }]],
  fail: [[{ say: "It is on its way." }]],
};

/**
 * Two roles for a `scriptedModel`, to be assigned to it. For each lesson it finds `cause` in the traces whose comment
 * matches `when`, proposes `rule`, and writes `check`. A lesson with no `check` is left to a judge's `question`.
 */
export function feedbackEditor(lessons = [NO_TICKET]) {
  return {
    causeFinder(user) {
      const { known, traces } = briefIn(user);
      const causes = lessons.flatMap(({ when, cause, rule, question }) => {
        const evidence = traces
          .filter(({ comment }) => when.test(comment ?? ""))
          .map(({ number, comment }) => ({ trace: number, quote: when.exec(comment ?? "")[0] }));
        const home = known.find((each) => each.rule === rule);
        return evidence.length === 0
          ? []
          : { ...(home ? { known: home.number } : { cause, rule, question }), evidence };
      });
      return JSON.stringify({ causes });
    },
    checkWriter(user) {
      const checks = briefIn(user).rules.map(({ number, rule }) => {
        const { check = null, pass, fail } = lessons.find((each) => each.rule === rule) ?? {};
        return { rule: number, check, pass, fail, why: "It takes judgment." };
      });
      return JSON.stringify({ checks });
    },
  };
}

/** A team with one application's skill, and the editor above. */
export async function shop(lessons, env) {
  const server = await hostedService(env);
  Object.assign(server.model, feedbackEditor(lessons));
  const team = await server.addTeam();
  await team.push({
    "skills/support/SKILL.md": `---\nname: support\ndescription: Answers customers.\n---\n${SYSTEM}\n`,
  });
  const chat = (session, more) =>
    sendChat(team, { session, system: SYSTEM, turns: ["Where is my parcel?", "It is on its way."], ...more });
  const send = (trace, score, comment) => team.call("POST", "/feedback", { trace, score, comment });
  return {
    server,
    team,
    chat,
    send,
    async rate(session, score, comment, more) {
      const trace = await chat(session, more);
      expect((await send(trace, score, comment)).status).toBe(201);
      await server.service.idle();
      return trace;
    },
    consolidate: async () => (await team.run("consolidation")).result.consolidation.feedback,
    waiting: async () => (await team.get("/approvals")).items,
    proposal: async (id) => (await team.get(`/why/${id}`)).proposal,
    listed: async (query = "") => (await team.get(`/feedback${query}`)).items,
    asked: () => server.model.calls.filter(({ role }) => role === "causeFinder").map(({ user }) => briefIn(user)),
  };
}
