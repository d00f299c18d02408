import { NO_MODEL } from "#core/base";
import { ECOSYSTEM_PATH } from "#core/formats";
import type { Decided } from "#core/jobs/decide";
import { oneLine, shorten } from "#core/text";
import type { TrialReport } from "#core/trials";
import { describeLeft } from "#core/trials/editing";
import type { Paint, View } from "../screen/terminal.js";
import { checksView, decidedDraftView } from "./draft.js";
import { actionView } from "./fitness.js";
import { changedGuardView } from "./guards.js";
import { columns, indent, paragraphs } from "./layout.js";
import { decidedProposalView } from "./learn.js";
import { decidedRulesView } from "./memory.js";

import { replayedLines } from "./proof.js";

const SHOWN_CORRECTIONS = 3;

export function paintVerdict(verdict: string, paint: Paint): string {
  if (verdict === "not-sandboxed") return paint("yellow", "not tested");
  if (verdict === "promoted") return paint("green", verdict);
  if (verdict === "unchanged") return paint("dim", verdict);
  return paint(verdict === "failed" || verdict === "rejected" || verdict === "reverted" ? "red" : "yellow", verdict);
}

export const trialView: View<TrialReport> = (trial, paint) => {
  const { id, skill, corrections, requests, rules, edit, sandbox, draft, revert } = trial;
  const label = (name: string, text: string): string[] => [paint("dim", name), text];
  const tally = ({ passed, total }: { passed: number; total: number }): string => `${passed}/${total}`;
  const isOffer = trial.kind === "instructions";
  const isInCanary = trial.canary?.outcome === "running";
  const facts = [
    ...corrections
      .slice(-SHOWN_CORRECTIONS)
      .map(({ source, error }) =>
        label(source === "scoring" ? "Failure" : "Correction", shorten(oneLine(error ?? ""), 200)),
      ),
    ...requests.slice(-SHOWN_CORRECTIONS).map((text) => label("Request", shorten(oneLine(text), 200))),
    ...rules.map(({ id: rule, text }) =>
      label(edit?.origin === "editor" ? "Asked for" : "Rule", isOffer ? `${text} ${paint("dim", `(${rule})`)}` : text),
    ),
    ...(edit && edit.origin !== "rules" ? [label("Diagnosis", edit.diagnosis)] : []),
    ...(edit?.steps ?? []).map(({ failing, before, after }, index) =>
      label(
        index === 0 ? "Search" : "",
        `${before}% → ${after}% on the training cases, from ${failing.map((each) => `${each.id} ${tally(each)}`).join(", ")}`,
      ),
    ),
    ...(edit?.risks ?? []).map((risk) => label("Risk", `It ${risk}.`)),
    ...columns(
      (sandbox?.assertions ?? []).map(({ id: name, before, after }) => [name, tally(before), "→", tally(after)]),
    ).map((line, index) => label(index === 0 ? "Sandbox" : "", line)),
    ...trial.proofs
      .flatMap((proof) => replayedLines(proof, paint))
      .map((line, index) => label(index === 0 ? "Replay" : "", line)),
    ...trial.judged.map(({ id: name, counts, reason, before, after }) =>
      counts
        ? label("Judged", `${name}: ${reason}.`)
        : label("Advisory", `${name}${before.total > 0 ? ` ${tally(before)} → ${tally(after)}` : ""}: ${reason}.`),
    ),
    ...(edit?.wrote.length ? [label("Wrote", `${edit.wrote.join(", ")}, in throwaway copies of the project`)] : []),
    ...paragraphsOf(trial).map((text, index) => label(index === 0 ? "Result" : "", text)),
    ...(revert
      ? [label("Revert", revert.failure ?? [revert.reason, describeLeft(revert)].filter(Boolean).join(". "))]
      : []),
    ...(trial.secondLook
      ? [label(trial.secondLook.outcome === "put-back" ? "Put back" : "Second look", trial.secondLook.reason)]
      : []),
    ...(isInCanary ? [label("Next", `Nothing. "darwin reject ${id}" would pull it now.`)] : []),
    ...(trial.verdict === "failed" ? [label("Next", 'Mend that, and "darwin run" carries on')] : []),
    ...(draft?.status === "waiting" ? [label("Next", `"darwin review ${skill}" shows the drafted checks`)] : []),
    ...(trial.waiting && (draft?.status !== "waiting" || trial.verdict === "awaiting-approval")
      ? [
          trial.verdict === "failed"
            ? label("Or", `"darwin reject ${id}", if the edit is the cause`)
            : label("Next", `"darwin approve ${id}" or "darwin reject ${id}"`),
        ]
      : []),
    ...(trial.waiting && isOffer && rules.length > 1
      ? [
          label(
            "Or",
            `"darwin approve ${rules[0]?.id}" for one rule, or "darwin review ${skill}" to be asked about each`,
          ),
        ]
      : []),
  ];
  const heading = `${paint("bold", skill)}: ${paintVerdict(revert?.at ? "reverted" : isInCanary ? "in a canary" : trial.verdict, paint)} ${paint("dim", trial.model === NO_MODEL ? `(${id})` : `(${id}, ${trial.model})`)}`;
  const attached = draft?.status === "attached" ? checksView(draft, paint) : [];
  return [heading, ...indent(paragraphs(columns(facts), edit ? diffLines(edit.diff, paint) : [], attached))];
};

