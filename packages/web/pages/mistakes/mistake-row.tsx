import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Mistake } from "#core/memory";
import { spelledOut } from "../../parts/raw-text.js";
import { pathTo } from "../../widgets/words.js";
import { StageExplained, Verdict, whereAndWhen } from "./account.js";
import { MistakeChart } from "./mistake-chart.js";
import { NextStep } from "./next-step.js";

export function MistakeRows({ mistakes }: { mistakes: readonly Mistake[] }): ReactNode {
  return (
    <ul className="items">
      {mistakes.map((mistake) => (
        <MistakeRow key={mistake.id} mistake={mistake} />
      ))}
    </ul>
  );
}

function MistakeRow({ mistake }: { mistake: Mistake }): ReactNode {
  return (
    <li className="mistake">
      <div>
        <h3>
          <Link to={pathTo("mistakes", mistake.id)}>{spelledOut(mistake.words)}</Link>
        </h3>
        <Verdict mistake={mistake} />
        <p className="quiet">
          <StageExplained mistake={mistake} /> · {whereAndWhen(mistake)}
        </p>
      </div>
      <MistakeChart mistake={mistake} size="small" />
      <NextStep mistake={mistake} />
    </li>
  );
}
