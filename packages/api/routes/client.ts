import type { z } from "zod";
import { check } from "../http/body.js";
import type { Call, Route } from "../http/route.js";

export interface RouteRequest<Body> {
  params?: Readonly<Record<string, string>>;
  query?: Readonly<Record<string, string | number | undefined>>;
  body?: Body;
  headers?: Readonly<Record<string, string>>;
}

/** A body with its defaults filled in, so that it can be sent, or given straight to the handler. */
export type BodyOf<Schema extends z.ZodType> = z.input<Schema> & z.output<Schema>;

/** Calls one team's routes with their own types: over HTTP (`ApiClient`), or in this process (`inProcess`). */
export interface Client {
  call<Body extends z.ZodType, Query extends z.ZodObject, Answer extends z.ZodType>(
    route: Route<Body, Query, Answer>,
    request?: RouteRequest<BodyOf<Body>>,
  ): Promise<z.output<Answer>>;
}

/**
 * Runs the routes' handlers directly. A command's or a tool's input was parsed where it came in, and the size limits
 * of HTTP don't apply, so it is not parsed again. The exception is a list's query, whose cursor must be decoded.
 */
export function inProcess(who: Pick<Call<unknown, unknown>, "hosted" | "caller" | "isLocal">): Client {
  return {
    async call(route, { params = {}, query = {}, body, headers = {} } = {}) {
      const untyped: Route = route;
      const result = await untyped.handle({
        ...who,
        team: who.hosted.team,
        body,
        query: untyped.query?.shape.cursor ? check(untyped.query, query, "The query") : query,
        param: (name) => params[name] ?? "",
        header: (name) => headers[name],
      });
      // As over HTTP, this drops every field that the route doesn't document.
      return route.answer.parse(result);
    },
  };
}

/** The items of a list, fetched a page at a time. */
export async function* list<Item>(
  client: Client,
  route: Route<z.ZodType, z.ZodObject, z.ZodType<{ items: Item[]; cursor: string | null }>>,
  query: RouteRequest<never>["query"] = {},
): AsyncGenerator<Item> {
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page: { items: Item[]; cursor: string | null } = await client.call(route, { query: { ...query, cursor } });
    yield* page.items;
    cursor = page.cursor;
  }
}

/** The first of a list that may be long. Even for none the route is asked, since that is what checks the request. */
export async function take<Item>(items: AsyncIterable<Item>, limit = Number.POSITIVE_INFINITY): Promise<Item[]> {
  const taken: Item[] = [];
  for await (const item of items) if (taken.push(item) >= limit) break;
  return taken.slice(0, limit);
}
