import type { ReactNode } from "react";
import { RunStatus } from "../../parts/run-status.js";
import { Card } from "../../widgets/layout.js";
import { describe, dismiss, HELD_MS, sendBatch, useHeld } from "./held.js";

/** The decisions that are about to be sent. */
export function HeldBar({ onUndo }: { onUndo(id: number): void }): ReactNode {
  const { batches, news } = useHeld();
  return (
    <section className="held" aria-label="About to happen">
      <p className="unseen" role="status">
        {news}
      </p>
      {batches.map(({ id, decisions, isDue }) => (
        <div key={id}>
          <p>
            <b>{isDue ? "Working…" : "In a moment:"}</b> {describe(decisions)}
          </p>
          {!isDue && (
            <>
              <button type="button" className="small primary" aria-keyshortcuts="u" onClick={() => onUndo(id)}>
                Undo
              </button>
              <button type="button" className="small" onClick={() => sendBatch(id)}>
                Do it now
              </button>
              <span className="countdown" style={{ animationDuration: `${HELD_MS}ms` }} />
            </>
          )}
        </div>
      ))}
    </section>
  );
}

/** What came of those that were sent, if it is more than was asked for. */
export function Outcomes(): ReactNode {
  const { refused, tests } = useHeld();
  const close = (what: "refused" | "tests"): ReactNode => (
    <button type="button" className="small" onClick={() => dismiss(what)}>
      Dismiss
    </button>
  );
  return (
    <>
      {refused.length > 0 && (
        <div className="notice bad heading" role="alert">
          <div>
            {refused.map((each) => (
              <p key={each.key}>
                <b>Not done.</b> {describe([each])} <br />
                {each.reason}
              </p>
            ))}
          </div>
          {close("refused")}
        </div>
      )}
      {tests.map(({ skill, run, notTested }) => (
        <Card
          key={run?.id ?? skill}
          title={`The test of ${skill}`}
          about="Its checks are added."
          actions={close("tests")}
        >
          {run ? <RunStatus id={run.id} /> : <p className="notice warn">It could not start. {notTested}</p>}
        </Card>
      ))}
    </>
  );
}