/** The reason, with each rule's proof on a line of its own. */
function paragraphsOf({ reason, proofs }: TrialReport): string[] {
  const starts = proofs.map(({ text }) => reason.indexOf(`"${text}" `)).filter((start) => start > 0);
  return [0, ...starts.sort((a, b) => a - b)].map((start, index, all) => reason.slice(start, all[index + 1]).trim());
}

export const revertView: View<TrialReport> = ({ id, skill, revert, secondLook }, paint) => {
  if (revert === null) return [`${paint("bold", skill)}: ${id} stays, as the corrections ask for its rule again.`];
  const [name, reason] = [paint("bold", skill), revert.reason.replace(/\.$/, "")];
  const next = secondLook && secondLook.outcome !== "put-back" ? secondLook.reason : "";
  const left = [
    describeLeft(revert),
    revert.kept ? `"darwin revert ${id}" or "darwin approve ${id}"` : "",
    next,
  ].filter(Boolean);
  if (revert.at)
    return [`${name}: ${paint("red", "reverted")} ${id}, ${reason}. Logged in ${ECOSYSTEM_PATH}.`, ...left];
  if (revert.kept) return [`${name}: ${paint("yellow", "did not revert")} ${id}, despite ${reason}.`, ...left];
  return [
    `${name}: ${paint("red", "could not revert")} ${id} (${reason}). ${revert.failure ?? "The next run tries again."}`,
  ];
};

export const decidedView: View<Decided> = (decided, paint) => {
  if ("trial" in decided) return trialView(decided.trial, paint);
  if ("proposal" in decided) return decidedProposalView(decided, paint);
  if ("guard" in decided) return changedGuardView(decided, paint);
  if ("action" in decided) return actionView(decided.action, paint);
  if ("draft" in decided)
    return paragraphs(
      decidedDraftView(decided, paint),
      decided.tested?.trial ? trialView(decided.tested.trial, paint) : [],
    );
  if ("correction" in decided) {
    const { id, sentBy, isApproved } = decided.correction;
    return [`${isApproved ? "Recorded" : "Dropped"} the correction from ${sentBy} (${id}).`];
  }
  return decidedRulesView({ ...decided, rules: [decided.rule, ...decided.rivals] }, paint);
};

export function diffLines(diff: string, paint: Paint): string[] {
  return diff
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      if (index < 2 || /^(?:@@|--- a\/|\+\+\+ b\/)/.test(line)) return paint("dim", line);
      return line.startsWith("+") ? paint("green", line) : line.startsWith("-") ? paint("red", line) : line;
    });
}
