import { expect, test } from "vitest";
import { tracedApp } from "../support/traced-app.js";
import { emulatedCloud } from "./support/cloud.js";

const cloud = emulatedCloud();

test("the Vercel AI SDK and the real exporters send traces and an evaluation to the API Lambda", async () => {
  const { login, call } = await cloud.addTeam("acme", {});
  const app = await tracedApp(`${login.DARWIN_URL}/v1/teams/acme`, login.DARWIN_API_KEY);
  const chats = [
    await app.chat("text", "json", "none"),
    await app.chat("object", "protobuf", "none"),
    await app.chat("stream", "protobuf", "gzip"),
  ];
  await app.rate(chats[0], 0.25);
  await cloud.settle();
  for (const { id, steps } of chats)
    expect((await call("GET", `/traces/${id}`)).body).toMatchObject({ session: "s1", steps });
  expect((await call("GET", "/traces")).body.items).toHaveLength(chats.length);
  expect((await call("GET", `/traces/${chats[0].id}`)).body).toMatchObject({ feedback: { score: 0.25 } });
});
