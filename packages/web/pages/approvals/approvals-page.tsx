import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Waiting } from "#core/jobs/decide";
import type { Place } from "#core/memory";
import { useAnswer, useMay, useWholeList } from "../../api/queries.js";
import { Conflict } from "../../parts/conflict.js";
import { type Choice, Decision, Forget, RollBack } from "../../parts/decisions.js";
import { ProofShown } from "../../parts/proof.js";
import { Diff } from "../../widgets/diff.js";
import { Card, Empty, Loaded, Page } from "../../widgets/layout.js";
import { capitalised, counted, pathTo, timeInWords } from "../../widgets/words.js";
import { FeedbackReview } from "./feedback-review.js";
import { DraftReview } from "./partial-approval.js";
import { WhyHeld } from "./trial-page.js";

export function ApprovalsPage(): ReactNode {
  const about = useMay("decide")
    ? "What Darwin won't do without a person."
    : "Deciding on these takes a key with the role approver.";
  return (
    <Page title="Approvals" about={about}>
      <Loaded from={useAnswer("getStatus")}>
        {({ waiting, withoutRule }) =>
          waiting.length + withoutRule.length === 0 ? (
            <div className="card">
              <Empty>
                Nothing waits. Risky edits, drafted checks and conflicting rules come here after a{" "}
                <Link to="/runs">run</Link>.
              </Empty>
            </div>
          ) : (
            <>
              {mostPressingFirst(waiting).map((each) => (
                <WaitingCard
                  key={[each.id, each.kind, each.skill, each.conflict?.newer.id, each.conflict?.older.id].join()}
                  waiting={each}
                />
              ))}
              {withoutRule.map(({ id, skill, text, reason }) => (
                <Card key={id} title={`Correction with no rule${skill ? ` · ${skill}` : ""}`}>
                  <p className="written">{text}</p>
                  <p className="quiet">
                    {reason} If it needs no rule, forget it under <Link to="/corrections">Corrections</Link>.
                  </p>
                </Card>
              ))}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

export function mostPressingFirst(waiting: readonly Waiting[]): Waiting[] {
  return Object.keys(CARDS).flatMap((kind) => waiting.filter((each) => each.kind === kind));
}

function WaitingCard({ waiting }: { waiting: Waiting }): ReactNode {
  const { kind, skill, reason } = waiting;
  const { body = <p>{reason}</p>, actions } = CARDS[kind](waiting);
  return (
    <Card title={capitalised(kind === "draft" ? "drafted checks" : kind) + (skill ? ` · ${skill}` : "")}>
      {body}
      <div className="row">{actions}</div>
    </Card>
  );
}

type CardParts = { body?: ReactNode; actions?: ReactNode };

const LEAVE_GUARD = { label: "Leave", effect: "The guard stays as it is, and its overrides are counted afresh." };

/**
 * What each kind's card shows: its buttons, and a body in place of the server's reason. They are in the order shown: harm
 * that is live, then what keeps the loop from going on, then what can wait.
 */
const CARDS: Readonly<Record<Waiting["kind"], (waiting: Waiting) => CardParts>> = {
  "failed revert": ({ id }) => ({ actions: <Review id={id} /> }),
  "kept rule": ({ id }) => ({
    actions: (
      <>
        <Review id={id} />
        <Decision
          target={id}
          what="these lines"
          approve={{ label: "Keep", effect: "The lines stay in the skill, and you are not asked again." }}
        />
      </>
    ),
  }),
  "recommended rollback": ({ id }) => ({
    actions: (
      <>
        <RollBack id={id} />
        <Decision
          target={id}
          what="this change"
          approve={{ label: "Keep", effect: "It stays, and its rollback is not recommended again." }}
        />
      </>
    ),
  }),
  "held rule": ({ id, reason }) => ({
    body: <RuleOrigin id={id} reason={reason} />,
    actions: (
      <Decision
        target={id}
        what="this rule"
        approve={{ label: "Release", effect: "Agents are told it from now on." }}
        reject={{ effect: "No agent is told it, and it is not tried as an edit." }}
      />
    ),
  }),
  proposal: ({ id, reason }) => ({
    body: <ProposalReview id={id} />,
    actions: (
      <>
        <Decision
          target={id}
          what="this proposal"
          approve={{ label: "Keep", effect: "Agents are told the rule, and every chat is scored on its check." }}
          reject={{ label: "Drop", effect: "It is not proposed again." }}
        />
        <Forget id={id} what="proposal" text={reason} />
      </>
    ),
  }),
  "feedback proposal": ({ id, reason }) => ({
    body: <FeedbackReview id={id} />,
    actions: (
      <>
        <Decision
          target={id}
          what="this proposal"
          approve={{
            label: "Keep",
            effect: "It becomes a rule of the skill, with its check, and the next sweep tries it as an edit.",
          }}
          reject={{ label: "Drop", effect: "It is not proposed again." }}
        />
        <Forget id={id} what="feedback proposal" text={reason} />
      </>
    ),
  }),
  "guard offer": guardCard(
    { label: "Turn on", effect: "Connected agents are stopped when they break the check, and told the rule." },
    { label: "Turn down", effect: "It is offered again only if the rule comes back." },
  ),
  "narrower guard": guardCard(
    { label: "Narrow", effect: "The guard is changed in its checklist, for the whole team." },
    LEAVE_GUARD,
  ),
  "overridden guard": guardCard(undefined, LEAVE_GUARD),
  "leftover guard": guardCard(
    { label: "Keep", effect: "The guard stays on, and you are not asked again." },
    { label: "Turn off", effect: "It stops no agent. Its check stays." },
  ),
  draft: ({ id }) => ({ body: <WaitingDraft id={id} /> }),
  edit: editCard,
  "new skill": editCard,
  conflict: ({ conflict }) => ({ body: conflict && <Conflict conflict={conflict} /> }),
  "held correction": ({ id, reason }) => ({
    actions: (
      <>
        <Decision
          target={id}
          what="this correction"
          approve={{ effect: "It counts as a member's own." }}
          reject={{ effect: "It is dropped." }}
        />
        <Forget id={id} what="correction" text={reason} />
      </>
    ),
  }),
  action: ({ id }) => ({ actions: <ActionDecision id={id} /> }),
  "missing rule": ruleInSkillCard,
  "withdrawn rule": ruleInSkillCard,
};

function guardCard(approve: Choice | undefined, reject: Choice): (waiting: Waiting) => CardParts {
  return ({ id }) => ({ actions: <Decision target={id} what="this guard" approve={approve} reject={reject} /> });
}

function editCard({ id }: Waiting): CardParts {
  return { body: <EditPreview id={id} />, actions: <Review id={id} /> };
}

function ruleInSkillCard({ id, skill, reason }: Waiting): CardParts {
  return {
    body: <RuleOrigin id={id} reason={reason} />,
    actions: (
      <Decision
        target={id}
        skill={skill}
        what="this rule"
        approve={{ label: "Retry", effect: "The next sweep tries it in this skill again." }}
        reject={{ effect: "No agent is told it for this skill, and it is not tried there. Its other skills keep it." }}
      />
    ),
  };
}

function Review({ id }: { id: string }): ReactNode {
  return (
    <Link className="button primary" to={pathTo("edits", id)}>
      Review
    </Link>
  );
}

function ActionDecision({ id }: { id: string }): ReactNode {
  const isSunset = useWholeList("listActions").data?.find((action) => action.id === id)?.kind === "sunset";
  const effect = isSunset
    ? "The skill is marked as deprecated now. After 90 days it is archived, unless it is used again. That can be rolled back."
    : "It is carried out, and checked after 7, 30 and 90 days.";
  return (
    <Decision
      target={id}
      what={isSunset ? "this sunset" : "this action"}
      approve={{ effect }}
      reject={{ effect: "It is not carried out." }}
    />
  );
}

function RuleOrigin({ id, reason }: { id: string; reason: string }): ReactNode {
  const correction = useAnswer("explain", { params: { id } }).data?.corrections.at(-1);
  return (
    <>
      <p>{reason}</p>
      <p className="quiet">
        {correction?.error && `After: ${correction.error} `}
        <Link to={pathTo("why", id)}>Follow</Link>
      </p>
    </>
  );
}

function EditPreview({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useAnswer("getTrial", { params: { id } })}>
      {(trial) => (
        <>
          <WhyHeld trial={trial} />
          {trial.edit && <Diff diff={trial.edit.diff} />}
        </>
      )}
    </Loaded>
  );
}

function WaitingDraft({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useWholeList("listDrafts")}>
      {(drafts) => drafts.filter((draft) => draft.id === id).map((draft) => <DraftReview key={id} draft={draft} />)}
    </Loaded>
  );
}

function ProposalReview({ id }: { id: string }): ReactNode {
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
                {proposal.proof && <ProofShown proof={proposal.proof} />}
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
