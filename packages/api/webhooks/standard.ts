import { isSameSecret } from "#core/base";
import { CorrectResult, correct, NewCorrection, screenLater } from "#core/jobs/capture";
import { standardSignature } from "#core/teams";
import { route } from "../http/route.js";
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
    correct(team, body, screenLater(hosted), {
      sentBy: caller.name,
      keys: [`${caller.name} ${header("webhook-id")}`],
      rejectsUnknownSkill: false,
    }),
});
