import type { ReactNode } from "react";
import { Link } from "react-router";
import type { ActionReport } from "#core/verification";
import { useAnswer, useList, useWholeList } from "../../api/queries.js";
import { RollBack } from "../../parts/decisions.js";
import { StartJob } from "../../parts/start-run.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Card, FirstFew, Listed, Loaded, Page, Table } from "../../widgets/layout.js";
import { capitalised, dayInWords, pathTo, percent, timeInWords } from "../../widgets/words.js";
import { Calendar } from "./calendar.js";

const SHOWN_AT_FIRST = 10;
const IN_FORCE = ["pending", "verified", "not-verified", "regressed"];

/** Under this, a dimension alone would get a C. */
const LOW = 70;

export function FitnessPage(): ReactNode {
  const actions = useWholeList("listActions");
  return (
    <Page
      title="Fitness"
      about="Every change is checked at once, and after 7, 30 and 90 days."
      actions={<StartJob job="verification" label="Verify now" look="primary" />}
    >
      {actions.data && actions.data.length > 0 && <Calendar actions={actions.data} />}
      <Card title="Changes">
        <Listed
          from={actions}
          empty="None yet. A promoted edit appears here, with its calendar of checks, after the next verification."
        >
          {(items) => <Actions actions={items.toReversed()} />}
        </Listed>
      </Card>
      <Dimensions />
      <RollbackLog />
    </Page>
  );
}

function Actions({ actions }: { actions: readonly ActionReport[] }): ReactNode {
  return (
    <FirstFew items={actions} limit={SHOWN_AT_FIRST}>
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
              {status === "awaiting-approval" && <Link to="/inbox">Review</Link>}
              {IN_FORCE.includes(status) && <RollBack id={id} look="small" />}
            </div>
          </div>
        </li>
      )}
    </FirstFew>
  );
}

function RollbackLog(): ReactNode {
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

function Dimensions(): ReactNode {
  const fitness = useAnswer("getFitness");
  const { efs, grade } = fitness.data ?? {};
  return (
    <Card
      title="What the fitness score rests on"
      about={efs === null ? "Nothing is measured yet." : grade && `It is ${efs}, grade ${grade}.`}
    >
      <Loaded from={fitness}>
        {({ dimensions, flags }) => (
          <>
            {flags.map(({ flag, detail }) => (
              <p key={flag + detail} className="notice warn">
                <b>{flag}: </b>
                {detail}
              </p>
            ))}
            <ul className="items">
              {dimensions.map(({ name, weight, value, parts }) => (
                <li key={name}>
                  <div className="heading">
                    <div>
                      <p>
                        <b>{capitalised(name)}</b> <span className="quiet">{percent(weight * 100)} of the score</span>
                      </p>
                      <p>{parts.flatMap(({ basis }) => (basis ? `${capitalised(basis)}.` : [])).join(" ")}</p>
                      <p className="quiet">{[...new Set(parts.map(({ advice }) => advice))].join(" ")}</p>
                    </div>
                    <Score score={value} isLow={(value ?? 0) < LOW} of={name} />
                  </div>
                </li>
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Card>
  );
}
