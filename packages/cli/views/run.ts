import { basename } from "node:path";
import type { RunResult, SweepResult } from "#core/jobs/improve";
import { describeCitation } from "#core/memory";
import { oneLine, plural, shorten } from "#core/text";
import type { TrialReport } from "#core/trials";
import { onOneScreen } from "../screen/one-screen.js";
import type { Paint, View } from "../screen/terminal.js";
import { clipped, columns, indent, prose } from "./layout.js";
import { secondLookLines } from "./second-look.js";
import { paintVerdict, revertView } from "./trial.js";

type SkillResult = SweepResult["skills"][number];

const NAMES_SHOWN = 3;
const CHANGES_SHOWN = 3;
/** With more results than this, each gets one line. */
const EXPLAINED = 2;
const RULES_SHOWN = 3;
const LEADING = ["promoted", "awaiting-approval"];

/** One screen, with what changed first. */
export const runView: View<RunResult> = (result, paint) => {
  const { offer, reverts, secondLooks, modelCalls, report } = result;
  const isListed = result.skills.some(({ trial }) => trial?.id === offer?.id);
  const skills = [...result.skills, ...(offer && !isListed ? [{ ...offer, trial: offer }] : [])];
  const unchanged = skills.length > 1 ? skills.filter(({ verdict }) => verdict === "unchanged") : [];
  const failed = skills.filter(({ verdict }) => verdict === "failed");
  const rank = ({ verdict }: SkillResult): number => [...LEADING, verdict].indexOf(verdict);
  const tried = skills
    .filter((each) => !unchanged.includes(each) && !failed.includes(each))
    .toSorted((a, b) => rank(a) - rank(b));
  const shown = tried.find(
    ({ trial }) => trial?.edit && (trial.sandbox || trial.promotedAt || tried.length === 1),
  )?.trial;
  const others = byReason(tried.filter(({ trial }) => !shown || trial !== shown));
  const quiet = unchanged.length > 0 ? `${plural(unchanged.length, "skill is", "skills are")} unchanged. ` : "";
  return onOneScreen(
    prose(paint("bold", headline(result))),
    {
      items: [
        ...reverts.map((each) => prose(...revertView(each, paint))),
        ...byReason(failed).map((group) => groupLines(group, paint)),
        ...secondLooks.map((each) => secondLookLines(each, paint)),
      ],
      more: (count) => `And ${count} more: "darwin run --all" shows every failure.`,
    },
    {
      items: [
        ...(shown ? [editLines(shown, paint)] : []),
        ...others.map((group) =>
          others.length <= EXPLAINED
            ? groupLines(group, paint)
            : [clipped(`${titleOf(group, paint)}. ${group.reason}`)],
        ),
      ],
      more: (count) => `And ${plural(count, "more result")}: "darwin history" lists them.`,
    },
    { items: notesOn(result, paint), more: (count) => `And ${plural(count, "more note")}.` },
    prose(
      `${quiet}${plural(modelCalls, "model call")}. Report: ${report}`,
      tried.some(({ trial }) => trial)
        ? '"darwin diff SKILL" shows an edit in full, and "darwin status" what waits.'
        : '"darwin status" says which mistakes have stopped.',
    ),
  );
};

function headline({ skills, reverts, secondLooks, consolidated, scored }: RunResult): string {
  const count = (wanted: string): number => skills.filter(({ verdict }) => verdict === wanted).length;
  const counts: [number, noun: string, string][] = [
    [count("failed"), "skill", "failed"],
    [count("promoted"), "edit", "promoted"],
    [reverts.filter(({ revert }) => revert?.at).length, "edit", "reverted"],
    [secondLooks.filter(({ secondLook }) => secondLook?.outcome === "put-back").length, "edit", "put back"],
    [consolidated?.rules.filter(({ isNew }) => isNew).length ?? 0, "rule", "learned"],
    [scored.length, "output", "scored"],
  ];
  const parts = counts.flatMap(([times, noun, verb]) => (times > 0 ? `${plural(times, noun)} ${verb}` : []));
  return parts.length > 0 ? `${parts.join(", ")}.` : "No skill changed, and no rule is new.";
}

