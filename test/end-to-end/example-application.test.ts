import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/built.js";
import { request } from "../support/hosted.js";
import { scriptedModel } from "../support/scripted-model.js";
import { scratchFolder } from "../support/workspace.js";

/** Scripted: asks for a large refund, repeats what its tool says, and guarantees anything else. */
function agent(_skill, prompt, { history }) {
  const result = history.find(({ role }) => role === "tool")?.result;
  if (result) return result;
  if (prompt.includes("1001")) return { calls: [{ name: "findOrder", input: { order: 1001 } }] };
  return prompt.includes("refund")
    ? { calls: [{ name: "refund", input: { order: 1002, amount: 240 } }] }
    : "I guarantee it.";
}

test("npm run example serves an agent whose prompt and guards come from Darwin, and whose traces and ratings reach it", async () => {
  const model = await scriptedModel({ agent });
  const scratch = scratchFolder();
  const example = spawn(process.execPath, [join(ROOT, "scripts/example.js")], {
    env: { ...model.env, HOME: scratch, TMPDIR: scratch, OTEL_BSP_SCHEDULE_DELAY: "50" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(example, "exit");
  onTestFinished(() => example.kill() && exit);
  let printed = "";
  for await (const chunk of example.stdout.iterator({ destroyOnReturn: false })) {
    printed += chunk;
    if (printed.includes("Ctrl-C")) break;
  }
  const [, page, url, key] = /Chat +(\S+).*DARWIN_URL=(\S+) DARWIN_API_KEY=(\S+)/s.exec(printed);
  const post = (path, body) => request(page + path, "POST", { body, headers: { "content-type": "application/json" } });
  const say = async (message) => (await post("/chat", { session: randomUUID(), plan: "plus", message })).body;
  const get = async (path) =>
    (await request(`${url}/v1/teams/shop${path}`, "GET", { headers: { authorization: `Bearer ${key}` } })).body;

  expect((await request(page, "GET")).body).toContain("<h1>");
  const { version } = await get("/skills/support/text");
  const found = await say("Where is order 1001?");
  expect(found).toMatchObject({ reply: expect.stringContaining("teapot"), tools: ["findOrder"], version });
  expect(model.calls[0].system).toContain("of Fern & Kettle, a small online shop. This customer is on the plus plan.");
  expect((await say("I want a refund.")).reply).toContain("a colleague decides on a refund");
  expect(await say("Will it last?")).toMatchObject({
    reply: expect.not.stringContaining("guarantee"),
    stoppedBy: ["no_guarantees"],
  });
  expect((await post("/chat", { message: "" })).status).toBe(400);

  expect((await post("/feedback", { trace: found.trace, score: 0, comment: "Too curt." })).status).toBe(200);
  await expect
    .poll(() => get(`/traces/${found.trace}`), { timeout: 60_000 })
    .toMatchObject({
      skill: "support",
      version,
      steps: ["context", "user", "tool", "assistant"].map((type) => ({ type })),
    });

  example.kill("SIGINT");
  expect(await exit).toEqual([0, null]);
  for (const address of [page, url]) await expect(fetch(address)).rejects.toThrow();
});
