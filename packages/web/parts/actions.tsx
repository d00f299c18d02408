import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { ActionReport } from "#core/verification";
import { followTrial } from "../api/follow-trial.js";
import { useList } from "../api/queries.js";
import { DialogAction, Reason, reasonIn } from "../widgets/action.js";
import { Badge } from "../widgets/badge.js";
import { Card } from "../widgets/layout.js";
import { Listed } from "../widgets/loaded.js";
import { Table } from "../widgets/table.js";
import { capitalised, dayInWords, pathTo, timeInWords } from "../widgets/words.js";

const SHOWN_AT_FIRST = 10;
const IN_FORCE = ["pending", "verified", "not-verified", "regressed"];

export function Actions({ actions }: { actions: readonly ActionReport[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <>
      <ul className="items">
        {actions
          .slice(0, showsAll ? undefined : SHOWN_AT_FIRST)
          .map(({ id, title, agent, date, status, evidence, trial }) => (
            <li key={id}>
              <div className="heading">
                <div>
                  <p>{trial && agent ? `An edit to ${agent}` : title}</p>
                  <p className="quiet">
                    <Badge state={status} /> {dayInWords(date)} · {evidence}
                  </p>
                </div>
                <div className="row">
                  {trial && <Link to={pathTo("edits", trial)}>Evidence</Link>}
                  {status === "awaiting-approval" && <Link to="/approvals">Review</Link>}
                  {IN_FORCE.includes(status) && <RollBack id={id} look="small" />}
                </div>
              </div>
            </li>
          ))}
      </ul>
      {!showsAll && actions.length > SHOWN_AT_FIRST && (
        <button type="button" className="more" onClick={() => setShowsAll(true)}>
          Show all {actions.length}
        </button>
      )}
    </>
  );
}

export function RollBack({ id, look }: { id: string; look?: "small" }): ReactNode {
  return (
    <DialogAction
      needs="rollBack"
      label="Roll back"
      title="Roll this change back?"
      look={look}
      isDangerous
      work={async (call, field) => {
        const { trial } = await call("rollBack", { params: { id }, body: { reason: reasonIn(field) } });
        if (trial) await followTrial(call, await call("getTrial", { params: { id: trial } }));
        return "It is rolled back.";
      }}
    >
      <Reason />
    </DialogAction>
  );
}

export function RollbackLog(): ReactNode {
  const efs = (score: number | null): string => (score === null ? "–" : String(Math.round(score)));
  return (
    <Card title="Rollback log">
      <Listed from={useList("listReverts", { limit: 20 })} empty="Nothing has been rolled back.">
        {(items) => (
          <Table
            rows={items}
            keyOf={({ at, trial, action }) => `${at} ${trial} ${action}`}
            columns={{
              When: ({ at }) => <span className="unbroken">{timeInWords(at)}</span>,
              What: ({ skill, trial, method }) =>
                trial ? <Link to={pathTo("edits", trial)}>An edit to {skill}</Link> : method,
              Why: ({ reason }) => capitalised(reason),
              EFS: ({ efsBefore, efsAfter }) =>
                efsBefore !== null && <span className="unbroken">{`${efs(efsBefore)} → ${efs(efsAfter)}`}</span>,
            }}
          />
        )}
      </Listed>
    </Card>
  );
}
