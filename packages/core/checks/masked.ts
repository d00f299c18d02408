import { detailsIn, MASK } from "../text/personal.js";

const MASKS = new RegExp(MASK, "g");
const SAMPLES: Readonly<Record<string, string>> = {
  EMAIL: "someone@example.org",
  PHONE: "+1 202-555-0143",
  CARD: "4111 1111 1111 1111",
  IBAN: "GB82WEST12345698765432",
};

/** What a stored reply may have said where personal data is masked: any such detail, or one that the check names. */
export function unmaskings(reply: string, value: unknown): string[] {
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
