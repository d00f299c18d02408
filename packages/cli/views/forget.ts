import type { ForgetResult } from "#core/records";
import { plural } from "#core/text";
import type { View } from "../screen/terminal.js";

export const forgetView: View<ForgetResult> = ({ done, waitsFor, file, removed, kept, changed, guards, stillIn }) => {
  if (file !== null && changed.length === 0 && done) return [`Darwin holds no version of ${file}.`];
  const unfinished = waitsFor
    ? `The trial ${waitsFor} was using it, and has yet to stop. Darwin then searches its store once more.`
    : "It is not finished. Run the command again.";
  const remains =
    file === null
      ? "Darwin changes no line that a person wrote. Its words are still in"
      : "The same content stays until you also purge";
  return [
    file === null ? `Forgot ${removed.join(", ") || "it"}.` : `Purged every version of ${changed.join(", ") || file}.`,
    ...kept.map(({ rule, count }) => `The rule ${rule} stays, with ${plural(count, "correction")}.`),
    ...(file === null && changed.length > 0 ? [`Taken out of ${changed.join(", ")}.`] : []),
    ...(guards.removed > 0 ? [`${plural(guards.removed, "guard")} went with it, and will stop no agent again.`] : []),
    ...(guards.kept > 0
      ? [`Still on: ${plural(guards.kept, "guard")} that a person wrote for it. "darwin guard" lists them all.`]
      : []),
    ...(stillIn.length > 0 ? [`${remains} ${stillIn.join(", ")}.`] : []),
    done ? "Git's history is not Darwin's to rewrite. If it was committed, it is still there." : unfinished,
  ];
};
