import type { Mistake, MistakeCounts } from "#core/memory";
import { plural } from "#core/text";
import type { Paint, View } from "../screen/terminal.js";
import { clipped, columns, commandLine, indent, paragraphs, prose } from "./layout.js";
import { commandToRead, yesOrNo } from "./waiting.js";

const OUTCOMES = {
  "came-back": { label: "Came back", style: "red" },
  stopped: { label: "Stopped", style: "green" },
  unknown: { label: "Too early", style: "dim" },
} as const;
const STAGES = { untold: "Not told", told: "Told", checked: "Checked", proved: "Proved", guarded: "Guarded" };
const MARGIN = " ".repeat("Came back  ".length);

const NO_MISTAKES = 'No mistake is on record. "darwin learn" finds some, "darwin correct" adds one.';

export const countsView: View<MistakeCounts> = ({ total, cameBack, stopped, unknown }, paint) => {
  const parts = [
    cameBack > 0 ? paint("red", `${cameBack} came back`) : [],
    stopped > 0 ? paint("green", `${stopped} stopped`) : [],
    unknown > 0 ? `${unknown} too early to tell` : [],
  ].flat();
  return prose(
    total === 0 ? NO_MISTAKES : `${paint("bold", `You corrected ${plural(total, "mistake")}:`)} ${parts.join(", ")}.`,
  );
};

/** What went wrong, where it stands, and what to type next. */
export const mistakeLines: View<Mistake> = (mistake, paint) => {
  const { label, style } = OUTCOMES[mistake.outcome];
  return [
    clipped(`${paint(style, label.padEnd(MARGIN.length))}${paint("bold", mistake.words)}`),
    ...prose(`${STAGES[mistake.stage]}. ${mistake.verdict}`).map((line) => MARGIN + line),
    `${MARGIN}${paint("dim", "Next:")} ${commandFor(mistake)}`,
  ];
};

export const mistakesView: View<{ mistakes: Mistake[]; counts: MistakeCounts }> = ({ mistakes, counts }, paint) =>
  paragraphs(
    countsView(counts, paint),
    ...mistakes.map((mistake) => accountView(mistake, paint)),
    mistakes.length > 0 ? ['"darwin why ID" shows the evidence for one.'] : counts.total > 0 ? ["None matches."] : [],
  );

/** The same account with nothing cut. */
export function accountView(mistake: Mistake, paint: Paint): string[] {
  const { id, words, rule, skills, stage, outcome, verdict, correctedOn, next } = mistake;
  const command = commandFor(mistake);
  const isRuleAlone = rule?.startsWith(words.replace(/…$/, "")) === true;
  const rows = [
    ["Mistake", isRuleAlone ? "" : words],
    ["Rule", rule ?? ""],
    ["For", skills.join(", ")],
    ["Stage", STAGES[stage]],
    ["Verdict", verdict],
    ["Next", next.text],
    ["", command !== `darwin why ${id}` ? command : next.kind === "decide" ? yesOrNo(id) : ""],
  ];
  return [
    ...prose(
      `${paint(OUTCOMES[outcome].style, OUTCOMES[outcome].label)}  ${id}${correctedOn ? `, corrected on ${correctedOn}` : ""}`,
    ),
    ...indent(columns(rows.flatMap(([name = "", text]) => (text ? [[paint("dim", name), text]] : [])))),
  ];
}

function commandFor({ id, skills: [skill], next: { kind, target } }: Mistake): string {
  const scope = (name: string | null | undefined): string[] => (name ? ["--skill", name] : []);
  switch (kind) {
    case "decide":
      return commandToRead(target ?? id);
    case "guard":
      return `darwin guard on ${target ?? id}`;
    case "run":
      return commandLine("run", ...scope(target));
    case "add-check":
      return skill ? commandLine("run", ...scope(skill)) : "darwin learn";
    case "add-fix":
    case "reword":
      return `${commandLine("correct", ...scope(skill))} --error "…" --fix "…"`;
    case "connect":
      return "darwin connect claude-code";
    case "testing":
    case "wait":
    case "none":
      return `darwin why ${id}`;
  }
}
