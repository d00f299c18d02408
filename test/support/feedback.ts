import { briefIn } from "./scripted-model.js";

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
