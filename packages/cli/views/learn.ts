import type { Learned } from "#core/jobs/capture";
import type { DecidedProposal } from "#core/jobs/decide";
import { describeFiring, type ProposalReport } from "#core/memory";
import { oneLine, plural, shorten } from "#core/text";
import { CURRENT_MODELS } from "#models/current";
import type { Paint, View } from "../screen/terminal.js";
import { offerView } from "./guards.js";
import { columns, indent, paragraphs, prose } from "./layout.js";
import { proofRows } from "./proof.js";

export interface LearnResult extends Learned {
  transcripts: number;
  /** How many of them were new, or had grown. */
  changed: number;
  /** Null if none was allowed to read them. */
  model: string | null;
  /** There is a model, and the person has not agreed to it. */
  awaitsYes: boolean;
  proposals: ProposalReport[];
  /** Checks for rules that exist. */
  checks: ProposalReport[];
  shared: number;
  modelCalls: number;
  tokens: number;
}

const NEEDS_MODEL = `No model has read them, so no rule is proposed. To have them read, run "darwin learn" again with the "claude" or "codex" command installed, or with a model in DARWIN_EDITOR_MODEL, such as ${CURRENT_MODELS.anthropic}. Guards need no model.`;

const NEEDS_YES = 'Nothing was sent, so no rule is proposed. "darwin learn" will ask again. Guards need no model.';

const SHOWN = { quotes: 3, places: 10 };
const PROBLEMS_SHOWN = 3;

export const learnSummary: View<LearnResult> = (result, paint) => {
  const { transcripts, changed, model, awaitsYes, read, modelCalls, shared, problems } = result;
  return [
    transcripts === 0
      ? 'Found no chats of Claude Code, Codex or Gemini CLI for this project. "darwin learn FOLDER" reads some from elsewhere.'
      : `Found ${plural(transcripts, "chat")}, ${changed} new or changed.`,
    ...(model !== null
      ? [`${model} read ${plural(read, "chat")}, in ${plural(modelCalls, "model call")}.`]
      : transcripts > 0
        ? prose(awaitsYes ? NEEDS_YES : NEEDS_MODEL)
        : []),
    ...(shared > 0 ? [`Sent ${plural(shared, "chat")} to the team's server.`] : []),
    // What stopped the work comes last.
    ...problems.slice(-PROBLEMS_SHOWN).map((problem) => paint("red", problem)),
    ...(problems.length > PROBLEMS_SHOWN
      ? [`${plural(problems.length - PROBLEMS_SHOWN, "more chat")} could not be read either.`]
      : []),
  ];
};

/** A person who stops after the first few has then met those that a guard can enforce. */
export function guardableFirst({ proposals, checks }: LearnResult): ProposalReport[] {
  return [...proposals.filter(({ check }) => check), ...checks, ...proposals.filter(({ check }) => !check)];
}

export const learnView: View<LearnResult> = (result, paint) => {
  const waiting = guardableFirst(result);
  return paragraphs(
    learnSummary(result, paint),
    ...waiting.map((each) => proposalView(each, paint)),
    waiting.length > 0
      ? ['No agent is told any of this until you keep it: "darwin approve ID…" keeps, and "darwin reject ID…" drops.']
      : result.model === null || result.problems.length > 0
        ? []
        : ["No proposal waits."],
  );
};

export function proposalView(proposal: ProposalReport, paint: Paint, most = SHOWN): string[] {
  const { id, rule, ruleId, skill, evidence, check, whyUnchecked, saidBy, contradicts, risks, feedback } = proposal;
  const listed = (lines: readonly string[], limit: number): string[] =>
    lines.length > limit ? [...lines.slice(0, limit), `${lines.length - limit} more: "darwin why ${id}"`] : [...lines];
  const rows = (label: string, lines: readonly string[]): string[][] =>
    lines.map((line, index) => [index === 0 ? paint("dim", label) : "", line]);
  const at = ({ at: time, chat }: { at: string; chat: string }): string => `${time.slice(0, 10)} ${chat.slice(0, 13)}`;
  const cited = (citations: ProposalReport["saidBy"], verb: string): string[] =>
    citations.map(({ where, text }) => `${where} ${verb}: ${shorten(oneLine(text), 160)}`);
  return [
    `${paint("bold", rule)}  ${paint("dim", id)}`,
    ...indent(
      columns([
        ...rows("Rule", ruleId === null ? [] : [ruleId]),
        ...rows("For", skill === null ? [] : [skill]),
        ...rows(
          "You said",
          listed(
            evidence.map((each) => `${at(each)}  "${each.text}"`),
            most.quotes,
          ),
        ),
        ...(feedback
          ? [
              ...rows("Cause", [feedback.cause]),
              ...rows("Rated low", [
                `In ${plural(feedback.sessions, "session")}, by end users, whom nobody vouches for.`,
              ]),
              ...rows(
                "They said",
                feedback.scores.flatMap(({ trace, at, comment }) =>
                  comment ? `${at.slice(0, 10)} ${trace}  ${JSON.stringify(oneLine(comment))}` : [],
                ),
              ),
              ...rows("Check", [
                check
                  ? `Each turn ${check.demand}. It catches ${check.fired.length} of ${plural(check.chats, "low-scored trace")}.`
                  : `A judge is asked: ${feedback.question}`,
              ]),
            ]
          : rows("Check", check ? [`The agent ${check.demand}. ${describeFiring(check)}`] : [])),
        ...rows("", listed(check?.fired.map((each) => `${at(each)}  ${each.text}`) ?? [], most.places)),
        ...proofRows(proposal.proof, paint),
        ...rows(feedback ? "Not by code" : "No check", whyUnchecked === null ? [] : [whyUnchecked]),
        ...rows("Note", [
          ...cited(saidBy, "already says this"),
          ...cited(contradicts, "says the opposite").map((line) => paint("yellow", line)),
          ...(risks.length > 0 ? [paint("yellow", `It ${risks.join(" and ")}.`)] : []),
        ]),
      ]),
    ),
  ];
}

export const decidedProposalView: View<DecidedProposal> = ({ proposal, kept, offers }, paint) => {
  if (kept === null) return [`Dropped ${proposal.id}. It won't be proposed again.`];
  const { rule, checklist, placed, opposed, trials } = kept;
  return [
    `${paint("green", "Kept")} ${rule.id}: ${rule.text}`,
    ...indent([
      ...placed.map(({ path, line, isNew }) =>
        isNew ? `It is in ${path}:${line}.` : `${path}:${line} already says this.`,
      ),
      ...trials.flatMap(({ verdict, reason }) => (verdict === "promoted" ? [] : paint("red", reason))),
      ...opposed.map(({ path, line }) =>
        paint(
          "yellow",
          `${path}:${line} says the opposite, so it was not added. "darwin approve ${rule.id}" adds it anyway.`,
        ),
      ),
      ...(rule.skills.length > 0
        ? [`"darwin run" tries it as an edit to ${rule.skills.map(({ name }) => name).join(", ")}.`]
        : []),
      ...(checklist === null
        ? []
        : [`Its check is in ${checklist}${proposal.feedback ? "" : ", and every chat is scored on it"}.`]),
      `"darwin why ${rule.id}" says whether the mistake has stopped.`,
    ]),
    ...offers.flatMap((offer) => offerView(offer, paint)),
  ];
};
