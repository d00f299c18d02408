import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import type { SkillDetail } from "#core/jobs/report";
import type { TrialReport } from "#core/trials";
import { useAnswer, useList } from "../../api/queries.js";
import { RunLoop } from "../../parts/start-run.js";
import { Versions } from "../../parts/versions.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Empty, Figure, Page } from "../../widgets/layout.js";
import { Listed, Loaded } from "../../widgets/loaded.js";
import { type Mark, type Point, TimeChart } from "../../widgets/time-chart.js";
import { counted, pathTo, percent } from "../../widgets/words.js";
import { Assertions } from "./assertions.js";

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

function Figures({ detail: { score, standing, baseline, recurrences, cases }, trials }: Shown): ReactNode {
  const live = trials.find(({ promotedAt, revert }) => promotedAt && !revert?.at);
  const sandbox = live ? live.sandbox?.after : trials.find((each) => each.sandbox)?.sandbox?.before;
  return (
    <div className="figures">
      <Figure label="In real use" value={score === null ? "–" : percent(score)}>
        <Badge state={standing} /> {baseline !== null && baseline !== score && `from ${percent(baseline)}`}
      </Figure>
      <Figure label="In the sandbox" value={sandbox === undefined ? "–" : percent(sandbox)}>
        {live ? "With its latest edit" : "With no edit of Darwin's"} · {counted(cases, "case")}
      </Figure>
      <Figure label="Mistakes that came back" value={recurrences > 0 || live ? recurrences : "–"}>
        {live ? <Link to={pathTo("why", live.id)}>Follow its latest edit</Link> : "No edit is live"}
      </Figure>
    </div>
  );
}

function Scores({ detail: { skill, days, threshold }, trials }: Shown): ReactNode {
  const sandbox = (side: "before" | "after"): Point[] =>
    trials
      .toReversed()
      .flatMap((each) => (each.sandbox ? { day: each.createdAt.slice(0, 10), value: each.sandbox[side] } : []));
  const marks = trials.flatMap(({ promotedAt, revert }): Mark[] => [
    ...(promotedAt ? [{ day: promotedAt.slice(0, 10), kind: "action" as const, text: "An edit was promoted" }] : []),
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
