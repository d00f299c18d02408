import { answerAs, MODEL_APIS } from "./model-apis.js";
import { serve } from "./server.js";

export const CITATION = "[Source: CodeAtlas, https://atlas.example/stars, 2026-03-02]";

/** Scripted: cites a source exactly when its skill says how to. */
export function obedientScout(skill) {
  return skill.includes("[Source:") ? `The project has 180K stars ${CITATION}.` : "The project has 180K stars.";
}

/** Scripted: says yes exactly when the output has a citation, whatever it is asked. */
export function fairJudge({ output }) {
  return JSON.stringify({ quote: output, answer: output.includes("[Source:") ? "yes" : "no" });
}

/** What a judge is given: its data, its brief, and whether it is being asked again. */
export function questionIn(system, user) {
  const [data, again] = user.split("\n\nYour last answer");
  return { ...JSON.parse(data), system, isRetry: again !== undefined };
}

const ROLES = {
  judge: "You judge one output",
  editor: "You improve the instructions",
  shortener: "You shorten the instructions",
  caseWriter: "You write test inputs",
  assertionWriter: "You write assertions",
  skillWriter: "You write a new skill",
  adviser: "You keep the list of rules",
  screener: "You compare rules",
  causeFinder: "You find why an application's users",
  protector: "You tell which rules",
};

export function roleOf(system) {
  return Object.keys(ROLES).find((role) => system.startsWith(ROLES[role])) ?? "agent";
}

const noIdea = () => "I have no idea.";
/** What the roles that are asked in most tests say, unless the test scripts them. */
const NOTHING_FOUND = { screener: () => '{"rules":[]}', protector: () => '{"protective":[]}' };

/** Scripted: finds each new rule that matches the first of a pair at odds with the known lines that match the second. */
export function finding(...pairs) {
  return (user) => {
    const asked = briefIn(user);
    const against = (text) =>
      asked.known.filter((line) => pairs.some(([rule, known]) => rule.test(text) && known.test(line.text)));
    const rules = asked.new.map(({ number, text }) => ({
      new: number,
      contradicts: against(text).map((line) => line.number),
    }));
    return JSON.stringify({ rules });
  };
}

/**
 * A scripted model behind the API of a `provider`. `agent(skill, prompt, replay)`, `editor(brief)` and `judge(question)`
 * return the reply's text, or `{ text, calls, finish, tokens }`, or `{ status }`. Each may be replaced during a test.
 * `replay` is `{ tools, history }`, for a request that has tools.
 * Nearly every correction and revert is screened, so those calls are listed in `screenings`, and all others in `calls`.
 * `thinks` gives the tokens that a role spends before it answers.
 */
export async function scriptedModel({ agent = obedientScout, judge = fairJudge, provider = "openai", ...others } = {}) {
  const model = { agent, judge, ...others, calls: [], screenings: [] };
  async function respond({ system, user, replay, maxTokens }) {
    const role = roleOf(system);
    model[role in NOTHING_FOUND ? "screenings" : "calls"].push({ role, system, user, ...(replay && { replay }) });
    const answer = await answerOf(model, system, user, replay);
    return (model.thinks?.[role] ?? 0) > maxTokens ? { finish: "length", tokens: maxTokens } : answer;
  }
  const { env, http2 } = MODEL_APIS[provider];
  const { url, requests } = await serve(({ body }) => answerAs(provider, body, respond), { http2 });
  return Object.assign(model, { requests, env: { DARWIN_MODEL: `${provider}:scripted`, ...env(url) } });
}

/** The data in a message to the editor. */
export function briefIn(user) {
  return JSON.parse(user.split("\n")[0]);
}

export function editing(edit) {
  return () => JSON.stringify({ diagnosis: "The skill never asks for sources.", ...edit });
}

const PLACES = "Oslo Lima Cairo Perth Delhi Quito Hanoi Accra Turin Kyoto Leeds Tunis".split(" ");
const TROUBLES = [
  "parcel never turned up",
  "teapot arrived in pieces",
  "voucher was refused at checkout",
  "account keeps locking itself",
  "jumper shrank after one wash",
  "invoice shows the wrong address",
  "lamp hums whenever it is dimmed",
  "subscription renewed by mistake",
  "rug is a different shade of green",
  "courier left everything in the rain",
  "gift message got misspelt",
  "bookshelf lacks half its screws",
];

/** Scripted: writes as many varied cases as it is asked for, and none twice. */
export function caseWriter(frame = (text) => text) {
  let next = 0;
  const write = (n) =>
    frame(
      `${PLACES[(n * 5 + Math.floor(n / 12)) % 12]}: my ${TROUBLES[n % 12]}${n < 12 ? "" : ` and my ${TROUBLES[(n * 7 + 3) % 12]}`}.`,
    );
  return (user) =>
    Array.from(
      { length: Number(/Write (\d+) more/.exec(user)?.[1] ?? 0) },
      (_, i) => `Input ${i + 1}: ${write(next++)}`,
    ).join("\n");
}

export function answerOf(script, system, user, replay) {
  const role = script.checkWriter && system.startsWith("You write checks") ? "checkWriter" : roleOf(system);
  return role === "agent"
    ? script.agent(system, user, replay)
    : (script[role] ?? NOTHING_FOUND[role] ?? noIdea)(role === "judge" ? questionIn(system, user) : user);
}
