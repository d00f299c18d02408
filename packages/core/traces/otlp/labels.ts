import { sha256 } from "#core/base";
import { parseJson } from "#core/text";
import { type Row, rowOf, stringOf } from "#core/traces/readers";
import type { Masker } from "./masker.js";
import type { Labels } from "./part.js";
import { structured } from "./reading.js";
import type { Attributes } from "./span.js";

/** Where libraries put an application's own fields: after a prefix, or in one attribute as JSON. */
const PREFIXES = ["", "ai.telemetry.metadata.", "langfuse.observation.metadata.", "langfuse.trace.metadata."];
const HOLDERS = ["metadata", "langfuse.observation.metadata", "langfuse.trace.metadata"];
const namesOf = (...names: string[]): string[] => names.flatMap((name) => PREFIXES.map((prefix) => prefix + name));
const SKILL = namesOf("darwin.skill");
const VERSION = namesOf("darwin.version");
const VARIABLES = namesOf("darwin.variables");
const SESSION = [
  ...namesOf("session.id", "gen_ai.conversation.id"),
  "langfuse.session.id",
  "ai.telemetry.metadata.sessionId",
];

export function sessionKeyOf(raw: string): string {
  return sha256(raw);
}

/** Undefined if the attributes say nothing of a session or a skill. */
export function labelsIn(attributes: Attributes, mask: Masker): Labels | undefined {
  const places: Row[] = [attributes, ...HOLDERS.map((name) => rowOf(structured(attributes[name])))];
  const [skill, version, variables, id] = [SKILL, VERSION, VARIABLES, SESSION].map((names) => {
    for (const place of places) for (const name of names) if (place[name] !== undefined) return unquoted(place[name]);
    return undefined;
  });
  if ((skill ?? version ?? variables ?? id) === undefined) return undefined;
  const session = typeof id === "number" ? String(id) : stringOf(id);
  const values = Object.entries(rowOf(mask.value(rowOf(structured(variables)))));
  return {
    skill: mask.name(skill),
    version: mask.name(version),
    variables: Object.fromEntries(
      values.map(([name, each]) => [name, typeof each === "string" ? each : JSON.stringify(each)]),
    ),
    session: mask.name(session),
    sessionKey: session === undefined ? null : sessionKeyOf(session),
  };
}

/** Langfuse's Python SDK writes even text as JSON. */
function unquoted(value: unknown): unknown {
  return typeof value === "string" && value.startsWith('"') ? (parseJson(value) ?? value) : value;
}
