import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Status } from "#core/jobs/report";
import { useAnswer, useList, useSession, useWholeList } from "../../api/queries.js";
import { RunLoop } from "../../parts/start-run.js";
import { Card, Empty, Figure, Listed, Loaded, Page } from "../../widgets/layout.js";
import { type Mark, TimeChart } from "../../widgets/time-chart.js";
import { counted, pathTo } from "../../widgets/words.js";

const READINGS_SHOWN = 120;

const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });

export function MistakesPage(): ReactNode {
  return (
    <Page title="Mistakes" actions={<RunLoop />}>
      <Loaded from={useAnswer("getStatus")}>
        {(status) => (
          <>
            <Headlines status={status} />
            <div className="columns">
              <FitnessChart />
            </div>
            <CameBack status={status} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Headlines({ status: { skills, rules } }: { status: Status }): ReactNode {
  const { data: fitness } = useAnswer("getFitness");
  const scored = skills.filter(({ score }) => score !== null);
  const good = scored.filter(({ standing }) => standing !== "below threshold").length;
  const edits = skills.reduce((sum, { promotions }) => sum + promotions, 0);
  return (
    <div className="figures">
      <Figure label="Fitness score" value={fitness?.efs ?? "–"}>
        {!fitness ? null : fitness.efs === null ? (
          "Nothing is measured yet"
        ) : (
          <Link to="/fitness">
            {[`Grade ${fitness.grade}`, fitness.regression ? "regressed" : fitness.trend?.toLowerCase()]
              .filter(Boolean)
              .join(", ")}
          </Link>
        )}
      </Figure>
      <Figure label="Skills at threshold" value={scored.length === 0 ? "–" : `${good} of ${scored.length}`}>
        {scored.length < skills.length ? `${skills.length - scored.length} not scored yet` : "In real use"}
      </Figure>
      <Figure label="Rules learned" value={rules.toLocaleString()}>
        {counted(edits, "edit")} live in skills
      </Figure>
      {useSession().home === "service" && <Spending />}
    </div>
  );
}

function Spending(): ReactNode {
  const { tokens = 0, budget, overBudget } = useAnswer("getTeam").data?.spending ?? {};
  return (
    <Figure
      label="Tokens this month"
      value={
        budget === undefined ? (
          "–"
        ) : (
          <>
            {COMPACT.format(tokens)} <span className="quiet">of {COMPACT.format(budget)}</span>
          </>
        )
      }
    >
      <progress
        className={overBudget ? "bad" : ""}
        max={budget || 1}
        value={overBudget ? budget || 1 : tokens}
        aria-label="Budget spent"
      />
    </Figure>
  );
}

function FitnessChart(): ReactNode {
  const readings = useList("listReadings", { limit: READINGS_SHOWN });
  const { data: actions = [] } = useWholeList("listActions");
  const { data: rollbacks = [] } = useList("listReverts");
  const marks: Mark[] = [
    ...actions
      .filter(({ checks }) => checks.length > 0)
      .map(({ date, title }): Mark => ({ day: date, kind: "action", text: title })),
    ...rollbacks.map(
      ({ at, skill, reason }): Mark => ({
        day: at.slice(0, 10),
        kind: "rollback",
        text: `Rolled back${skill ? ` in ${skill}` : ""}: ${reason}`,
      }),
    ),
  ];
  return (
    <Card title="Ecosystem Fitness Score">
      <Listed
        from={{ ...readings, more: undefined }}
        empty={
          <>
            There is no reading yet. <Link to="/fitness">Verification</Link> takes one each day, once there are scores
            or activity to measure.
          </>
        }
      >
        {(items) => (
          <TimeChart
            series={[
              { name: "EFS", look: "line", points: items.toReversed().map(({ day, efs }) => ({ day, value: efs })) },
            ]}
            marks={marks.filter(({ day }) => !readings.more || day >= (items.at(-1)?.day ?? ""))}
          />
        )}
      </Listed>
    </Card>
  );
}

function CameBack({ status: { skills } }: { status: Status }): ReactNode {
  const repeating = skills.filter(({ recurrences }) => recurrences > 0);
  return (
    <Card title="Mistakes that came back">
      {repeating.length === 0 ? (
        <Empty>
          {skills.some(({ promotions }) => promotions > 0)
            ? "None. No mistake that an edit answered has been seen again."
            : "Once an edit is promoted, Darwin watches for the mistake that it answered."}
        </Empty>
      ) : (
        <ul className="items">
          {repeating.map(({ skill, recurrences }) => (
            <li key={skill}>
              <p>
                <Link to={pathTo("skills", skill)}>{skill}</Link> has repeated a corrected mistake{" "}
                {recurrences === 1 ? "once" : `${recurrences} times`}.
              </p>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
