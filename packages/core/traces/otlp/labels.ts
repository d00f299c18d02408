import { sha256 } from "#core/base";
import { parseJson } from "#core/text";
import { isRow, rowOf, stringOf } from "#core/traces/readers";
import type { Masker } from "./masker.js";
import type { Labels } from "./part.js";
import { structured } from "./reading.js";
import type { Attributes } from "./span.js";

/** Where libraries put an application's own fields: after a prefix, or in one attribute as JSON. */
const PREFIXES = ["", "ai.telemetry.metadata.", "langfuse.observation.metadata.", "langfuse.trace.metadata."];
const HOLDERS = ["metadata", "langfuse.observation.metadata", "langfuse.trace.metadata"];
const FIELDS = {
  skill: ["darwin.skill"],
  version: ["darwin.version"],
  variables: ["darwin.variables"],
  id: ["session.id", "gen_ai.conversation.id"],
};
const FIELD_NAMED = new Map<string, string>([
  ...Object.entries(FIELDS).flatMap(([field, names]) =>
    names.flatMap((name) => PREFIXES.map((prefix) => [prefix + name, field] as const)),
  ),
  ["langfuse.session.id", "id"],
  ["ai.telemetry.metadata.sessionId", "id"],
]);

export function sessionKeyOf(raw: string): string {
  return sha256(raw);
}

/** Undefined if the attributes say nothing of a session or a skill. */
export function labelsIn(attributes: Attributes, mask: Masker): Labels | undefined {
  const found: Record<string, unknown> = {};
  for (const place of [attributes, ...HOLDERS.map((name) => structured(attributes[name])).filter(isRow)])
    for (const name of Object.keys(place)) {
      const field = FIELD_NAMED.get(name);
      // A library may give a chat an id of its own, beside the application's.
      if (field) found[field] = name === "session.id" ? place[name] : (found[field] ?? unquoted(place[name]));
    }
  const { skill, version, variables, id } = found;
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
