import { z } from "zod";
import { type AnswerLine, Claim, type Sentence, Unverified } from "#core/research/checking";
import { oneLine } from "#core/text";
import { Unread } from "./research.js";

const Places = z.array(z.int()).describe("Places in `claims`, from 0.");

export const Findings = z.object({
  status: z.enum(["complete", "incomplete"]),
  coverage: z.int().describe("The percentage of sub-questions that verified claims cover."),
  missing: z.array(z.string()).describe("Why it is incomplete."),
  claims: z.array(Claim.extend({ citation: z.string() })).describe("The verified ones only."),
  subQuestions: z.array(
    z.object({ question: z.string(), covered: z.boolean(), searches: z.array(z.string()), claims: Places }),
  ),
  counterArguments: Places,
  disagreements: z.array(z.tuple([z.int(), z.int()])).describe("Pairs of places in `claims`."),
  unverified: z.array(Unverified).describe("What the model said and no source bore out. Don't rely on these."),
  unread: z.array(Unread).describe("Sources that were found and not used."),
});
export type Findings = z.infer<typeof Findings>;

export const Brief = Findings.extend({
  markdown: z.string(),
  report: z.string().describe("Where it is saved in the workspace."),
});
export type Brief = z.infer<typeof Brief>;

const COUNTER_ARGUMENT = "Counter-argument";

/** The answer is the model's, checked. All else is laid out by code, so that no instruction can leave it out. */
export function writeBrief(question: string, findings: Findings, answer: readonly AnswerLine[]): string {
  const { status, subQuestions, claims, counterArguments, disagreements, missing, unverified, unread } = findings;
  const stated = (index: number): string => {
    const { text, citation } = claims[index] ?? { text: "", citation: "" };
    return cited(inert(text), citation);
  };
  const quoted = (index: number): string[] => {
    const { text, quote } = claims[index] ?? { text: "", quote: "" };
    return [`- ${stated(index)}`, ...(text.endsWith(quote) ? [] : [`  > ${inert(quote)}`])];
  };
  const shown = new Set(counterArguments);
  const evidence = subQuestions.flatMap(({ question: asked, claims: own }) => {
    const fresh = own.filter((index) => !shown.has(index) && shown.add(index));
    return fresh.length === 0 ? [] : [`### ${inert(asked)}`, "", ...fresh.flatMap(quoted), ""];
  });
  const hasOwnCounter = answer.some((line) => "heading" in line && /^counter/i.test(line.heading));
  const said = answer.flatMap((line) => ("heading" in line ? [] : line.sentences.map(({ text }) => text)));
  const unsaid = counterArguments.filter((index) => !hasOwnCounter || !said.includes(claims[index]?.text ?? ""));
  const covered = subQuestions.filter((each) => each.covered).length;
  const tally = ` Sub-questions covered: ${inWords(covered)} of ${inWords(subQuestions.length)}.`;
  return [
    `# ${inert(question)}`,
    "",
    `**${status === "complete" ? "Complete" : "Incomplete"}.**${subQuestions.length > 0 ? tally : ""}`,
    "",
    ...answerIn(answer, findings),
    ...section(hasOwnCounter ? "Evidence against" : COUNTER_ARGUMENT, unsaid.flatMap(quoted)),
    ...section(
      "Where sources disagree",
      disagreements.flatMap(([one, other]) => [`- ${stated(one)}`, `  - But: ${stated(other)}`]),
    ),
    ...section(
      "What is missing",
      missing.map((each) => `- ${inert(each)}`),
    ),
    ...section("Evidence", evidence.slice(0, -1)),
    ...section(
      "Unverified claims",
      unverified.map(({ text, reason }) => `- ${asCode(text)}: ${asCode(reason)}`),
      "No source bore these out. Don't rely on them.",
    ),
    ...section(
      "Sources not used",
      unread.map(({ source, reason }) => `- ${asCode(source)}: ${inert(reason)}`),
    ),
  ].join("\n");
}

function answerIn(answer: readonly AnswerLine[], { claims, disagreements }: Findings): string[] {
  const restsOn = new Set(answer.flatMap((line) => ("heading" in line ? [] : line.sentences.flatMap((s) => s.claims))));
  const written = ({ text, claims: own, isConclusion }: Sentence): string => {
    const isOneSided = disagreements.some(
      (pair) => pair.some((index) => own.includes(index)) && !pair.every((index) => restsOn.has(index)),
    );
    const citations = new Set(own.map((index) => claims[index]?.citation));
    if (own.length === 0) return withoutLinks(text);
    return cited(
      withoutLinks(text),
      [...(isConclusion ? ["*(inferred)*"] : []), ...citations, ...(isOneSided ? ["*(sources disagree)*"] : [])].join(
        " ",
      ),
    );
  };
  return answer.flatMap((line, index) => {
    if ("heading" in line) return [`## ${inert(line.heading)}`, ""];
    const isItem = (each: AnswerLine | undefined): boolean => !!each && "lead" in each && /^\S{1,3} /.test(each.lead);
    const text = line.lead + line.sentences.map(written).join(" ");
    return isItem(line) && isItem(answer[index + 1]) ? [text] : [text, ""];
  });
}

function section(heading: string, lines: readonly string[], note?: string): string[] {
  return lines.length === 0 ? [] : [`## ${heading}`, "", ...(note ? [note, ""] : []), ...lines, ""];
}

function cited(text: string, citation: string): string {
  return text.endsWith(".**") ? `${text} ${citation}` : `${text.replace(/\.$/, "")} ${citation}.`;
}

/** Digits here would be figures with no source, to a checklist. */
function inWords(count: number): string {
  return ["none", "one", "two", "three", "four", "five"][count] ?? String(count);
}

/** Emphasis and code are left to the writer. */
function withoutLinks(text: string): string {
  return oneLine(text)
    .replace(/[\\[\]<]|&(?=#?\w+;)|^[#>+=|-]|^(?:`{3}|~{3})/g, "\\$&")
    .replace(/^(\d+)([.)] )/, "$1\\$2");
}

function inert(text: string): string {
  return withoutLinks(text).replace(/(?<!^\\)[`*~]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&");
}

/** In a code span, not even a bare address becomes a link. */
function asCode(text: string): string {
  return `\`${oneLine(text).replaceAll("`", "'")}\``;
}
