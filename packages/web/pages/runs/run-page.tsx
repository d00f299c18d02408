import { type ReactNode, useEffect } from "react";
import { Link, useParams } from "react-router";
import type { ScoredOutput, SweepResult } from "#core/jobs/improve";
import type { Results, RunReport } from "#core/jobs/upkeep";
import type { TrialReport } from "#core/trials";
import { queries, useAnswer } from "../../api/queries.js";
import { JOBS } from "../../parts/start-run.js";
import { secondLookInWords, TrialBadge } from "../../parts/trials.js";
import { Action } from "../../widgets/action.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Card, Empty, Loaded, Page, Table } from "../../widgets/layout.js";
import { counted, forPage, pathTo, timeInWords } from "../../widgets/words.js";

const OUTPUTS_SHOWN = 100;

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

function RunResults({ results }: { results: Results }): ReactNode {
  const { run, scoring, consolidation, harvest, discovery, verification } = results;
  const swept = run ?? results.sweep;
  const reverts = (swept ?? scoring)?.reverts ?? [];
  return (
    <>
      {swept && (
        <Card title="Trials" about={`${counted(swept.modelCalls, "model call")} · ${counted(swept.tokens, "token")}`}>
          <Trials
            skills={[...swept.skills, ...asRows(swept.offer ? [swept.offer] : [])]}
            empty="There is no skill to improve yet."
          />
        </Card>
      )}
      {swept && swept.cited.length > 0 && (
        <Card title="In the standing instructions">
          <Table
            rows={swept.cited.flatMap((rule) => rule.citations.map((citation) => ({ ...rule, citation })))}
            keyOf={({ rule, citation }) => `${rule} ${citation.path}:${citation.line}`}
            columns={{
              Rule: ({ rule, text }) => <Link to={pathTo("why", rule)}>{text}</Link>,
              Line: ({ citation: { path, line } }) => <code>{`${path}:${line}`}</code>,
              Says: ({ citation: { says, text } }) => `${says === "same" ? "The same" : "The opposite"}: ${text}`,
            }}
          />
        </Card>
      )}
      {reverts.length > 0 && (
        <Card title="Reverts">
          <Trials skills={asRows(reverts)} empty="" />
        </Card>
      )}
      {swept && swept.secondLooks.length > 0 && (
        <Card title="Second looks">
          <Trials
            skills={swept.secondLooks.map((trial) => ({ ...trial, reason: secondLookInWords(trial), trial }))}
            empty=""
          />
        </Card>
      )}
      {scoring?.problems.map(({ message }) => (
        <p key={message} className="notice warn">
          {message}
        </p>
      ))}
      {(scoring || (run && run.scored.length > 0)) && <Scored outputs={scoring?.results ?? run?.scored ?? []} />}
      {discovery && (
        <Card title="Proposed skills">
          <Trials
            skills={asRows(discovery.proposals)}
            empty="Nothing that no skill covers has been asked three times."
          />
        </Card>
      )}
      {consolidation && (
        <p className="card">
          <Link to="/rules">
            {counted(consolidation.rules.length, "rule")} in force, {consolidation.held.length} held, and{" "}
            {counted(consolidation.conflicts.length, "conflict")}
          </Link>
        </p>
      )}
      {harvest && (
        <p className="card">
          <span>
            The report is in <code>{harvest.report}</code>, with {counted(harvest.errors.length, "correction")} and{" "}
            {counted(harvest.rules.length, "new rule")}.
          </span>
        </p>
      )}
      {verification && (
        <p className="card">
          <Link to="/verification">
            {verification.efs === null ? "Nothing is measured yet" : `The fitness score is ${verification.efs}`}
          </Link>
        </p>
      )}
    </>
  );
}

function asRows(trials: readonly TrialReport[]): SweepResult["skills"] {
  return trials.map((trial) => ({ ...trial, reason: trial.revert?.reason ?? trial.reason, trial }));
}

function Trials({ skills, empty }: { skills: SweepResult["skills"]; empty: string }): ReactNode {
  if (skills.length === 0) return <Empty>{empty}</Empty>;
  return (
    <Table
      rows={skills}
      keyOf={({ skill, trial }) => trial?.id ?? skill}
      columns={{
        Skill: ({ skill }) => <b className="unbroken">{skill}</b>,
        Verdict: ({ verdict, trial }) =>
          trial && verdict !== "unchanged" ? <TrialBadge trial={trial} /> : <Badge state={verdict} />,
        Why: ({ reason }) => forPage(reason),
      }}
      actions={({ trial }) =>
        trial?.edit && <Link to={pathTo("edits", trial.id)}>{trial.waiting ? "Review" : "Evidence"}</Link>
      }
    />
  );
}

function Scored({ outputs }: { outputs: readonly ScoredOutput[] }): ReactNode {
  const worst = outputs.toSorted((a, b) => a.score - b.score).slice(0, OUTPUTS_SHOWN);
  return (
    <Card
      title="Outputs scored"
      about={outputs.length > OUTPUTS_SHOWN && `The lowest ${OUTPUTS_SHOWN} of ${outputs.length}.`}
    >
      {outputs.length === 0 ? (
        <Empty>There was no new output.</Empty>
      ) : (
        <Table
          rows={worst.map((each, index) => ({ ...each, index }))}
          keyOf={({ index }) => String(index)}
          columns={{
            Output: ({ file }) => file,
            Skill: ({ skill }) => <Link to={pathTo("skills", skill)}>{skill}</Link>,
            Score: ({ score, file }) => <Score score={score} isLow={score < 100} of={`Score of ${file}`} />,
            Failed: ({ assertions }) =>
              assertions.flatMap(({ id, result }) => (result === "fail" ? id : [])).join(", "),
          }}
        />
      )}
    </Card>
  );
}
