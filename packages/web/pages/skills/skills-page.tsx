import type { ReactNode } from "react";
import { Link } from "react-router";
import type { SkillStatus } from "#core/jobs/report";
import { useAnswer } from "../../api/queries.js";
import { AddSkill } from "../../parts/add-skill.js";
import { TrialBadge } from "../../parts/trials.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Empty, Loaded, Page, Table } from "../../widgets/layout.js";
import { pathTo, shortDay } from "../../widgets/words.js";
import { FoundPrompts } from "./found-prompts.js";

export function SkillsPage(): ReactNode {
  return (
    <Page
      title="Skills"
      about="Scores are from real use, in the latest scoring run."
      actions={<AddSkill look="primary" />}
    >
      <div className="card">
        <Loaded from={useAnswer("getStatus")}>{({ skills }) => <SkillsTable skills={skills} />}</Loaded>
      </div>
      <FoundPrompts />
    </Page>
  );
}

function SkillsTable({ skills }: { skills: readonly SkillStatus[] }): ReactNode {
  if (skills.length === 0)
    return (
      <Empty>
        There are no skills yet. A skill tells agents how to do one kind of task. Add yours, and Darwin improves it as
        you correct them.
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
        "Latest edit": ({ latestTrial: trial }) =>
          trial && (
            <Link to={pathTo("edits", trial.id)} className="bare">
              <TrialBadge trial={{ state: trial.state ?? trial.verdict }} />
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
