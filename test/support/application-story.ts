import { expect } from "vitest";
import { sha256 } from "#core/base";
import { Darwin } from "../../packages/sdk/index.js";
import { feedbackEditor, NO_TICKET } from "./feedback.js";
import { request } from "./hosted.js";
import { otlpChat } from "./otlp.js";
import { workspace } from "./workspace.js";

const PATH = "skills/support/SKILL.md";
const TEXT = `---
name: support
description: Answers customers.
---

You answer the {{tier}} customers of a tea shop. Be brief and kind, and never promise a delivery date.
`;
const SETTINGS = `samples: 1
canary: { support: 50% }
schedule: { scoring: off, consolidation: off, harvest: off, sweep: off, discovery: off, verification: off }
`;
const TEAS = ["assam", "sencha", "oolong", "rooibos", "darjeeling", "matcha"];
const EARLIER = ["Do you ship abroad?", "We do."];
const TOOLS = [{ name: "find_order", description: "Finds an order.", parameters: { type: "object" } }];
const COMMENT = "I got no ticket to quote";

/** Scripted: gives a ticket number exactly when its skill says to. */
const agent = (system) => `It is on its way.${system.includes(NO_TICKET.rule) ? " Ticket 4711." : ""}`;

/**
 * An application and its team, from thumbs-downs to a promotion. `model` takes the scripted roles, `settle()` finishes the
 * background work, and `during(command)` lets it go on while a command waits for it.
 */
export async function applicationStory({ login, model, now, settle, during }) {
  const replays = [];
  Object.assign(model, feedbackEditor(), {
    agent(system, user, replay) {
      replays.push({ system, user, history: replay?.history.map(({ text }) => text) });
      return agent(system);
    },
  });
  const ws = workspace({ [PATH]: TEXT, "darwin.yaml": SETTINGS }, login);
  const darwin = (...args) => during(ws.json(...args));
  await darwin("sync");

  // The application is never started again.
  const client = new Darwin({ url: login.DARWIN_URL, apiKey: login.DARWIN_API_KEY, timeoutMs: 60_000 });
  const skillFor = (session, tier = "gold") => client.skill("support", { session, variables: { tier } });
  async function customer(session, tea, tier) {
    const { text: system, attributes, canary } = await skillFor(session, tier);
    const [trace, reply] = [sha256(session).slice(0, 32), agent(system)];
    const turns = [...EARLIER, `Where is my ${tea}?`, reply];
    const { url, headers } = client.exporterOptions();
    const body = otlpChat({ traceId: trace, system, turns, tools: TOOLS, attributes, at: now() });
    await request(url, "POST", { body, headers: { ...headers, "content-type": "application/json" } });
    await client.feedback(reply.includes("Ticket") ? { trace, score: 1 } : { trace, score: 0, comment: COMMENT });
    return canary;
  }

  for (const [n, tea] of TEAS.entries()) await customer(`early-${n}`, tea, n % 2 ? "gold" : "basic");
  await settle();
  expect((await darwin("consolidate")).rules).toEqual([]);
  const { waiting } = await darwin("status");
  expect(waiting).toMatchObject([{ skill: "support", reason: expect.stringContaining(NO_TICKET.rule) }]);
  expect(JSON.stringify(await darwin("boot", "--skill", "support"))).not.toContain("ticket");

  await darwin("approve", waiting[0].id);
  expect((await darwin("sweep")).skills).toMatchObject([
    {
      verdict: "indecisive",
      reason: expect.stringContaining("6 replayed traces"),
      trial: { sandbox: { before: 0, after: 100 }, canary: { outcome: "running" } },
    },
  ]);
  expect(replays).toHaveLength(12);
  expect(replays).toContainEqual({
    system: expect.stringContaining("the basic customers"),
    user: EARLIER[0],
    history: [EARLIER[1], "Where is my assam?"],
  });
  expect(ws.read(PATH)).toBe(TEXT);

  const arms = [];
  const isRunning = async () => (await darwin("diff", "support")).canary.outcome === "running";
  while (arms.length < 60 && (await isRunning())) {
    for (const tea of TEAS) arms.push(await customer(`later-${arms.length}`, tea));
    await settle();
  }
  expect(new Set(arms)).toEqual(new Set([true, false]));
  expect(await darwin("diff", "support")).toMatchObject({ verdict: "promoted", canary: { outcome: "passed" } });

  await darwin("sync");
  expect(ws.read(PATH)).toContain("{{tier}}");
  expect(await skillFor("next")).toMatchObject({
    text: expect.stringMatching(new RegExp(`the gold customers.*${NO_TICKET.rule}`, "s")),
    version: sha256(ws.read(PATH)),
    canary: false,
  });
  expect((await skillFor("early-0")).version).toBe(sha256(TEXT));
  const files = Object.values(ws.files()).join();
  for (const words of [COMMENT, ...TEAS]) expect(files).not.toContain(words);
}
