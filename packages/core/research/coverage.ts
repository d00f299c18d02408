import type { Claim } from "#core/research/checking";
import { overlap } from "#core/text";

/** How many of a sub-question's telling words its claims must take up, with the model's word for it and without. */
const NEEDED = { confirmed: 1 / 3, unconfirmed: 2 / 3 };

export type Review = { gap: string } | "answered" | "unusable";

/** The model may name a gap, but its word alone covers nothing. Null if the sub-question is covered. */
export function gapIn(subQuestion: string, claims: readonly Claim[], review: Review): string | null {
  if (typeof review === "object") return review.gap;
  const found = claims.map(({ text, quote, title }) => `${title} ${text} ${quote}`).join(" ");
  const needed = review === "answered" ? NEEDED.confirmed : NEEDED.unconfirmed;
  return overlap(subQuestion, found) >= needed ? null : "The verified claims speak to only part of it.";
}
