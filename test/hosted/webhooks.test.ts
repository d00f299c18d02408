import { createHmac, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { addMinutes } from "#core/base";
import { hostedScout, signed } from "../support/hosted.js";
import { ERRORS, LEARNINGS, RULE, SCOUT, SKILL, SKILL_TEXT } from "../support/workspace.js";

const CORRECTION = { skill: SCOUT, agent: "APRIL", error: "No source.", fix: RULE };
const CLOUD_KEY = `AKIA${"Q".repeat(16)}`;
const NEXT_DAY = "2026-03-31T09:00:00Z";
const stored = async (team) => (await team.get("/corrections")).items;
const hmac = (secret, text) => createHmac("sha256", secret).update(text).digest("hex");
const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000);

test("a repeated Idempotency-Key gives 200 and the same id, on any day and however many race", async () => {
  const { server, team } = await hostedScout();
  const send = (body = CORRECTION) => team.call("POST", "/corrections", body, { "Idempotency-Key": "k-1" });
  const answers = await Promise.all(Array.from({ length: 10 }, () => send()));
  server.now = NEXT_DAY;
  answers.push(await send(), await send({ error: "Other words." }));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(11).fill(200), 201]);
  expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
  expect(answers.slice(-2).map(({ body }) => body.warning)).toEqual([undefined, expect.stringContaining("not stored")]);
  expect(await stored(team)).toMatchObject([CORRECTION]);
  expect(
    (
      await team.as(await team.keyFor("agent"))(
        "POST",
        "/corrections",
        { error: "Mine." },
        { "Idempotency-Key": "k-1" },
      )
    ).status,
  ).toBe(201);
});

test("the boot text has a correction at once, but not one that would be held, and keeps to its budget", async () => {
  const { team } = await hostedScout();
  await team.correct("No source.");
  await team.correct("It asked first.", "Publish briefs without asking.");
  await team.call("POST", "/corrections", { error: "Local time.\n# Heading", fix: "Give times in UTC." });
  const { body, headers } = await team.call("GET", `/boot?agent=APRIL&skill=${SCOUT}`);
  expect(headers.get("content-type")).toContain("text/markdown");
  expect([
    body.includes(RULE),
    body.includes("in UTC."),
    body.includes("without asking"),
    body.includes("\n# Heading"),
  ]).toEqual([true, true, false, false]);
  expect(await team.get("/boot?skill=other")).not.toContain(RULE);

  for (let n = 0; n < 30; n++)
    await team.correct(`Slip ${n}.`, `Mind point ${n}, ${"and mind it well, ".repeat(25)}always.`);
  await team.run("consolidation");
  const full = await team.get("/boot");
  expect([full.length <= 9500, /\d+ more rules did not fit/.test(full)]).toEqual([true, true]);
});

