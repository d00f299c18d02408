// Every server here is scripted, and no wait is real.
import { once } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runCli } from "#cli/program";
import { ModelTimeoutError, ModelUnavailableError, ModelUnreachableError } from "#core/base";
import { CURRENT_MODELS } from "#models/current";
import { Retries } from "../../packages/core/llm/retries.js";
import { embeddedTeam } from "../support/embedded-team.js";
import { obedientScout } from "../support/scripted-model.js";
import { serve } from "../support/server.js";
import { skipWaits } from "../support/waits.js";
import { RULE, SKILL, SKILL_TEXT, skillFiles, workspace } from "../support/workspace.js";

const REPLIES = {
  openai: (content) => ({ choices: [{ message: { content } }] }),
  anthropic: (text) => ({ content: [{ type: "text", text }], stop_reason: "end_turn", usage: {} }),
  bedrock: (text) => ({ output: { message: { content: [{ text }] } }, stopReason: "end_turn" }),
};
const MINUTE = 60_000;

const refusal = (status, message, { headers, ...codes } = {}) => ({
  status,
  headers,
  body: { message, error: { message, ...codes } },
});
const fromBedrock = (status, type, message) => refusal(status, message, { headers: { "x-amzn-errortype": type } });

/** Corrected skills, and a model that answers unless `model.refuse` gives something in place of a reply. */
async function setUp(kind, refuse, skills = ["scout-research"]) {
  const model = { refuse };
  const { url, requests } = await serve(
    async ({ body }) =>
      (await model.refuse?.(JSON.stringify(body))) ?? { body: REPLIES[kind](obedientScout(JSON.stringify(body))) },
    { http2: kind === "bedrock" },
  );
  const ws = workspace(Object.assign({ "darwin.yaml": "samples: 1\n" }, ...skills.map((name) => skillFiles(name))));
  for (const name of skills) await ws.correct(`A figure in ${name} had no source.`, RULE, name);
  await ws.darwin("consolidate");
  Object.assign(ws.env, {
    DARWIN_MODEL: `${kind}:m`,
    OPENAI_BASE_URL: url,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "key",
    AWS_ENDPOINT_URL: url,
  });
  async function sweep() {
    const { stdout, stderr, status } = await ws.darwin("sweep", "--json");
    const { skills, modelCalls } = JSON.parse(stdout);
    return {
      status,
      stderr,
      modelCalls,
      verdicts: skills.map(({ verdict }) => verdict),
      reasons: skills.map(({ reason }) => reason),
    };
  }
  return { ws, model, requests, sweep };
}

const SEVERAL = ["scout-research", "second"];

describe.each(Object.keys(REPLIES))("%s", (kind) => {
  test.each([
    ["in seconds", { "retry-after": "10" }, 10_000],
    ["in milliseconds", { "retry-after": "1", "retry-after-ms": "7500" }, 7500],
    ["as a date", { date: "Mon, 30 Mar 2026 09:00:00 GMT", "retry-after": "Mon, 30 Mar 2026 09:01:30 GMT" }, 90_000],
  ])("a wait that the server gives %s is kept to, once for all calls", async (_, headers, length) => {
    const waits = skipWaits();
    const { sweep, requests } = await setUp(kind, () =>
      waits.elapsed < length ? refusal(429, "Slow down", { headers }) : undefined,
    );
    const { verdicts, stderr } = await sweep();
    expect([verdicts, new Set(waits.asked)]).toEqual([["promoted"], new Set([length])]);
    expect(stderr.match(/Slow down. Trying again in \d+ s/g)).toHaveLength(1);
    expect(requests.length).toBeLessThanOrEqual(24 + 4);
  });

  test.each([529, 502])("20 s of %i are outlasted, with one call at a time", async (status) => {
    const waits = skipWaits();
    const { sweep, requests } = await setUp(kind, () => (waits.elapsed < 20_000 ? refusal(status, "Busy") : undefined));
    expect((await sweep()).verdicts).toEqual(["promoted"]);
    expect(requests.length).toBeLessThanOrEqual(24 + 4 + 5);
  });
});

test.each([
  ["anthropic", { type: "overloaded_error", message: "Overloaded" }],
  ["openai", { code: "rate_limit_exceeded", message: "Slow down" }],
])("%s is outlasted when it refuses in the middle of a stream", async (kind, error) => {
  const waits = skipWaits();
  const chunks = [`data: ${JSON.stringify({ type: "error", error })}\n\n`];
  const { sweep } = await setUp(kind, () => (waits.elapsed < 45_000 ? { chunks } : undefined));
  expect((await sweep()).verdicts).toEqual(["promoted"]);
});

