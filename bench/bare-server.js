// The peer: Hono routes that answer after one durable insert, with Darwin's driver and pragmas.
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import Database from "libsql";
import { decodeProtobuf } from "#api/otlp/protobuf";

const database = new Database(process.argv[2]);
database.exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE requests (body NOT NULL);`);
const insert = database.prepare("INSERT INTO requests VALUES (?)");

const app = new Hono()
  .post("/webhooks", async (context) => {
    const { lastInsertRowid } = insert.run([await context.req.text()]);
    return context.json({ id: String(lastInsertRowid) }, 201);
  })
  .post("/spans", async (context) => {
    const body = Buffer.from(await context.req.arrayBuffer());
    const isJson = context.req.header("content-type") === "application/json";
    const { resourceSpans } = isJson ? JSON.parse(body.toString()) : decodeProtobuf("TracesRequest", body);
    if (resourceSpans.length === 0) return context.body(null, 400);
    insert.run([body]);
    return context.body(null, 200);
  });
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  console.log(JSON.stringify({ url: `http://127.0.0.1:${port}` })),
);
