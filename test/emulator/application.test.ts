import { expect, test } from "vitest";
import { applicationStory } from "../support/application-story.js";
import { request } from "../support/hosted.js";
import { otlpChat } from "../support/otlp.js";
import { SCOUT, SKILL_TEXT } from "../support/workspace.js";
import { emulatedCloud } from "./support/cloud.js";
import { correctedTeam, SWEEPS_ONLY, WEDNESDAY } from "./support/teams.js";

const cloud = emulatedCloud();

test("thumbs-downs become a rule that is confirmed, replayed, given a canary and served", async () => {
  const { login } = await cloud.addTeam("acme", {});
  await applicationStory({
    login,
    model: cloud,
    now: () => cloud.now,
    settle: cloud.settle,
    during: cloud.whileDelivering,
  });
  expect(cloud.invoked.filter((name) => /^[A-Z]/.test(name)).join(" ")).toMatch(
    /Gate .*Canary Load Canary Promote Check$/,
  );
  expect(cloud.log.filter(({ level }) => level === "WARN" || level === "ERROR")).toEqual([]);
  expect(cloud.alarms()).not.toContain("darwin-AutoRevert");
});

test("a canary that end users dislike is pulled mid-session, and raises the alarm", async () => {
  const team = await correctedTeam(cloud, { files: { "darwin.yaml": `${SWEEPS_ONLY}canary: { ${SCOUT}: 50 }\n` } });
  await cloud.tick(WEDNESDAY);
  const textFor = async (session) => (await team.call("GET", `/skills/${SCOUT}/text?session=${session}`)).body;
  const [sessions, traces] = [[], []];
  for (let n = 0; n < 24; n++) {
    const { text, canary } = await textFor(`s${n}`);
    const traceId = String(n + 1).padStart(32, "0");
    traces.push(otlpChat({ traceId, session: `s${n}`, system: text, turns: ["Brief me.", "Done."], at: cloud.now }));
    await team.call("POST", "/feedback", { trace: traceId, score: Number(!canary) });
    if (canary) sessions.push(`s${n}`);
  }
  await request(`${team.login.DARWIN_URL}/v1/teams/acme/otlp/v1/traces`, "POST", {
    body: { resourceSpans: traces.flatMap(({ resourceSpans }) => resourceSpans) },
    headers: { authorization: `Bearer ${team.login.DARWIN_API_KEY}`, "content-type": "application/json" },
  });
  await cloud.settle();

  expect(await textFor(sessions[0])).toMatchObject({ text: SKILL_TEXT, canary: false });
  expect(cloud.alarms()).toContain("darwin-AutoRevert");
  expect(JSON.stringify(await cloud.notices())).toContain("Its canary was pulled");
});
