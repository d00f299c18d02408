import type { ReactNode } from "react";
import type { Conflict as Sides } from "#core/memory";
import { useWholeList } from "../api/queries.js";
import { Action, DialogAction } from "../widgets/action.js";
import { Choice } from "../widgets/form.js";

export function Conflict({ conflict: { newer, older, applies, skills } }: { conflict: Sides }): ReactNode {
  const settle = (label: string, decision: "approve" | "reject", ...sides: Sides["newer"][]): ReactNode => (
    <Action
      needs="decideOnRules"
      label={label}
      look="small"
      work={async (call) => {
        const body = { rules: sides.map(({ id }) => id), decision, between: [newer.id, older.id] };
        const { left, opposed } = await call("decideOnRules", { body });
        return [
          "The conflict is settled.",
          ...left.map(({ path, isRemoved }) =>
            isRemoved ? `The other rule is out of ${path}.` : `${path} may still say the other rule in other words.`,
          ),
          ...opposed.map(({ place }) => `${place} still says the opposite, and that line is yours to change.`),
        ].join(" ");
      }}
    />
  );
  const side = (label: string, { id, text }: Sides["newer"]): ReactNode => (
    <div>
      <p className="quiet">{id === applies ? `${label}, which applies for now` : label}</p>
      <p className="prompt">{text}</p>
    </div>
  );
  return (
    <>
      {skills.length > 0 && <p className="quiet">In {skills.join(" and ")}.</p>}
      <div className="sides">
        {side(older.place ?? "Older", older)}
        {side(older.place ? "The rule" : "Newer", newer)}
      </div>
      <div className="row">
        {older.place ? settle("Keep the line", "reject", newer) : settle("Keep the older", "approve", older)}
        {settle(older.place ? "Keep the rule" : "Keep the newer", "approve", newer)}
        {!older.place && settle("Keep both", "approve", older, newer)}
      </div>
    </>
  );
}

interface MarkProps {
  rule: { id: string; text: string };
  /** The rules that agents are told. */
  others: readonly { id: string; text: string }[];
}

export function MarkConflict({ rule, others }: MarkProps): ReactNode {
  return (
    <DialogAction
      needs="addConflict"
      label="Mark a conflict"
      look="small"
      title="What is this rule at odds with?"
      work={async (call, field) => {
        await call("addConflict", { body: { rule: rule.id, with: field("with") } });
        return "The conflict now waits for a decision.";
      }}
    >
      <p className="written">{rule.text}</p>
      <Opponents rule={rule} others={others} />
    </DialogAction>
  );
}

function Opponents({ rule, others }: MarkProps): ReactNode {
  const { data: lines = [] } = useWholeList("listInstructions");
  const options = [
    ...others.filter(({ id }) => id !== rule.id).map(({ id, text }) => [id, text] as const),
    ...lines.map(({ place = "", text }) => [place, `${place}: ${text}`] as const),
  ];
  return <Choice label="Rule or instruction" name="with" required options={[["", "Choose one"], ...options]} />;
}
