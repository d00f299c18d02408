import { type ReactNode, useState } from "react";
import type { Example } from "#core/trials/sandbox";
import { useAnswer } from "../../api/queries.js";
import { Badge } from "../../widgets/badge.js";
import { Card } from "../../widgets/layout.js";
import { Loaded } from "../../widgets/loaded.js";

const SHOWN_AT_FIRST = 3;
const MARKS = { pass: "✓", fail: "✗", error: "?" };

export function SideBySide({ id }: { id: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <Card title="Outputs before and after" about="Any case that got worse comes first.">
      <Loaded from={useAnswer("listExamples", { params: { id } })}>
        {({ examples }) => (
          <>
            <ul className="items">
              {examples.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map(({ prompt, before, after }) => (
                <li key={prompt}>
                  <p className="prompt">{prompt}</p>
                  <div className="sides">
                    <Side name="Before" side={before} />
                    <Side name="After" side={after} />
                  </div>
                </li>
              ))}
            </ul>
            {!showsAll && examples.length > SHOWN_AT_FIRST && (
              <button type="button" className="more" onClick={() => setShowsAll(true)}>
                Show all {examples.length}
              </button>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Side({ name, side: { reply, results } }: { name: string; side: Example["before"] }): ReactNode {
  return (
    <div>
      <p className="quiet">{name}</p>
      <pre>{reply}</pre>
      <p className="row">
        {[...new Map(results.map((each) => [each.id + each.result, each]))].map(([key, { id, result }]) => (
          <Badge key={key} state={result}>
            <span role="img" aria-label={result}>
              {MARKS[result]}
            </span>{" "}
            {id}
          </Badge>
        ))}
      </p>
    </div>
  );
}
