import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { Problem } from "./http/problems.js";
import { MAX_BODY_BYTES, type Route, TEAM_PATH } from "./http/route.js";
import { SESSION_PATH, SessionAnswer, SignIn } from "./http/session.js";
import { COOKIE_NAME, SESSION_HEADER } from "./http/session-cookie.js";
import { ROUTES } from "./routes/index.js";

type Json = Record<string, unknown>;

export const OPEN_PATHS = {
  "/": "The dashboard",
  "/healthz": "Whether the service is up",
  "/openapi.json": "The OpenAPI description of this API",
};

const SESSION_SCHEME = {
  type: "apiKey",
  in: "cookie",
  name: COOKIE_NAME,
  description: `Set by POST ${SESSION_PATH}, and taken only with the ${SESSION_HEADER} header that was sent then. Where the address has a port, the name ends in "-<port>".`,
};

const FAILURE = {
  description: "A refusal or a failure",
  content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
};

let document: Json | undefined;

/** OpenAPI 3.1 takes JSON Schema as it is, so zod's own conversion serves. */
export function openApiDocument(): Json {
  document ??= {
    openapi: "3.1.0",
    info: { title: "Darwin", version: "1", description: "Turns corrections of AI agents into tested skill edits." },
    paths: pathsOf(Object.entries(ROUTES)),
    components: {
      securitySchemes: {
        key: { type: "http", scheme: "bearer" },
        session: SESSION_SCHEME,
        password: { type: "http", scheme: "basic", description: "The key as the password, with any name." },
      },
      schemas: { Problem: schemaOf(Problem, "output") },
    },
  };
  return document;
}

function pathsOf(routes: readonly [string, Route][]): Json {
  const paths: Record<string, Json> = { [SESSION_PATH]: sessionOperations() };
  for (const [path, summary] of Object.entries(OPEN_PATHS))
    paths[path] = { get: { summary, security: [], responses: { 200: { description: "OK" } } } };
  for (const [operationId, route] of routes) {
    const path = TEAM_PATH + route.path;
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: { operationId, ...operationOf(route, path) } };
  }
  return paths;
}

function sessionOperations(): Json {
  const responses = {
    200: { description: "OK", content: content(undefined, SessionAnswer, "output") },
    default: FAILURE,
  };
  const parameters = [{ name: SESSION_HEADER, in: "header", required: true, schema: { type: "string", minLength: 1 } }];
  const shared = { security: [], responses };
  return {
    get: { operationId: "getSession", summary: "Who is signed in, if anyone", ...shared },
    post: {
      operationId: "signIn",
      summary: "Exchange a key for a session cookie",
      parameters,
      requestBody: { required: true, content: content(undefined, SignIn, "input") },
      ...shared,
    },
    delete: { operationId: "signOut", summary: "End the session, for every copy of its cookie", parameters, ...shared },
  };
}

function operationOf(route: Route, path: string): Json {
  const { summary, access, protocol, body, takes, answer, gives, statuses = [200], maxBytes = MAX_BODY_BYTES } = route;
  const text = { type: "string" };
  const query = route.query ? z.toJSONSchema(route.query, { io: "input" }) : { properties: {}, required: [] };
  const media = Object.fromEntries(protocol?.media.map((type) => [type, {}]) ?? []);
  const signatures = typeof access === "string" ? [] : access.headers;
  return {
    summary,
    ...(typeof access === "string"
      ? {
          description: `Takes the role ${access}, or a stronger one.`,
          "x-role": access,
          security: [{ key: [] }, { session: [] }, ...(protocol ? [{ password: [] }] : [])],
        }
      : { description: "Takes a signature in place of a key.", security: [] }),
    parameters: [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: "path", required: true, schema: text })),
      ...Object.entries(query.properties ?? {}).map(([name, schema]) => ({
        name,
        in: "query",
        required: query.required?.some((each) => each === name) ?? false,
        schema,
      })),
      ...signatures.map((name) => ({ name, in: "header", required: true, schema: text })),
      ...Object.entries(route.headers ?? {}).map(([name, description]) => ({
        name,
        in: "header",
        description,
        schema: text,
      })),
    ],
    requestBody: body && {
      description: `At most ${maxBytes} bytes.`,
      // No body is taken for an empty object, or for no bytes.
      required: !takes && !body.safeParse({}).success,
      content: protocol ? media : content(takes, body, "input"),
    },
    responses: {
      ...Object.fromEntries(
        statuses.map((status) => [
          status,
          { description: STATUS_CODES[status], content: { ...media, ...content(gives, answer, "output") } },
        ]),
      ),
      default: protocol
        ? { ...FAILURE, content: { ...media, ...content(undefined, protocol.failure, "output") } }
        : FAILURE,
    },
  };
}

function content(media: string | undefined, schema: z.ZodType, io: "input" | "output"): Json {
  return media ? { [media]: {} } : { "application/json": { schema: schemaOf(schema, io) } };
}

function schemaOf(schema: z.ZodType, io: "input" | "output"): Json {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    // A later release may add fields to an answer.
    override: ({ jsonSchema }) => {
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return converted;
}
