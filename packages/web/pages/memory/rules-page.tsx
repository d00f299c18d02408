import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { Item } from "../../api/client.js";
import { useAnswer, useWholeList } from "../../api/queries.js";
import { Conflict, MarkConflict } from "../../parts/conflict.js";
import { Decision, Forget } from "../../parts/decisions.js";
import { AddCheck, RewordRule } from "../../parts/rules.js";
import { StartJob } from "../../parts/start-run.js";
import { useSearch } from "../../widgets/form.js";
import { Card, Listed, Page } from "../../widgets/layout.js";
import { counted, pathTo } from "../../widgets/words.js";
import { Retag, RuleScopes } from "./scopes.js";

type Rule = Item<"listRules">;

const PAGE_SIZE = 50;

export function RulesPage(): ReactNode {
  const { data: rules, error, refetch } = useWholeList("listRules");
  const { words, box } = useSearch("Search rules");
  const [showsAll, setShowsAll] = useState(false);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const wanted = words.toLowerCase().split(/\s+/);
  const found = rules
    ?.filter(({ text, state }) => text !== "" && (showsAll || state === "active" || state === "held"))
    .filter(({ text, agent, skills }) => {
      const searched = [text, agent, ...skills.map(({ name }) => name)].join(" ").toLowerCase();
      return wanted.every((word) => searched.includes(word));
    })
    .sort((a, b) => Number(b.state === "held") - Number(a.state === "held") || b.createdAt.localeCompare(a.createdAt));
  const told = rules?.filter(({ text, state }) => text !== "" && state === "active") ?? [];
  const status = useAnswer("getStatus").data;
  const fresh = status?.unprocessed.corrections ?? 0;
  const conflicts = status?.waiting.flatMap(({ conflict }) => conflict ?? []) ?? [];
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
      {conflicts.map((conflict) => (
        <Card
          key={conflict.newer.id + conflict.older.id}
          title={conflict.older.place ? "A rule conflicts with an instruction" : "Two rules conflict"}
        >
          <Conflict conflict={conflict} />
        </Card>
      ))}
      {fresh > 0 && (
        <p className="notice">
          {counted(fresh, "new correction is", "new corrections are")} listed here after the next run, or once you
          consolidate. <Link to="/">Mistakes</Link> shows what agents are told meanwhile.
        </p>
      )}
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
                <RuleItem key={rule.id} rule={rule} told={told} />
              ))}
            </ul>
          )}
        </Listed>
      </Card>
    </Page>
  );
}

function RuleItem({ rule, told }: { rule: Rule; told: readonly Rule[] }): ReactNode {
  const { id, text, state, scopes, count, agent } = rule;
  const retag = (skill: string | null): ReactNode => <Retag target={id} words={text} skill={skill} agent={agent} />;
  return (
    <li>
      <div>
        <p className="written">{text}</p>
        <RuleScopes
          scopes={scopes}
          beside={({ skill }) => state === "active" && (skill !== null || scopes.length === 1) && retag(skill)}
        />
        <p className="quiet">
          {counted(count, "correction")}
          {agent !== null && ` · ${agent} only`}
        </p>
      </div>
      <div className="row">
        <Link to={pathTo("mistakes", id)}>Did it stop?</Link>
        {state === "held" && (
          <Decision
            isSmall
            target={id}
            what="this rule"
            subject={text}
            approve={{ label: "Release", effect: "Agents are told it from now on." }}
            reject={{ effect: "No agent is told it." }}
          />
        )}
        <RewordRule rule={rule} look="small" />
        {state === "active" && (
          <AddCheck rule={rule} skills={scopes.flatMap(({ skill }) => skill ?? [])} look="small" />
        )}
        {state === "active" && <MarkConflict rule={rule} others={told} />}
        <Forget id={id} what="rule" text={text} />
      </div>
    </li>
  );
}
