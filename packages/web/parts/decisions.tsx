import type { ReactNode } from "react";
import type { TrialReport } from "#core/trials";
import { followTrial } from "../api/follow-trial.js";
import { DialogAction, Reason, reasonIn } from "../widgets/action.js";

interface DecisionProps {
  target: string;
  /** The one skill of a rule that this decides on. */
  skill?: string | null;
  /** As in "Approve this edit?" */
  what: string;
  /** What each button says and does. With no `reject`, it can only be approved. */
  approve: { label?: string; effect: string };
  reject?: { label?: string; effect: string };
  isSmall?: boolean;
}

export function Decision({ target, skill, what, approve, reject, isSmall }: DecisionProps): ReactNode {
  return Object.entries({ approve, reject }).map(([name, choice]) => {
    if (choice === undefined) return null;
    const decision = name === "approve" ? "approve" : "reject";
    const { label = decision === "approve" ? "Approve" : "Reject", effect } = choice;
    const look = decision === "approve" ? (isSmall ? "small primary" : "primary") : isSmall ? "small" : undefined;
    return (
      <DialogAction
        key={name}
        needs="decide"
        label={label}
        title={`${label} ${what}?`}
        look={look}
        work={async (call, field) => {
          const decided = await call("decide", {
            body: { target, skill: skill ?? undefined, decision, reason: reasonIn(field), ifWaiting: true },
          });
          const trial = "trial" in decided ? await followTrial(call, decided.trial) : undefined;
          if (trial?.verdict === "promoted") return `The edit is live in ${trial.skill}.`;
          return trial?.reason ?? "Your decision is recorded.";
        }}
      >
        <p>{effect}</p>
        <Reason />
      </DialogAction>
    );
  });
}

/** Nothing unless the edit is live. */
export function Revert({ trial, look }: { trial: TrialReport; look?: "small" }): ReactNode {
  if (trial.promotedAt === null || (trial.revert?.at && !trial.revert.kept)) return null;
  return (
    <DialogAction
      needs="startRevert"
      label="Revert"
      title="Revert this edit?"
      look={look}
      isDangerous
      work={async (call, field) => {
        const started = await call("startRevert", { body: { target: trial.id, reason: reasonIn(field) } });
        await followTrial(call, started.trial);
        return `The edit is out of ${trial.skill}.`;
      }}
    >
      <p>Its lines are taken out of {trial.skill}, and later edits are kept. It is not tried again without approval.</p>
      <Reason />
    </DialogAction>
  );
}
