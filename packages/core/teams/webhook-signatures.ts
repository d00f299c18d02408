import { createHmac } from "node:crypto";

// Each is over the body's raw bytes, and is the text that its sender puts in the header.

export function standardSignature(secret: string, id: string, timestamp: string, body: Uint8Array): string {
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64")}`;
}

export function githubSignature(secret: string, body: Uint8Array): string {
  return `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
}

export function slackSignature(secret: string, timestamp: string, body: Uint8Array): string {
  return `v0=${createHmac("sha256", secret).update(`v0:${timestamp}:`).update(body).digest("hex")}`;
}

/** Signatures go by the real time, which is the other side's, even where DARWIN_NOW has set the team's clock. */
export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}

/** Slack reads these three as markup, which could mention a whole channel or disguise a link. */
export function escapeSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
