import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Run, RunRequest } from "#core/teams";
import { Action } from "../widgets/action.js";
import { pathTo } from "../widgets/words.js";

export const JOBS: Readonly<Record<Run["job"], { name: string; does: string }>> = {
  run: { name: "The whole loop", does: "Scores new outputs, makes rules, and tests edits" },
  scoring: { name: "Scoring", does: "Scores new outputs" },
  consolidation: { name: "Consolidation", does: "Turns corrections into rules" },
  harvest: { name: "Harvest", does: "Writes the week's report" },
  sweep: { name: "Sweep", does: "Tests an edit for each skill with new evidence" },
  calibration: { name: "Calibration", does: "Measures whether judged checks can count" },
  discovery: { name: "Discovery", does: "Proposes skills for what keeps being asked" },
  verification: { name: "Verification", does: "Measures fitness, and checks that past changes held" },
  push: { name: "Push", does: "Merges a folder's files" },
};

export function nameOf({ job, skill }: Pick<Run, "job" | "skill">): string {
  if (skill === undefined) return JOBS[job].name;
  return job === "sweep" ? `Test of ${skill}` : `${JOBS[job].name} for ${skill}`;
}

interface StartProps {
  job: RunRequest["job"];
  label: string;
  skill?: string | undefined;
  look?: "primary" | "small";
}

/** Goes to the run's page once it is queued. */
export function StartJob({ job, label, skill, look }: StartProps): ReactNode {
  const navigate = useNavigate();
  return (
    <Action
      needs="startRun"
      label={label}
      look={look}
      work={async (call) => {
        const { id, duplicate, by } = await call("startRun", { body: { job, skill } });
        await navigate(pathTo("runs", id));
        return duplicate ? `This run was already going. It was started by ${by}.` : "";
      }}
    />
  );
}

export function RunLoop({ skill }: { skill?: string }): ReactNode {
  return <StartJob job="run" skill={skill} label={skill ? "Run the loop on it" : "Run the loop"} look="primary" />;
}

/** For a skill whose drafted checks were rejected. */
export function DraftAgain({ skill }: { skill: string }): ReactNode {
  const navigate = useNavigate();
  return (
    <Action
      needs="redraft"
      label="Draft new checks"
      look="small"
      work={async (call) => {
        const { run, notTested } = await call("redraft", { body: { skill } });
        if (run) await navigate(pathTo("runs", run.id));
        return notTested ? `The next run drafts them. ${notTested}` : "";
      }}
    />
  );
}
