import { once } from "node:events";
import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { standardSignature, unixTime } from "#core/teams";

export const CONNECTIONS = 50;

/**
 * Each connection sends its next webhook when the last is answered. They are signed beforehand, to leave the servers
 * as much of the machine as may be.
 * @param {string} url
 * @param {string} secret
 * @param {{ error: string }[]} corrections
 * @returns {Promise<{ rate: number, acknowledged: Map<string, string> }>} Each error by the id that it was given.
 */
export async function sendAll(url, secret, corrections) {
  const agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS });
  const messages = corrections.map((correction) => ({ ...signed(secret, correction), error: correction.error }));
  const waiting = messages.values();
  const acknowledged = new Map();
  async function connection() {
    for (const { headers, body, error } of waiting) {
      const [response] = await once(request(url, { method: "POST", agent, headers }).end(body), "response");
      const answer = await json(response);
      if (response.statusCode !== 201) throw new Error(`${url} gave ${response.statusCode}: ${JSON.stringify(answer)}`);
      acknowledged.set(answer.id, error);
    }
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, connection)).finally(() => agent.destroy());
  return { rate: (1000 * corrections.length) / (performance.now() - start), acknowledged };
}

/** @type {(secret: string, correction: object) => { headers: Record<string, string>, body: Buffer }} */
function signed(secret, correction) {
  const [id, timestamp, body] = [crypto.randomUUID(), String(unixTime()), Buffer.from(JSON.stringify(correction))];
  const signature = standardSignature(secret, id, timestamp, body);
  return { body, headers: { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature } };
}
