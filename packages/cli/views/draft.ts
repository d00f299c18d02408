import { conditionsOf } from "#core/checks";
import type { DecidedDraft } from "#core/jobs/decide";
import { oneLine, plural } from "#core/text";
import { type DraftedAssertion, type DraftReport, describeDraft } from "#core/trials/drafting";
import type { View } from "../screen/terminal.js";
import { columns, indent, paragraphs } from "./layout.js";

const BASIS = { correction: "Catches", reply: "Catches", guard: "Because" };

function shown(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Everything that an approval would add, in full. */
export const checksView: View<DraftReport> = ({ assertions, cases, tried, notes }, paint) => {
  const assertion = ({
    id,
    check,
    type,
    value,
    fix,
    basis,
    source,
    failure,
    failed,
    ...rest
  }: DraftedAssertion): string[] => [
    `${paint("bold", id)}  ${check}`,
    ...indent(
      columns([
        [
          paint("dim", "Test"),
          type === null ? "A judge model answers it." : `${type}${value === null ? "" : ` ${shown(value)}`}`,
        ],
        ...Object.entries(conditionsOf(rest)).map(([name, each]) => ["", `${name} ${shown(each)}`]),
        ...(fix === null || fix === check ? [] : [[paint("dim", "Rule"), fix]]),
        [paint("dim", BASIS[basis]), `${source}: ${failure}`],
        ...(failed === null ? [] : [[paint("dim", "Now"), `fails ${failed} of ${plural(tried, "case")}`]]),
      ]),
    ),
  ];
  return paragraphs(
    ...assertions.map(assertion),
    columns(
      cases.map(({ prompt, origin, vars }, index) => [
        String(index + 1).padStart(2),
        paint("dim", origin === "real" ? "real" : "written"),
        oneLine(vars ? `${prompt} ${shown(vars)}` : prompt),
      ]),
    ),
    notes.map((note) => paint("yellow", note)),
  );
};

export const draftView: View<DraftReport> = (draft, paint) => [
  `${paint("bold", draft.skill)}: ${describeDraft(draft)} ${paint("dim", `(${draft.id})`)}`,
  ...indent(checksView(draft, paint)),
];

/** The trial that an approval led to is shown after this. */
export const decidedDraftView: View<DecidedDraft> = ({ draft, notTested, tested }) => {
  const { id, skill, status } = draft;
  if (status !== "approved")
    return [
      `Rejected the checks drafted for ${skill}.`,
      `"darwin review ${skill} --again" drafts new ones, and "darwin approve ${id}" takes these after all.`,
    ];
  return [
    `Added ${describeDraft(draft) || "nothing"} to ${skill}.`,
    ...(notTested ? [`It was not tested. ${notTested} "darwin run" tests it later.`] : []),
    ...(tested && !tested.trial ? [`${skill}: ${tested.verdict}. ${tested.reason}`] : []),
  ];
};
