import type { ReactNode } from "react";
import type { InboxItem } from "#core/jobs/decide";
import { DialogAction, Reason, reasonIn } from "../../widgets/action.js";
import { capitalised, counted } from "../../widgets/words.js";
import { decisionOn, type Filled } from "./answers.js";
import type { Decision } from "./held.js";

interface BulkProps {
  answer: "approve" | "reject";
  items: readonly InboxItem[];
  filled: Readonly<Record<string, Filled>>;
  onDecide(decisions: Decision[], reason: string | undefined): void;
}

/** One answer for all that is selected. It first says what that means for each. */
export function Bulk({ answer, items, filled, onDecide }: BulkProps): ReactNode {
  const all = items.map((item) => ({ item, decision: decisionOn(item, answer, filled[item.key]) }));
  const decisions = all.flatMap(({ decision }) => (typeof decision === "string" ? [] : decision));
  const share = decisions.length < items.length ? `${decisions.length} of ` : "";
  return (
    <span data-bulk={answer}>
      <DialogAction
        needs="addDecisions"
        label={capitalised(answer)}
        look={answer === "approve" ? "small primary" : "small"}
        title={`${capitalised(answer)} ${share}${counted(items.length, "selected item")}?`}
        work={async (_, field) => {
          if (decisions.length === 0) throw new Error("None of these can be decided that way.");
          onDecide(decisions, reasonIn(field));
          return "";
        }}
      >
        <Reason />
        <ul className="items">
          {all.map(({ item: { key, subject, choices }, decision }) => (
            <li key={key}>
              <p className="written">{subject}</p>
              <p className={typeof decision === "string" ? "notice warn" : "quiet"}>
                {typeof decision === "string"
                  ? `Left in the inbox. ${decision}`
                  : `${decision.label}. ${choices.find(({ name }) => name === answer)?.effect}`}
              </p>
            </li>
          ))}
        </ul>
      </DialogAction>
    </span>
  );
}
