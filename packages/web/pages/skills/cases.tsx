import type { ReactNode } from "react";
import type { SkillDetail } from "#core/jobs/report";
import { AsOpened, Subject, seenIn } from "../../parts/editing.js";
import { DialogAction } from "../../widgets/action.js";
import { LongField } from "../../widgets/form.js";
import { Card, Empty, FirstFew } from "../../widgets/layout.js";

const SHOWN_AT_FIRST = 5;

export function Cases({ detail: { skill, prompts, cases, versions } }: { detail: SkillDetail }): ReactNode {
  const version = { from: versions.cases ?? undefined };
  const add = (
    <DialogAction
      needs="addCase"
      label="Add a case"
      title={`Add a case to ${skill}`}
      work={(call, field) =>
        call("addCase", { params: { skill }, body: { prompt: field("prompt") } }).then(() => "The case is added.")
      }
    >
      <Prompt prompt="" />
    </DialogAction>
  );
  return (
    <Card title="Cases" about="The requests on which an edit is tested before it goes live." actions={add}>
      {cases === 0 && <Empty>None yet. Add some, or add a correction and run the loop to have them drafted.</Empty>}
      <FirstFew items={prompts} limit={SHOWN_AT_FIRST}>
        {({ id, prompt }) => (
          <li key={id}>
            <div className="heading">
              <div>
                <p className="subject">{prompt}</p>
              </div>
              <div className="row">
                <DialogAction
                  needs="changeCase"
                  label="Edit"
                  submit="Save"
                  look="small"
                  title={`Edit a case of ${skill}`}
                  work={async (call, field) => {
                    await call("changeCase", {
                      params: { skill, id },
                      body: { prompt: field("prompt"), ...seenIn(field, version) },
                    });
                    return "Saved.";
                  }}
                >
                  <AsOpened value={version}>{() => <Prompt prompt={prompt} />}</AsOpened>
                </DialogAction>
                <DialogAction
                  needs="removeCase"
                  label="Remove"
                  look="small"
                  title={`Remove this case from ${skill}?`}
                  isDangerous
                  work={(call) =>
                    call("removeCase", { params: { skill, id }, query: version }).then(() => "The case is removed.")
                  }
                >
                  <Subject>{prompt}</Subject>
                </DialogAction>
              </div>
            </div>
          </li>
        )}
      </FirstFew>
      {cases > prompts.length && <p className="quiet">Repeats are listed once, and at most 200 are listed.</p>}
    </Card>
  );
}

function Prompt({ prompt }: { prompt: string }): ReactNode {
  return (
    <LongField
      label="Prompt"
      name="prompt"
      defaultValue={prompt}
      required
      rows={5}
      hint="What someone would ask the agent."
    />
  );
}
