import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Status } from "#core/jobs/report";
import { useAnswer } from "../../api/queries.js";
import { RunLoop } from "../../parts/start-run.js";
import { Card, Empty, Page } from "../../widgets/layout.js";
import { Loaded } from "../../widgets/loaded.js";
import { pathTo } from "../../widgets/words.js";
import { SkillsTable } from "../skills/skills-page.js";
import { FitnessChart } from "./fitness-chart.js";
import { Headlines } from "./headlines.js";
import { NeedsYou } from "./needs-you.js";

export function OverviewPage(): ReactNode {
  return (
    <Page title="Overview" actions={<RunLoop />}>
      <Loaded from={useAnswer("getStatus")}>
        {(status) => (
          <>
            <Headlines status={status} />
            <div className="columns">
              <NeedsYou status={status} />
              <FitnessChart />
            </div>
            <Card title="Skills">
              <SkillsTable skills={status.skills} />
            </Card>
            <CameBack status={status} />
          </>
        )}
      </Loaded>
    </Page>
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
