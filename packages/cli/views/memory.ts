import { STANDING_CHECKLIST } from "#core/formats";
import type { ConsolidateResult } from "#core/jobs/capture";
import type { DecidedRules, MarkedConflict, RulesOutcome } from "#core/jobs/decide";
import type { Conflict, FoundRules, RuleStates, Unmatched, WithoutRule } from "#core/memory";
import type { Rule } from "#core/records";
import { plural } from "#core/text";
import type { Paint, View } from "../screen/terminal.js";
import { placedView } from "./instructions.js";
import { columns, indent, paragraphs, prose } from "./layout.js";

/** Adopting an old log makes hundreds. */
const LISTED = 30;

export const foundRulesView: View<FoundRules> = ({ rules, total }, paint) => [
  ...columns(
    rules.flatMap((rule) => {
      const ties = [...rule.remindsAt.paths, ...rule.remindsAt.commands.map((command) => `$ ${command}`)];
      return [
        [paint("dim", rule.id), rule.status === "latent" ? "tool failure" : statesOf(rule), counted(rule)],
        ...(ties.length > 0 ? [["", "", paint("dim", `Reminds at: ${ties.join(", ")}`)]] : []),
      ];
    }),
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

export function ruleLines({ rules, held, conflicts, unmatched, feedback }: ConsolidateResult, paint: Paint): string[] {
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
    group(paint, `${plural(conflicts.length, "conflict")} to decide`, conflicts, (shown) => conflictLines(shown)),
    unmatchedLines(unmatched, paint),
    group(
      paint,
      `${plural(feedback.proposals.length, "proposal")} from end users' feedback`,
      feedback.proposals,
      (shown) => shown.map((id) => `"darwin why ${id}" shows it, and "darwin approve ${id}" keeps it.`),
    ),
    feedback.problems.map((problem) => paint("yellow", problem)),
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

export function withoutRuleLines(corrections: readonly WithoutRule[], paint: Paint): string[] {
  return group(paint, `${plural(corrections.length, "correction")} with no rule`, corrections, (shown) => [
    ...shown.flatMap(({ id, text, reason }) => [`${id}  ${text}`, ...indent(prose(reason))]),
    '"darwin forget ID" removes one that needs no rule.',
  ]);
}

function unplacedLines(id: string, { unplaced }: RulesOutcome): string[] {
  const {
    removedFrom = [],
    stillSaidBy = [],
    checks = [],
    guards = [],
  } = unplaced.find(({ rule }) => rule === id) ?? {};
  return [
    ...removedFrom.map((path) => `Its line is out of ${path}.`),
    ...stillSaidBy.map((where) => `${where} still says it, and that line is yours to delete.`),
    ...checks.map(
      (check) => `Chats are scored on its check "${check}" until you delete that from ${STANDING_CHECKLIST}.`,
    ),
    ...guards.map((guard) => `Its guard is still on. "darwin guard off ${guard}" turns that off.`),
  ];
}

function leftLines(id: string, { left }: DecidedRules): string[] {
  return left
    .filter(({ rule }) => rule === id)
    .map(({ path, isRemoved }) =>
      isRemoved ? `Its line is out of ${path}.` : `${path} may still say it in other words, which are yours to delete.`,
    );
}

export function scopeLines({ scopes }: Pick<RuleStates, "scopes">): string[] {
  const elsewhere = scopes.length > 1 ? "elsewhere" : "everywhere";
  return scopes.map(({ skill, state, reason }) => `${skill ?? elsewhere}: ${state}. ${reason}`);
}

export const decidedRulesView: View<RulesOutcome> = (outcome, paint) =>
  outcome.rules.length === 0
    ? ["No rule is held."]
    : outcome.rules.flatMap((rule) => {
        const { id, text, state } = rule;
        const placed = outcome.placed.filter((each) => each.rule === id);
        const lines = [
          ...leftLines(id, outcome),
          ...unplacedLines(id, outcome),
          ...outcome.opposed
            .filter((each) => each.rule === id)
            .map(({ place }) => `${place} still says the opposite, and that line is yours to change.`),
        ];
        if (state === "rejected") return [`Rejected rule ${id}: ${text}`, ...indent(lines)];
        const states = placed.length > 0 ? placedView(placed, paint) : scopeLines(rule);
        return [`${id}: ${text}`, ...indent([...states, ...lines])];
      });

export const assignedView: View<DecidedRules> = (assigned) =>
  assigned.rules.length === 0
    ? ["Assigned. It has no fix, so there is no rule."]
    : assigned.rules.flatMap((rule) => [
        `${rule.id} is for ${scopeOf(rule)}: ${rule.text}`,
        ...indent([...scopeLines(rule), ...leftLines(rule.id, assigned)]),
      ]);

export const markedView: View<MarkedConflict> = ({ conflict }) => conflictLines([conflict]);

function conflictLines(conflicts: readonly Conflict[]): string[] {
  const row = (age: string, { id, place, text }: Conflict["older"], applies: string): string[] => [
    age,
    place ?? id,
    id === applies ? `${text} (applies for now)` : text,
  ];
  return [
    ...columns(
      conflicts.flatMap(({ newer, older, applies }) => [row("newer", newer, applies), row("older", older, applies)]),
    ),
    conflicts.every(({ older }) => older.place)
      ? 'Change that line, or decide on the rule with "darwin approve" or "darwin reject".'
      : '"darwin approve" with one id keeps that rule, and with both keeps both.',
  ];
}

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
  return [skills.flatMap(({ name, state }) => (state === "rejected" ? [] : name)), agents].flat().join(", ");
}

function statesOf({ scopes, agent }: FoundRules["rules"][number]): string {
  const places = scopes.flatMap(({ skill, state }) => {
    if (skill === null) return agent === null ? "all agents" : [];
    return state === "active" ? skill : `${skill} (${state})`;
  });
  return [...places, ...(agent === null ? [] : [`${agent} only`])].join(", ");
}

function counted({ text, count }: Pick<Rule, "text" | "count">): string {
  return count > 1 ? `${text} (×${count})` : text;
}
