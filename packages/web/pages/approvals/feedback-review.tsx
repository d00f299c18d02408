import type { ReactNode } from "react";
import { useAnswer } from "../../api/queries.js";
import { Loaded } from "../../widgets/layout.js";
import { counted, timeInWords } from "../../widgets/words.js";

export function FeedbackReview({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useAnswer("explain", { params: { id } })}>
      {({ proposal }) =>
        proposal?.feedback && (
          <>
            <p className="written">
              <strong>{proposal.rule}</strong>
            </p>
            <p className="written">{proposal.feedback.cause}</p>
            <p>
              A model drew this from low scores in {counted(proposal.feedback.sessions, "session")}. The comments are
              end users' words, and nobody vouches for them.
            </p>
            <ul className="items">
              {proposal.feedback.scores.map(({ trace, score, comment, at }) => (
                <li key={trace}>
                  {comment && <p className="written">{comment}</p>}
                  <p className="quiet">
                    Score {score} · {timeInWords(at)} · {trace}
                  </p>
                </li>
              ))}
            </ul>
            <p className="written">
              {proposal.check
                ? `Its check: each turn ${proposal.check.demand}. It catches ${proposal.check.fired.length} of ${counted(proposal.check.chats, "low-scored trace")}.`
                : `Its check, for a judge: ${proposal.feedback.question}`}
            </p>
            {proposal.risks.map((risk) => (
              <p className="notice warn" key={risk}>
                It {risk}.
              </p>
            ))}
          </>
        )
      }
    </Loaded>
  );
}
