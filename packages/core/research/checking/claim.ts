import { z } from "zod";
import { oneLine, shorten } from "#core/text";

export const Claim = z.object({
  text: z.string(),
  quote: z.string().describe("Whole sentences, exactly as they stand in the text that was fetched."),
  source: z.string().describe("Its URL."),
  title: z.string(),
  date: z.string().describe("The day that it was fetched."),
});
export type Claim = z.infer<typeof Claim>;

export const Unverified = z.object({
  text: z.string(),
  source: z.string().nullable().describe("The page that the model was reading. Null if it was writing the answer."),
  reason: z.string(),
});
export type Unverified = z.infer<typeof Unverified>;

/** A comma or a bracket in the name or the URL would end its field. */
export function citationOf({ title, source, date }: Claim): string {
  const name = shorten(oneLine(title.replace(/[,[\]<>\\`*]/g, " ")), 100) || "untitled";
  const url = source.replace(/[,[\]<>\\`* ]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  return `[Source: ${name}, ${url}, ${date}]`;
}

export function isSameClaim(a: Claim, b: Claim): boolean {
  return a.source === b.source && (a.quote === b.quote || a.text === b.text);
}

export function withoutRepeats(claims: readonly Claim[]): Claim[] {
  return claims.filter((claim, index) => claims.findIndex((other) => isSameClaim(claim, other)) === index);
}
