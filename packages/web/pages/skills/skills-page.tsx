import type { ReactNode } from "react";
import { Link } from "react-router";
import type { SkillStatus } from "#core/jobs/report";
import { useAnswer, useSession } from "../../api/queries.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Empty, Loaded, Page, Table } from "../../widgets/layout.js";
import { pathTo, shortDay } from "../../widgets/words.js";

export function SkillsPage(): ReactNode {
  return (
    <Page title="Skills" about="Scores are from real use, in the latest scoring run.">
      <div className="card">
        <Loaded from={useAnswer("getStatus")}>{({ skills }) => <SkillsTable skills={skills} />}</Loaded>
      </div>
    </Page>
  );
}

export function SkillsTable({ skills }: { skills: readonly SkillStatus[] }): ReactNode {
  const isFolder = useSession().home === "folder";
  if (skills.length === 0)
    return (
      <Empty>
        There are no skills yet. Darwin looks for <code>skills/&lt;name&gt;/SKILL.md</code>, also under{" "}
        <code>.claude/</code>.{" "}
        {isFolder ? (
          <>
            To look around first, run <code>darwin ui --example</code>.
          </>
        ) : (
          <>
            In a folder that has some, run <code>darwin login {location.origin}</code> and <code>darwin sync</code>.
          </>
        )}
      </Empty>
    );
  return (
    <Table
      rows={skills}
      keyOf={({ skill }) => skill}
      columns={{
        Skill: ({ skill }) => <Link to={pathTo("skills", skill)}>{skill}</Link>,
        Score: ({ skill, score, standing }) => (
          <Score score={score} isLow={standing === "below threshold"} of={`Score of ${skill}`} />
        ),
        State: ({ standing, problem }) =>
          problem ? <Badge state="failed">Broken file</Badge> : <Badge state={standing} />,
        "Latest trial": ({ latestTrial: trial, canary }) =>
          trial && (
            <Link to={pathTo("edits", trial.id)} className="bare">
              <Badge state={canary ? "in a canary" : trial.verdict} />
            </Link>
          ),
        Watch: ({ watch }) =>
          watch &&
          (watch.awaitsMerge
            ? "Awaits merge"
            : `${watch.errors} of ${watch.limit} errors, until ${shortDay(watch.until)}`),
      }}
    />
  );
}
