import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import type { Why } from "#core/jobs/report";
import { useAnswer } from "../../api/queries.js";
import { CorrectionText } from "../../parts/correction-text.js";
import { ProofShown } from "../../parts/proof.js";
import { Versions } from "../../parts/trials.js";
import { Card, Empty, Loaded, Page } from "../../widgets/layout.js";
import { dayInWords, timeInWords } from "../../widgets/words.js";
import { RuleScopes } from "../memory/scopes.js";

export function MistakePage(): ReactNode {
  const { id = "" } = useParams();
  return (
    <Page title="From correction to promotion">
      <Loaded from={useAnswer("explain", { params: { id } })}>{(why) => <Chain why={why} />}</Loaded>
    </Page>
  );
}

function Chain({ why: { corrections, rules, trials, stopped, cameBack, withoutRule } }: { why: Why }): ReactNode {
  return (
    <>
      <Card title="1. The correction">
        {corrections.length === 0 && <Empty>The rule was written by hand, or before Darwin's records begin.</Empty>}
        <ul className="items">
          {corrections.map((each) => (
            <li key={each.id}>
              <CorrectionText correction={each} />
              <p className="quiet">
                {[each.date && dayInWords(each.date), each.skill, each.agent].filter(Boolean).join(" · ")}
              </p>
            </li>
          ))}
        </ul>
      </Card>
      <Card title="2. The rule">
        {withoutRule && <Empty>{withoutRule}</Empty>}
        {rules.length === 0 && !withoutRule && (
          <Empty>
            It is not a rule yet. A correction with a fix becomes one in the next <Link to="/runs">run</Link>.
          </Empty>
        )}
        <ul className="items">
          {rules.map(({ id, text, scopes }) => (
            <li key={id}>
              <p className="written">{text}</p>
              <RuleScopes scopes={scopes} beside={({ state }) => state === "held" && <Link to="/inbox">Decide</Link>} />
            </li>
          ))}
        </ul>
      </Card>
      <Card title="3. The edit">
        {trials.length === 0 ? (
          <Empty>None has been tried. A sweep tries each active rule in its skill.</Empty>
        ) : (
          <Versions trials={trials.map(({ trial }) => trial)} />
        )}
      </Card>
      <Card title="4. Did it work?">
        {cameBack === null && !stopped.some((each) => each.awaitsPromotion) && (
          <Empty>No agent is told a rule from it, so there is nothing to watch.</Empty>
        )}
        {cameBack !== null && (
          <p className={cameBack ? "notice warn" : "notice good"}>
            {cameBack ? "The mistake has come back." : "The mistake has not come back."}
          </p>
        )}
        {stopped.map((each) => (
          <ul className="items" key={each.rule}>
            <li>{each.inWords.verdict}</li>
            {each.proof && (
              <li>
                <ProofShown proof={each.proof} />
              </li>
            )}
            {each.guards.map(({ id, enforce, summary, isOffered }) => (
              <li key={id}>
                {enforce ? `Its guard ${enforce}s. ${summary}.` : "Its check is no guard."}{" "}
                {isOffered && <Link to="/inbox">See the offer</Link>}
              </li>
            ))}
            <li>Before: {each.inWords.before}.</li>
            <li>
              Since {timeInWords(each.since)}: {each.inWords.after}.
            </li>
            {each.latest.map(({ at, by, where, text }) => (
              <li key={[at, by, where, text].join()}>
                <p className="written">{text}</p>
                <p className="quiet">{timeInWords(at)}</p>
              </li>
            ))}
          </ul>
        ))}
      </Card>
    </>
  );
}
