import type { ReactNode } from "react";
import { AddSkill } from "../../parts/add-skill.js";
import { AddCorrection } from "../../parts/corrections.js";
import { Card } from "../../widgets/layout.js";
import { counted } from "../../widgets/words.js";
import { HowToConnect } from "./how-to-connect.js";
import { InboxLink } from "./inbox-link.js";

export function FirstSteps({ skills }: { skills: number }): ReactNode {
  return (
    <Card
      title="Nothing has been corrected yet"
      about="Correct an agent once. Darwin makes a rule of it, and shows here whether the mistake has stopped."
      actions={<InboxLink />}
    >
      <ol className="first-steps">
        <li data-done={skills > 0}>
          <h3>Add a skill</h3>
          <p className="quiet">
            {skills > 0
              ? `Done: you have ${counted(skills, "skill")}.`
              : "A skill is the instructions for one kind of task. Skip this if your rules are for all agents."}
          </p>
          {skills === 0 && <AddSkill look="small" />}
        </li>
        <li>
          <h3>Add a correction</h3>
          <p className="quiet">Say what an agent got wrong, and what it should do from now on.</p>
          <AddCorrection look="small" />
        </li>
        <li>
          <h3>Connect an agent or an application</h3>
          <p className="quiet">It is then told your rules, and Darwin sees whether it keeps them.</p>
          <HowToConnect />
        </li>
      </ol>
    </Card>
  );
}
