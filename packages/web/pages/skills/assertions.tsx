import type { ReactNode } from "react";
import { Link } from "react-router";
import type { SkillDetail } from "#core/jobs/report";
import { AssertionFields, assertionIn, describeAssertion } from "../../parts/assertion-fields.js";
import { AsOpened, Subject, seenIn } from "../../parts/editing.js";
import { DialogAction } from "../../widgets/action.js";
import { Badge, Score } from "../../widgets/badge.js";
import { Card, Empty } from "../../widgets/layout.js";
import { pathTo, timeInWords } from "../../widgets/words.js";

type Assertion = SkillDetail["assertions"][number];

export function Assertions({ detail }: { detail: SkillDetail }): ReactNode {
  const { skill, assertions, threshold, problem } = detail;
  if (problem && assertions.length === 0) return null;
  const add = (
    <DialogAction
      needs="addAssertion"
      label="Add a check"
      title={`Add a check to ${skill}`}
      work={(call, field) =>
        call("addAssertion", { params: { skill }, body: assertionIn(field) }).then(() => "The check is added.")
      }
    >
      <AssertionFields first="not-icontains" hasJudge />
    </DialogAction>
  );
  return (
    <Card title="Checks" about="What every output must pass, with results for the last 50." actions={add}>
      {assertions.length === 0 && (
        <Empty>None yet. Add one, or add a correction and run the loop to have some drafted.</Empty>
      )}
      <ul className="items">
        {assertions.map((assertion) => {
          const { id, check, passed, total, failures, isGuard } = assertion;
          return (
            <li key={id}>
              <div className="heading">
                <div>
                  <p>
                    {check ?? id} {isGuard && <Badge state="on">Guard</Badge>}
                  </p>
                  <p className="quiet">
                    {describeAssertion(assertion)} {total > 0 && `· passed ${passed} of ${total}`}
                  </p>
                </div>
                <div className="row">
                  {total > 0 && (
                    <Score
                      score={(100 * passed) / total}
                      isLow={100 * passed < threshold * total}
                      of={`Pass rate of ${id}`}
                    />
                  )}
                  <Changes detail={detail} assertion={assertion} />
                </div>
              </div>
              {failures.length > 0 && <Failures failures={failures} />}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

function Changes({ detail: { skill, versions }, assertion }: { detail: SkillDetail; assertion: Assertion }): ReactNode {
  const { id, check, type, value, isGuard } = assertion;
  const params = { skill, id };
  const now = { check, type, value, from: versions.assertions ?? undefined };
  return (
    <>
      <DialogAction
        needs="changeAssertion"
        label="Edit"
        submit="Save"
        look="small"
        title={`Edit a check of ${skill}`}
        work={async (call, field) => {
          const [{ from, ...seen }, typed] = [seenIn(field, now), assertionIn(field)];
          const changed = Object.entries(typed).filter(
            ([name, each]) => JSON.stringify(each) !== JSON.stringify(Reflect.get(seen, name)),
          );
          await call("changeAssertion", { params, body: { ...Object.fromEntries(changed), from } });
          return "Saved.";
        }}
      >
        <AsOpened value={now}>
          {(seen) => (
            <AssertionFields first={seen.type ?? ""} check={seen.check} value={seen.value} hasJudge={!isGuard} />
          )}
        </AsOpened>
        {isGuard && <p>It is a guard, so this changes what agents are stopped from doing.</p>}
      </DialogAction>
      <DialogAction
        needs="removeAssertion"
        label="Remove"
        look="small"
        title={`Remove this check from ${skill}?`}
        isDangerous
        work={(call, field) =>
          call("removeAssertion", { params, query: { from: seenIn(field, now).from } }).then(
            () => "The check is removed.",
          )
        }
      >
        <AsOpened value={now}>{(seen) => <Subject>{seen.check ?? id}</Subject>}</AsOpened>
        <p>Nothing is checked for it any more{isGuard && ", and its guard stops nothing"}.</p>
      </DialogAction>
    </>
  );
}

function Failures({ failures }: Pick<Assertion, "failures">): ReactNode {
  return (
    <details>
      <summary>The latest outputs that failed</summary>
      <ul className="plain">
        {failures.map(({ id, name, madeAt, trace }) => (
          <li key={id}>
            <Link to={pathTo("traces", trace ?? id)}>{name}</Link> <span className="quiet">{timeInWords(madeAt)}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
