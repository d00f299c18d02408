import { oneLine, plural } from "#core/text";
import type { Paint, View } from "../screen/terminal.js";
import { indent, paragraphs, prose } from "../views/layout.js";
import type { Place } from "./change-trace.js";
import { type ChangeResult, type CheckedAssertion, failsCheck, type Outcome } from "./check-change.js";
import type { ReportedTest } from "./junit.js";
import { type Annotation, withoutCommands } from "./workflow-commands.js";

const PLACES_SHOWN = 20;

const LOOKS: Record<Outcome, { label: string; colour: Parameters<Paint>[0]; tag: ReportedTest["tag"] }> = {
  broken: { label: "FAIL", colour: "red", tag: "failure" },
  undecided: { label: "ERROR", colour: "red", tag: "error" },
  warned: { label: "warn", colour: "yellow", tag: "system-out" },
  allowed: { label: "allow", colour: "yellow", tag: "system-out" },
  passed: { label: "pass", colour: "green", tag: "system-out" },
  "not-checked": { label: "skip", colour: "dim", tag: "skipped" },
};

const shown = (text: string): string => withoutCommands(oneLine(text));
const isNotable = ({ outcome }: CheckedAssertion): boolean => outcome !== "passed" && outcome !== "not-checked";

export const changeView: View<ChangeResult> = (result, paint) => {
  const [{ assertions }] = result.results;
  const checked = assertions.filter(({ outcome }) => outcome !== "not-checked");
  const unchecked = new Map<string, string[]>();
  for (const { id, outcome, reason = "" } of assertions)
    if (outcome === "not-checked") unchecked.set(reason, [...(unchecked.get(reason) ?? []), id]);
  const ids = assertions.filter(failsCheck).map(({ id }) => id);
  const exception = `If a person meant this, they can add "Darwin-Allow: ${ids.join(", ")}" to a commit's message, or set DARWIN_ALLOW=${ids.join(",")} for a pre-commit hook.`;
  return paragraphs(
    checked.flatMap((each) => [
      `${paint(LOOKS[each.outcome].colour, LOOKS[each.outcome].label.padEnd(5))}  ${shown(each.id)}`,
      ...(isNotable(each) ? indent([...prose(shown(messageOf(each))), ...placeLines(each).map(shown)]) : []),
    ]),
    prose(...[...unchecked].map(([why, own]) => paint("dim", shown(`Not checked, as ${why}: ${own.join(", ")}`)))),
    prose(...result.warnings.map((warning) => paint("yellow", shown(`${result.checklist}: ${warning}`)))),
    prose(
      `${result.passed ? paint("green", "Passed.") : paint("red", "Failed.")} ${shown(summaryOf(result, checked.length))}`,
      ...(ids.length > 0 ? [shown(exception)] : []),
    ),
  );
};

function summaryOf({ results: [{ assertions }], change, shortfall }: ChangeResult, checked: number): string {
  const where = change.folder && ` in ${change.folder}`;
  if (change.files + change.commits === 0) return `Nothing changed${where}.`;
  const commits = change.commits > 0 ? ` and ${plural(change.commits, "commit")}` : "";
  const broken = assertions.filter(({ outcome }) => outcome === "broken").length;
  return [
    `Ran ${checked} of ${plural(assertions.length, "check")} on ${plural(change.files, "file")}${commits}${where}.`,
    broken > 0 && `The change breaks ${plural(broken, "guard")}.`,
    shortfall,
  ]
    .filter(Boolean)
    .join(" ");
}

function messageOf({ reason, outcome, enforce, fromBase, allowedBy }: CheckedAssertion): string {
  return [
    reason ?? "It passed.",
    fromBase && "This is from the checklist that the change is added to.",
    outcome === "broken" && enforce === "ask" && "It needs a person's yes.",
    allowedBy && `Allowed by ${allowedBy}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function nameOf({ file, line, commit }: Place): string {
  if (file !== null) return line === null ? file : `${file}:${line}`;
  return commit === null ? "the commit's message" : `the message of commit ${commit.slice(0, 8)}`;
}

function placeLines({ places }: CheckedAssertion): string[] {
  const more = places.length - PLACES_SHOWN;
  return [
    ...places.slice(0, PLACES_SHOWN).map((place) => `at ${nameOf(place)}`),
    ...(more > 0 ? [`and ${more} more`] : []),
  ];
}

/** GitHub shows only a step's first few, so every assertion's first place comes before any second one. */
export function changeAnnotations({ results, checklist, warnings, shortfall }: ChangeResult): Annotation[] {
  const ranked = results[0].assertions.filter(isNotable).flatMap((each) => {
    const about = { level: failsCheck(each) ? "error" : "warning", title: `Darwin: ${each.id}` } as const;
    if (each.places.length === 0) return [{ ...about, rank: 0, message: messageOf(each) }];
    return each.places.slice(0, PLACES_SHOWN).map((place, rank) => {
      const message = place.file === null ? `${messageOf(each)} See ${nameOf(place)}.` : messageOf(each);
      return { ...about, rank, message, file: place.file, line: place.line };
    });
  });
  return [
    ...warnings.map(
      (message): Annotation => ({ level: "warning", title: "Darwin: checklist", file: checklist, message }),
    ),
    ...(shortfall === null ? [] : [{ level: "error", title: "Darwin: score", message: shortfall } as const]),
    ...ranked.sort((a, b) => a.rank - b.rank),
  ];
}

/** A test for each assertion, and one for the change as a whole, so that the report is red exactly when the check is. */
export function changeTests({ results, checklist, warnings, shortfall }: ChangeResult): ReportedTest[] {
  const [{ skill: suite, file: name, score, assertions }] = results;
  const whole = { tag: shortfall ? "failure" : "system-out", outcome: shortfall ? "under-minimum" : "passed" } as const;
  return [
    ...assertions.map((each) => ({
      suite,
      name: each.id,
      file: each.places[0]?.file ?? checklist,
      tag: LOOKS[each.outcome].tag,
      outcome: each.outcome,
      message: messageOf(each),
      details: placeLines(each),
    })),
    { suite, name, file: checklist, ...whole, message: shortfall ?? `It scored ${score}%.`, details: warnings },
  ];
}
