import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Status } from "#core/jobs/report";
import { useAnswer } from "../../api/queries.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Empty } from "../../widgets/layout.js";
import { capitalised, counted, forPage, pathTo } from "../../widgets/words.js";
import { mostPressingFirst } from "../approvals/approvals-page.js";

const SHOWN = 4;

interface Need {
  state: string;
  kind: string;
  about: string | null;
  text: string;
  to: string;
}

export function NeedsYou({ status }: { status: Status }): ReactNode {
  const { waiting, unmatched, withoutRule, skills, unprocessed, rules } = status;
  const { jobs = [] } = useAnswer("getSchedule").data ?? {};
  const needs: Need[] = [
    ...jobs.flatMap(({ job, failure }) =>
      failure ? { state: "failed", kind: "failed job", about: job, text: failure, to: "/runs" } : [],
    ),
    ...skills.flatMap(({ skill, problem }) =>
      problem ? { state: "failed", kind: "broken file", about: skill, text: problem, to: pathTo("skills", skill) } : [],
    ),
    ...mostPressingFirst(waiting).map(({ id, kind, skill, reason }) => ({
      state: kind === "failed revert" ? "failed" : "held",
      kind,
      about: skill,
      text: forPage(reason),
      to: id.startsWith("t-") ? pathTo("edits", id) : "/approvals",
    })),
    ...withoutRule.map(({ skill, text }) => ({ state: "", kind: "no rule", about: skill, text, to: "/approvals" })),
    ...unmatched.map(({ text }) => ({ state: "", kind: "no skill", about: null, text, to: "/corrections" })),
  ];
  const next = [
    unprocessed.corrections > 0 && counted(unprocessed.corrections, "correction"),
    unprocessed.outputs > 0 && counted(unprocessed.outputs, "output"),
  ].filter(Boolean);
  const isNew = rules === 0 && next.length === 0;
  return (
    <Card title="Needs you" actions={needs.length > SHOWN && <Link to="/approvals">See all</Link>}>
      {needs.length === 0 && (
        <Empty>
          {isNew ? "Nothing yet. Start by" : "Nothing waits for you. When an agent slips, start by"}{" "}
          <Link to="/corrections">adding a correction</Link>.
        </Empty>
      )}
      <ul className="items">
        {needs.slice(0, SHOWN).map(({ state, kind, about, text, to }) => (
          <li key={kind + about + text}>
            <Link to={to} className="need">
              <span className="row">
                <Badge state={state}>{capitalised(kind)}</Badge> <b>{about}</b>
              </span>
              <span className="clamped">{text}</span>
            </Link>
          </li>
        ))}
      </ul>
      {next.length > 0 && <p className="quiet">The next run takes in {next.join(" and ")}.</p>}
    </Card>
  );
}