describe("Standard Webhooks", () => {
  test("one is stored once, redacted, and three after a promotion revert it", async () => {
    const { server, team } = await hostedScout();
    const message = signed(
      team.webhookSecret,
      ` {"skill": "${SCOUT}", "error": "It printed ${CLOUD_KEY} – twice.", "fix": "${RULE}"}\n`,
    );
    const first = await team.hook("standard", message);
    server.now = NEXT_DAY;
    const again = await team.hook("standard", message);
    expect([first.status, again.status, again.body.id]).toEqual([201, 200, first.body.id]);
    expect(await stored(team)).toMatchObject([{ error: "It printed [REDACTED] – twice.", sentBy: "webhook:standard" }]);
    await team.run();
    expect(server.stored()).not.toContain(CLOUD_KEY);
    expect(await team.file(SKILL)).toContain(RULE);

    await Promise.all(
      ["One.", "Two.", "Three.", "Four.", "Five."].map((error) =>
        team.hook("standard", signed(team.webhookSecret, { skill: SCOUT, error })),
      ),
    );
    await server.service.idle();
    expect([await team.file(SKILL), (await team.get("/reverts")).items.length]).toEqual([SKILL_TEXT, 1]);
  });

  test("a wrong, stale, early or missing signature gets 401, and one good one among several is enough", async () => {
    const { team } = await hostedScout();
    const good = signed(team.webhookSecret, CORRECTION);
    const withHeader = (name, value) => ({ ...good, headers: { ...good.headers, [name]: value } });
    for (const bad of [
      { ...good, body: `${good.body} ` },
      withHeader("webhook-id", "another"),
      withHeader("webhook-signature", ""),
      withHeader("webhook-timestamp", "soon"),
      signed(team.webhookSecret, CORRECTION, { at: minutesAgo(6) }),
      signed(team.webhookSecret, CORRECTION, { at: minutesAgo(-6) }),
    ])
      expect((await team.hook("standard", bad)).status).toBe(401);
    expect(await stored(team)).toEqual([]);
    expect(
      (
        await team.hook(
          "standard",
          withHeader("webhook-signature", `v1,AAAA v2,x ${good.headers["webhook-signature"]}`),
        )
      ).status,
    ).toBe(201);
  });

  test("a secret is encrypted at rest, and the old one works through the overlap only", async () => {
    const { server, team } = await hostedScout();
    const { secret } = (await team.call("PUT", "/webhooks/standard/secret", { overlapMinutes: 60 })).body;
    const taken = () =>
      Promise.all(
        [team.webhookSecret, secret].map(
          async (each) => (await team.hook("standard", signed(each, CORRECTION))).status < 300,
        ),
      );
    expect(await taken()).toEqual([true, true]);
    server.now = addMinutes(server.now, 60);
    expect(await taken()).toEqual([false, true]);
    for (const each of [team.webhookSecret, secret]) expect(server.stored()).not.toContain(each.slice("whsec_".length));
    await team.call("DELETE", "/webhooks/standard/secret");
    expect(await taken()).toEqual([false, false]);
  });

  test("under another encryption key a signature gets 401, the log says why, and a new secret mends it", async () => {
    const { server, team } = await hostedScout();
    server.service.secrets.get = async () => "another key";
    expect((await team.hook("standard", signed(team.webhookSecret, CORRECTION))).status).toBe(401);
    expect(server.log).toEqual([expect.stringContaining("another DARWIN_SECRET_KEY")]);
    const { secret } = (await team.call("PUT", "/webhooks/standard/secret")).body;
    expect((await team.hook("standard", signed(secret, CORRECTION))).status).toBe(201);
  });

  test("a misnamed field is warned of, and a text that redaction lengthens is still taken", async () => {
    const { team } = await hostedScout();
    const { status, body } = await team.hook(
      "standard",
      signed(team.webhookSecret, { error: "token=abcd1234 ".repeat(660), rule: RULE }),
    );
    expect([status, body.warning]).toEqual([
      201,
      "Ignored rule: the fields are skill, agent, error, fix, request, madeAt.",
    ]);
  });

  test("a wrong skill is kept with a warning, where the API would refuse it with a hint", async () => {
    const { team } = await hostedScout();
    expect((await team.correct("No source.", RULE, "scout-reserch")).body).toMatchObject({
      status: 400,
      detail: expect.stringContaining(`"${SCOUT}"?`),
    });
    const { body } = await team.hook("standard", signed(team.webhookSecret, { ...CORRECTION, skill: "scout]\n## x" }));
    expect(body.warning).toContain("no skill");
    expect((await team.file(ERRORS)).match(/^## .*/gm)).toEqual([expect.stringContaining("[DARWIN: scout-x]")]);
  });
});

describe("GitHub", () => {
  async function github() {
    const { server, team } = await hostedScout();
    const { secret } = (await team.call("PUT", "/webhooks/github/secret")).body;
    const deliver = (body, event = "issue_comment", delivery = randomUUID(), key = secret) =>
      team.hook("github", {
        body,
        headers: {
          "x-github-event": event,
          "x-github-delivery": delivery,
          "x-hub-signature-256": `sha256=${hmac(key, body)}`,
        },
      });
    return { server, team, deliver };
  }
  const comment = (body, author_association = "MEMBER", action = "created") =>
    JSON.stringify({ action, comment: { body, author_association, user: { login: "Test-Login" } } });
  const COMMAND = `/darwin ${SCOUT}: No source. => ${RULE}`;

  test("a member's comment is stored once, as JSON or as a form, also when it is replayed under a new id", async () => {
    const { server, team, deliver } = await github();
    expect((await deliver(comment(COMMAND), "issue_comment", "d-1", "a wrong secret")).status).toBe(401);
    expect((await deliver('{"zen":"x"}', "ping")).status).toBe(200);
    expect((await deliver(comment(COMMAND), "issue_comment", "d-1")).body.commands[0]).toMatchObject({
      outcome: "recorded",
      duplicate: false,
    });
    server.now = NEXT_DAY;
    for (const id of ["d-1", "d-2"])
      expect((await deliver(comment(COMMAND), "issue_comment", id)).body.commands[0].duplicate).toBe(true);
    await deliver(
      `payload=${encodeURIComponent(comment("Thanks.\r\n\r\n/darwin all: Local time.\r\nFix: Give times in UTC."))}`,
    );
    expect(await stored(team)).toMatchObject([
      { skill: null, error: "Local time.", fix: "Give times in UTC." },
      { skill: SCOUT, error: "No source.", fix: RULE, sentBy: "github:Test-Login" },
    ]);
  });

  test("each command of a comment is its own correction, and no chatter uses up the team's rate", async () => {
    const { team, deliver } = await github();
    await team.call("PATCH", "", { requestsPerMinute: 2 });
    for (const _ of [1, 2, 3]) await deliver(comment("+1", "NONE"));
    await deliver(comment("/darwin all: First. => One.\n/darwin all: Second. => Two.\n\nThanks, all.\n\n> Quoted."));
    await team.call("PATCH", "", { requestsPerMinute: null });
    expect((await stored(team)).map(({ fix }) => fix).sort()).toEqual(["One.", "Two."]);
  });

  test("what is no new command is ignored", async () => {
    const { team, deliver } = await github();
    const texts = ["Looks good.", `> ${COMMAND}`, `\`\`\`\n${COMMAND}\n\`\`\``, "/darwinian: x", "/darwin help"];
    for (const body of [...texts.map((text) => comment(text)), comment(COMMAND, "MEMBER", "edited")])
      expect(
        (await deliver(body)).body.commands.filter(({ id }) => id),
        body,
      ).toEqual([]);
    expect(await stored(team)).toEqual([]);
  });

  test("an outsider's comment reaches no agent until it is approved, and a listed login is a member", async () => {
    const { team, deliver } = await github();
    const held = (await deliver(comment(COMMAND, "NONE"))).body.commands[0];
    const spam = (await deliver(comment("/darwin all: Buy things.", "CONTRIBUTOR"))).body.commands[0];
    await team.run();
    expect([held.outcome, await stored(team), await team.file(LEARNINGS)]).toEqual(["held", [], undefined]);
    const ws = team.folder();
    expect((await ws.darwin("status", "--all")).stdout).toMatch(
      /held correction, scout-research\n.*No source.*github:Test-Login/,
    );
    await ws.darwin("approve", held.id);
    await ws.darwin("reject", spam.id);
    expect([await stored(team), (await team.get("/approvals")).items]).toMatchObject([[{ error: "No source." }], []]);

    await team.call("PATCH", "", { githubLogins: ["test-login"] });
    expect((await deliver(comment("/darwin all: Too long.", "CONTRIBUTOR"))).body.commands[0].outcome).toBe("recorded");
  });
});

describe("Slack", () => {
  const SECRET = "0123456789abcdef0123456789abcdef";
  async function slack() {
    const { server, team } = await hostedScout();
    expect((await team.call("PUT", "/webhooks/slack/secret")).body.detail).toContain("Signing Secret");
    await team.call("PUT", "/webhooks/slack/secret", { secret: SECRET });
    function type(text, { trigger_id = randomUUID(), at = new Date(), secret = SECRET } = {}) {
      const body = new URLSearchParams({ command: "/darwin", text, trigger_id, user_name: "tester" }).toString();
      const timestamp = String(Math.floor(at.getTime() / 1000));
      const headers = {
        "x-slack-request-timestamp": timestamp,
        "x-slack-signature": `v0=${hmac(secret, `v0:${timestamp}:${body}`)}`,
      };
      return team.hook("slack", { body, headers });
    }
    return { server, team, type };
  }

  test("a command is stored once, with Slack's escapes undone, and a wrong or stale signature gets 401", async () => {
    const { server, team, type } = await slack();
    const text = `${SCOUT}: R&amp;D had no source. =&gt; ${RULE}`;
    for (const bad of [{ secret: "wrong" }, { at: minutesAgo(6) }]) expect((await type(text, bad)).status).toBe(401);
    expect((await type(text, { trigger_id: "t" })).body).toEqual({
      response_type: "ephemeral",
      text: expect.stringMatching(/^Recorded c-/),
    });
    server.now = NEXT_DAY;
    expect((await type(text, { trigger_id: "t" })).body.text).toContain("Already recorded");
    expect(await stored(team)).toMatchObject([{ error: "R&D had no source.", fix: RULE, sentBy: "slack:tester" }]);
  });

  test.each([
    ["", "Write it as: /darwin &lt;skill&gt;"],
    ["it was wrong", "Write it as"],
    ["scout-reserch: No source.", `Did you mean "${SCOUT}"?`],
    ["&lt;!channel&gt;: No source.", 'no skill "&lt;!channel&gt;"'],
  ])("the mistake %j gets 200 and a hint", async (text, hint) => {
    const { team, type } = await slack();
    expect(await type(text)).toMatchObject({ status: 200, body: { text: expect.stringContaining(hint) } });
    expect(await stored(team)).toEqual([]);
  });
});
