import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { useChange, useList, useMay, useSession } from "../../api/queries.js";
import { Badge } from "../../widgets/badge.js";
import { Choice, type Fields, Form, LongField } from "../../widgets/form.js";
import { Card, Listed, Page, Table } from "../../widgets/layout.js";
import { pathTo, timeInWords } from "../../widgets/words.js";

export function ResearchPage(): ReactNode {
  const research = useList("listResearch", {}, ({ state }) => state === "running");
  return (
    <Page title="Research" about="Hawking writes briefs in which every citation is checked.">
      {useMay("startResearch") && <Ask />}
      <Card title="Briefs">
        <Listed from={research} empty="None yet. Ask a question that needs depth and sources.">
          {(items) => (
            <Table
              rows={items}
              keyOf={({ id }) => id}
              columns={{
                Question: ({ id, question }) => <Link to={pathTo("research", id)}>{question}</Link>,
                State: ({ state, status }) => <Badge state={status ?? state} />,
                Asked: ({ createdAt }) => <span className="unbroken">{timeInWords(createdAt)}</span>,
                By: ({ by }) => by,
              }}
            />
          )}
        </Listed>
      </Card>
    </Page>
  );
}

function Ask(): ReactNode {
  const navigate = useNavigate();
  const own = useSession().home === "folder" ? "The documents in this folder" : "The team's workspace";
  const ask = useChange((call, field: Fields) =>
    call("startResearch", {
      body: { question: field("question"), sources: field("sources") === "web" ? "web" : undefined },
    }),
  );
  return (
    <Card title="Ask a question">
      <Form
        change={ask}
        read={(field) => field}
        submit="Start research"
        onDone={({ id }) => navigate(pathTo("research", id))}
      >
        <div className="fields">
          <LongField label="Question" name="question" required maxLength={2000} />
          <Choice
            label="Where to look"
            name="sources"
            options={[
              ["", own],
              ["web", "The web"],
            ]}
          />
        </div>
      </Form>
    </Card>
  );
}
