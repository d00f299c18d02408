import { detailsIn, HIDDEN, MASK, redact } from "#core/text";
import { isCut } from "#core/traces";

const MASKS = new RegExp(MASK, "g");
const SAMPLES: Readonly<Record<string, string>> = {
  EMAIL: "someone@example.org",
  PHONE: "+1 202-555-0143",
  CARD: "4111 1111 1111 1111",
  IBAN: "GB82WEST12345698765432",
};

/** What follows the prefix of a key, in two usual lengths. */
const KEY_ENDS = ["", "A1B2C3D4E5F6G7H8", "A1B2C3D4E5F6G7H8".repeat(3)];

/** Possible originals of a masked reply: with sample details, or with those that the check names. */
export function unmaskings(reply: string, value: unknown): string[] {
  const named = reply.includes(HIDDEN) ? [value].flat().filter((each) => typeof each === "string") : [];
  const withSecrets = named.flatMap((text) => KEY_ENDS.map((end) => reply.replaceAll(HIDDEN, () => text + end)));
  return [...withSecrets.filter((text) => redact(text) !== text), ...withDetails(reply, value)];
}

/** Whether a pattern that finds nothing in a stored text could have matched what was taken out of it. */
export function mayHide(text: string, source: string): boolean {
  if (text.includes(HIDDEN) || isCut(text)) return true;
  // Masks are common, so one counts only against a pattern that asks for an address or a number.
  const masks = text.match(MASKS) ?? [];
  return masks.some((mask) => (mask.startsWith("[EMAIL") ? /@/ : /\d{3}|\\d\{|\[0-9\]\{/).test(source));
}

let isVerbatim = false;

/** Runs checks on text that was never stored, in which a `[REDACTED]` is the writer's own and hides nothing. */
export function onVerbatimText<T>(work: () => T): T {
  isVerbatim = true;
  try {
    return work();
  } finally {
    isVerbatim = false;
  }
}

/** Undefined if the answer depends on what was taken out of a stored text. */
export function foundIn(text: string, pattern: RegExp): boolean | undefined {
  if (pattern.test(text)) return true;
  if (isVerbatim) return false;
  const mayMatch =
    mayHide(text, pattern.source) || withDetails(text, pattern.source).some((each) => pattern.test(each));
  return mayMatch ? undefined : false;
}

function withDetails(reply: string, value: unknown): string[] {
  if (!MASK.test(reply)) return [];
  const wanted = [value]
    .flat()
    .join("\n")
    .replace(/\\(?=\W)/g, "");
  const atDomains = (wanted.match(/@[\w.-]*\w/g) ?? []).map((domain) => `someone${domain}`);
  return [
    reply.replace(MASKS, (mask) => SAMPLES[mask.replace(/[^A-Z]/g, "")] ?? mask),
    ...[...detailsIn(wanted), ...atDomains].map((detail) => reply.replace(MASKS, () => detail)),
  ];
}
