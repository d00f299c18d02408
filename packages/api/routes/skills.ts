import { z } from "zod";
import { SkillText, serveSkill } from "#core/applications/canary";
import { AssertionResult, scoreOf } from "#core/checks";
import { RequestText } from "#core/jobs/capture";
import { ScoreResult, scoreOutputs, startScoring } from "#core/jobs/improve";
import { SkillDetail, SkillStatus, Status, skillDetail, status } from "#core/jobs/report";
import { ScheduleShown, scoreOrStartRun, showSchedule } from "#core/jobs/upkeep";
import { Output, outputs, outputsByTime, submitOutput } from "#core/memory";
import { getSkillState } from "#core/records";
import { oneLine } from "#core/text";
import { sessionKeyOf } from "#core/traces/otlp";
import { Workspace } from "#core/workspace";
import { byKey, newestFirst, PageQuery, pageSchema } from "../http/paging.js";
import { MAX_OUTPUTS_AT_ONCE, MAX_QUERY_WORDS_LENGTH, MAX_UPLOAD_BYTES, route } from "../http/route.js";

const NewOutput = z.object({
  name: z.string().max(500).transform(oneLine).default("output").describe("With the text, it tells a repeat."),
  text: z.string(),
  request: RequestText.optional().describe("What it answered. It may become a case."),
  madeAt: z.iso
    .datetime({ offset: true, error: "must be an ISO time with its zone" })
    .transform((time) => new Date(time).toISOString())
    .optional(),
  version: z
    .string()
    .regex(/^[0-9a-f]{64}$/, "must be the SHA-256 of the SKILL.md that made it, in hex")
    .nullish()
    .describe("The SHA-256 of the SKILL.md that made it, or null if unknown. Left out, it is the team's as of madeAt."),
});

export const getStatus = route({
  method: "GET",
  path: "/status",
  summary: "Every skill's standing, and what waits for a person",
  access: "read-only",
  answer: Status,
  handle: ({ team }) => status(team),
});

export const getSchedule = route({
  method: "GET",
  path: "/schedule",
  summary: "When each job last ran, and runs next",
  access: "read-only",
  answer: ScheduleShown,
  handle: ({ team }) => showSchedule(team),
});

export const listSkills = route({
  method: "GET",
  path: "/skills",
  summary: "List skills, each with its score in real use",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(SkillStatus),
  handle: async ({ team, query }) => byKey((await status(team)).skills, query, ({ skill }) => skill),
});

export const getSkill = route({
  method: "GET",
  path: "/skills/{skill}",
  summary: "One skill: its text, its scores over time, and how each assertion fares",
  access: "read-only",
  answer: SkillDetail,
  handle: ({ team, param }) => skillDetail(team, param("skill")),
});

export const getSkillText = route({
  method: "GET",
  path: "/skills/{skill}/text",
  summary:
    "A skill's text for an application. A session keeps its version, unless an edit in that is pulled or reverted.",
  access: "read-only",
  query: z.object({
    session: z
      .string()
      .max(MAX_QUERY_WORDS_LENGTH)
      .optional()
      .describe("The id that the session's traces have. Without one, it is the current text, and never a canary's."),
  }),
  answer: SkillText,
  handle: ({ team, param, query: { session } }) =>
    serveSkill(team, param("skill"), session ? sessionKeyOf(session) : null),
});

export const listScores = route({
  method: "GET",
  path: "/skills/{skill}/scores",
  summary: "The scores of a skill's last 50 outputs, oldest first",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(
    z.object({ output: z.string(), run: z.string(), score: z.number().nullable(), results: z.array(AssertionResult) }),
  ),
  async handle({ team, param, query }) {
    const { name } = (await Workspace.current(team)).skill(param("skill"));
    const { recent } = (await getSkillState(team.records, name)).state;
    const scores = recent.map((each, index) => ({ ...each, index, score: scoreOf(each.results) }));
    return byKey(scores, query, ({ index }) => String(index).padStart(4, "0"));
  },
});

export const scoreNow = route({
  method: "POST",
  path: "/skills/{skill}/scores",
  summary: "Score outputs at once",
  access: "agent",
  maxBytes: MAX_UPLOAD_BYTES,
  isRepeatable: true,
  body: z.object({
    outputs: z
      .array(
        NewOutput.extend({
          file: z.string().max(4096).optional().describe("What the results call it, if not its name."),
        }),
      )
      .min(1)
      .max(MAX_OUTPUTS_AT_ONCE, `may hold at most ${MAX_OUTPUTS_AT_ONCE}`),
    keep: z.boolean().default(true).describe("Count them as real use, and log their failures."),
  }),
  headers: { Prefer: "With `respond-async`, outputs that need a judge go straight to a run." },
  answer: z.union([
    ScoreResult,
    z.object({ run: z.string().describe("Judging that outlasts the request goes on as a run. Follow it.") }),
  ]),
  statuses: [200, 202],
  statusOf: (answer) => ("run" in answer ? 202 : 200),
  async handle({ hosted, team, caller, param, body, header, isLocal }) {
    const given = body.outputs.map((output) => ({
      ...output,
      file: output.file ?? output.name,
      madeAt: output.madeAt ?? team.clock.now(),
    }));
    if (isLocal) return scoreOutputs(team, param("skill"), given, body.keep);
    const scoring = await startScoring(team, param("skill"), given, body.keep);
    return scoreOrStartRun(hosted, caller.name, scoring, /\brespond-async\b/i.test(header("prefer") ?? ""));
  },
});

export const addOutput = route({
  method: "POST",
  path: "/outputs",
  summary: "Submit an output for the next scoring run",
  access: "agent",
  maxBytes: MAX_UPLOAD_BYTES,
  isRepeatable: true,
  body: NewOutput.extend({ skill: z.string().max(200), text: z.string().regex(/\S/, "is empty") }),
  answer: z.object({ id: z.string() }),
  statuses: [201],
  async handle({ team, body }) {
    const skill = (await Workspace.current(team)).skill(body.skill);
    return submitOutput(team, skill, { ...body, madeAt: body.madeAt ?? team.clock.now() });
  },
});

export const listOutputs = route({
  method: "GET",
  path: "/outputs",
  summary: "List outputs, newest first. Each one's content is the hash of a file.",
  access: "read-only",
  query: PageQuery,
  answer: pageSchema(Output),
  handle: ({ team: { records }, query }) =>
    newestFirst(records, outputsByTime, query, (rows) => outputs.follow(records, rows)),
});
