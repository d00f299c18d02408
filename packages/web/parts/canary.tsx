import type { ReactNode } from "react";
import type { Arms, CanaryReport } from "#core/records";
import { Badge, Score } from "../widgets/badge.js";
import { Card, Table } from "../widgets/layout.js";
import { counted, dayInWords } from "../widgets/words.js";

const OUTCOMES: Record<CanaryReport["outcome"], { state: string; label: string }> = {
  running: { state: "running", label: "Running" },
  passed: { state: "passed", label: "Won" },
  pulled: { state: "failed", label: "Pulled" },
  undecided: { state: "indecisive", label: "Out of time" },
  stopped: { state: "", label: "Ended early" },
};

/** A card for a canary that runs or has ended. */
export function CanaryProgress({ canary }: { canary: CanaryReport | null | undefined }): ReactNode {
  if (!canary) return null;
  const { outcome, progress, reason, startedAt, feedback, checks } = canary;
  const scores = Object.entries({ "Rated well": feedback, "Passed the checks": checks }).filter(
    ([, { current, candidate }]) => current.sessions + candidate.sessions > 0,
  );
  return (
    <Card
      title="Canary"
      about={`A test of the edit on live sessions, begun on ${dayInWords(startedAt)}.`}
      actions={<Badge state={OUTCOMES[outcome].state}>{OUTCOMES[outcome].label}</Badge>}
    >
      <p>{progress ? `${progress.terms} ${progress.outlook}` : reason}</p>
      {progress && (
        <div className="sides">
          <Evidence label="Evidence to promote it" value={progress.toPromote} tone="good" />
          <Evidence label="Evidence to pull it" value={progress.toPull} tone="bad" />
        </div>
      )}
      {scores.length > 0 && (
        <Table
          rows={scores}
          keyOf={([name]) => name}
          columns={{
            Sessions: ([name]) => name,
            "With the edit": ([name, { candidate }]) => <Side arm={candidate} of={`${name}, with the edit`} />,
            "Without it": ([name, { current }]) => <Side arm={current} of={`${name}, without the edit`} />,
          }}
        />
      )}
    </Card>
  );
}

function Evidence({ label, value, tone }: { label: string; value: number; tone: string }): ReactNode {
  return (
    <div>
      <p>
        {label}: <b>{value}%</b>
      </p>
      <progress className={tone} max={100} value={value} aria-label={label} />
    </div>
  );
}

function Side({ arm: { sessions, total }, of }: { arm: Arms["current"]; of: string }): ReactNode {
  return (
    <>
      <Score score={sessions > 0 ? (100 * total) / sessions : null} isLow={false} of={of} />
      {sessions > 0 && <p className="quiet">of {counted(sessions, "session")}</p>}
    </>
  );
}
