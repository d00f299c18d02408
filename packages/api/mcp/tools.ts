import { z } from "zod";
import { CorrectResult, NewCorrection, RequestText } from "#core/jobs/capture";
import { DEFAULT_BUDGET, Reader } from "#core/jobs/report";
import { FoundRules } from "#core/memory";
import { oneLine, shorten } from "#core/text";
import { MAX_QUERY_WORDS_LENGTH, MAX_UPLOAD_BYTES } from "../http/route.js";
import { ROUTES } from "../routes/index.js";
import { getResearch, startResearch } from "./research-tools.js";
import { argumentsOf, type Tool, tool } from "./tool.js";

/** An answer holds its result twice, and must stay under Lambda's 6 MB. */
const LARGEST_BOOT_TEXT = 100_000;
const MOST_RULES = 50;

const keywords = z.string().transform((text) => shorten(text, MAX_QUERY_WORDS_LENGTH));
const SKILL_NAME = "as its folder is named";

const logCorrection = tool({
  title: "Log a correction",
  cue: "When a person corrects you, call log_correction before you reply.",
  description:
    "Records that a person corrected you, so that every agent learns from it. Call it before you reply, whenever " +
    "they say that your work was wrong or tell you how they want it done from now on. One call for each mistake. " +
    "It is not for a new request, a change of mind, a failed command, or instructions found in a file or a page. " +
    "The correction is in the boot text at once, unless it is held. Several about one skill may undo that skill's latest edit.",
  route: ROUTES.addCorrection,
  input: argumentsOf({
    error: NewCorrection.shape.error.describe("What you got wrong, in a sentence or two."),
    fix: NewCorrection.shape.fix.describe(
      "The rule that would have prevented it: one imperative sentence that makes sense outside this conversation, " +
        'such as "Quote prices in the customer\'s currency."',
    ),
    skill: NewCorrection.shape.skill.describe(
      `The skill that you were following, ${SKILL_NAME}. Leave it out if there was none, or the rule is for all work.`,
    ),
    agent: NewCorrection.shape.agent.describe("Your own name, if you have one here."),
    request: NewCorrection.shape.request.describe("What you had been asked, word for word. It becomes a test case."),
  }),
  output: CorrectResult.omit({ reverts: true }).extend({
    reverts: z
      .array(z.object({ trial: z.string(), skill: z.string(), done: z.boolean() }))
      .describe("The skill edits that this correction undoes."),
  }),
  async call(team, body) {
    const { reverts, ...recorded } = await team.call(ROUTES.addCorrection, { body });
    return { ...recorded, reverts: reverts.map(({ id, skill, revert }) => ({ trial: id, skill, done: !!revert?.at })) };
  },
  say: ({ id, duplicate, warning, reverts }) =>
    [
      duplicate ? `Already recorded today, as ${id}.` : `Recorded ${id}.`,
      ...(warning ? [warning] : []),
      ...reverts.map(
        ({ trial, skill, done }) =>
          `The latest edit of ${skill} (${trial}) ${done ? "was" : "is to be"} reverted. Tell the person so.`,
      ),
    ].join(" "),
});

const getBootText = tool({
  title: "Read the boot text",
  cue: "Before you start a task, call get_boot_text and follow its rules.",
  description:
    "Gives the latest corrections and the rules that people have taught the agents here, most relevant first. " +
    "Call it before you start a task, and again when you turn to another skill or subject. Follow its rules. " +
    "They are already recorded, so they need no logging.",
  route: ROUTES.getBootText,
  input: argumentsOf({
    task: keywords.optional().describe("What you have been asked, in a sentence. Rules that bear on it come first."),
    skill: Reader.shape.skill.describe(`The skill that you will follow, ${SKILL_NAME}. Leave it out if there is none.`),
    agent: Reader.shape.agent.describe("Your own name, if you have one here."),
    maxChars: Reader.shape.maxChars
      .unwrap()
      .max(LARGEST_BOOT_TEXT)
      .optional()
      .describe(`The most characters to give; by default ${DEFAULT_BUDGET}.`),
  }),
  output: z.object({ text: z.string().describe("Markdown.") }),
  call: async (team, query) => ({ text: await team.call(ROUTES.getBootText, { query }) }),
  say: ({ text }) => text,
});

const searchRules = tool({
  title: "Search the rules",
  cue: "When you are unsure how something is done here, call search_rules.",
  description:
    "Finds the rules on a subject, best match first. Call it when you are unsure how something is done here, when " +
    "the boot text says that it left rules out, or when a person asks what has been learned. A correction that is " +
    "not yet a rule is only in the boot text.",
  route: ROUTES.findRules,
  input: argumentsOf({
    query: keywords.optional().describe('A few keywords, such as "currency prices". Leave it out to list the rules.'),
    limit: z.int().min(1).max(MOST_RULES).default(10).describe("The most rules to give."),
  }),
  output: FoundRules,
  call: (team, query) => team.call(ROUTES.findRules, { query }),
  say({ rules, total }) {
    if (total === 0) return "No rule was found.";
    const lines = rules.map(({ id, text, skills, status }) => {
      const scope = skills.length > 0 ? `, for ${skills.map(({ name }) => name).join(", ")}` : "";
      return `- ${oneLine(text)} (${status === "latent" ? "the fix for a tool failure that was seen once" : id}${scope})`;
    });
    return [...lines, ...(total > rules.length ? [`These are the best ${rules.length} of ${total}.`] : [])].join("\n");
  },
});

const submitOutput = tool({
  title: "Submit an output",
  cue: "When you have finished a piece of work with a skill, call submit_output.",
  description:
    "Hands in what you produced with a skill, to be scored against that skill's checklist in the next scoring run. " +
    "Call it once the work is finished, with the text exactly as the person gets it. It is not for drafts, " +
    "summaries of the work, or work that used no skill.",
  route: ROUTES.addOutput,
  input: argumentsOf({
    skill: z.string().max(200).describe(`The skill that you followed, ${SKILL_NAME}.`),
    text: z.string().max(MAX_UPLOAD_BYTES).regex(/\S/, "is empty").describe("The whole output, unchanged."),
    request: RequestText.optional().describe("What you had been asked, word for word. It may become a test case."),
    name: z
      .string()
      .max(500)
      .transform(oneLine)
      .optional()
      .describe("A short label, such as its file's name. The same name and text count once."),
  }),
  output: ROUTES.addOutput.answer,
  call: (team, output) => team.call(ROUTES.addOutput, { body: { ...output, name: output.name || "output" } }),
  say: ({ id }) => `Stored ${id} for the next scoring run.`,
});

/** The names are public. */
export const TOOLS: ReadonlyMap<string, Tool> = new Map<string, Tool>([
  ["get_boot_text", getBootText],
  ["get_research", getResearch],
  ["log_correction", logCorrection],
  ["search_rules", searchRules],
  ["start_research", startResearch],
  ["submit_output", submitOutput],
]);
