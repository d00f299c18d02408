import { expect } from "vitest";
import { addMinutes } from "#core/base";
import { readTrace } from "#core/traces/readers";
import { claudeChat } from "./chats.js";
import { checklist, STANDING, TESTED } from "./guards.js";
import { sendChat } from "./otlp.js";

export const NO_NPM = { id: "no_npm", fix: "Use pnpm, not npm.", type: "not-runs", value: "npm" };
export const NO_AMENDS = {
  id: "no_amends",
  fix: "Don't amend commits.",
  type: "not-runs",
  value: "git commit --amend",
};
export const HAS_TICKET = { id: "has_ticket", fix: "Give the ticket number.", type: "icontains", value: "ticket" };

const PROMPT = "You answer the customers of a tea shop. Be brief and kind, and never promise a delivery date.";

/** Takes the steps that `claudeChat` does, and gives the chat's id. */
export async function shareChat(team, session, at, steps) {
  const { trace } = readTrace(claudeChat(session, at, steps));
  return (await team.call("POST", "/traces", { trace })).body.id;
}

export function sendStop(team, guard, outcome, session, at, evidence) {
  const stop = { checklist: STANDING, guard, outcome, at, agent: "claude-code", session, call: null, evidence };
  return team.call("POST", "/stops", stop);
}

/** Three standing checks, two of them guards, with a chat from before those were on and one from after. */
export async function addGuardedChats(server, team) {
  await team.correct("It ran npm install.", NO_NPM.fix, null);
  await team.correct("It rewrote a pushed commit.", NO_AMENDS.fix, null);
  await team.run("consolidation");
  const before = await shareChat(team, "before", addMinutes(server.now, -600), [
    { user: "Add date-fns, and fix the typo." },
    { run: "npm install date-fns", result: "added 1 package" },
    { run: "git commit --amend --no-edit" },
    { say: "Done." },
  ]);
  await team.push({ [STANDING]: checklist({ ...NO_NPM, enforce: "block" }, NO_AMENDS, TESTED) });
  const start = addMinutes(server.now, 10);
  const atStep = (step) => addMinutes(start, (step + 0.5) / 60);
  server.now = addMinutes(start, 10);
  const after = await shareChat(team, "after", start, [
    { user: "Upgrade zod." },
    { run: "npm install zod", isRefused: true },
    { run: "pnpm add zod" },
    { run: "npm audit", isRefused: true },
    { edit: "src/cart.ts", added: 'import { z } from "zod";' },
    { say: "It is upgraded." },
    { run: "make test", result: "12 passed" },
    { say: "The tests pass." },
  ]);
  await sendStop(team, NO_NPM.id, "blocked", "after", atStep(1), "npm install zod");
  await sendStop(team, NO_NPM.id, "blocked", "after", atStep(3), "npm audit");
  await sendStop(team, TESTED.id, "sent-back", "after", atStep(5), "src/cart.ts");
  return { before, after };
}

/** The skill `tea-shop`. Gives a way to send one of its traces, and perhaps rate it. */
export async function addApplication(server, team, assertions = [HAS_TICKET]) {
  await team.push({
    "skills/tea-shop/SKILL.md": `---\nname: tea-shop\ndescription: Answers customers.\n---\n${PROMPT}\n`,
    "skills/tea-shop/checklist.json": checklist(...assertions),
  });
  return async (session, turns, rating = undefined) => {
    const trace = await sendChat(team, { session, system: PROMPT, turns, at: server.now });
    if (rating) await team.call("POST", "/feedback", { trace, ...rating });
    await server.service.idle();
    return trace;
  };
}

/** For a skill whose canary is running, as many rated sessions on each side. Half of those without the edit are rated low. */
export async function addCanarySessions(server, team, skill, each) {
  expect((await team.get(`/trials/${skill}`)).canary).toMatchObject({ outcome: "running" });
  for (let n = 0, sent = 0; sent < 2 * each; n++) {
    const session = `visitor-${n}`;
    const { text, canary } = await team.get(`/skills/${skill}/text?session=${session}`);
    if (canary !== (sent % 2 === 0)) continue;
    const trace = await sendChat(team, { session, system: text, turns: ["Brief me.", "Here it is."], at: server.now });
    await team.call("POST", "/feedback", { trace, score: Number(sent++ % 4 !== 1) });
    await server.service.idle();
  }
}

/** An application with a trace that was rated low, and an edit in a canary. It replaces darwin.yaml. */
export async function addApplicationInCanary(server, team) {
  const send = await addApplication(server, team);
  const comment = "There is no ticket, so I can't follow it up.";
  const trace = await send("customer-1", ["Where is my parcel?", "It is on its way."], { score: 0, comment });
  await team.push({
    "darwin.yaml": "samples: 1\ncanary: { tea-shop: 50% }\n",
    "skills/tea-shop/evals/evals.json": JSON.stringify({ evals: [{ id: 1, prompt: "Where is my tea?" }] }),
  });
  await team.correct("The reply gave no ticket number.", HAS_TICKET.fix, "tea-shop");
  await team.call("POST", "/runs", { job: "sweep", skill: "tea-shop" });
  await server.service.idle();
  const { id } = await team.get("/trials/tea-shop");
  await team.call("POST", "/approvals", { target: id, decision: "approve" });
  await server.service.idle();
  await addCanarySessions(server, team, "tea-shop", 3);
  return { canary: `/edits/${id}`, "rated-trace": `/traces/${trace}` };
}
