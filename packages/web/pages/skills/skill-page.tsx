import type { ReactNode } from "react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import type { SkillDetail } from "#core/jobs/report";
import type { TrialReport } from "#core/trials";
import { useAnswer, useFileText, useList } from "../../api/queries.js";
import { RunLoop } from "../../parts/start-run.js";
import { Versions } from "../../parts/trials.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Card, Empty, Figure, Listed, Loaded, Page } from "../../widgets/layout.js";
import { type Mark, type Point, TimeChart } from "../../widgets/time-chart.js";
import { counted, pathTo, percent, timeInWords } from "../../widgets/words.js";

const LONGEST_SHOWN = 20_000;

export function SkillPage(): ReactNode {
  const { skill = "" } = useParams();
  const detail = useAnswer("getSkill", { params: { skill } });
  const trials = useList("listTrials", { skill, withEdit: "true", limit: 20 }, ({ finished }) => !finished);
  return (
    <Page title={skill} about={detail.data?.path} actions={detail.data && <RunLoop skill={skill} />}>
      <Loaded from={detail}>
        {(found) => (
          <>
            {found.problem && <p className="notice bad">{found.problem}</p>}
            {found.feedback?.problem && <p className="notice warn">{found.feedback.problem}</p>}
            <Figures detail={found} trials={trials.data ?? []} />
            <Scores detail={found} trials={trials.data ?? []} />
            <Assertions detail={found} />
            {found.rules.length > 0 && (
              <Card title="Rules">
                <ul className="items">
                  {found.rules.map(({ id, text, state, reason }) => (
                    <li key={id}>
                      <p className="written">{text}</p>
                      <p className="quiet">
                        <Badge state={state} /> {reason} <Link to={pathTo("why", id)}>Follow</Link>
                      </p>
                    </li>
                  ))}
                </ul>
              </Card>
            )}
            <Card title="Versions" about="Each edit that Darwin has tried, newest first.">
              <Listed
                from={trials}
                empty={
                  <>
                    No edit has been tried.{" "}
                    <Link to={`/corrections?skill=${encodeURIComponent(skill)}`}>Add a correction</Link>, and run the
                    loop.
                  </>
                }
              >
                {(items) => <Versions trials={items} />}
              </Listed>
            </Card>
            <Card title="The skill now">
              <pre>{found.text}</pre>
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

interface Shown {
  detail: SkillDetail;
  trials: readonly TrialReport[];
}

function Figures({ detail: { score, standing, baseline, recurrences, cases, feedback }, trials }: Shown): ReactNode {
  const live = trials.find(({ promotedAt, revert }) => promotedAt && !revert?.at);
  const sandbox = live ? live.sandbox?.after : trials.find((each) => each.sandbox)?.sandbox?.before;
  return (
    <div className="figures">
      <Figure label="In real use" value={score === null ? "–" : percent(score)}>
        <Badge state={standing} /> {baseline !== null && baseline !== score && `from ${percent(baseline)}`}
      </Figure>
      <Figure label="In the sandbox" value={sandbox === undefined ? "–" : percent(sandbox)}>
        {live ? "With its latest edit" : "With no edit of Darwin's"} {cases > 0 && `· ${counted(cases, "case")}`}
      </Figure>
      <Figure label="Mistakes that came back" value={recurrences > 0 || live ? recurrences : "–"}>
        {live ? <Link to={pathTo("why", live.id)}>Follow its latest edit</Link> : "No edit is live"}
      </Figure>
      {feedback && (
        <Figure label="End users' mean score" value={feedback.mean.toFixed(2)}>
          Of 1 · {counted(feedback.sessions, "session")}
        </Figure>
      )}
    </div>
  );
}

function Scores({ detail: { skill, days, threshold }, trials }: Shown): ReactNode {
  const sandbox = (side: "before" | "after"): Point[] =>
    trials
      .toReversed()
      .flatMap((each) => (each.sandbox ? { day: each.createdAt.slice(0, 10), value: each.sandbox[side] } : []));
  const marks = trials.flatMap(({ promotedAt, revert, secondLook }): Mark[] => [
    ...(promotedAt ? [{ day: promotedAt.slice(0, 10), kind: "action" as const, text: "An edit was promoted" }] : []),
    ...(secondLook?.outcome === "put-back"
      ? [{ day: secondLook.at.slice(0, 10), kind: "action" as const, text: "An edit was put back" }]
      : []),
    ...(revert?.at
      ? [{ day: revert.at.slice(0, 10), kind: "rollback" as const, text: `Reverted: ${revert.reason}` }]
      : []),
  ]);
  return (
    <Card title="Scores over time">
      {days.length + sandbox("after").length === 0 ? (
        <Empty>
          Nothing is scored yet. Put what the skill produces in <code>outputs/{skill}/</code>, or connect your agent
          with <code>darwin connect</code>.
        </Empty>
      ) : (
        <TimeChart
          threshold={threshold}
          marks={marks}
          series={[
            { name: "Real use", look: "line", points: days.map(({ day, score }) => ({ day, value: score })) },
            { name: "Sandbox, before an edit", look: "rings", points: sandbox("before") },
            { name: "Sandbox, with it", look: "points", points: sandbox("after") },
          ]}
        />
      )}
    </Card>
  );
}

function Assertions({ detail: { assertions, threshold, problem } }: { detail: SkillDetail }): ReactNode {
  if (problem && assertions.length === 0) return null;
  return (
    <Card title="Assertions" about="On its last 50 outputs.">
      {assertions.length === 0 && (
        <Empty>It has no checklist. Correct it once and run the loop, and Darwin drafts one for you to approve.</Empty>
      )}
      <ul className="items">
        {assertions.map(({ id, check, type, passed, total, failures }) => (
          <li key={id}>
            <div className="heading">
              <div>
                <p>{check ?? id}</p>
                <p className="quiet">
                  <code>{id}</code> · {type ?? "judged"} {total > 0 && `· passed ${passed} of ${total}`}
                </p>
              </div>
              <Score
                score={total === 0 ? null : (100 * passed) / total}
                isLow={100 * passed < threshold * total}
                of={`Pass rate of ${id}`}
              />
            </div>
            {failures.length > 0 && <Failures failures={failures} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Failures({ failures }: Pick<SkillDetail["assertions"][number], "failures">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The latest outputs that failed</summary>
      {isOpen &&
        failures.map(({ id, name, madeAt, content, trace }) => (
          <div key={id}>
            <p className="quiet">
              {name} · {timeInWords(madeAt)}
            </p>
            {trace ? <Reply trace={trace} /> : <Output content={content} />}
          </div>
        ))}
    </details>
  );
}

function Output({ content }: { content: string }): ReactNode {
  return (
    <Loaded from={useFileText(content)}>
      {(text) => <pre>{text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text}</pre>}
    </Loaded>
  );
}

function Reply({ trace }: { trace: string }): ReactNode {
  return (
    <Loaded from={useAnswer("getTrace", { params: { id: trace } })}>
      {({ steps }) => <pre>{steps.at(-1)?.text}</pre>}
    </Loaded>
  );
}
