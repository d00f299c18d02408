import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Item } from "../../api/client.js";
import { useAnswer, useList } from "../../api/queries.js";
import { CorrectionText } from "../../parts/correction-text.js";
import { AddCorrection, EditCorrection } from "../../parts/corrections.js";
import { Forget } from "../../parts/decisions.js";
import { Badge } from "../../widgets/badge.js";
import { useSearch } from "../../widgets/form.js";
import { Card, Listed, Page } from "../../widgets/layout.js";
import { dayInWords, pathTo } from "../../widgets/words.js";
import { Retag } from "./scopes.js";

const SOURCES = { person: null, scoring: "Found by scoring", incident: "Tool failure" };

export function CorrectionsPage(): ReactNode {
  const { words: query, box: search } = useSearch("Search corrections");
  const corrections = useList("listCorrections", { query: query || undefined });
  return (
    <Page
      title="Corrections"
      about="What agents got wrong. Each becomes a rule, and then a tested edit."
      actions={<AddCorrection look="primary" />}
    >
      <Card title="Logged" actions={search}>
        <Listed
          from={corrections}
          empty={
            query
              ? "No correction has all those words."
              : "None yet. Add what an agent got wrong, and the rule from now on."
          }
        >
          {(items) => (
            <ul className="items">
              {items.map((each) => (
                <Logged key={each.id} correction={each} />
              ))}
            </ul>
          )}
        </Listed>
      </Card>
    </Page>
  );
}

function Logged({ correction }: { correction: Item<"listCorrections"> }): ReactNode {
  const { id, date, skill, agent, source, sentBy } = correction;
  const words = correction.error ?? correction.fix ?? correction.title ?? "";
  const unmatched = useAnswer("getStatus").data?.unmatched.find((each) => each.id === id);
  const about = [date && dayInWords(date), agent, SOURCES[source], sentBy && `from ${sentBy}`].filter(Boolean);
  return (
    <li>
      <div className="heading">
        <div>
          <CorrectionText correction={correction} />
          <p className="quiet">
            {unmatched ? (
              <Badge state="held">
                {unmatched.nearest.length > 0 ? `Is it about ${unmatched.nearest[0]}?` : "No skill"}
              </Badge>
            ) : (
              <Badge state="">{skill ?? "No skill"}</Badge>
            )}{" "}
            {about.join(" · ")}
          </p>
        </div>
        <div className="row">
          <Link to={pathTo("mistakes", id)}>Did it stop?</Link>
          {source !== "scoring" && <EditCorrection correction={correction} look="small" />}
          <Retag target={id} words={words} skill={unmatched?.nearest[0] ?? skill} />
          <Forget id={id} what="correction" text={words} />
        </div>
      </div>
    </li>
  );
}
