import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { hostedService } from "../support/hosted.js";
import { workspace } from "../support/workspace.js";
import "../support/corpus.js";

const folder = resolve(process.env.DARWIN_CORPUS, "otlp");
const STEPS = [
  { type: "context", text: "You are a support agent." },
  { type: "user", text: "Where is order A1?" },
  { type: "tool", text: "get_order: order_id: A1", outcome: "ok", result: '{"status":"shipped"}' },
  { type: "assistant", text: "Order A1 has shipped." },
];

test.each(readdirSync(folder))(
  "%s gives the same steps as each other library, however often it is sent",
  async (name) => {
    const path = join(folder, name);
    const body = readFileSync(path, "utf8");
    const team = await (await hostedService()).addTeam();
    const route = `/otlp/v1/${JSON.parse(body).resourceLogs ? "logs" : "traces"}`;
    for (const _ of [1, 2])
      expect(await team.call("POST", route, body, { "content-type": "application/json" })).toMatchObject({
        status: 200,
        body: {},
      });
    // With no span around them, each call is a trace of its own, and the first ends at the tool's call.
    const ids = [...new Set(body.match(/(?<="traceId": ?")\w+/g))];
    const expected = [[...STEPS.slice(0, 2), { ...STEPS[2], outcome: "unknown", result: "" }], STEPS].slice(
      -ids.length,
    );
    expect((await team.get("/traces")).items.map(({ id }) => id).sort()).toEqual(ids.toSorted());
    expect(await Promise.all(ids.map(async (id) => (await team.get(`/traces/${id}`)).steps))).toMatchObject(expected);
    expect((await workspace().json("inspect", path)).entries).toEqual(STEPS.map(({ type, text }) => ({ type, text })));
  },
);
