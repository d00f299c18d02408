import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { courierTo } from "#api/courier";
import { addMinutes } from "#core/base";
import { checkPublicUrl, isPublicAddress } from "#core/teams";
import { hostedScout, SCOUT_FILES } from "../support/hosted.js";
import { serve } from "../support/server.js";
import { SCOUT } from "../support/workspace.js";

const URL_OF_TEAM = "https://chat.example/hooks/a-private-path";

async function listening() {
  const { server, team } = await hostedScout();
  await team.call("PATCH", "", {
    schedule: {
      scoring: "off",
      consolidation: "off",
      harvest: "off",
      sweep: "off",
      discovery: "off",
      verification: "off",
    },
  });
  const { secret } = (await team.call("PUT", "/webhooks/outgoing", { url: URL_OF_TEAM })).body;
  const heard = () => server.sent.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  return { server, team, heard };
}

test("a team hears of its own promotion, held rule and revert, signed and in words that Slack shows as text", async () => {
  const { server, team, heard } = await listening();
  const other = await server.addTeam("other");
  await other.push(SCOUT_FILES);
  for (const each of [other, team]) {
    await each.correct("No source.");
    await each.correct("It asked.", "Publish briefs without asking.");
    await each.run();
  }
  await team.call("POST", "/reverts", { target: SCOUT, reason: "<!channel> see <https://x.example|this>" });
  await server.service.idle();
  expect(heard()).toMatchObject([
    { type: "rule.held" },
    {
      type: "skill.promoted",
      data: { team: "acme", skill: SCOUT },
      text: expect.stringMatching(/^\[acme\] scout-research: promoted/),
    },
    { type: "skill.reverted", text: expect.stringContaining("&lt;!channel&gt;") },
  ]);
  expect(new Set(server.sent.map(({ url }) => url))).toEqual(new Set([URL_OF_TEAM]));
  expect(server.stored() + JSON.stringify(await team.get("/webhooks"))).not.toContain("a-private-path");
});

test("a delivery that fails is shown, and is made again under the same id until it gets through", async () => {
  const { server, team } = await listening();
  server.onSend = () => Promise.reject(new Error("chat.example answered 500."));
  await team.correct("No source.");
  await team.run();
  expect((await team.get("/webhooks")).lastDelivery.failure).toContain("500");
  await server.tick(addMinutes(server.now, 5));
  expect(server.sent).toHaveLength(1);
  server.onSend = () => {};
  for (const _ of [1, 2]) await server.tick(addMinutes(server.now, 60));
  expect([server.sent.length, new Set(server.sent.map(({ headers }) => headers["webhook-id"])).size]).toEqual([2, 1]);
  expect((await team.get("/webhooks")).lastDelivery.failure).toBeNull();
});

test.each([
  ...[
    "127.0.0.1",
    "0.0.0.0",
    "10.1.2.3",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.169.254",
    "100.64.0.1",
    "224.0.0.1",
    "198.18.0.1",
  ],
  ...[
    "::1",
    "::",
    "fe80::1",
    "fd00:ec2::254",
    "::ffff:10.0.0.1",
    "::10.0.0.1",
    "64:ff9b::a00:1",
    "2002:a00:1::",
    "a name",
  ],
])("%s is not a public address", (address) => expect(isPublicAddress(address)).toBe(false));

test.each(["8.8.8.8", "2606:4700::1111"])("%s is a public address", (address) =>
  expect(isPublicAddress(address)).toBe(true),
);

test.each([
  ...[
    "http://chat.example/",
    "https://user:pw@chat.example/",
    "https://localhost/",
    "https://a.localhost./",
    "https://db.internal/",
  ],
  ...[
    "https://127.1/",
    "https://2130706433/",
    "https://[::ffff:7f00:1]/",
    "https://169.254.169.254/",
    "file:///etc",
    "chat.example",
  ],
])("%s can't be a team's webhook", (url) => expect(() => checkPublicUrl(url)).toThrow(/^url must be/));

test("the courier doesn't connect to a private address, whether it is written or looked up", async () => {
  const { url, requests } = await serve(() => ({}));
  for (const address of [url, url.replace("127.0.0.1", "localhost")])
    await expect(courierTo().post(address, Buffer.from("{}"), {})).rejects.toThrow("not a public address");
  expect(requests).toEqual([]);
});

test("where it may connect, it posts the body, and follows no redirect", async () => {
  const { url, requests } = await serve((seen) =>
    seen.url === "/moved" ? { status: 307, headers: { location: "/" } } : {},
  );
  const courier = courierTo(() => true);
  await courier.post(url.replace("127.0.0.1", "localhost"), Buffer.from('{"a":1}'), { "webhook-id": "e-1" });
  await expect(courier.post(`${url}/moved`, Buffer.from("{}"), {})).rejects.toThrow("answered 307");
  expect(requests).toMatchObject([{ body: { a: 1 }, headers: { "webhook-id": "e-1" } }, { url: "/moved" }]);
});

/** The team's webhook is a loopback server, which gives `endpoint.answer`. */
async function refusedWith(answer) {
  const { server, team } = await listening();
  const endpoint = { answer };
  const { url, requests } = await serve(() => endpoint.answer);
  server.onSend = () => courierTo((address) => address === "127.0.0.1").post(url, Buffer.from("{}"), {});
  let count = 0;
  async function raiseEvent() {
    const event = { type: "job.blocked", id: `e-${++count}`, skill: null, reason: "A file is broken." };
    await server.service.team("acme").events.publish(event);
    await server.service.idle();
  }
  await raiseEvent();
  return { server, team, endpoint, requests, raiseEvent };
}

test("a webhook that answers 410 is sent nothing more, and shown as stopped, until it is set again", async () => {
  const { server, team, endpoint, requests, raiseEvent } = await refusedWith({ status: 410 });
  await raiseEvent();
  await server.tick(addMinutes(server.now, 60));
  expect(requests).toHaveLength(1);
  expect(await team.get("/webhooks")).toMatchObject({
    stoppedAt: expect.any(String),
    lastDelivery: { failure: expect.stringMatching(/410.*set again/) },
  });
  endpoint.answer = {};
  await team.call("PUT", "/webhooks/outgoing", { url: URL_OF_TEAM });
  await raiseEvent();
  expect(await team.get("/webhooks")).toMatchObject({ stoppedAt: null, lastDelivery: { event: "e-3", failure: null } });
});

test.each([
  [429, { "retry-after": "7200" }],
  [503, { date: "Mon, 30 Mar 2026 09:00:00 GMT", "retry-after": "Mon, 30 Mar 2026 11:00:00 GMT" }],
])("after %i with %j every event waits that long, and none is lost", async (status, headers) => {
  const { server, endpoint, requests, raiseEvent } = await refusedWith({ status, headers });
  endpoint.answer = {};
  await raiseEvent();
  await server.tick(addMinutes(server.now, 119.5));
  expect(requests).toHaveLength(1);
  await server.tick(addMinutes(server.now, 1));
  expect(server.sent.map(({ headers }) => headers["webhook-id"])).toEqual(["e-1", "e-1", "e-2"]);
});
