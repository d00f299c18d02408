import type { ReactNode } from "react";
import { Link } from "react-router";
import { useAnswer } from "../../api/queries.js";
import { GuardCard } from "../../parts/guard.js";
import { Card, Empty, Loaded, Page } from "../../widgets/layout.js";

export function GuardsPage(): ReactNode {
  return (
    <Page title="Guards" about="A guard stops a connected coding agent just before it repeats a mistake.">
      <Loaded from={useAnswer("getStatus")}>
        {({ guards, unguarded }) => (
          <>
            {guards.length + unguarded.length === 0 && <FirstGuard />}
            {guards.length === 0 && unguarded.length > 0 && <Empty>No guard is on yet. Turn one on below.</Empty>}
            {guards.map((guard) => (
              <GuardCard key={guard.id} guard={guard} />
            ))}
            {unguarded.length > 0 && <h2 className="divider">Checks that could be guards</h2>}
            {unguarded
              .toSorted((a, b) => b.before.times - a.before.times)
              .map((guard) => (
                <GuardCard key={guard.id} guard={guard} />
              ))}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function FirstGuard(): ReactNode {
  return (
    <Card title="Get your first guard" about="A guard starts as something that you told an agent not to do.">
      <ol className="how-to">
        <li>
          In your repository, run <code>darwin learn</code>. It finds the rules that you gave in past chats, and writes
          a check for each that it can.
        </li>
        <li>
          Keep a rule, there or in the <Link to="/inbox">inbox</Link>. Its check then shows here with what it would have
          stopped, and you can turn it on.
        </li>
        <li>
          Run <code>darwin connect claude-code</code>, or name the agent that you use. The guard holds from then on.
        </li>
      </ol>
    </Card>
  );
}
