import type { ReactNode } from "react";
import { Link } from "react-router";
import { useAnswer, useList, useMay, useSession } from "../../api/queries.js";
import { JOBS, RunLoop, StartJob } from "../../parts/start-run.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Listed, Loaded, Page, Table } from "../../widgets/layout.js";
import { pathTo, timeInWords } from "../../widgets/words.js";

export function RunsPage(): ReactNode {
  const runs = useList("listRuns", { limit: 6 }, ({ state }) => state === "queued" || state === "running");
  return (
    <Page title="Runs" actions={<RunLoop />}>
      <Card title="Started by hand">
        <Listed from={runs} empty="None yet. Run the loop to score new outputs and test your corrections.">
          {(items) => (
            <Table
              rows={items}
              keyOf={({ id }) => id}
              columns={{
                Job: ({ id, job, skill }) => (
                  <Link to={pathTo("runs", id)}>
                    {JOBS[job].name}
                    {skill && ` · ${skill}`}
                  </Link>
                ),
                State: ({ state }) => <Badge state={state} />,
                Started: ({ createdAt }) => timeInWords(createdAt),
                By: ({ by }) => by,
              }}
            />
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
              Last: ({ last }) => last ?? <span className="quiet">Never</span>,
              Next: ({ state, next }) => (state === "waiting" ? next : <Badge state={state} />),
            }}
            actions={mayRun && (({ job }) => <StartJob job={job} label={`Run ${job}`} look="small" />)}
          />
        )}
      </Loaded>
    </Card>
  );
}
