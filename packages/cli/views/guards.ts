import type { ChangedGuard, Waiting } from "#core/jobs/decide";
import type { Status } from "#core/jobs/report";
import type { GuardReport } from "#core/memory";
import { plural } from "#core/text";
import type { Paint, View } from "../screen/terminal.js";
import { columns, indent, paragraphs, prose } from "./layout.js";

const IN_STATUS = 8;

export const guardsView: View<Pick<Status, "guards" | "unguarded">> = ({ guards, unguarded }, paint) => {
  const rows = (listed: readonly GuardReport[]): string[] =>
    columns(
      listed.map((guard) => [
        guard.skill === null ? guard.check.id : `${guard.check.id} (${guard.skill})`,
        guard.enforce ?? paint("dim", "off"),
        guard.summary,
      ]),
    );
  return paragraphs(
    guards.length > 0 ? rows(guards) : ["No guard is on."],
    unguarded.length > 0 ? [paint("bold", "Checks of rules that could be guards"), ...indent(rows(unguarded))] : [],
    [
      '"darwin guard on ID" enforces a check, and "darwin guard off ID" stops that.',
      '"darwin guard add COMMAND" forbids a command.',
    ],
  );
};

/** The ones that say most come first. */
export function guardLines(guards: readonly GuardReport[], paint: Paint): string[] {
  if (guards.length === 0) return [];
  const shown = guards
    .toSorted((a, b) => b.gotThrough - a.gotThrough || b.stopped - a.stopped || b.before.broken - a.before.broken)
    .slice(0, IN_STATUS);
  const more = guards.length - shown.length;
  return [
    paint("bold", "Guards"),
    ...indent(prose(...shown.map(({ summary, gotThrough }) => (gotThrough > 0 ? paint("red", summary) : summary)))),
    ...indent(more > 0 ? [`${plural(more, "more guard")}: "darwin guard" lists them all.`] : []),
  ];
}

export const offerQuestionView: View<Waiting> = ({ reason }, paint) => [
  paint("bold", "Make it a guard?"),
  ...indent(prose(reason)),
];

export const offerView: View<Waiting> = (offer, paint) => [
  ...offerQuestionView(offer, paint),
  ...indent(prose(`"darwin approve ${offer.id}" turns it on, and "darwin reject ${offer.id}" turns it down.`)),
];

export const changedGuardView: View<ChangedGuard> = ({ guard, outcome }, paint) => {
  const { check, checklist, skill, demand, enforce } = guard;
  if (enforce === null)
    return [
      `${check.id} is ${outcome === "off" ? "no longer a guard" : "no guard"}. Its check stays in ${checklist}, and is offered again only if its rule comes back.`,
    ];
  const state = outcome === "unchanged" ? "stays on" : paint("green", outcome === "on" ? "is on" : "is narrowed");
  return [
    ...prose(`The guard ${check.id} ${state}, in ${checklist}: the agent ${demand}.`),
    ...indent([
      `It holds for connected agents${skill === null ? "" : ` while ${skill} is in use`}${enforce === "ask" ? ", and asks you about a call that breaks it" : ""}.`,
    ]),
  ];
};
