import type { ReactNode } from "react";
import type { TrialReport } from "#core/trials";
import type { DraftReport } from "#core/trials/drafting";
import { type Call, useChange, useMay } from "../../api/queries.js";
import { followTrial } from "../../parts/decisions.js";
import { Action, announce } from "../../widgets/action.js";
import { Form } from "../../widgets/form.js";
import { Card } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";

interface TickFormProps {
  /** Gives what to tell the person. */
  approve(call: Call, ticked: string[]): Promise<string>;
  beside?: ReactNode;
  children: ReactNode;
}

function TickForm({ approve, beside, children }: TickFormProps): ReactNode {
  const change = useChange(async (call, ticked: string[]) => {
    if (ticked.length === 0) throw new Error("Nothing is ticked. Tick some, or reject them all.");
    announce(await approve(call, ticked));
  });
  return (
    <Form change={change} read={(field) => field.all("keep")} submit="Approve those ticked" beside={beside}>
      {children}
    </Form>
  );
}

function Tick({ value, children }: { value: string; children: ReactNode }): ReactNode {
  return (
    <label className="tick">
      <input type="checkbox" name="keep" value={value} defaultChecked /> <span>{children}</span>
    </label>
  );
}

export function DraftReview({ draft }: { draft: DraftReport }): ReactNode {
  const { id: target, skill, assertions, cases } = draft;
  const names = [...assertions.map(({ id }) => id), ...cases.map((_, index) => String(index + 1))];
  async function approve(call: Call, ticked: string[]): Promise<string> {
    const without = names.filter((name) => !ticked.includes(name));
    await call("decide", { body: { target, decision: "approve", without } });
    return `Those ticked are added to ${skill}. The next run uses them.`;
  }
  if (!useMay("decide")) return <DraftedChecks draft={draft} />;
  const reject = (
    <Action
      needs="decide"
      label="Reject all"
      work={(call) => call("decide", { body: { target, decision: "reject" } }).then(() => "The draft is rejected.")}
    />
  );
  return (
    <TickForm approve={approve} beside={reject}>
      <DraftedChecks draft={draft} canChoose />
    </TickForm>
  );
}

export function DraftedChecks({ draft, canChoose }: { draft: DraftReport; canChoose?: boolean }): ReactNode {
  const { assertions, cases, tried, notes } = draft;
  const line = (name: string, words: ReactNode): ReactNode => (
    <li key={name}>{canChoose ? <Tick value={name}>{words}</Tick> : words}</li>
  );
  return (
    <>
      <ul className="plain">
        {assertions.map(({ id, check, type, value, failed, fix, basis, source, failure, ...conditions }) =>
          line(
            id,
            <>
              {check ?? id}{" "}
              <span className="quiet">
                {type === null ? "Judged" : <code>{value === null ? type : `${type} ${JSON.stringify(value)}`}</code>}
                {Object.entries(conditions).map(([name, each]) => (
                  <code key={name}>{` ${name} ${JSON.stringify(each)}`}</code>
                ))}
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
            {cases.map(({ prompt, origin, vars }, index) =>
              line(
                String(index + 1),
                <>
                  {prompt} {vars && <code>{JSON.stringify(vars)}</code>}{" "}
                  <span className="quiet">{origin === "real" ? "A real request" : "Model-written"}</span>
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

/** The rules on offer for the standing instructions, to choose among. */
export function OfferReview({ offer: { id: target, rules } }: { offer: TrialReport }): ReactNode {
  async function approve(call: Call, only: string[]): Promise<string> {
    const without = rules.map(({ id }) => id).filter((id) => !only.includes(id));
    const decided = await call("decide", { body: { target, decision: "approve", only, without, ifWaiting: true } });
    const trial = "trial" in decided ? await followTrial(call, decided.trial) : undefined;
    return trial?.verdict === "promoted" ? `Those ticked are in ${trial.skill}.` : (trial?.reason ?? "Recorded.");
  }
  if (!useMay("decide")) return null;
  return (
    <Card title="Its rules" about="Agents are still told a rule that you untick, and it is not offered again.">
      <TickForm approve={approve}>
        <ul className="plain">
          {rules.map(({ id, text }) => (
            <li key={id}>
              <Tick value={id}>{text}</Tick>
            </li>
          ))}
        </ul>
      </TickForm>
    </Card>
  );
}
