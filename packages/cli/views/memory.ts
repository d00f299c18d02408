import type { ConsolidateResult } from "#core/jobs/consolidate";
import type { RulesOutcome } from "#core/jobs/decide-offer";
import type { DecidedRules } from "#core/jobs/decide-rules";
import type { FoundRules } from "#core/jobs/search-rules";
import type { Rule } from "#core/memory/rule";
import type { Unmatched } from "#core/memory/unmatched";
import { plural } from "#core/text/wording";
import { STANDING_CHECKLIST } from "#core/workspace/layout";
import type { View } from "../session.js";
import type { Paint } from "../terminal.js";
import { placedView } from "./instructions.js";
import { columns, indent, paragraphs } from "./layout.js";

/** Adopting an old log makes hundreds. */
const LISTED = 30;

export const foundRulesView: View<FoundRules> = ({ rules, total }, paint) => [
  ...columns(
    rules.map((rule) => [
      paint("dim", rule.id),
      rule.status === "latent" ? "tool failure" : scopeOf(rule),
      counted(rule),
    ]),
  ),
  total > rules.length ? `${rules.length} of ${total} rules. --limit shows more.` : `${plural(total, "rule")}.`,
];

export const consolidateView: View<ConsolidateResult> = (result, paint) =>
  paragraphs(
    ruleLines(result, paint),
    group(paint, "Left out of the boot text", result.withheld, (shown) => [
      ...shown.map(({ path, line, risks }) => `${path}:${line}: it ${risks.join(" and ")}.`),
      'To have one there, log it with "darwin correct" and approve its rule.',
    ]),
    [
      `${plural(result.rules.length, "active rule")}, ${result.rules.filter(({ isNew }) => isNew).length} new.`,
      ...(result.oneOffs > 0
        ? [
            `${plural(result.oneOffs, "tool failure")} will give a rule on recurring. "darwin rules WORDS" finds the fixes.`,
          ]
        : []),
    ],
  );

export function ruleLines({ rules, held, conflicts, unmatched }: ConsolidateResult, paint: Paint): string[] {
  const added = rules.filter(({ isNew }) => isNew);
  return paragraphs(
    group(paint, `Learned ${plural(added.length, "rule")}`, added, (shown) =>
      columns(shown.map((rule) => [paint("dim", scopeOf(rule)), counted(rule)])),
    ),
    group(paint, `Held back ${plural(held.length, "rule")} for your approval`, held, (shown) => [
      ...shown.flatMap((rule) => [
        `${paint("dim", scopeOf(rule))}  ${rule.text}`,
        ...indent([`It ${rule.risks.join(" and ")}.`, `"darwin approve ${rule.id}" or "darwin reject ${rule.id}"`]),
      ]),
      ...(held.length > 1 ? ['"darwin approve --held" releases them all.'] : []),
    ]),
    group(
      paint,
      `${plural(conflicts.length, "conflict")}, where the newer rule applies for now`,
      conflicts,
      (shown) => [
        ...columns(
          shown.flatMap(({ newer, older }) => [
            ["newer", newer.id, newer.text],
            ["older", older.id, older.text],
          ]),
        ),
        '"darwin approve" with one id keeps that rule, and with both keeps both.',
      ],
    ),
    unmatchedLines(unmatched, paint),
  );
}

export function unmatchedLines(unmatched: readonly Unmatched[], paint: Paint): string[] {
  return group(paint, `${plural(unmatched.length, "correction")} that may be about a skill`, unmatched, (shown) => [
    ...shown.flatMap(({ id, text, tag, nearest }) => [
      `${id}  ${text}`,
      `  ${[tag === null ? [] : `There is no skill "${tag}".`, nearest.length > 0 ? `Nearest: ${nearest.join(", ")}.` : []].flat().join(" ")}`,
    ]),
    '"darwin assign ID --skill NAME", or --all for all agents.',
  ]);
}

function rejectedLines(id: string, left: RulesOutcome["unplaced"][number] | undefined): string[] {
  const { removedFrom = [], stillSaidBy = [], checks = [] } = left ?? {};
  return [
    `Rejected rule ${id}.${stillSaidBy.length === 0 ? " No agent is told it." : ""}`,
    ...indent([
      ...removedFrom.map((path) => `Its line is out of ${path}.`),
      ...stillSaidBy.map((where) => `${where} still says it, and that line is yours to delete.`),
      ...checks.map(
        (check) => `Chats are scored on its check "${check}" until you delete that from ${STANDING_CHECKLIST}.`,
      ),
    ]),
  ];
}

export const decidedRulesView: View<RulesOutcome> = ({ rules, placed, unplaced }, paint) =>
  rules.length === 0
    ? ["No rule is held."]
    : rules.flatMap(({ id, text, status, skills }) => {
        if (status === "rejected")
          return rejectedLines(
            id,
            unplaced.find(({ rule }) => rule === id),
          );
        if (status === "overruled")
          return `Approved rule ${id}, but a newer one conflicts with it. See "darwin status".`;
        const lines = placed.filter(({ rule }) => rule === id);
        if (lines.length > 0) return [`${id}: ${text}`, ...indent(placedView(lines, paint))];
        const pending = skills.filter(({ state }) => state === "pending").map(({ name }) => name);
        const next = pending.length > 0 ? [`"darwin sweep" tries it in ${pending.join(" and ")}.`] : [];
        return [`Released rule ${id} to LEARNINGS.md: ${text}`, ...next];
      });

export const assignedView: View<DecidedRules> = ({ rules }) =>
  rules.length === 0
    ? ["Assigned. It has no fix, so there is no rule."]
    : rules.map(
        (rule) =>
          `${rule.id} is for ${scopeOf(rule)}${rule.status === "active" ? "" : `, and is ${rule.status}`}: ${rule.text}`,
      );

function group<Item>(
  paint: Paint,
  title: string,
  items: readonly Item[],
  linesOf: (shown: readonly Item[]) => string[],
): string[] {
  const more = items.length > LISTED ? [`… and ${items.length - LISTED} more, which --json lists.`] : [];
  return items.length > 0 ? [paint("bold", title), ...indent([...linesOf(items.slice(0, LISTED)), ...more])] : [];
}

function scopeOf({ skills, agent, alsoForAll }: Pick<Rule, "skills" | "agent" | "alsoForAll">): string {
  const agents = agent !== null ? `${agent} only` : skills.length === 0 || alsoForAll ? "all agents" : [];
  return [skills.map(({ name }) => name), agents].flat().join(", ");
}

function counted({ text, count }: Pick<Rule, "text" | "count">): string {
  return count > 1 ? `${text} (×${count})` : text;
}
