import type { TrialReport } from "#core/trials";
import type { Paint } from "../screen/terminal.js";
import { indent, prose } from "./layout.js";

/** Nothing for an edit that has had no second look. */
export function secondLookLines(
  { id, skill, secondLook }: Pick<TrialReport, "id" | "skill" | "secondLook">,
  paint: Paint,
): string[] {
  if (!secondLook) return [];
  const outcome = {
    "put-back": `${paint("green", "put back")} ${id}, after a second look`,
    "stays-out": `${id} ${paint("red", "stays reverted")}`,
    waiting: `${id} ${paint("yellow", "is reverted for now")}`,
  }[secondLook.outcome];
  return [`${paint("bold", skill)}: ${outcome}.`, ...indent(prose(secondLook.reason))];
}
