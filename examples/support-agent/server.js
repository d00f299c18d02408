// The agent's chat page. It needs DARWIN_URL, DARWIN_API_KEY, OPENAI_MODEL, and OPENAI_BASE_URL or OPENAI_API_KEY.
import { readFileSync } from "node:fs";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { answer, darwin, tracing } from "./agent.js";

const Message = z.object({ session: z.uuid(), plan: z.enum(["free", "plus"]), message: z.string().min(1).max(2000) });
const Rating = z.object({ trace: z.hex().length(32), score: z.literal([0, 1]), comment: z.string().max(2000) });

const histories = new LRUCache({ max: 1000, memoMethod: () => [] });

async function bodyOf({ req }, schema) {
  const { data, error } = schema.safeParse(await req.json().catch(() => undefined));
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data;
}

const app = new Hono()
  .use(csrf())
  .get("/", (c) => c.html(readFileSync(new URL("page.html", import.meta.url), "utf8")))
  .post("/chat", async (c) => {
    const turn = await bodyOf(c, Message);
    return c.json(await answer({ ...turn, history: histories.memo(turn.session) }));
  })
  .post("/feedback", async (c) => {
    await darwin.feedback(await bodyOf(c, Rating));
    return c.json({});
  })
  .onError((error, c) => c.json({ error: error.message }, error instanceof HTTPException ? error.status : 502));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 0) }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}`),
);

// Spans are sent in batches, so the last ones are still here.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => tracing.shutdown().finally(() => process.exit()));
