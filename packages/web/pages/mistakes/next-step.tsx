import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Mistake } from "#core/memory";
import { EditCorrection } from "../../parts/corrections.js";
import { AddCheck, RewordRule } from "../../parts/rules.js";
import { StartJob } from "../../parts/start-run.js";
import { DialogAction } from "../../widgets/action.js";
import { Choice } from "../../widgets/form.js";
import { HowToConnect } from "./how-to-connect.js";

export function NextStep({ mistake }: { mistake: Mistake }): ReactNode {
  const { kind, text } = mistake.next;
  if (kind === "none") return null;
  return (
    <div className="next">
      <p>
        <b>Next:</b> {text}
      </p>
      <Control mistake={mistake} />
    </div>
  );
}

function Control({ mistake: { id, words, rule, skills, outcome, next } }: { mistake: Mistake }): ReactNode {
  const look = outcome === "came-back" ? "small primary" : "small";
  const text = rule ?? words;
  switch (next.kind) {
    case "decide":
      return (
        <Link className={`button ${look}`} to={`/inbox?${new URLSearchParams({ item: next.target ?? id })}`}>
          Decide
        </Link>
      );
    case "guard":
      return <TurnOnGuard target={next.target ?? id} rule={text} look={look} />;
    case "run":
      return <StartJob job="run" skill={next.target ?? undefined} label="Run now" look="small" />;
    case "add-fix":
      return <EditCorrection correction={{ id, error: words, fix: null }} look={look} />;
    case "reword":
      return <RewordRule rule={{ id, text }} look={look} />;
    case "add-check":
      return <AddCheck rule={{ id, text }} skills={skills} look={look} />;
    case "connect":
      return <HowToConnect />;
    case "wait":
    case "none":
      return null;
  }
}

function TurnOnGuard(props: { target: string; rule: string; look: "small" | "small primary" }): ReactNode {
  const { target, rule, look } = props;
  return (
    <DialogAction
      needs="changeGuard"
      label="Turn on the guard"
      look={look}
      title="Guard this rule?"
      work={async (call, field) => {
        await call("changeGuard", { body: { target, change: field("change") === "ask" ? "ask" : "block" } });
        return "The guard is on.";
      }}
    >
      <p className="written">{rule}</p>
      <Choice
        label="When an agent is about to break it"
        name="change"
        options={[
          ["block", "Stop the agent"],
          ["ask", "Ask the person"],
        ]}
      />
    </DialogAction>
  );
}
