import type { ReactNode } from "react";
import type { DraftReport } from "#core/trials/drafting";
import { useChange } from "../../api/queries.js";
import { useMay } from "../../api/session.js";
import { Action } from "../../widgets/action.js";
import { Form } from "../../widgets/form.js";
import { announce } from "../../widgets/toast.js";
import { counted } from "../../widgets/words.js";

export function DraftReview({ draft }: { draft: DraftReport }): ReactNode {
  const { id: target, skill, assertions, cases } = draft;
  const names = [...assertions.map(({ id }) => id), ...cases.map((_, index) => String(index + 1))];
  const approve = useChange(async (call, kept: string[]) => {
    if (kept.length === 0) throw new Error("Nothing is ticked. Tick some, or reject them all.");
    await call("decide", {
      body: { target, decision: "approve", without: names.filter((name) => !kept.includes(name)) },
    });
    announce(`Those ticked are added to ${skill}. The next run uses them.`);
  });
  if (!useMay("decide")) return <DraftedChecks draft={draft} />;
  const reject = (
    <Action
      needs="decide"
      label="Reject all"
      work={(call) => call("decide", { body: { target, decision: "reject" } }).then(() => "The draft is rejected.")}
    />
  );
  return (
    <Form change={approve} read={(field) => field.all("keep")} submit="Approve those ticked" beside={reject}>
      <DraftedChecks draft={draft} canChoose />
    </Form>
  );
}

export function DraftedChecks({ draft, canChoose }: { draft: DraftReport; canChoose?: boolean }): ReactNode {
  const { assertions, cases, tried, notes } = draft;
  const line = (name: string, words: ReactNode): ReactNode => (
    <li key={name}>
      {canChoose ? (
        <label className="tick">
          <input type="checkbox" name="keep" value={name} defaultChecked /> <span>{words}</span>
        </label>
      ) : (
        words
      )}
    </li>
  );
  return (
    <>
      <ul className="plain">
        {assertions.map(({ id, check, type, value, failed }) =>
          line(
            id,
            <>
              {check ?? id}{" "}
              <span className="quiet">
                {type === null ? "Judged" : <code>{value === null ? type : `${type} ${JSON.stringify(value)}`}</code>}
                {failed !== null && ` · fails ${failed} of ${tried} cases now`}
              </span>
            </>,
          ),
        )}
      </ul>
      {cases.length > 0 && (
        <details>
          <summary>{counted(cases.length, "new case")}</summary>
          <ul className="plain">
            {cases.map(({ prompt, origin }, index) =>
              line(
                String(index + 1),
                <>
                  {prompt} <span className="quiet">{origin === "real" ? "A real request" : "Model-written"}</span>
                </>,
              ),
            )}
          </ul>
        </details>
      )}
      {notes.length > 0 && <p className="notice warn">{notes.join(" ")}</p>}
    </>
  );
}
