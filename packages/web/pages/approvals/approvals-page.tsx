import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Waiting } from "#core/jobs/decide";
import { useAnswer, useWholeList } from "../../api/queries.js";
import { useMay } from "../../api/session.js";
import { RollBack } from "../../parts/actions.js";
import { Conflict } from "../../parts/conflict.js";
import { Decision } from "../../parts/decisions.js";
import { Forget } from "../../parts/forget.js";
import { Diff } from "../../widgets/diff.js";
import { Card, Empty, Page } from "../../widgets/layout.js";
import { Loaded } from "../../widgets/loaded.js";
import { capitalised, pathTo } from "../../widgets/words.js";
import { DraftReview } from "./draft-review.js";
import { mostPressingFirst } from "./order.js";
import { ProposalReview } from "./proposal-review.js";
import { WhyHeld } from "./trial-page.js";

const IN_ONE_SKILL = {
  what: "this rule",
  approve: { label: "Retry", effect: "The next sweep tries it in this skill again." },
  reject: { effect: "No agent is told it for this skill, and it is not tried there. Its other skills keep it." },
};

const DECISIONS = {
  "held rule": {
    what: "this rule",
    approve: { label: "Release", effect: "Agents are told it from now on." },
    reject: { effect: "No agent is told it, and it is not tried as an edit." },
  },
  "withdrawn rule": IN_ONE_SKILL,
  "missing rule": IN_ONE_SKILL,
  "held correction": {
    what: "this correction",
    approve: { effect: "It counts as a member's own." },
    reject: { effect: "It is dropped." },
  },
} satisfies Partial<Record<Waiting["kind"], object>>;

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

function WaitingCard({ waiting: { id, kind, skill, reason, conflict } }: { waiting: Waiting }): ReactNode {
  const title = capitalised(kind === "draft" ? "drafted checks" : kind) + (skill ? ` · ${skill}` : "");
  const card = (actions: ReactNode, body: ReactNode = <p>{reason}</p>): ReactNode => (
    <Card title={title}>
      {body}
      <div className="row">{actions}</div>
    </Card>
  );
  const review = (
    <Link className="button primary" to={pathTo("edits", id)}>
      Review
    </Link>
  );
  switch (kind) {
    case "edit":
    case "new skill":
      return card(review, <EditPreview id={id} />);
    case "failed revert":
      return card(review);
    case "kept rule":
      return card(
        <>
          {review}
          <Decision
            target={id}
            what="these lines"
            approve={{ label: "Keep", effect: "The lines stay in the skill, and you are not asked again." }}
          />
        </>,
      );
    case "draft":
      return card(null, <WaitingDraft id={id} />);
    case "proposal":
      return card(
        <>
          <Decision
            target={id}
            what="this proposal"
            approve={{ label: "Keep", effect: "Agents are told the rule, and every chat is scored on its check." }}
            reject={{ label: "Drop", effect: "It is not proposed again." }}
          />
          <Forget id={id} what="proposal" text={reason} />
        </>,
        <ProposalReview id={id} />,
      );
    case "conflict":
      return card(null, conflict && <Conflict conflict={conflict} />);
    case "recommended rollback":
      return card(
        <>
          <RollBack id={id} />
          <Decision
            target={id}
            what="this change"
            approve={{ label: "Keep", effect: "It stays, and its rollback is not recommended again." }}
          />
        </>,
      );
    case "action":
      return card(<ActionDecision id={id} />);
    default:
      return card(
        <>
          <Decision target={id} skill={DECISIONS[kind] === IN_ONE_SKILL ? skill : null} {...DECISIONS[kind]} />
          {kind === "held correction" && <Forget id={id} what="correction" text={reason} />}
        </>,
        <>
          <p>{reason}</p>
          {kind !== "held correction" && <RuleOrigin id={id} />}
        </>,
      );
  }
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

function RuleOrigin({ id }: { id: string }): ReactNode {
  const correction = useAnswer("explain", { params: { id } }).data?.corrections.at(-1);
  return (
    <p className="quiet">
      {correction?.error && `After: ${correction.error} `}
      <Link to={pathTo("why", id)}>Follow</Link>
    </p>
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
