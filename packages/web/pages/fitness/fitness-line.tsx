import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Fitness } from "#core/jobs/report";
import { useSlowAnswer } from "../../api/queries.js";

export const WHAT_FITNESS_IS = "how much your agents are used, and how well they do.";

export function gradeInWords({ grade, regression, trend }: Fitness): string {
  return [`Grade ${grade}`, regression ? "fell sharply" : trend?.toLowerCase()].filter(Boolean).join(", ");
}

export function FitnessLine(): ReactNode {
  const { data: fitness } = useSlowAnswer("getFitness");
  return (
    <p className="quiet">
      <Link to="/fitness">
        Fitness (EFS){fitness && (fitness.efs === null ? " is not measured yet" : ` ${fitness.efs} of 100`)}
      </Link>
      {fitness?.grade && ` · ${gradeInWords(fitness)}`}. It sums up {WHAT_FITNESS_IS}
    </p>
  );
}
