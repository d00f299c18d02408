import type { ReactNode } from "react";
import type { Place } from "#core/memory";
import { useAnswer } from "../../api/queries.js";
import { Loaded } from "../../widgets/loaded.js";
import { counted, timeInWords } from "../../widgets/words.js";

export function ProposalReview({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useAnswer("explain", { params: { id } })}>
      {({ proposal }) =>
        proposal && (
          <>
            <p className="written">
              <strong>{proposal.rule}</strong>
            </p>
            {proposal.evidence.length > 0 && <p>You said:</p>}
            <Places places={proposal.evidence} />
            {proposal.check ? (
              <>
                <p>
                  Its check: the agent {proposal.check.demand}. In {counted(proposal.check.chats, "past chat")} it would
                  have fired {counted(proposal.check.fired.length, "time")}.
                </p>
                <Places places={proposal.check.fired} />
              </>
            ) : (
              <p className="quiet">It has no check. {proposal.whyUnchecked}</p>
            )}
            {[
              ...proposal.saidBy.map(({ where, text }) => `${where} already says this: ${text}`),
              ...proposal.contradicts.map(({ where, text }) => `${where} says the opposite: ${text}`),
              ...proposal.risks.map((risk) => `It ${risk}.`),
            ].map((note) => (
              <p className="notice warn" key={note}>
                {note}
              </p>
            ))}
          </>
        )
      }
    </Loaded>
  );
}

function Places({ places }: { places: readonly Place[] }): ReactNode {
  return (
    <ul className="items">
      {places.map(({ chat, at, text }) => (
        <li key={chat + at + text}>
          <p className="written">{text}</p>
          <p className="quiet">
            {timeInWords(at)} · {chat}
          </p>
        </li>
      ))}
    </ul>
  );
}
