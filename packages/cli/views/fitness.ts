import { describeFall, rounded, shown } from "#core/fitness";
import type { Routed } from "#core/jobs/capture";
import type { VerifyResult } from "#core/jobs/improve";
import type { Fitness } from "#core/jobs/report";
import { plural } from "#core/text";
import { type ActionReport, type ActionStatus, describeRubric, type Flag } from "#core/verification";
import type { Paint, View } from "../screen/terminal.js";
import { columns, indent, paragraphs } from "./layout.js";

const NOTHING_MEASURED = "Nothing is measured yet.";
const STYLES: Readonly<Record<ActionStatus | "passed" | "failed", Parameters<Paint>[0]>> = {
  "awaiting-approval": "yellow",
  pending: "dim",
  verified: "green",
  "not-verified": "red",
  regressed: "red",
  "rolled-back": "red",
  recorded: "dim",
  ended: "dim",
  passed: "green",
  failed: "red",
};

export const fitnessView: View<Fitness> = (fitness, paint) => {
  const { efs, grade, arrow, trend, regression, change, heldBack, dimensions, agents, phase, flags, history } = fitness;
  const rows = dimensions.flatMap(({ name, value, parts }) => [
    [paint("bold", name), shown(value), ""],
    ...parts.map((part) => [
      `  ${part.name}`,
      shown(part.value),
      [part.basis && `${part.basis}.`, paint("dim", part.advice)].join(" ").trim(),
    ]),
  ]);
  const headline = `EFS ${efs} ${grade} ${arrow}${trend ? `, ${trend}` : ""} (${history[0]?.day})`;
  return paragraphs(
    [
      efs === null ? NOTHING_MEASURED : paint("bold", headline),
      ...(regression && change && flags.length === 0 ? [paint("red", `Regression: ${describeFall(change)}.`)] : []),
      ...(heldBack > 0
        ? [
            `${rounded(heldBack)} more rests on sandbox or rubric scores, and is held back until a week of real use bears it out.`,
          ]
        : []),
      ...(phase?.top
        ? [
            `Phase: ${phase.verdict}${phase.verdict === phase.top ? "" : `, nearest ${phase.top}`} (${phase.confidence})`,
          ]
        : []),
    ],
    flagLines(flags, paint),
    columns(rows),
    agents.length > 0
      ? columns([
          ["Agent", "Relevance", "Standing", "Last used"].map((title) => paint("bold", title)),
          ...agents.map(({ agent, score, standing, lastUsed }) => [
            agent,
            shown(score),
            standing,
            lastUsed?.slice(0, 10) ?? "never",
          ]),
        ])
      : [],
  );
};

export const verifyView: View<VerifyResult> = ({ previousEfs, efs, arrow, actions, criteria, rubrics, flags }, paint) =>
  paragraphs(
    [
      efs === null
        ? `${NOTHING_MEASURED} "darwin fitness" says what would be.`
        : paint("bold", `EFS ${previousEfs === null ? efs : `${previousEfs} → ${efs} (${arrow})`}`),
    ],
    flagLines(flags, paint),
    actions.flatMap((action) => actionView(action, paint)),
    rubrics.map((each) => `Rubric ${each.rubric}, ${each.agent}: ${describeRubric(each)}`),
    columns(criteria.map(({ name, status, evidence }) => [name, paint(STYLES[status], status), evidence])),
    [
      `${actions.filter(({ status }) => status === "verified").length} of ${plural(actions.filter(({ status }) => status !== "recorded").length, "action")} verified.`,
    ],
  );

export const actionView: View<ActionReport> = ({ id, title, date, status, evidence }, paint) => {
  const choices: Partial<Record<ActionStatus, string>> = {
    "awaiting-approval": `"darwin approve ${id}" or "darwin reject ${id}"`,
    "not-verified": `"darwin rollback ${id}" undoes it`,
    regressed: `"darwin rollback ${id}", or "darwin approve ${id}" to keep it`,
  };
  return [
    `${paint("bold", title)}: ${paint(STYLES[status], status)} (${id}, ${date})`,
    ...indent([evidence, choices[status] ?? []].flat()),
  ];
};

export const routedView: View<Routed> = ({ id, ranked }, paint) =>
  ranked.length === 0
    ? [`No agent fits that task (${id}).`]
    : [
        ...columns(
          ranked.map(({ agent, affinity, setBy, aliasOf }) => [
            agent,
            affinity,
            paint(
              "dim",
              [setBy === "declaration" ? [] : `set by ${setBy}`, aliasOf ? `in place of ${aliasOf}` : []]
                .flat()
                .join(", "),
            ),
          ]),
        ),
        `Report what was done with "darwin activity --routing ${id}".`,
      ];

function flagLines(flags: readonly Flag[], paint: Paint): string[] {
  return flags.map(
    ({ day, flag, detail }) => `${paint(flag === "REGRESSION_DETECTED" ? "red" : "yellow", flag)} ${day}: ${detail}`,
  );
}
