import type { ReactNode } from "react";
import type { Answer } from "../../api/client.js";
import { useAnswer, useSession } from "../../api/queries.js";
import { DialogAction } from "../../widgets/action.js";
import { Badge } from "../../widgets/badge.js";
import { Field } from "../../widgets/form.js";
import { Card, Loaded } from "../../widgets/layout.js";
import { timeInWords } from "../../widgets/words.js";
import { ShownOnce, useSecrets } from "./shown-once.js";

const NAMES = { standard: "Standard Webhooks", github: "GitHub", slack: "Slack", outgoing: "Outgoing" };

export function Webhooks(): ReactNode {
  const { show } = useSecrets();
  return (
    <Card
      title="Webhooks"
      about="Corrections come in by the first three. The outgoing one gets the weekly digest, and news of promotions, approvals and regressions."
    >
      <ShownOnce of="webhook" />
      <Loaded from={useAnswer("getWebhooks")}>
        {(set) => (
          <ul className="items">
            {Object.entries(NAMES).map(([webhook, name]) => (
              <Webhook
                key={webhook}
                webhook={webhook}
                name={name}
                set={set}
                onSecret={(value) => show("webhook", `The ${name} secret`, value)}
              />
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

interface WebhookProps {
  webhook: string;
  name: string;
  set: Answer<"getWebhooks">;
  onSecret(value: string): void;
}

function Webhook({ webhook, name, set, onSecret }: WebhookProps): ReactNode {
  const { secrets, destination, stoppedAt, lastDelivery } = set;
  const address = new URL(`v1/teams/${useSession().team}/webhooks/${webhook}`, location.href).href;
  const isOutgoing = webhook === "outgoing";
  const isOn = isOutgoing
    ? destination !== null && stoppedAt === null
    : secrets.some((each) => each.webhook === webhook);
  const verb = isOn ? (isOutgoing ? "Change" : "Rotate") : "Set up";
  const last = lastDelivery && ` Last tried ${timeInWords(lastDelivery.at)}: ${lastDelivery.failure ?? "delivered."}`;
  return (
    <li>
      <div className="heading">
        <div>
          <p>
            <b>{name}</b> <Badge state={isOn ? "on" : "off"} />
          </p>
          <p className="quiet">
            {isOutgoing ? destination && `To ${destination}.${last ?? ""}` : <code>{address}</code>}
          </p>
        </div>
        <div className="row">
          <DialogAction
            needs="setWebhookSecret"
            label={verb}
            look="small"
            title={`${verb} the ${name} webhook${verb === "Rotate" ? "'s secret?" : ""}`}
            work={async (call, field) => {
              const { secret } = await (isOutgoing
                ? call("setDestination", { body: { url: field("url") } })
                : call("setWebhookSecret", { params: { webhook }, body: { secret: field("secret") || undefined } }));
              if (webhook !== "slack") onSecret(secret);
              return `The ${name} webhook is on.`;
            }}
          >
            {isOutgoing && (
              <Field
                label="Address"
                name="url"
                type="url"
                required
                hint="A public https address, such as a Slack incoming webhook."
              />
            )}
            {webhook === "slack" && (
              <Field
                label="Your Slack app's signing secret"
                name="secret"
                type="password"
                autoComplete="off"
                required
              />
            )}
            {isOutgoing && isOn && <p>The new address gets a new secret, and the old one signs nothing more.</p>}
            {!isOutgoing && (
              <p>{isOn ? "The old secret works for one more day." : "Its messages must be signed with the secret."}</p>
            )}
          </DialogAction>
          {isOn && (
            <DialogAction
              needs="removeWebhook"
              label="Turn off"
              look="small"
              title={`Turn off the ${name} webhook?`}
              isDangerous
              work={(call) => call("removeWebhook", { params: { webhook } }).then(() => `The ${name} webhook is off.`)}
            >
              <p>Its secret is forgotten.</p>
            </DialogAction>
          )}
        </div>
      </div>
    </li>
  );
}
