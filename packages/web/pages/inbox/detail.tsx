import type { ReactNode } from "react";
import { Link } from "react-router";
import type { InboxItem } from "#core/jobs/decide";
import { useAnswer, useMay } from "../../api/queries.js";
import { EditCorrection } from "../../parts/corrections.js";
import { Forget } from "../../parts/decisions.js";
import { once } from "../../widgets/action.js";
import { Field } from "../../widgets/form.js";
import type { Filled } from "./answers.js";
import { Evidence } from "./evidence.js";

const KEYS: Readonly<Record<string, string>> = { approve: "a", reject: "r" };
const FORGETTABLE = {
  proposal: "proposal",
  "feedback proposal": "feedback proposal",
  "held correction": "correction",
  "no rule": "correction",
} as const;

interface DetailProps {
  item: InboxItem;
  filled: Filled;
  onFill(more: Filled): void;
  onChoose(name: string): void;
}

/** One item: its evidence, and each thing that can be done with it. */
export function Detail({ item, filled, onFill, onChoose }: DetailProps): ReactNode {
  const { id, kind, title, skill, subject, choices } = item;
  const what = Object.entries(FORGETTABLE).find(([each]) => each === kind)?.[1];
  return (
    <section className="card inbox-item" aria-label="The open item">
      <Link to="/inbox" className="back">
        ← All items
      </Link>
      <div>
        <p className="quiet">{[title, skill ?? []].flat().join(" · ")}</p>
        <h2 tabIndex={-1}>{subject}</h2>
      </div>
      <Evidence item={item} without={filled.without ?? []} onTick={onFill} />
      {useMay("addDecisions") && (
        <div className="choices">
          {choices.length > 0 && kind !== "no skill" && (
            <Field
              label="Reason (optional)"
              maxLength={500}
              value={filled.reason ?? ""}
              onChange={({ target }) => onFill({ reason: target.value })}
            />
          )}
          {choices.map(({ name, label, effect }) => {
            const obstacle = name === "approve" ? filled.obstacle : undefined;
            return (
              <div key={name} className="choice">
                <button
                  type="button"
                  className={name === "approve" && !obstacle ? "primary" : undefined}
                  disabled={obstacle !== undefined}
                  aria-keyshortcuts={KEYS[name]}
                  aria-describedby={encodeURIComponent(name)}
                  onClick={once(() => onChoose(name))}
                >
                  {label}
                </button>
                <p id={encodeURIComponent(name)} className="quiet">
                  {obstacle ?? effect}
                </p>
              </div>
            );
          })}
          <span className="row">
            {kind === "no rule" && <AddFix id={id} />}
            {what && <Forget id={id} what={what} text={subject} />}
          </span>
        </div>
      )}
    </section>
  );
}

/** An item's subject may be cut short, and must not take the place of the whole correction. */
function AddFix({ id }: { id: string }): ReactNode {
  const [correction] = useAnswer("explain", { params: { id } }).data?.corrections ?? [];
  return correction && <EditCorrection correction={correction} look="small primary" />;
}
