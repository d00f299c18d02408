import type { ReactNode } from "react";
import { useParams } from "react-router";
import type { RunSummary } from "#core/jobs/upkeep";
import { useAnswer } from "../../api/queries.js";
import { RunAccount, useRun } from "../../parts/run-status.js";
import { nameOf, StartJob } from "../../parts/start-run.js";
import { Action } from "../../widgets/action.js";
import { Loaded, Page } from "../../widgets/layout.js";
import { timeInWords } from "../../widgets/words.js";
import { RunResults } from "./run-results.js";

export function RunPage(): ReactNode {
  const { id = "" } = useParams();
  const fetched = useRun(id);
  const { result } = useAnswer("getRun", { params: { id } }).data ?? {};
  const { data: run, error } = fetched;
  return (
    <Page
      title={run ? nameOf(run) : "Run"}
      about={run && `Started by ${run.by} on ${timeInWords(run.createdAt)}`}
      actions={run && error === null && <NextStep run={run} />}
    >
      <Loaded from={fetched}>
        {(found) => (
          <>
            <div className="card">
              <RunAccount run={found} isStale={error !== null} />
            </div>
            {result && <RunResults results={result} causes={found.causes} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function NextStep({ run: { id, job, skill, outcome } }: { run: RunSummary }): ReactNode {
  if (outcome === "queued" || outcome === "running")
    return (
      <Action needs="cancelRun" label="Cancel" work={(call) => call("cancelRun", { params: { id } }).then(() => "")} />
    );
  return outcome !== "done" && job !== "push" && <StartJob job={job} skill={skill} label="Run again" look="primary" />;
}
