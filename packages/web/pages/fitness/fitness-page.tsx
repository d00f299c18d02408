import type { ReactNode } from "react";
import type { Fitness } from "#core/jobs/report";
import { useSlowAnswer } from "../../api/queries.js";
import { StartJob } from "../../parts/start-run.js";
import { Score } from "../../widgets/badge.js";
import { Card, Empty, Loaded, Page } from "../../widgets/layout.js";
import { capitalised, percent, shortDay } from "../../widgets/words.js";
import { Changes, RollbackLog } from "./changes.js";
import { FitnessChart } from "./fitness-chart.js";
import { gradeInWords, WHAT_FITNESS_IS } from "./fitness-line.js";

/** Under this, a dimension alone would get a C. */
const LOW = 70;

const QUESTIONS: Readonly<Record<Fitness["dimensions"][number]["name"], string>> = {
  coverage: "Is there an agent for each kind of task?",
  coherence: "Do tasks succeed from start to end?",
  activity: "Are the agents used?",
  quality: "Is their work good, and getting better?",
  adaptability: "Do they keep up as the project changes?",
};

const FLAGS: Readonly<Record<string, string>> = {
  REGRESSION_DETECTED: "The score fell",
  STEEP_FALL: "A steep fall",
  STAGNATION: "No progress",
  UNUSUAL_PACE: "An unusual pace",
};

export function FitnessPage(): ReactNode {
  return (
    <Page
      title="Fitness"
      about={`The Ecosystem Fitness Score (EFS) sums up ${WHAT_FITNESS_IS}`}
      actions={<StartJob job="verification" label="Verify now" look="primary" />}
    >
      <Loaded from={useSlowAnswer("getFitness")}>
        {(fitness) => (
          <>
            <Now fitness={fitness} />
            <Dimensions dimensions={fitness.dimensions} />
          </>
        )}
      </Loaded>
      <Changes />
      <RollbackLog />
    </Page>
  );
}

function Now({ fitness }: { fitness: Fitness }): ReactNode {
  const { efs, history, flags } = fitness;
  if (efs === null) return <Empty>There is no score yet. It appears once your agents' work has been seen.</Empty>;
  return (
    <section className="card headline">
      <h2>
        {efs} <span className="quiet">of 100 · {gradeInWords(fitness)}</span>
      </h2>
      {flags.map(({ day, flag, detail }) => (
        <p key={day + flag + detail} className="notice warn">
          <b>
            {FLAGS[flag] ?? flag}, {shortDay(day)}.
          </b>{" "}
          {detail}
        </p>
      ))}
      <FitnessChart history={history} />
    </section>
  );
}

function Dimensions({ dimensions }: Pick<Fitness, "dimensions">): ReactNode {
  return (
    <Card title="What the score rests on" about="What is not measured is left out, and the rest weighs more.">
      <ul className="items">
        {dimensions.map(({ name, weight, value, parts }) => (
          <li key={name}>
            <div className="heading">
              <div>
                <p>
                  <b>{capitalised(name)}</b>{" "}
                  <span className="quiet">
                    {QUESTIONS[name]} {percent(weight * 100)} of the score.
                  </span>
                </p>
                <p>{parts.flatMap(({ basis }) => (basis ? `${capitalised(basis)}.` : [])).join(" ")}</p>
                <p className="quiet">{[...new Set(parts.map(({ advice }) => advice))].join(" ")}</p>
              </div>
              <Score score={value} isLow={(value ?? 0) < LOW} of={name} />
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
