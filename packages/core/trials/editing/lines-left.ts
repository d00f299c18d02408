import { shorten } from "#core/text";

/** Tells a person of the lines that a revert left in the skill. Empty if there are none. */
export function describeLeft(
  trial: string,
  { kept = [], reworded = [] }: { kept?: readonly string[] | undefined; reworded?: readonly string[] | undefined },
): string {
  const quoted = (lines: readonly string[]): string => lines.map((line) => `"${shorten(line, 200)}"`).join(" ");
  return [
    kept.length > 0 &&
      `Kept, as only a person takes out a protective rule: ${quoted(kept)} Use "darwin revert ${trial}" for that, or "darwin approve ${trial}" to leave it.`,
    reworded.length > 0 &&
      `Left as a person reworded it: ${quoted(reworded)} Take that out by hand if it should go too.`,
  ]
    .filter(Boolean)
    .join(" ");
}