test.each([
  [undefined, 3],
  [{ "retry-after": "120" }, 5],
])("a model that stays busy, with %j, is waited for under %i minutes in the whole run", async (headers, minutes) => {
  skipWaits();
  // Without jitter the last waits are of one length, and each must still be announced.
  const random = vi.spyOn(Math, "random").mockReturnValue(0);
  onTestFinished(() => random.mockRestore());
  const { sweep, model } = await setUp("openai", () => refusal(429, "Slow down", { headers }), SEVERAL);
  const { status, reasons, stderr } = await sweep();
  expect([status, reasons]).toEqual([1, SEVERAL.map(() => expect.stringContaining("429"))]);
  const seconds = [...stderr.matchAll(/again in (\d+) s/g)].reduce((sum, [, each]) => sum + Number(each), 0);
  expect([seconds >= 120, seconds <= minutes * 60]).toEqual([true, true]);
  model.refuse = undefined;
  expect((await sweep()).verdicts).toEqual(SEVERAL.map(() => "promoted"));
});

test("one prompt that the server fails on costs only its own reply", async () => {
  const waits = skipWaits();
  const { sweep } = await setUp("openai", (sent) => (sent.includes("topic 1.") ? refusal(500, "Oops") : undefined));
  expect((await sweep()).verdicts).toEqual(["promoted"]);
  expect(waits.elapsed).toBeLessThan(3 * MINUTE);
});

test("Ctrl-C ends a wait", async () => {
  const [waits, stop] = [skipWaits(), new AbortController()];
  const { ws } = await setUp("openai", () => refusal(429, "Slow down", { headers: { "retry-after": "200" } }));
  waits.onWait = (signal) => {
    setImmediate(() => stop.abort());
    return signal.aborted || once(signal, "abort");
  };
  let said = "";
  const stream = { write: (text) => (said += text) };
  await runCli(["sweep"], { env: ws.env, cwd: ws.root, stdout: stream, stderr: stream, signal: stop.signal });
  expect(said).toContain("Interrupted");
});

const SPENT = "reached a spend limit or used up its quota";

test.each([
  ["anthropic", SPENT, refusal(400, "You have reached your specified API usage limits.")],
  ["anthropic", SPENT, refusal(429, "No more.", { details: { error_code: "enforced_spend_limit_reached" } })],
  ["anthropic", SPENT, refusal(400, "Your credit balance is too low.")],
  ["openai", SPENT, refusal(429, "Check your plan.", { type: "insufficient_quota" })],
  ["openai", SPENT, refusal(429, "Insufficient balance. Please recharge.")],
  ["openai", SPENT, refusal(400, "Over it.", { type: "budget_exceeded" })],
  ["bedrock", SPENT, fromBedrock(429, "ThrottlingException", "Too many tokens per day, please wait.")],
  ["openai", "a wait of 60 minutes", refusal(429, "Slow down", { headers: { "retry-after": "3600" } })],
  ["openai", "OPENAI_API_KEY", refusal(401, "Wrong key")],
  ["openai", "unknown or retired", refusal(400, "No such thing", { code: "model_not_found" })],
])("%s stops the whole run at once, says %j, and holds nothing against the edit", async (kind, cause, answer) => {
  const { ws, sweep, model, requests } = await setUp(kind, () => answer, SEVERAL);
  expect(await sweep()).toMatchObject({ status: 1, reasons: SEVERAL.map(() => expect.stringContaining(cause)) });
  expect([requests.length <= 4, ws.read(SKILL)]).toEqual([true, SKILL_TEXT]);
  model.refuse = undefined;
  expect((await sweep()).verdicts).toEqual(SEVERAL.map(() => "promoted"));
});

test.each([
  ["anthropic", refusal(404, "model: m"), `unknown or retired.*${CURRENT_MODELS.anthropic}`],
  ["openai", refusal(404, "The model `m` has been deprecated"), `is retired.*${CURRENT_MODELS.openai}`],
  ["bedrock", fromBedrock(400, "ValidationException", "The provided model identifier is invalid."), "unknown"],
  ["bedrock", fromBedrock(404, "ResourceNotFoundException", "It has reached the end of its life."), "is retired"],
  [
    "bedrock",
    fromBedrock(404, "ResourceNotFoundException", "This Model is marked by provider as Legacy."),
    `closed to accounts.*${CURRENT_MODELS.bedrock}`,
  ],
  [
    "bedrock",
    fromBedrock(404, "ResourceNotFoundException", "Model use case details have not been submitted."),
    "use-case form",
  ],
])("doctor --call names what is wrong with a model of %s's: %#", async (kind, answer, pattern) => {
  const { ws } = await setUp(kind, () => answer, []);
  const { findings } = await ws.json("doctor", "--call");
  expect(findings).toContainEqual(
    expect.objectContaining({ status: "fault", message: expect.stringMatching(pattern) }),
  );
});

