import { z } from "zod";
import { didYouMean, isTimeZone, type Problem, Schedule } from "#core/base";
import { isCodePage } from "#core/text";
import { parseYamlFile, validated } from "./data-file.js";
import { Declaration } from "./declaration.js";
import { isLogPath, SETTINGS_PATH } from "./layout.js";

const logPaths = z
  .preprocess(
    (value) => (typeof value === "string" ? [value] : value),
    z.array(
      z
        .string()
        .transform((path) => path.replaceAll("\\", "/").replace(/^\.\//, ""))
        .refine(
          isLogPath,
          "must be a Markdown file inside the workspace that is not a skill, instructions or identity",
        ),
    ),
  )
  .default([]);

const IN_PERCENT = "must be a share of sessions from 1 to 50, in percent";
export const CanaryShare = z.preprocess(
  (value) => (typeof value === "string" ? Number(value.replace(/%$/, "")) : value),
  z.number(IN_PERCENT).min(1, IN_PERCENT).max(50, IN_PERCENT),
);
export const CanarySetting = z.preprocess(
  (value) => (typeof value === "object" ? (value ?? {}) : { share: value }),
  z.strictObject(
    {
      share: CanaryShare.default(10).describe(
        "The share of new sessions that get the edit, from 1% to 50%. It defaults to 10%.",
      ),
      days: z.int().min(1).max(90).default(14).describe("For how many days it may run without a verdict."),
    },
    "must be a share such as 10%, or give share and days",
  ),
);
export type CanarySetting = z.infer<typeof CanarySetting>;

const fields = {
  model: z
    .string()
    .optional()
    .describe(
      "The model that skills are tested on, such as anthropic:<name>, command:<line> or none. DARWIN_MODEL overrides it.",
    ),
  editorModel: z
    .string()
    .optional()
    .describe(
      "The model that reads chats and writes rules, checks, edits and briefs. It defaults to model. DARWIN_EDITOR_MODEL overrides it.",
    ),
  judgeModel: z
    .string()
    .optional()
    .describe("The model that answers judged assertions. It defaults to editorModel. DARWIN_JUDGE_MODEL overrides it."),
  agreement: z
    .number()
    .min(0)
    .max(1)
    .default(0.8)
    .describe("How well the judge must agree with itself (Krippendorff's α) before a judged assertion counts."),
  timeZone: z
    .string()
    .refine(isTimeZone, 'must be a time zone such as "Europe/London"')
    .optional()
    .describe("The zone for dates and the schedule, such as Europe/London. It defaults to the machine's."),
  schedule: z
    .preprocess((value) => value ?? {}, Schedule)
    .describe('When each job runs: a 24-hour time, days and a time such as "Wed Sun 02:00", or "off".'),
  threshold: z.number().min(0).max(100).default(80).describe("The score under which a skill shows as below threshold."),
  samples: z
    .int()
    .min(1)
    .max(20)
    .default(3)
    .describe("The most times that each version of a skill is run on each case."),
  maxTokens: z.int().min(16).default(32_000).describe("The most tokens in one reply, including the model's thinking."),
  maxReferenceBytes: z
    .int()
    .min(0)
    .default(60_000)
    .describe("How many bytes of a skill's reference files a test includes."),
  withoutTools: z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()))
    .default([])
    .describe("Skills to test in a single call, though they seem to need tools."),
  commandSeconds: z
    .int()
    .min(1)
    .max(600)
    .default(300)
    .describe("The time limit on one run of an agent's CLI, up to 600."),
  silenceSeconds: z.int().min(1).max(300).default(300).describe("How long a hosted model may send nothing, up to 300."),
  maxCalls: z.int().min(0).default(1000).describe("The most model calls in one run."),
  tokenBudget: z.int().min(0).optional().describe("The most tokens in one run. There is no limit by default."),
  revertAfterErrors: z.int().min(1).default(3).describe("How many errors revert a promotion that is being watched."),
  watchDays: z.int().min(1).max(365).default(7).describe("For how many days a promotion is watched."),
  canary: z
    .preprocess(
      (value) => value ?? {},
      z.record(z.string().max(100), CanarySetting, "must give each skill its share, as in `canary: { support: 10% }`"),
    )
    .describe("By name, the skills whose edits go to a share of an application's sessions first."),
  agents: z
    .preprocess((value) => value ?? {}, z.record(z.string().max(100), Declaration))
    .describe("By name, what each agent is suited to, for routing. A skill's metadata takes the same fields."),
  encoding: z
    .string()
    .refine(isCodePage, 'must be a code page such as "windows-1252" or "shift_jis". UTF-16 needs a byte order mark')
    .optional()
    .describe("The code page of the lines in logs that aren't UTF-8, such as windows-1252."),
  errorLogs: logPaths.describe("More Markdown logs of corrections to read. Darwin writes to the first."),
  learnings: logPaths.describe("More Markdown files of rules to read. Darwin writes to the first."),
};
export const Settings = z.object(fields, "must be a list of `name: value` lines");
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = Settings.parse({});

export function readSettings(text: string): { settings: Settings; warnings: Problem[] } {
  const { value, problemAt } = parseYamlFile(text, SETTINGS_PATH);
  const file = { value: value ?? {}, problemAt };
  const { value: settings } = validated(
    file,
    SETTINGS_PATH,
    Settings,
    ({ path, message }) => `${path.filter((part) => typeof part === "string").join(".") || "the file"}: ${message}`,
  );
  const names = Object.keys(fields);
  const warnings = Object.keys(file.value)
    .filter((name) => !names.includes(name))
    .map((name) => problemAt([name], `there is no setting "${name}", so it was ignored.${didYouMean(name, names)}`));
  return { settings, warnings };
}