function editLines(
  { id, skill, verdict, reason, corrections, edit, draft, waiting, canary }: TrialReport,
  paint: Paint,
) {
  const said = corrections.findLast(({ source }) => source === "person") ?? corrections.at(-1);
  const changes = (edit?.diff ?? "").split("\n").filter((line, index) => index > 1 && /^[+-]\s*[^\s#]/.test(line));
  const next = draft?.status === "waiting" ? `darwin review ${skill}` : waiting ? `darwin diff ${id}` : undefined;
  const more = changes.length > CHANGES_SHOWN ? [`… and ${changes.length - CHANGES_SHOWN} more lines`] : [];
  return [
    `${paint("bold", skill)}: ${paintVerdict(canary?.outcome === "running" ? "in a canary" : verdict, paint)} ${paint("dim", `(${id})`)}`,
    ...indent([
      ...columns([
        ...(said?.error ? [[paint("dim", "Correction"), shorten(oneLine(said.error), 130)]] : []),
        [paint("dim", "Result"), shorten(reason, 300)],
        ...(next ? [[paint("dim", "Next"), next]] : []),
      ]),
      ...changes.slice(0, CHANGES_SHOWN).map((line) => clipped(paint(line.startsWith("+") ? "green" : "red", line))),
      ...more,
    ]),
  ];
}

function notesOn({ skills, consolidated, cited, scored }: RunResult, paint: Paint): string[][] {
  if (consolidated === null) return [];
  const { rules, held, conflicts, unmatched, feedback } = consolidated;
  const learned = rules.filter(({ isNew }) => isNew);
  const failing = scored.filter(({ assertions }) => assertions.some(({ result }) => result === "fail"));
  const misnamed = new Set(unmatched.flatMap(({ tag }) => tag ?? []));
  const counted = (count: number, noun: string, rest: string): string[] =>
    count > 0 ? [`${plural(count, noun)} ${rest}`] : [];
  const drafted = skills.filter(({ trial }) => trial?.draft?.status === "waiting");
  const lines = [
    ...(drafted.length > 0 ? [`"darwin review" shows the checks drafted for ${plural(drafted.length, "skill")}.`] : []),
    ...held.slice(0, 1).map(({ text }) => `Held back ${plural(held.length, "rule")} for your approval: ${text}`),
    ...counted(conflicts.length, "conflict", "between rules, for you to decide."),
    ...counted(feedback.proposals.length, "proposal", "from end users' feedback, for you to decide."),
    ...counted(failing.length, "output", `failed a check: ${failing.map(({ file }) => basename(file)).join(", ")}`),
    ...[...misnamed].map((tag) => `A correction names "${tag}", which is no skill here.`),
    ...cited.flatMap(({ rule, citations }) =>
      citations.filter(({ says }) => says === "opposite").map((each) => `${rule}: ${describeCitation(each)}.`),
    ),
    ...learned.slice(0, RULES_SHOWN).map(({ text }) => `${paint("dim", "New rule:")} ${text}`),
    ...counted(learned.length - RULES_SHOWN, "more new rule", 'that "darwin rules" lists.'),
  ];
  return [...feedback.problems.map((each) => prose(paint("yellow", each))), ...lines.map((line) => [clipped(line)])];
}

interface Group {
  names: string[];
  verdict: string;
  reason: string;
}

/** So that one cause is said once. A reason may name its own skill. */
export function byReason(results: readonly SkillResult[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { skill, verdict: given, reason, cost } of results) {
    const verdict = cost ? "planned" : given;
    const general = reason.replaceAll(` ${skill} `, " SKILL ").replaceAll(`/${skill}/`, "/SKILL/");
    const group = groups.get(verdict + general);
    groups.set(verdict + general, {
      names: [...(group?.names ?? []), skill],
      verdict,
      reason: group === undefined || group.reason === reason ? reason : general,
    });
  }
  return [...groups.values()];
}

export function groupLines(group: Group, paint: Paint, most = NAMES_SHOWN): string[] {
  return [...prose(titleOf(group, paint, most)), ...indent(prose(group.reason))];
}

function titleOf({ names, verdict }: Group, paint: Paint, most = NAMES_SHOWN): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return `${paint("bold", names.slice(0, most).join(", "))}${more}: ${paintVerdict(verdict, paint)}`;
}
