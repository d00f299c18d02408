import type { ReactNode } from "react";
import { Link } from "react-router";
import { useAnswer, useList, useMay, useSession } from "../../api/queries.js";
import { RunBadge, summaryOf } from "../../parts/run-status.js";
import { JOBS, nameOf, RunLoop, StartJob } from "../../parts/start-run.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Listed, Loaded, Page, Table } from "../../widgets/layout.js";
import { pathTo, timeInWords } from "../../widgets/words.js";

export function RunsPage(): ReactNode {
  const runs = useList("listRuns", { limit: 6 }, ({ finished }) => !finished);
  const isStale = runs.error !== null;
  return (
    <Page
      title="Runs"
      about="A run scores new outputs, turns corrections into rules, and tests them."
      actions={<RunLoop />}
    >
      <Card title="Started by a person">
        <Listed from={runs} empty="None yet. Run the loop to test your corrections now, or leave it to the schedule.">
          {(items) => (
            <ul className="items runs">
              {items.map((run) => (
                <li key={run.id}>
                  <RunBadge run={run} isStale={isStale} />
                  <div>
                    <Link to={pathTo("runs", run.id)}>{nameOf(run)}</Link>
                    <p>{summaryOf({ run, isStale })}</p>
                    <p className="clamped">{(!isStale && run.progress?.waiting) || run.causes[0]?.message}</p>
                  </div>
                  <p className="quiet">
                    {timeInWords(run.createdAt)} · {run.by}
                  </p>
                </li>
              ))}
            </ul>
          )}
        </Listed>
      </Card>
      <Schedule />
    </Page>
  );
}

function Schedule(): ReactNode {
  const schedule = useAnswer("getSchedule");
  const mayRun = useMay("startRun");
  const about = (
    <>
      Times are in {schedule.data?.timeZone ?? "the team's zone"}.{" "}
      {useSession().home === "folder" && (
        <>
          In a folder they run from cron: <code>darwin schedule</code> prints the line.
        </>
      )}
    </>
  );
  return (
    <Card title="On the schedule" about={about}>
      <Loaded from={schedule}>
        {({ jobs }) => (
          <Table
            rows={jobs}
            keyOf={({ job }) => job}
            columns={{
              Job: ({ job, failure }) => (
                <>
                  <b>{JOBS[job].name}</b>
                  <p className={failure ? "loss" : "quiet"}>{failure ?? JOBS[job].does}</p>
                </>
              ),
              When: ({ when }) => when,
              Last: ({ last }) => (last ? timeInWords(last) : <span className="quiet">Never</span>),
              Next: ({ state, next }) => (state === "waiting" && next ? timeInWords(next) : <Badge state={state} />),
            }}
            actions={mayRun && (({ job }) => <StartJob job={job} label={`Run ${job}`} look="small" />)}
          />
        )}
      </Loaded>
    </Card>
  );
}
