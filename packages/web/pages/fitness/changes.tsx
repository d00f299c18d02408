import type { ReactNode } from "react";
import { Link } from "react-router";
import { useList, useWholeList } from "../../api/queries.js";
import { RollBack } from "../../parts/decisions.js";
import { Badge } from "../../widgets/badge.js";
import { Card, FirstFew, Listed, Table } from "../../widgets/layout.js";
import { capitalised, dayInWords, pathTo, timeInWords } from "../../widgets/words.js";
import { Calendar } from "./calendar.js";

const SHOWN_AT_FIRST = 10;
const IN_FORCE = ["pending", "verified", "not-verified", "regressed"];

export function Changes(): ReactNode {
  const actions = useWholeList("listActions");
  return (
    <>
      <Card title="Changes" about="Each is verified at once, and after 7, 30 and 90 days.">
        <Listed from={actions} empty="None yet. An edit that goes into a skill appears here once it is first verified.">
          {(items) => (
            <FirstFew items={items.toReversed()} limit={SHOWN_AT_FIRST}>
              {({ id, title, agent, date, status, evidence, trial }) => (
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
                      {status === "awaiting-approval" && <Link to={`/inbox?item=${id}`}>Decide</Link>}
                      {IN_FORCE.includes(status) && (
                        <RollBack id={id} subject={trial && agent ? `An edit to ${agent}` : title} look="small" />
                      )}
                    </div>
                  </div>
                </li>
              )}
            </FirstFew>
          )}
        </Listed>
      </Card>
      {actions.data && actions.data.length > 0 && <Calendar actions={actions.data} />}
    </>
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
