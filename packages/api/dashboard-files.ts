import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";
import type { Env } from "./http/home.js";
import { problem } from "./http/problems.js";

const [NONE, SELF] = [["'none'"], ["'self'"]];
const PAGE_POLICY = {
  defaultSrc: NONE,
  scriptSrc: SELF,
  styleSrc: SELF,
  imgSrc: SELF,
  connectSrc: SELF,
  baseUri: NONE,
  formAction: NONE,
  frameAncestors: NONE,
  requireTrustedTypesFor: ["'script'"],
};

/** No separator and no leading dot, so it can't lead out of its folder. */
const ASSET_NAME = /^\w[\w.-]{0,199}$/;
/** An asset's name has the hash of its content. */
const FOR_EVER = "public, max-age=31536000, immutable";

export function dashboardFiles(): Hono<Env> {
  const gzip = compress({ encoding: "gzip" });
  return new Hono<Env>()
    .get("/", secureHeaders({ contentSecurityPolicy: PAGE_POLICY }), gzip, async ({ env }) => {
      const page = await fileAt(join(env.dashboard, "index.html"), "no-cache");
      return page ?? problem(404, 'The dashboard has not been built. Run "npm run build".');
    })
    .get(
      "/assets/:name",
      secureHeaders({ contentSecurityPolicy: { defaultSrc: NONE } }),
      gzip,
      async ({ env, req }) => {
        const name = req.param("name");
        const asset = ASSET_NAME.test(name) ? await fileAt(join(env.dashboard, "assets", name), FOR_EVER) : undefined;
        return asset ?? problem(404, "The dashboard has no such file. Reload the page.");
      },
    );
}

async function fileAt(path: string, caching: string): Promise<Response | undefined> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" && error.code !== "EISDIR") throw error;
  });
  const headers = { "content-type": getMimeType(path) ?? "application/octet-stream", "cache-control": caching };
  return bytes ? new Response(bytes, { headers }) : undefined;
}
