import { createRequire } from "node:module";
import type { Ajv } from "ajv";
import { withinAllowance } from "./safe-regex.js";

/** True, or the reason that the data doesn't fit. Null when a `pattern` ran out of time. */
export type SchemaCheck = (data: unknown) => true | string | null;

const MAX_COMPILED = 200;
const compiled = new Map<string, SchemaCheck>();

/** Throws when the schema is not one. */
export function compileSchema(schema: Record<string, unknown>): SchemaCheck {
  const key = JSON.stringify(schema);
  const known = compiled.get(key);
  if (known) return known;
  if (schema.$async) throw new Error('"$async" is not supported');
  // Each schema has its own instance, so that one team's `$id` can't clash with or answer for another's.
  const ajv = newAjv();
  const validate = ajv.compile(schema);
  const check: SchemaCheck = (data) =>
    withinAllowance(key, () => validate(data) || ajv.errorsText(validate.errors, { dataVar: "JSON" }));
  if (compiled.size >= MAX_COMPILED) compiled.clear();
  compiled.set(key, check);
  return check;
}

function newAjv(): Ajv {
  // Loaded on first use, to keep the CLI's start quick. A bundler follows only a bare `require`, which Node lacks.
  const load = (name: string) => createRequire(import.meta.url)(name);
  const isBundled = typeof require === "function";
  const library: { Ajv: typeof Ajv } = isBundled ? require("ajv") : load("ajv");
  const addFormats: (ajv: Ajv) => void = isBundled ? require("ajv-formats") : load("ajv-formats");
  // Without allowMatchingProperties, compiling would run the user's patterns with no time limit.
  const ajv = new library.Ajv({ allowMatchingProperties: true, logger: false });
  addFormats(ajv);
  // Gemini's schemas carry these, and promptfoo lets them through.
  return ajv.addVocabulary(["propertyOrdering", "property_ordering"]);
}
