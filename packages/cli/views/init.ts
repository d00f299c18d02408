import { SETTINGS_PATH } from "#core/formats";
import { plural } from "#core/text";
import type { Instructions } from "../init/instructions.js";
import type { Log } from "../init/logs.js";
import type { Survey } from "../init/survey.js";
import type { View } from "../screen/terminal.js";
import { columns, indent, paragraphs } from "./layout.js";

export interface Adopted extends Survey {
  workspace: string;
  created: string[];
  instructions: Instructions[];
}

export const initView: View<Adopted> = (result, paint) =>
  paragraphs(foundView(result, paint), offerView(result, paint), nextView(result, paint));

export const foundView: View<Adopted> = (result, paint) => {
  const { workspace, created, skills, logs, logsNotRead, suggestedSettings, identity, instructions, problems } = result;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [paint("bold", title), ...indent(lines)] : [];
  const counted = (count: number | null, noun: string): string =>
    count === null ? paint("red", `${noun}s unreadable`) : plural(count, noun);
  return paragraphs(
    [`${workspace} is ready.${created.length > 0 ? ` New: ${created.join(", ")}.` : ""}`],
    section(
      "Skills",
      columns(
        skills.map(({ name, assertions, cases }) => [name, counted(assertions, "check"), counted(cases, "case")]),
      ),
    ),
    section("Logs", columns(logs.map(logRow))),
    section("Logs in places that Darwin doesn't read", [
      ...columns(logsNotRead.map(logRow)),
      ...(suggestedSettings.length > 0 ? [`To have them read, put this in ${SETTINGS_PATH}:`] : []),
      ...indent(suggestedSettings),
    ]),
    section("Identity, which Darwin never edits", identity),
    section(
      "Instructions",
      columns(
        instructions
          .filter((file) => !(file.protocol === "offered" && file.isNew))
          .map((file) => [file.path, standingOf(file)]),
      ),
    ),
    section("To mend", problems),
  );
};

/** Files that are offered the same lines share one copy of them. */
export const offerView: View<Adopted> = ({ instructions, logs, logsNotRead }, paint) => {
  const offers = new Map<string, string[]>();
  for (const file of instructions) {
    if (file.protocol !== "offered") continue;
    const text = file.lines.join("\n");
    offers.set(text, [...(offers.get(text) ?? []), file.isNew ? `a new ${file.path}` : file.path]);
  }
  const [own] = logs.some(isErrorLog) ? [] : logsNotRead.filter(isErrorLog);
  return paragraphs(
    ...[...offers].map(([text, paths]) => [paint("bold", `Suggested for ${paths.join(" and ")}`), ...indent([text])]),
    own && offers.size > 0 ? [`For the rules to name ${own.path}, put it in ${SETTINGS_PATH} first.`] : [],
  );
};

export const nextView: View<Adopted> = ({ instructions, agents, skills, logs }, paint) => {
  const steps = [
    ...(instructions.some(({ protocol }) => protocol === "offered")
      ? [["darwin init --protocol", "adds the suggested rules, and changes nothing above them"]]
      : []),
    ...agents.map(({ name, sign, command }) => [command, `hooks up ${name} (found ${sign})`]),
    ...(logs.length > 0 && skills.length === 0 ? [["darwin consolidate", "turns the corrections into rules"]] : []),
    ...(skills.length > 0 ? [["darwin run", "runs the whole loop once"]] : []),
  ];
  return paragraphs(
    steps.length > 0 ? [paint("bold", "Next"), ...indent(columns(steps))] : [],
    skills.length > 0
      ? []
      : ['Put skills in skills/<name>/SKILL.md, or try "darwin init --example" in an empty folder.'],
  );
};

function isErrorLog({ kind }: Log): boolean {
  return kind === "errors";
}

function logRow(log: Log): string[] {
  const counts =
    log.kind === "errors"
      ? [plural(log.corrections, "correction"), plural(log.toolFailures, "tool failure")]
      : [plural(log.rules, "rule")];
  return [
    log.path,
    [...counts, ...(log.warnings.length > 0 ? [plural(log.warnings.length, "warning")] : [])].join(", "),
  ];
}

function standingOf(file: Instructions): string {
  switch (file.protocol) {
    case "present":
      return "already tells agents to log corrections and to read them";
    case "offered":
      return "lacks the rules below";
    case "added":
      return "now has the rules for logging corrections and reading them";
    case "inherited":
      return `is read with ${file.through}, and needs no rules of its own`;
    case "left alone":
      return `is left alone: ${file.reason}`;
  }
}
