import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import type { TrialReport } from "#core/trials";
import type { Example } from "#core/trials/sandbox";
import { useAnswer } from "../../api/queries.js";
import { CorrectionText } from "../../parts/correction-text.js";
import { Decision, Revert } from "../../parts/decisions.js";
import { ProofShown } from "../../parts/proof.js";
import { StartJob } from "../../parts/start-run.js";
import { effectOf, TrialBadge } from "../../parts/trials.js";
import { Badge } from "../../widgets/badge.js";
import { Diff } from "../../widgets/diff.js";
import { Card, Empty, FirstFew, Loaded, Page, Table } from "../../widgets/layout.js";
import { capitalised, counted, forPage, pathTo, timeInWords } from "../../widgets/words.js";
import { DraftedChecks, OfferReview } from "./partial-approval.js";

const SHOWN_AT_FIRST = 3;
const MARKS = { pass: "✓", fail: "✗", error: "?" };

export function TrialPage(): ReactNode {
  const { id = "" } = useParams();
  const fetched = useAnswer("getTrial", { params: { id } }, ({ finished }) => !finished);
  const { data: found } = fetched;
  const title = found ? `${found.kind === "new-skill" ? "New skill" : "Edit to"} ${found.skill}` : "Edit";
  return (
    <Page title={title} about={found && <About trial={found} />} actions={found && <Actions trial={found} />}>
      <Loaded from={fetched}>
        {(trial) => (
          <>
            <WhyHeld trial={trial} />
            {trial.kind === "instructions" && trial.waiting && trial.rules.length > 1 && <OfferReview offer={trial} />}
            <Card title="The change" about={trial.edit?.diagnosis}>
              {trial.edit ? <Diff diff={trial.edit.diff} /> : <Empty>No edit has been made.</Empty>}
            </Card>
            <div className="columns even">
              <Behind trial={trial} />
              {(trial.sandbox || trial.proofs.length === 0) && <Effect trial={trial} />}
            </div>
            {trial.draft?.status === "attached" && (
              <Card title="Its checks" about="These are added with the skill.">
                <DraftedChecks draft={trial.draft} />
              </Card>
            )}
            {trial.proofs.map((proof) => (
              <Card key={proof.rule} title="On its own check" about={proof.text}>
                <ProofShown proof={proof} />
              </Card>
            ))}
            {trial.sandbox && !isReplayed(trial) && <SideBySide id={trial.id} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Then its proofs have the examples. */
function isReplayed({ proofs, sandbox }: TrialReport): boolean {
  return proofs.some(({ decision }) => decision && sandbox?.reason.includes(decision.reason));
}

function About({ trial }: { trial: TrialReport }): ReactNode {
  const isSkill = trial.kind === "new-skill" ? trial.promotedAt && !trial.revert?.at : trial.kind !== "instructions";
  return (
    <>
      <TrialBadge trial={trial} /> {timeInWords(trial.createdAt)} {trial.sandbox && `· ${trial.model}`}
      {isSkill && (
        <>
          {" · "}
          <Link to={pathTo("skills", trial.skill)}>Open the skill</Link>
        </>
      )}
    </>
  );
}

function Actions({ trial }: { trial: TrialReport }): ReactNode {
  const isStale = useIsStale(trial);
  const share = useAnswer("getStatus").data?.skills.find(({ skill }) => skill === trial.skill)?.canaryShare;
  if (trial.canary?.outcome === "running")
    return (
      <Decision
        target={trial.id}
        what="this edit"
        ifWaiting={false}
        approve={undefined}
        reject={{ label: "Pull", effect: "Its canary ends at once, in every session." }}
      />
    );
  if (!trial.waiting) return <Revert trial={trial} />;
  if (isStale) return <StartJob job="sweep" label="Run a sweep" />;
  const watch =
    trial.kind === "instructions" ? ". Only a person can revert it." : ", and is reverted if errors follow.";
  const isProved = ({ id }: { id: string }): boolean =>
    trial.proofs.some(({ rule, finding }) => rule === id && finding === "better");
  const isShown = trial.sandbox?.finding === "better" || (trial.proofs.length > 0 && trial.rules.every(isProved));
  const caution = isShown ? "" : " It has not been shown to help.";
  const effect =
    share && trial.canary?.outcome !== "undecided" && trial.canary?.outcome !== "passed"
      ? `It goes to ${share}% of new sessions, and is promoted if they do better with it.`
      : `It goes into ${trial.skill} now${watch}`;
  return (
    <Decision
      target={trial.id}
      what="this edit"
      approve={{ effect: effect + caution }}
      reject={{ effect: "It is not tried again unless a person asks." }}
    />
  );
}

/** An approval holds for one exact text of the skill. */
function useIsStale({ id, waiting }: TrialReport): boolean {
  const { data: status } = useAnswer("getStatus");
  return waiting && status !== undefined && !status.waiting.some((each) => each.id === id);
}

export function WhyHeld({ trial }: { trial: TrialReport }): ReactNode {
  const { waiting, reason, revert, secondLook } = trial;
  if (useIsStale(trial))
    return (
      <p className="notice">
        This can no longer be approved: the skill or its rules have changed, or a newer edit has taken its place.
      </p>
    );
  if (revert?.failure) return <p className="notice bad">It could not be reverted. {revert.failure}</p>;
  if (revert?.at)
    return (
      <p className="notice">
        It was reverted on {timeInWords(revert.at)}. {capitalised(revert.reason)}
        {secondLook && secondLook.outcome !== "put-back" && `. ${forPage(secondLook.reason)}`}
      </p>
    );
  if (secondLook?.outcome === "put-back")
    return (
      <p className="notice">
        {forPage(reason)} The breaker reverted it, and a second look put it back on {timeInWords(secondLook.at)}.{" "}
        {secondLook.reason}
      </p>
    );
  return (
    <p className={waiting ? "notice warn" : "notice"}>
      {waiting && <b>Why it waits: </b>}
      {forPage(reason)}
    </p>
  );
}

function Behind({ trial: { corrections, rules, requests } }: { trial: TrialReport }): ReactNode {
  const isPersons = corrections.some(({ source }) => source === "person");
  const others = corrections.filter(({ source }, index) => (isPersons ? source !== "person" : index > 0));
  const item = (correction: TrialReport["corrections"][number]): ReactNode => (
    <li key={correction.id}>
      <CorrectionText correction={correction} />
    </li>
  );
  return (
    <Card title="What led to it">
      {corrections.length + rules.length + requests.length === 0 && (
        <Empty>No correction. It only shortens the skill.</Empty>
      )}
      <ul className="items">
        {corrections.filter((each) => !others.includes(each)).map(item)}
        {(corrections.length === 0 ? rules : []).map(({ id, text }) => (
          <li key={id}>
            <Link to={pathTo("why", id)}>{text}</Link>
          </li>
        ))}
        {[...new Set(requests)].map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
      {others.length > 0 && (
        <details>
          <summary>And {counted(others.length, "failure")} in real use</summary>
          <ul className="items">{others.map(item)}</ul>
        </details>
      )}
    </Card>
  );
}

function Effect({ trial }: { trial: TrialReport }): ReactNode {
  return (
    <Card title="In the sandbox" about={trial.sandbox && effectOf(trial)}>
      {trial.sandbox ? (
        <Table
          rows={trial.sandbox.assertions}
          keyOf={({ id }) => id}
          columns={{
            Assertion: ({ id }) => <code>{id}</code>,
            Before: ({ before }) => `${before.passed} of ${before.total}`,
            After: ({ before, after }) => {
              const gain = after.passed * before.total - before.passed * after.total;
              return (
                <span
                  className={gain > 0 ? "gain" : gain < 0 ? "loss" : ""}
                >{`${after.passed} of ${after.total}`}</span>
              );
            },
          }}
        />
      ) : (
        <Empty>{trial.finished ? "It was not tested." : "It is being tested."}</Empty>
      )}
    </Card>
  );
}

function SideBySide({ id }: { id: string }): ReactNode {
  return (
    <Card title="Outputs before and after" about="Any case that got worse comes first.">
      <Loaded from={useAnswer("listExamples", { params: { id } })}>
        {({ examples }) => (
          <FirstFew items={examples} limit={SHOWN_AT_FIRST}>
            {({ prompt, before, after }) => (
              <li key={prompt}>
                <p className="prompt">{prompt}</p>
                <div className="sides">
                  <Side name="Before" side={before} />
                  <Side name="After" side={after} />
                </div>
              </li>
            )}
          </FirstFew>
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
