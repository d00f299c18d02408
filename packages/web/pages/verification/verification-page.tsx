import type { ReactNode } from "react";
import { useWholeList } from "../../api/queries.js";
import { Actions, RollbackLog } from "../../parts/actions.js";
import { StartJob } from "../../parts/start-run.js";
import { Card, Page } from "../../widgets/layout.js";
import { Listed } from "../../widgets/loaded.js";
import { Calendar } from "./calendar.js";
import { Dimensions } from "./dimensions.js";

export function VerificationPage(): ReactNode {
  const actions = useWholeList("listActions");
  return (
    <Page
      title="Verification"
      about="Every change is checked at once, and after 7, 30 and 90 days."
      actions={<StartJob job="verification" label="Verify now" look="primary" />}
    >
      {actions.data && actions.data.length > 0 && <Calendar actions={actions.data} />}
      <Card title="Changes">
        <Listed
          from={actions}
          empty="None yet. A promoted edit appears here, with its calendar of checks, after the next verification."
        >
          {(items) => <Actions actions={items.toReversed()} />}
        </Listed>
      </Card>
      <Dimensions />
      <RollbackLog />
    </Page>
  );
}