describe("a model that takes calls and never answers", () => {
  /** A call's time limits run out only when `pass` says so. */
  function heldLimits() {
    const [real, clear, held] = [setTimeout, clearTimeout, new Set()];
    let now = 0;
    vi.stubGlobal("setTimeout", (act, after, ...rest) => {
      if (![1, 5, 14].includes(after / MINUTE)) return real(act, after, ...rest);
      const timer = { act, at: now + after, refresh() {} };
      held.add(timer);
      return timer;
    });
    vi.stubGlobal("clearTimeout", (timer) => held.delete(timer) || clear(timer));
    onTestFinished(() => void vi.unstubAllGlobals());
    return (minutes) => {
      now += minutes * MINUTE;
      for (const timer of [...held]) if (timer.at <= now && held.delete(timer)) timer.act();
      return new Promise(() => {});
    };
  }

  test.each(Object.keys(REPLIES))("is told of, and given up on for the whole run: %s", async (kind) => {
    const pass = heldLimits();
    let calls = 0;
    const { sweep, model } = await setUp(kind, () => pass(++calls === 4 ? 5 : 0), SEVERAL);
    const { stderr, reasons } = await sweep();
    expect(stderr).toMatch(/not finished after a minute[\s\S]*sent nothing for 5 minutes/);
    expect(reasons).toEqual(SEVERAL.map(() => expect.stringContaining("timed out 2 times")));
    expect(calls).toBeLessThanOrEqual(5);
    model.refuse = undefined;
    expect((await sweep()).verdicts).toEqual(SEVERAL.map(() => "promoted"));
  });

  test("is named by doctor --call after a minute", async () => {
    const pass = heldLimits();
    const { ws } = await setUp("openai", () => pass(1), []);
    expect((await ws.darwin("doctor", "--call")).stdout).toMatch(/not\s+finished\s+after\s+a\s+minute/);
  });
});

test.each([
  ["never answers", "exec sleep 60", "timed out 2 times", 3],
  ["has used up its quota", "echo 'You have hit your weekly limit'; exit 1", "used up its quota", 2],
])("a command that %s is given up on for the whole run", async (_, line, cause, mostCalls) => {
  const { ws, sweep } = await setUp("openai", undefined, SEVERAL);
  const real = setTimeout;
  vi.stubGlobal("setTimeout", (act, after, ...rest) =>
    real(act, after === 300_000 && line.includes("sleep") ? 0 : after, ...rest),
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  ws.env = { ...ws.env, PATH: process.env.PATH, DARWIN_MODEL: `command:${line}` };
  const { reasons, stderr, modelCalls } = await sweep();
  expect(reasons).toEqual(SEVERAL.map(() => expect.stringContaining(cause)));
  expect([modelCalls <= mostCalls, stderr.includes("time limit")]).toEqual([true, line.includes("sleep")]);
});

test("once a model has answered, time-outs on one slow prompt don't end its use, and one on another does", async () => {
  const retries = new Retries(await embeddedTeam(workspace()));
  await retries.untilAnswered("quick", async () => ({}));
  const timingOut = () => Promise.reject(new ModelTimeoutError("It sent nothing", true));
  for (const [prompt, Kind] of [
    ["slow", ModelTimeoutError],
    ["slow", ModelTimeoutError],
    ["other", ModelUnavailableError],
  ])
    await expect(retries.untilAnswered(prompt, timingOut)).rejects.toBeInstanceOf(Kind);
});

test("a lost connection is waited out only if the model has answered before", async () => {
  const team = await embeddedTeam(workspace());
  const [fresh, used] = [new Retries(team), new Retries(team)];
  const failingOnce = () =>
    vi.fn(async () => ({ text: "Back" })).mockRejectedValueOnce(new ModelUnreachableError("No."));
  await expect(fresh.untilAnswered("prompt", failingOnce())).rejects.toThrow("No.");
  await used.untilAnswered("prompt", async () => ({}));
  expect(await used.untilAnswered("prompt", failingOnce())).toEqual({ text: "Back" });
});

test.each(["<think>", ""])("thoughts that open with %j are not scored as the reply", async (opening) => {
  const thinking = (sent) => `${opening}I could say: ${obedientScout(sent)}\n</think>\n\nThe project has 180K stars.`;
  const { sweep } = await setUp("openai", (sent) => ({ body: REPLIES.openai(thinking(sent)) }));
  expect((await sweep()).verdicts).toEqual(["indecisive"]);
});
