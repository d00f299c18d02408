import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import type { Item } from "../../api/client.js";
import { useAnswer, useChange, useList, useMay } from "../../api/queries.js";
import { CorrectionText } from "../../parts/correction-text.js";
import { Forget } from "../../parts/decisions.js";
import { announce } from "../../widgets/action.js";
import { Badge } from "../../widgets/badge.js";
import { Field, type Fields, Form, LongField, useSearch } from "../../widgets/form.js";
import { Card, Listed, Page } from "../../widgets/layout.js";
import { dayInWords, pathTo } from "../../widgets/words.js";
import { Retag, SkillChoice } from "./scopes.js";

const SOURCES = { person: null, scoring: "Found by scoring", incident: "Tool failure" };

export function CorrectionsPage(): ReactNode {
  const { words: query, box: search } = useSearch("Search corrections");
  const corrections = useList("listCorrections", { query: query || undefined });
  return (
    <Page title="Corrections" about="What agents got wrong. Each becomes a rule, and then a tested edit.">
      {useMay("addCorrection") && <AddCorrection />}
      <Card title="Logged" actions={search}>
        <Listed
          from={corrections}
          empty={
            query ? (
              "No correction has all those words."
            ) : (
              <>
                None yet. To catch them as you chat, run <code>darwin connect claude-code</code>.
              </>
            )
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

function AddCorrection(): ReactNode {
  const [search] = useSearchParams();
  const add = useChange((call, field: Fields) =>
    call("addCorrection", {
      body: {
        error: field("error"),
        fix: field("fix") || null,
        skill: field("skill") || null,
        agent: field("agent") || null,
      },
    }),
  );
  return (
    <Card title="Add a correction">
      <Form
        change={add}
        read={(field) => field}
        submit="Add correction"
        onDone={({ duplicate, warning, reverts }, form) => {
          form.reset();
          const undone = reverts.map(({ skill }) => `It set off a revert in ${skill}.`);
          announce([duplicate ? "That is already recorded." : "Recorded.", warning ?? "", ...undone].join(" ").trim());
        }}
      >
        <div className="fields">
          <LongField label="What went wrong" name="error" required maxLength={10_000} />
          <LongField
            label="The rule from now on"
            name="fix"
            maxLength={10_000}
            placeholder="Quote prices in the customer's currency."
          />
          <SkillChoice none="Let Darwin work it out" chosen={search.get("skill")} />
          <Field label="Agent (optional)" name="agent" maxLength={100} />
        </div>
      </Form>
    </Card>
  );
}

function Logged({ correction }: { correction: Item<"listCorrections"> }): ReactNode {
  const { id, date, skill, agent, source, sentBy } = correction;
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
              <Badge state="">{skill ?? "No one skill"}</Badge>
            )}{" "}
            {about.join(" · ")}
          </p>
        </div>
        <div className="row">
          <Link to={pathTo("why", id)}>Follow</Link>
          <Retag target={id} skill={unmatched?.nearest[0] ?? skill} />
          <Forget id={id} what="correction" text={correction.error ?? correction.fix ?? correction.title ?? ""} />
        </div>
      </div>
    </li>
  );
}
