import type { ReactNode } from "react";
import { Link } from "react-router";
import type { TrialReport } from "#core/trials";
import { Diff } from "../widgets/diff.js";
import { forPage, pathTo, timeInWords } from "../widgets/words.js";
import { Revert } from "./decisions.js";
import { TrialBadge } from "./trial-state.js";

export function Versions({ trials }: { trials: readonly TrialReport[] }): ReactNode {
  return (
    <ul className="items">
      {trials.map((trial) => (
        <li key={trial.id}>
          <div className="heading">
            <div>
              <p className="row">
                <TrialBadge trial={trial} />{" "}
                <span className="quiet">{timeInWords(trial.promotedAt ?? trial.createdAt)}</span>
              </p>
              <p>{forPage(trial.reason)}</p>
              {trial.revert?.at && <p className="quiet">Reverted: {trial.revert.reason}</p>}
            </div>
            <div className="row">
              <Link to={pathTo("edits", trial.id)}>{trial.waiting ? "Review" : "Evidence"}</Link>
              <Revert trial={trial} look="small" />
            </div>
          </div>
          {trial.edit && <Diff diff={trial.edit.diff} />}
        </li>
      ))}
    </ul>
  );
}
