import type { ReactNode } from "react";
import { useList } from "../../api/queries.js";
import { DialogAction } from "../../widgets/action.js";
import { Field } from "../../widgets/form.js";
import { Card } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";

export function FoundPrompts(): ReactNode {
  const { data: prompts = [] } = useList("listPrompts");
  if (prompts.length === 0) return null;
  return (
    <Card title="Found in your applications" about="These system prompts are in your traces, and are not skills yet.">
      <ul className="items">
        {prompts.map(({ id, name, sessions, text, warnings }) => (
          <li key={id}>
            <div className="heading">
              <div>
                <p className="subject">{text}</p>
                <p className="quiet">
                  {name} · {counted(sessions, "session")}
                </p>
              </div>
              <DialogAction
                needs="adoptPrompt"
                label="Make it a skill"
                look="small"
                title={`Make a skill of ${name}?`}
                work={async (call, field) => {
                  const { skill } = await call("adoptPrompt", { params: { id }, body: { name: field("name") } });
                  return `${skill} is added.`;
                }}
              >
                <Field label="Name" name="name" defaultValue={name} required />
                <pre className="source">{text}</pre>
                {warnings.length > 0 && <p className="notice warn">{warnings.join(" ")}</p>}
              </DialogAction>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
