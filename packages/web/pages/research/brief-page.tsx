import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import type { ResearchReport } from "#core/jobs/report";
import type { Brief } from "#core/research";
import { useAnswer } from "../../api/queries.js";
import { Action } from "../../widgets/action.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Loaded, Page } from "../../widgets/layout.js";
import { Markdown } from "../../widgets/markdown.js";
import { counted, dayInWords, timeInWords } from "../../widgets/words.js";

export function BriefPage(): ReactNode {
  const { id = "" } = useParams();
  const fetched = useAnswer("getResearch", { params: { id } }, ({ state }) => state === "running");
  const { data: found } = fetched;
  const about = found && (
    <>
      <Badge state={found.status ?? found.state} /> {timeInWords(found.createdAt)} ·{" "}
      {counted(found.modelCalls, "model call")}
    </>
  );
  const actions =
    found?.state === "running" ? (
      <Action
        needs="cancelResearch"
        label="Cancel"
        work={(call) => call("cancelResearch", { params: { id } }).then(() => "It is cancelled.")}
      />
    ) : (
      found?.brief && (
        <Link className="button" to="/corrections?skill=hawking">
          Correct this brief
        </Link>
      )
    );
  return (
    <Page title={found?.question ?? "Brief"} about={about} actions={actions}>
      <Loaded from={fetched}>
        {(report) => (
          <>
            {report.failure && <p className="notice bad">{report.failure} Ask the same question again to carry on.</p>}
            {report.brief && <Written brief={report.brief} />}
            <Steps report={report} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Written({ brief: { markdown, claims, report } }: { brief: Brief }): ReactNode {
  const sources = [...new Map(claims.map((claim) => [claim.source, claim])).values()];
  return (
    <>
      <article className="card">
        <Markdown
          text={markdown.replace(/^# .*\n/, "")}
          sources={new Map(claims.map(({ citation, source }) => [citation, source]))}
        />
      </article>
      {sources.length > 0 && (
        <Card title="Sources" about={`The brief is saved as ${report}.`}>
          <ul className="plain">
            {sources.map(({ title, source, date }) => (
              <li key={source}>
                {title}{" "}
                <span className="quiet">
                  {source} · {dayInWords(date)}
                </span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function Steps({ report: { state, progress } }: { report: ResearchReport }): ReactNode {
  const isRunning = state === "running";
  if (!isRunning && progress.length === 0) return null;
  return (
    <Card title={isRunning ? "At work" : "How it was researched"}>
      {isRunning && <progress aria-label="Research is running" />}
      {progress.map(({ name, steps: [question, ...steps] }) =>
        question === undefined ? null : (
          <details key={name} open={isRunning}>
            <summary>{question}</summary>
            <pre>{steps.join("\n") || "Starting…"}</pre>
          </details>
        ),
      )}
    </Card>
  );
}
