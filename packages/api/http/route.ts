import type { z } from "zod";
import type { Hosted, Role, Team, Webhook } from "#core/teams";

export const TEAM_PATH = "/v1/teams/{team}";

export const MAX_BODY_BYTES = 1_000_000;
/** For files and outputs. In base64, as Lambda takes it, this is still under its 6 MB. */
export const MAX_UPLOAD_BYTES = 4_000_000;
/** For words that travel in a URL, where API Gateway takes 10 kB and a character may take nine. */
export const MAX_QUERY_WORDS_LENGTH = 800;
export const MAX_NESTING = 64;
export const MAX_OUTPUTS_AT_ONCE = 100;

export type Header = (name: string) => string | undefined;

export interface Call<Body, Query> {
  hosted: Hosted;
  team: Team;
  /** The key's name and role. A webhook stands as an agent, under its own name. */
  caller: { name: string; role: Role };
  /** The caller is a command in the team's own folder. It waits for the work, and nothing goes on in the background. */
  isLocal?: boolean;
  body: Body;
  query: Query;
  param(name: string): string;
  header: Header;
}

/** How a webhook's sender proves itself. */
export interface Signed {
  webhook: Webhook;
  headers: readonly string[];
  isSignedBy(secret: string, header: Header, body: Uint8Array): boolean;
}

/** Why a request failed, before it is put in any format. */
export interface Refusal {
  status: number;
  detail: string;
  headers: Record<string, string>;
}

/** For a route that follows a standard with its own formats for answers and errors. */
export interface Protocol {
  /** The types of its requests, answers and errors. */
  media: readonly string[];
  /** An error, in JSON. */
  failure: z.ZodType;
  /** Another place for the key than a bearer token. Empty if it is not there. */
  keyIn(header: Header): string;
  answer(answer: object, header: Header): Promise<Response>;
  refuse(refusal: Refusal, header: Header): Promise<Response>;
}

/** One definition gives the route's handler, its checks, its OpenAPI entry and the client's types. */
export interface Route<
  Body extends z.ZodType = z.ZodType,
  Query extends z.ZodObject = z.ZodObject,
  Answer extends z.ZodType = z.ZodType,
> {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** What follows the team's path. */
  path: string;
  summary: string;
  /** The weakest role that may call it, or the signature that stands in for a key. */
  access: Role | Signed;
  /** It is never refused for the team's rate. Nor is any route that takes an admin. */
  isUnmetered?: boolean;
  /** A POST that does no harm when it is made twice, so that a client may send it again after a failure. */
  isRepeatable?: boolean;
  protocol?: Protocol;
  body?: Body;
  /** Where the body is not JSON, the schema is given its bytes. */
  takes?: string;
  maxBytes?: number;
  query?: Query;
  /** Those that it reads, each with its meaning. */
  headers?: Readonly<Record<string, string>>;
  answer: Answer;
  gives?: string;
  /** The first is the usual one. Left out, it is 200. */
  statuses?: readonly [200 | 201 | 202, ...(200 | 202)[]];
  statusOf?(answer: z.output<Answer>): 200 | 201 | 202;
  handle(call: Call<z.output<Body>, z.output<Query>>): Promise<z.output<Answer>>;
}

/** What the routes that record something once for each `Idempotency-Key` have in common. */
export const KEYED = {
  headers: { "Idempotency-Key": "Sent again by the same key, it gives 200 and the first id." },
  isRepeatable: true,
  statuses: [201, 200],
  statusOf: ({ duplicate }: { duplicate: boolean }) => (duplicate ? 200 : 201),
} as const;

/** Each caller has idempotency keys of its own. */
export function idempotencyKeyOf({ caller, header }: Call<unknown, unknown>): string | undefined {
  const key = header("idempotency-key");
  return key ? `${caller.name} ${key}` : undefined;
}

export function route<Body extends z.ZodType, Query extends z.ZodObject, Answer extends z.ZodType>(
  definition: Route<Body, Query, Answer>,
): Route<Body, Query, Answer> {
  return definition;
}
