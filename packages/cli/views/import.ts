import type { Problem } from "#core/base";
import { oneLine, plural } from "#core/text";
import type { Added } from "#core/workspace";
import type { View } from "../screen/terminal.js";
import { indent, paragraphs } from "./layout.js";

export interface Imported {
  skill: string;
  added: Added;
  written: string[];
  leftOut: Problem[];
}

export const importView: View<Imported> = ({ skill, added, written, leftOut }, paint) => {
  const reasons = leftOut.map(({ line, message }) => oneLine(line === null ? message : `line ${line}: ${message}`));
  return paragraphs(
    written.length === 0
      ? [`There is nothing new for ${skill}.`]
      : [
          `Added to ${skill}: ${plural(added.checklistAssertions, "check")} in its checklist, ${plural(added.cases, "case")}, and ${plural(added.caseAssertions, "check")} on single cases.`,
          ...written.map((path) => `Wrote ${path}`),
        ],
    reasons.length > 0 ? [paint("yellow", "Not carried over:"), ...indent(reasons)] : [],
  );
};
