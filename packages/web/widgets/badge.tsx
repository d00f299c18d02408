import type { ReactNode } from "react";
import { capitalised, percent } from "./words.js";

const TONES = {
  good: "promoted,converged,at threshold,verified,passed,pass,active,live,complete,covered,done,on,improving",
  warn: "awaiting-approval,held,overruled,withdrawn,missing,conflict,indecisive,not-sandboxed,incomplete,due,paused,below threshold",
  bad: "failed,fail,reverted,regressed,rolled-back,not-verified,error,declining",
  busy: "running,queued,in a canary",
};

/** A state, in the API's own word for it. */
export function Badge({ state, children }: { state: string; children?: ReactNode }): ReactNode {
  const [tone = ""] = Object.entries(TONES).find(([, states]) => states.split(",").includes(state)) ?? [];
  return <span className={`badge ${tone}`}>{children ?? capitalised(state.replaceAll("-", " "))}</span>;
}

export function Score({ score, isLow, of }: { score: number | null; isLow: boolean; of: string }): ReactNode {
  if (score === null) return <span className="quiet">None yet</span>;
  return (
    <span className="score">
      <b>{percent(score)}</b>
      <progress className={isLow ? "warn" : ""} max={100} value={score} aria-label={of} />
    </span>
  );
}
