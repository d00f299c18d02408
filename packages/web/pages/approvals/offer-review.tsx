import type { ReactNode } from "react";
import type { TrialReport } from "#core/trials";
import { followTrial } from "../../api/follow-trial.js";
import { useChange } from "../../api/queries.js";
import { useMay } from "../../api/session.js";
import { Form } from "../../widgets/form.js";
import { Card } from "../../widgets/layout.js";
import { announce } from "../../widgets/toast.js";

/** The rules on offer for the standing instructions, to choose among. */
export function OfferReview({ offer: { id: target, rules } }: { offer: TrialReport }): ReactNode {
  const approve = useChange(async (call, only: string[]) => {
    if (only.length === 0) throw new Error("Nothing is ticked. Tick some, or reject them all.");
    const without = rules.map(({ id }) => id).filter((id) => !only.includes(id));
    const decided = await call("decide", { body: { target, decision: "approve", only, without, ifWaiting: true } });
    const trial = "trial" in decided ? await followTrial(call, decided.trial) : undefined;
    announce(trial?.verdict === "promoted" ? `Those ticked are in ${trial.skill}.` : (trial?.reason ?? "Recorded."));
  });
  if (!useMay("decide")) return null;
  return (
    <Card title="Its rules" about="Agents are still told a rule that you untick, and it is not offered again.">
      <Form change={approve} read={(field) => field.all("keep")} submit="Approve those ticked">
        <ul className="plain">
          {rules.map(({ id, text }) => (
            <li key={id}>
              <label className="tick">
                <input type="checkbox" name="keep" value={id} defaultChecked /> <span>{text}</span>
              </label>
            </li>
          ))}
        </ul>
      </Form>
    </Card>
  );
}
