import type { z } from "zod";
import type { ROUTES } from "#api/routes/index";
import { MIN_SESSIONS, type UnknownPrompt } from "#core/applications/prompts";
import type { Adopted } from "#core/jobs/decide";
import type { PromptStatus, TraceReport } from "#core/jobs/report";
import { oneLine, plural, shorten } from "#core/text";
import type { View } from "../screen/terminal.js";
import { columns, paragraphs, prose, when } from "./layout.js";

type Listed = z.output<typeof ROUTES.listTraces.answer>["items"][number];

/** Every line of a stranger's text is marked, so that none can pass for Darwin's own. */
function quote(text: string): string[] {
  return text.split("\n").map((line) => `  | ${line}`.trimEnd());
}

function cell(text: string | null): string {
  return text ? shorten(oneLine(text), 40) : "–";
}

function skillOf({ skill, version }: Listed): string {
  return skill === null ? "–" : `${skill} ${version?.slice(0, 8) ?? "(version unknown)"}`;
}

function foundIn({ findings }: Listed): string {
  const failed = findings?.failed ? [`failed ${plural(findings.failed, "check")}`] : [];
  const stopped = findings?.stopped ? [`guard stopped ${plural(findings.stopped, "attempt")}`] : [];
  return [...failed, ...stopped, ...(findings?.rating?.isLow ? ["rated low"] : [])].join(", ");
}

function markLines({ marks = [] }: TraceReport["steps"][number], { checks }: TraceReport): string[] {
  return marks.map(({ check, stop }) => {
    const { name, rule } = checks.find(({ id }) => id === check) ?? {};
    return `  ${stop?.isStopped ? "Tried to break" : "Failed"}: ${name}${rule ? ` (${rule})` : ""}.${stop ? ` Guard: ${stop.label.toLowerCase()}.` : ""}`;
  });
}

export const tracesView: View<{ traces: Listed[] }> = ({ traces }, paint) =>
  traces.length === 0
    ? prose(
        'There are no such traces yet. "darwin learn" reads past chats, and an application sends its traces to a service.',
      )
    : columns([
        ["Trace", "Began", "From", "Session", "Skill", "Found"].map((title) => paint("bold", title)),
        ...traces.map((each) => [
          each.id,
          when(each.startedAt),
          cell(each.client),
          cell(each.kind === "chat" ? each.name : each.session),
          skillOf(each),
          paint("red", foundIn(each)),
        ]),
      ]);

export const traceView: View<TraceReport> = (trace, paint) =>
  paragraphs(
    columns([
      ["Trace", trace.id],
      ["Began", when(trace.startedAt)],
      ["From", cell(trace.client)],
      ["Session", cell(trace.session)],
      ["Skill", skillOf(trace)],
      ["Checks", trace.summary],
    ]),
    trace.steps.flatMap((step) => [
      paint("bold", step.type === "tool" ? `tool, ${step.outcome}` : step.type),
      ...quote(step.type === "tool" ? `${step.text}\n${step.result}`.trim() : step.text),
      ...markLines(step, trace).map((line) => paint("red", line)),
    ]),
    trace.feedback
      ? [
          paint("bold", `Feedback: ${trace.feedback.score} out of 1`),
          ...(trace.feedback.comment ? quote(trace.feedback.comment) : []),
        ]
      : [],
  );

export const promptsView: View<{ prompts: UnknownPrompt[] }> = ({ prompts }, paint) =>
  prompts.length === 0
    ? prose(
        `There is nothing to adopt. A prompt is shown once ${MIN_SESSIONS} sessions have used it, if it belongs to no skill. "darwin traces" shows what has arrived.`,
      )
    : paragraphs(
        ...prompts.map(({ id, name, service, agent, sessions, text, warnings }) => [
          `${paint("bold", id)}  ${cell(service)}${agent ? `, ${cell(agent)}` : ""}, ${plural(sessions, "session")}`,
          ...quote(text),
          ...prose(
            ...warnings.map((warning) => paint("yellow", warning)),
            `"darwin adopt ${id}" makes it the skill ${name}.`,
          ),
        ]),
        prose(
          "Read the text first: it came from an agent's key, and will be in the team's files and served to others.",
        ),
      );

export const adoptedView: View<Adopted> = ({ skill, path }) =>
  prose(`${skill} is now a skill, in ${path}. Its earlier traces and their feedback count toward it.`);

export const promptStatusLines: View<PromptStatus> = ({ toAdopt, behind }) =>
  prose(
    ...(toAdopt > 0 ? [`Traces show ${plural(toAdopt, "prompt")} with no skill: "darwin adopt" lists them.`] : []),
    ...behind.map(
      ({ skill, path }) =>
        `The latest traces of ${skill} still show an older text. If the application keeps it in code, copy the new one from ${path}. "darwin diff ${skill}" shows Darwin's last edit.`,
    ),
  );
