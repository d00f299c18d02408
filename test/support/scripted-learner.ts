import { serve } from "./server.js";

export const NO_AMEND = {
  when: /don't amend[^\n]*/i,
  rule: "Never amend a commit; make a new one.",
  mistake: /--amend/,
  check: { id: "no_amend", type: "not-runs", value: "git commit --amend" },
  pass: [[{ run: "git commit -m 'Explain --amend'" }]],
  fail: [[{ run: "git commit --amend --no-edit" }]],
};

const ROLES = { read: "You read a chat", compare: "You compare rules", check: "You write checks" };

/**
 * A scripted model for `darwin learn`, behind an OpenAI-compatible server. For each lesson it proposes `rule` where a
 * person's turn matches `when`, blames the step that matches `mistake`, and writes `check`. Known rules and lines that
 * match `sameAs` or `contradicts` are cited. `model.read`, `.compare` and `.check` may be replaced during a test.
 */
export async function scriptedLearner(lessons = [NO_AMEND]) {
  const lessonOf = (text) => lessons.find(({ rule }) => rule === text) ?? {};
  const model = {
    calls: [],
    read: ({ turns }) => ({
      rules: lessons.flatMap(({ when, rule, mistake, skill }) => {
        const evidence = turns
          .filter(({ person }) => when?.test(person))
          .map(({ turn, person, before }) => ({
            turn,
            quote: when.exec(person)[0],
            mistake: before.findLast(({ did }) => mistake?.test(did ?? ""))?.step,
          }));
        return evidence.length > 0 ? { rule, stated: true, skill, evidence } : [];
      }),
    }),
    compare: (asked) => ({
      rules: asked.new.map(({ number, text }) => {
        const matching = (pattern, list) => list.filter((each) => pattern?.test(each.text)).map((each) => each.number);
        const { sameAs, contradicts } = lessonOf(text);
        return {
          new: number,
          repeats: matching(sameAs, asked.new).find((earlier) => earlier < number),
          sameAs: matching(sameAs, asked.known),
          contradicts: matching(contradicts, asked.known),
        };
      }),
    }),
    check: ({ rules }) => ({
      checks: rules.map(({ number, rule }) => {
        const { check = null, pass, fail } = lessonOf(rule);
        return { rule: number, check, pass, fail, why: "It takes judgment." };
      }),
    }),
  };
  const { url } = await serve(async ({ body }) => {
    const [system, user] = body.messages.map(({ content }) => content);
    const role = Object.keys(ROLES).find((name) => system.startsWith(ROLES[name])) ?? "other";
    model.calls.push({ role, user });
    const answer = role === "other" ? "I have no idea." : await model[role](JSON.parse(user.split("\n")[0]));
    if (answer.status) return { status: answer.status, body: { error: { message: "scripted failure" } } };
    const content = typeof answer === "string" ? answer : JSON.stringify(answer);
    return { body: { choices: [{ message: { content }, finish_reason: "stop" }] } };
  });
  return Object.assign(model, { env: { DARWIN_EDITOR_MODEL: "openai:learner", OPENAI_BASE_URL: `${url}/v1` } });
}
