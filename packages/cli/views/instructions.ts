import type { PlacedRules } from "#core/jobs/decide";
import type { CitedRule } from "#core/jobs/improve";
import { describeCitation } from "#core/memory";
import type { View } from "../screen/terminal.js";
import { indent } from "./layout.js";

export const citedView: View<CitedRule> = ({ rule, text, citations, isOffered }, paint) => [
  `${paint("bold", rule)}: ${text}`,
  ...indent([
    ...citations.map((citation) => `${describeCitation(citation)}: ${paint("dim", citation.text)}`),
    ...nextStep({ rule, citations, isOffered }),
  ]),
];

function nextStep({ rule, citations, isOffered }: Omit<CitedRule, "text">): string[] {
  if (isOffered) return ["It is offered for the agents that don't read that file."];
  if (citations.some(({ says }) => says === "opposite"))
    return [
      `Change that line, or drop the rule with "darwin reject ${rule}". "darwin approve ${rule}" adds it anyway.`,
    ];
  if (citations.every(({ foundBy }) => foundBy === "model"))
    return [`That is the model's reading. "darwin approve ${rule}" adds it anyway.`];
  return citations.some(({ isGeneral }) => isGeneral)
    ? []
    : [`"darwin approve ${rule}" adds it for the whole project.`];
}

export const placedView: View<PlacedRules["placed"]> = (placed) =>
  placed.map(({ path, line, isNew }) => (isNew ? `Added to ${path}:${line}.` : `${path}:${line} already says this.`));
