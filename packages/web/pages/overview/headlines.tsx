import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Status } from "#core/jobs/report";
import { useAnswer } from "../../api/queries.js";
import { useSession } from "../../api/session.js";
import { Figure } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";

const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact" });

export function Headlines({ status: { skills, rules } }: { status: Status }): ReactNode {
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
          <Link to="/verification">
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
