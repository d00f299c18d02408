import { isSameSecret } from "#core/hash";
import { CorrectResult, NewCorrection, receiveCorrection } from "#core/jobs/correct";
import { screenLater } from "#core/jobs/screen";
import { standardSignature } from "#core/webhooks/signatures";
import { route } from "../route.js";
import { isFresh } from "./freshness.js";

export const standardWebhook = route({
  method: "POST",
  path: "/webhooks/standard",
  summary: "Record a correction that is signed per Standard Webhooks",
  access: {
    webhook: "standard",
    headers: ["webhook-id", "webhook-timestamp", "webhook-signature"],
    isSignedBy(secret, header, body) {
      const [id, timestamp = ""] = [header("webhook-id"), header("webhook-timestamp")];
      if (!id || !isFresh(timestamp)) return false;
      const expected = standardSignature(secret, id, timestamp, body);
      return (header("webhook-signature") ?? "").split(" ").some((signature) => isSameSecret(signature, expected));
    },
  },
  body: NewCorrection.loose(),
  answer: CorrectResult.omit({ reverts: true }),
  statuses: [201, 200],
  statusOf: ({ duplicate }) => (duplicate ? 200 : 201),
  handle: ({ hosted, team, caller, body, header }) =>
    receiveCorrection(
      team,
      body,
      {
        sentBy: caller.name,
        keys: [`${caller.name} ${header("webhook-id")}`],
        hearsErrors: false,
      },
      screenLater(hosted),
    ),
});
