import type { Proof } from "#core/records";
import type { Paint } from "../screen/terminal.js";

const OUTCOMES = { pass: "right", fail: "wrong", undecided: "undecided" };

/** The model's next action at some of the moments that were replayed. */
export function replayedLines({ examples }: Proof, paint: Paint): string[] {
  const shown = ({ text, outcome }: Proof["examples"][number]["before"]): string =>
    `${text} ${paint("dim", `(${OUTCOMES[outcome]})`)}`;
  return [...new Set(examples.map(({ before, after }) => `${shown(before)} → ${shown(after)}`))];
}

/** As rows of a label and a text. */
export function proofRows(proof: Proof | null, paint: Paint): string[][] {
  const lines = proof ? [proof.reason, ...replayedLines(proof, paint)] : [];
  return lines.map((line, index) => [index === 0 ? paint("dim", "Test") : "", line]);
}
