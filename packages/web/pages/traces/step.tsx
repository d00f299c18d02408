import { memo, type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { Mark, TraceReport } from "#core/jobs/report";
import type { ToolCall } from "#core/traces";
import { STOP_STATES } from "../../parts/guard.js";
import { RawText, spelledOut } from "../../parts/raw-text.js";
import { Badge } from "../../widgets/badge.js";
import { pathTo, timeInWords } from "../../widgets/words.js";

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const OUTCOMES = { ok: null, unknown: null, failed: "Ended in an error", refused: "Did not run" };

interface StepProps {
  trace: TraceReport;
  step: TraceReport["steps"][number];
  number: number;
  isOpen: boolean;
}

export const StepItem = memo(({ trace, step, number, isOpen }: StepProps): ReactNode => {
  const { type, text, at, marks } = step;
  const speaker = type === "assistant" ? "Agent" : trace.kind === "application" ? "End user" : "Person";
  return (
    <li
      value={number}
      data-type={type}
      data-marked={marks && (marks.some(({ stop }) => !stop?.isStopped) ? "failed" : "stopped")}
      aria-current={isOpen ? "step" : undefined}
      tabIndex={marks || isOpen ? -1 : undefined}
    >
      <p className="who">
        <b>{type === "tool" ? spelledOut(step.name) || "Tool" : type === "context" ? "Context" : speaker}</b>
        <span className="quiet" title={at ? timeInWords(at) : undefined}>
          {number}
          {at && ` · ${CLOCK.format(new Date(at))}`}
        </span>
      </p>
      <div className="what">
        {marks?.map((mark) => (
          <Failure key={mark.check} mark={mark} trace={trace} />
        ))}
        {type === "tool" ? (
          <Call call={step} />
        ) : type === "context" ? (
          <Folded label={step.skill ? `/${step.skill} ${step.typed ?? ""}` : startOf(text)} text={text} />
        ) : (
          <RawText text={text} />
        )}
      </div>
    </li>
  );
});

function startOf(text: string): string {
  return (
    text
      .trim()
      .replace(/\s+/g, " ")
      .replace(/^(.{60}).+/u, "$1…") || "Empty"
  );
}

function Failure({ mark: { check, evidence, stop }, trace }: { mark: Mark; trace: TraceReport }): ReactNode {
  const { name = "", demand, rule } = trace.checks.find(({ id }) => id === check) ?? {};
  return (
    <div className={stop?.isStopped ? "notice" : "notice bad"}>
      <p>
        <b>
          {stop?.isStopped ? "Tried to break" : "Failed"}: {spelledOut(name)}
        </b>{" "}
        {stop && <Badge state={STOP_STATES[stop.outcome]}>Guard: {stop.label.toLowerCase()}</Badge>}
      </p>
      <p className="quiet">
        {demand ? spelledOut(demand) : "A model judged this."}{" "}
        {evidence && (
          <>
            It failed at <code>{spelledOut(evidence)}</code>.{" "}
          </>
        )}
        {rule && <Link to={pathTo("mistakes", rule)}>See the mistake</Link>}
      </p>
    </div>
  );
}

function Call({ call: { name, text, command, edits = [], outcome, result } }: { call: ToolCall }): ReactNode {
  const input = command ?? (edits.length > 0 ? "" : text.replace(name, "").replace(/^:?\s*/, ""));
  return (
    <>
      {input && <RawText text={input} isCode />}
      {edits.map(({ path, added }, index) => (
        <Folded key={index} label={`Edit of ${path}`} text={added || "No added text was recorded."} />
      ))}
      {OUTCOMES[outcome] && (
        <p>
          <Badge state="incomplete">{OUTCOMES[outcome]}</Badge>
        </p>
      )}
      {result && <Folded label="Result" text={result} />}
    </>
  );
}

function Folded({ label, text }: { label: string; text: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="raw">{spelledOut(label)}</summary>
      {isOpen && <RawText text={text} isCode />}
    </details>
  );
}
