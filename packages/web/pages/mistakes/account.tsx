import type { ReactNode } from "react";
import type { Mistake, Outcome, Stage } from "#core/memory";
import { dayInWords } from "../../widgets/words.js";

export const OUTCOMES: Readonly<Record<Outcome, { name: string; mark: string; tone: string }>> = {
  "came-back": { name: "Came back", mark: "↺", tone: "bad" },
  unknown: { name: "Too early to tell", mark: "…", tone: "" },
  stopped: { name: "Stopped", mark: "✓", tone: "good" },
};

const STAGES: Readonly<Record<Stage, { name: string; means: string }>> = {
  untold: { name: "Not told", means: "no agent is told a rule for it" },
  told: { name: "Told", means: "agents are told, but nothing checks" },
  checked: { name: "Checked", means: "agents are told, and their work is checked" },
  proved: { name: "Proved", means: "a test showed that the rule helps" },
  guarded: { name: "Guarded", means: "a guard steps in when an agent tries it" },
};

export function Verdict({ mistake: { outcome, verdict } }: { mistake: Mistake }): ReactNode {
  const { name, mark, tone } = OUTCOMES[outcome];
  return (
    <p className="verdict">
      <span className={`badge ${tone}`}>
        <span aria-hidden="true">{mark} </span>
        {name}
      </span>{" "}
      {verdict}
    </p>
  );
}

export function StageExplained({ mistake: { stage } }: { mistake: Mistake }): ReactNode {
  return (
    <>
      <b className="stage">{STAGES[stage].name}</b>: {STAGES[stage].means}
    </>
  );
}

export function whereAndWhen({ skills, agent, correctedOn }: Mistake): string {
  const where = [...skills, agent].filter(Boolean).join(", ") || "All agents";
  return correctedOn === null ? where : `${where} · corrected ${dayInWords(correctedOn)}`;
}
