import { z } from "zod";
import { describeTimetable, JOB_NAMES, type JobName, Schedule } from "#core/base";
import { CONDITION_NAMES, TYPE_MEANINGS, TYPE_NAMES, typesTaking } from "#core/checks";
import { Checklist, ChecklistItem, toAssertion } from "./checklist.js";
import { DECLARED, Phase } from "./declaration.js";
import { CanarySetting, CanaryShare, DEFAULT_SETTINGS, Settings } from "./settings.js";

type JsonSchema = Record<string, unknown>;

/** What zod can't tell of a field, because code reads or checks it. */
type Addition = readonly [field: z.core.$ZodType, keywords: JsonSchema];

const TIMETABLE = String.raw`^\s*([Oo][Ff][Ff]|([A-Za-z]+[\s,]+)*([01]?\d|2[0-3]):[0-5]\d([\s,]+daily)?)\s*$`;
const LIST_OR_TEXT = { type: ["array", "string"] };
const SHARE = { type: ["number", "string"], minimum: 1, maximum: 50, pattern: "^([1-9]|[1-4][0-9]|50) ?%?$" };
const OBJECT_OR_EMPTY = { type: ["object", "null"] };

const JOBS: Readonly<Record<JobName, string>> = {
  scoring: "When new outputs are scored.",
  consolidation: "When new corrections are made into rules.",
  harvest: "When the report is written and old records are pruned.",
  sweep: "When edits are tested.",
  discovery: "When new skills are proposed.",
  verification: "When fitness is measured and earlier changes are checked.",
};

export function settingsSchema(): JsonSchema {
  const { schedule, canary, agents, withoutTools, errorLogs, learnings } = Settings.shape;
  const list = (description: string): JsonSchema => ({ type: ["array", "string", "null"], description });
  return generate("darwin.yaml", Settings, [
    // Darwin only warns of a setting that it lacks, and so should an editor.
    [Settings, { ...OBJECT_OR_EMPTY, additionalProperties: false, required: undefined }],
    [schedule, OBJECT_OR_EMPTY],
    [agents, OBJECT_OR_EMPTY],
    [canary, OBJECT_OR_EMPTY],
    [CanarySetting, { ...SHARE, type: ["object", "null", ...SHARE.type], required: undefined }],
    [CanaryShare, SHARE],
    ...[withoutTools, errorLogs, learnings].map((field): Addition => [field, LIST_OR_TEXT]),
    ...JOB_NAMES.map(
      (job): Addition => [
        Schedule.shape[job],
        {
          description: JOBS[job],
          anyOf: [{ type: "string", pattern: TIMETABLE }, { const: false }],
          default: describeTimetable(DEFAULT_SETTINGS.schedule[job]),
        },
      ],
    ),
    [DECLARED.affinity, { description: "How well it suits this project: H (high), M or L." }],
    [DECLARED.projects, list("The types of project that it suits best.")],
    [DECLARED.tasks, list("The types of task that it takes.")],
    [DECLARED.leads, list(`The project's phases in which it leads: ${Phase.options.join(", ")}.`)],
    [DECLARED.supports, list("The phases in which it supports.")],
    [DECLARED.successor, { description: "The agent that takes over when it is retired." }],
  ]);
}

export function checklistSchema(): JsonSchema {
  const types = [...TYPE_NAMES, "llm-rubric", "not-llm-rubric"];
  const needValue = types.filter((type) => toAssertion("", { type, check: "?" }).fault !== null);
  const has = (field: string, schema: JsonSchema): JsonSchema => ({
    properties: { [field]: schema },
    required: [field],
  });
  const { type, value, enforce, transform, contextTransform } = ChecklistItem.shape;
  const refused = { description: "Refused, as it runs code.", not: { type: "string", minLength: 1 } };
  const judged = { properties: { check: { type: "string", pattern: "\\S" }, value: { type: "null" } } };
  const meanings = Object.entries(TYPE_MEANINGS).map(([name, [, passesWhen]]) => `${name}: ${passesWhen}`);
  return generate("checklist.json", Checklist, [
    [type, { anyOf: undefined, enum: [...types, null], description: [type.description, ...meanings].join("\n") }],
    [value, { not: { type: "string", pattern: "^(file://|package:)" } }],
    [enforce, { enum: ["block", "ask", false, null] }],
    [transform, refused],
    [contextTransform, refused],
    [
      ChecklistItem,
      {
        allOf: [
          { anyOf: [has("type", { type: "string" }), { ...judged, required: ["check"] }] },
          { if: { not: has("type", { enum: needValue }) }, else: has("value", { not: { type: "null" } }) },
          ...CONDITION_NAMES.map((name) => ({
            anyOf: [{ properties: { [name]: { type: "null" } } }, has("type", { enum: typesTaking(name) })],
          })),
        ],
      },
    ],
  ]);
}

/** Draft 7 is the newest that every common editor reads in full. */
function generate(title: string, root: z.ZodType, additions: readonly Addition[]): JsonSchema {
  const added = new Map(additions);
  const schema = z.toJSONSchema(root, {
    target: "draft-7",
    io: "input",
    override: ({ zodSchema, jsonSchema }) => void Object.assign(jsonSchema, added.get(zodSchema)),
  });
  return { $schema: schema.$schema, title, ...schema };
}
