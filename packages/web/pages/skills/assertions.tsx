import { type ReactNode, useState } from "react";
import type { SkillDetail } from "#core/jobs/report";
import { useFileText } from "../../api/queries.js";
import { Score } from "../../widgets/badge.js";
import { Card, Empty } from "../../widgets/layout.js";
import { Loaded } from "../../widgets/loaded.js";
import { timeInWords } from "../../widgets/words.js";

const LONGEST_SHOWN = 20_000;

export function Assertions({ detail: { assertions, threshold, problem } }: { detail: SkillDetail }): ReactNode {
  if (problem && assertions.length === 0) return null;
  return (
    <Card title="Assertions" about="On its last 50 outputs.">
      {assertions.length === 0 && (
        <Empty>It has no checklist. Correct it once and run the loop, and Darwin drafts one for you to approve.</Empty>
      )}
      <ul className="items">
        {assertions.map(({ id, check, type, passed, total, failures }) => (
          <li key={id}>
            <div className="heading">
              <div>
                <p>{check ?? id}</p>
                <p className="quiet">
                  <code>{id}</code> · {type ?? "judged"} {total > 0 && `· passed ${passed} of ${total}`}
                </p>
              </div>
              <Score
                score={total === 0 ? null : (100 * passed) / total}
                isLow={100 * passed < threshold * total}
                of={`Pass rate of ${id}`}
              />
            </div>
            {failures.length > 0 && <Failures failures={failures} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Failures({ failures }: Pick<SkillDetail["assertions"][number], "failures">): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The latest outputs that failed</summary>
      {isOpen &&
        failures.map(({ id, name, madeAt, content }) => (
          <div key={id}>
            <p className="quiet">
              {name} · {timeInWords(madeAt)}
            </p>
            <Output content={content} />
          </div>
        ))}
    </details>
  );
}

function Output({ content }: { content: string }): ReactNode {
  return (
    <Loaded from={useFileText(content)}>
      {(text) => <pre>{text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text}</pre>}
    </Loaded>
  );
}
