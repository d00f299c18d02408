import { type ReactNode, useEffect } from "react";
import { Link } from "react-router";
import { queries, useAnswer, useMay } from "../../api/queries.js";
import { TrialBadge } from "../../parts/trials.js";
import { once } from "../../widgets/action.js";
import { Card, FirstFew } from "../../widgets/layout.js";
import { capitalised, pathTo, timeInWords } from "../../widgets/words.js";
import type { Decision } from "./held.js";

const SHOWN_AT_FIRST = 5;

interface RecentProps {
  /** The keys of those whose way back has just been taken. */
  hidden: readonly string[];
  onDecide(decision: Decision): void;
}

export function Recent({ hidden, onDecide }: RecentProps): ReactNode {
  const mayDecide = useMay("addDecisions");
  const { items = [] } =
    useAnswer("listDecisions", {}, ({ items }) => items.some(({ edit }) => edit?.isGoing)).data ?? {};
  const isGoing = items.some(({ edit }) => edit?.isGoing);
  // What waits may change when a promotion or a revert ends.
  useEffect(() => (isGoing ? () => void queries.invalidateQueries({ queryKey: ["getInbox"] }) : undefined), [isGoing]);
  if (items.length === 0) return null;
  return (
    <Card title="Decided lately">
      <FirstFew items={items} limit={SHOWN_AT_FIRST}>
        {({ key, at, by, action, noun, subject, skill, reason, edit, choices }) => (
          <li key={key}>
            <div className="heading">
              <div>
                <p className="quiet">
                  {[`${capitalised(noun)} ${action} by ${by}`, skill ?? [], timeInWords(at)].flat().join(" · ")}
                </p>
                {subject && <p className="written">{subject}</p>}
                {reason && <p className="written fix">Reason: {reason}</p>}
              </div>
              <div className="row">
                {edit && <TrialBadge trial={edit} />}
                {edit && <Link to={pathTo("edits", edit.id)}>Open the edit</Link>}

                {(mayDecide && !hidden.includes(key) ? choices : []).map(({ name, label, effect }) => (
                  <button
                    key={name}
                    type="button"
                    className="small"
                    title={effect}
                    onClick={once(() => onDecide({ key, choice: name, label, subject }))}
                  >
                    {label}
                  </button>
                ))}
              </div>
            </div>
          </li>
        )}
      </FirstFew>
    </Card>
  );
}
