import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { Item } from "../../api/client.js";
import { useWholeList } from "../../api/queries.js";
import { Badge } from "../../widgets/badge.js";
import { Card, Page } from "../../widgets/layout.js";
import { Listed } from "../../widgets/loaded.js";
import { useSearch } from "../../widgets/search.js";
import { counted, pathTo } from "../../widgets/words.js";
import { Decision } from "../approvals/decisions.js";
import { StartJob } from "../runs/start-run.js";
import { Conflict } from "./conflict.js";
import { Retag } from "./skill-choice.js";

type Rule = Item<"listRules">;

const PAGE_SIZE = 50;
const IN_SKILL = {
  pending: "to be tried",
  live: "in the skill",
  tried: "tried",
  withdrawn: "withdrawn",
  rejected: "rejected",
};

export function RulesPage(): ReactNode {
  const { data: rules, error, refetch } = useWholeList("listRules");
  const { words, box } = useSearch("Search rules");
  const [showsAll, setShowsAll] = useState(false);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const wanted = words.toLowerCase().split(/\s+/);
  const found = rules
    ?.filter((rule) => rule.text !== "" && (showsAll || ["active", "held"].includes(stateOf(rule))))
    .filter((rule) => wanted.every((word) => `${rule.text} ${scopeOf(rule)}`.toLowerCase().includes(word)))
    .sort((a, b) => Number(isHeld(b)) - Number(isHeld(a)) || b.createdAt.localeCompare(a.createdAt));
  const more = found && found.length > limit ? () => setLimit(limit + PAGE_SIZE) : undefined;
  const filters = (
    <>
      <label className="tick">
        <input type="checkbox" onChange={({ target }) => setShowsAll(target.checked)} /> Also those not in force
      </label>
      {box}
    </>
  );
  return (
    <Page
      title="Rules"
      about="What every agent reads before a task."
      actions={<StartJob job="consolidation" label="Consolidate now" />}
    >
      {rules
        ?.filter(({ status }) => status === "overruled")
        .map(({ id }) => (
          <Card key={id} title="Two rules conflict">
            <Conflict id={id} rules={rules} />
          </Card>
        ))}
      <Card title="Learned" actions={filters}>
        <Listed
          from={{ data: found?.slice(0, limit), error, refetch, more }}
          empty={
            words ? (
              "No rule has all those words."
            ) : (
              <>
                None yet. Each night, or when you consolidate, <Link to="/corrections">corrections</Link> become rules.
              </>
            )
          }
        >
          {(items) => (
            <ul className="items">
              {items.map((rule) => (
                <RuleItem key={rule.id} rule={rule} />
              ))}
            </ul>
          )}
        </Listed>
      </Card>
    </Page>
  );
}

function isHeld({ status, isUnapproved }: Rule): boolean {
  return status === "held" || (status === "active" && isUnapproved);
}

function stateOf(rule: Rule): string {
  const isWithdrawn = rule.skills.length > 0 && rule.skills.every(({ state }) => state === "withdrawn");
  return isHeld(rule) ? "held" : rule.status === "active" && isWithdrawn ? "withdrawn" : rule.status;
}

function scopeOf({ skills, agent, alsoForAll, status }: Rule): string {
  const scopes = skills.map(({ name, state }) => (status === "active" ? `${name} (${IN_SKILL[state]})` : name));
  return [...scopes, ...(scopes.length === 0 || alsoForAll ? [agent ?? "All agents"] : [])].join(", ");
}

function RuleItem({ rule }: { rule: Rule }): ReactNode {
  const { id, text, status, risks, count, skills } = rule;
  return (
    <li>
      <div className="heading">
        <div>
          <p className="written">{text}</p>
          <p className="quiet">
            <Badge state={stateOf(rule)} /> {scopeOf(rule)} · {counted(count, "correction")}
            {isHeld(rule) && ` · It ${risks.join(" and ")}.`}
          </p>
        </div>
        <div className="row">
          <Link to={pathTo("why", id)}>Follow</Link>
          {isHeld(rule) && (
            <Decision
              isSmall
              target={id}
              what="this rule"
              approve={{ label: "Release", effect: "Agents are told it from now on." }}
              reject={{ effect: "No agent is told it." }}
            />
          )}
          {status === "active" && <Retag target={id} skill={skills[0]?.name} agent={rule.agent} />}
        </div>
      </div>
    </li>
  );
}
