import { type ReactNode, useEffect } from "react";
import { useParams } from "react-router";
import type { RunReport } from "#core/jobs/upkeep";
import { queries, useAnswer } from "../../api/queries.js";
import { JOBS } from "../../parts/start-run.js";
import { Action } from "../../widgets/action.js";
import { Badge } from "../../widgets/badge.js";
import { Page } from "../../widgets/layout.js";
import { Loaded } from "../../widgets/loaded.js";
import { timeInWords } from "../../widgets/words.js";
import { RunResults } from "./run-results.js";

export function RunPage(): ReactNode {
  const { id = "" } = useParams();
  const fetched = useAnswer("getRun", { params: { id } }, ({ finished }) => !finished);
  const { data: run } = fetched;
  const isFinished = run?.finished;
  useEffect(() => {
    if (isFinished) void queries.invalidateQueries();
  }, [isFinished]);
  const about = run && (
    <>
      <Badge state={run.state} /> {timeInWords(run.createdAt)} · {run.by}
    </>
  );
  const cancel = run && !run.finished && run.state !== "cancelled" && (
    <Action
      needs="cancelRun"
      label="Cancel"
      work={(call) => call("cancelRun", { params: { id } }).then(() => "It stops before its next model call.")}
    />
  );
  return (
    <Page title={run ? JOBS[run.job].name : "Run"} about={about} actions={cancel}>
      <Loaded from={fetched}>
        {(found) => (
          <>
            <div role="status">
              <Progress run={found} />
            </div>
            {found.result && <RunResults results={found.result} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Progress({ run: { finished, failure, state, result, job } }: { run: RunReport }): ReactNode {
  if (failure) return <p className="notice bad">{failure.message}</p>;
  if (finished) return <p className="notice">{state === "cancelled" ? "It was cancelled." : "It has finished."}</p>;
  const trials = (result?.run ?? result?.sweep)?.skills.flatMap(({ trial }) => trial ?? []) ?? [];
  const done = trials.filter((trial) => trial.finished).length;
  const words =
    state === "queued"
      ? "It waits its turn."
      : trials.length > 0
        ? `${done} of ${trials.length} trials have ended.`
        : `${JOBS[job].does}…`;
  return (
    <div className="card">
      <p>{words}</p>
      <progress aria-label="Progress" max={trials.length || 1} value={done > 0 ? done : undefined} />
    </div>
  );
}
