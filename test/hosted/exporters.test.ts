import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { BUILT_CLI } from "../support/built.js";
import { request } from "../support/hosted.js";
import { otlpChat } from "../support/otlp.js";
import { tracedApp } from "../support/traced-app.js";
import { scratchFolder, workspace } from "../support/workspace.js";

test("the Vercel AI SDK and the real exporters send traces and an evaluation to darwin serve", async () => {
  const data = scratchFolder();
  const { apiKey } = await workspace().json("team", "create", "acme", "--data", data);
  const args = [BUILT_CLI, "serve", "--port", "0", "--data", data, "--json"];
  const child = spawn(process.execPath, args, { env: { ...process.env, DARWIN_MODEL: "none" } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const address = `${JSON.parse((await once(child.stdout, "data"))[0]).url}/v1/teams/acme`;
  const get = async (path) =>
    (await request(address + path, "GET", { headers: { authorization: `Bearer ${apiKey}` } })).body;
  const app = await tracedApp(address, apiKey);
  const chats = [
    await app.chat("text", "json", "none"),
    await app.chat("stream", "json", "gzip"),
    await app.chat("object", "protobuf", "none"),
    await app.chat("text", "protobuf", "gzip"),
  ];
  await app.rate(chats[0], 0.25);
  for (const { id, steps } of chats)
    expect(await get(`/traces/${id}`)).toMatchObject({ client: "shop", session: "s1", steps });
  expect((await get("/traces")).items).toHaveLength(chats.length);
  expect(await get(`/traces/${chats[0].id}`)).toMatchObject({ feedback: { score: 0.25 } });
});

test("darwin inspect shows the latest trace of a Collector's file, and says what is wrong with a broken one", async () => {
  const [first, second] = ["09", "10"].map((hour) =>
    JSON.stringify(otlpChat({ turns: [`Is it ${hour}?`, "Yes."], at: `2026-03-30T${hour}:00:00Z` })),
  );
  const ws = workspace({
    "all.jsonl": `${second}\r\n${first}\r\n`,
    "cut.json": first.slice(0, -9),
    "none.json": '{"resourceSpans":[]}',
  });
  expect(await ws.json("inspect", "all.jsonl")).toEqual({
    kind: "trace",
    entries: [
      { type: "user", text: "Is it 10?" },
      { type: "assistant", text: "Yes." },
    ],
    warnings: ["the file holds 2 traces, and this is the latest."],
  });
  expect(await ws.darwin("inspect", "cut.json")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/cut\.json: .*JSON/),
  });
  expect(await ws.darwin("inspect", "none.json")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("none of its spans"),
  });
});
