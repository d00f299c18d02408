import type { Waiting } from "#core/jobs/decide";
import type { View } from "../screen/terminal.js";
import { indent, prose } from "./layout.js";

/** What shows the evidence for a decision, and then how to make it. */
export function commandToRead(id: string): string {
  if (id.startsWith("t-")) return `darwin diff ${id}`;
  return id.startsWith("d-") ? "darwin review" : `darwin why ${id}`;
}

export const waitingView: View<Waiting> = (waiting) => {
  const { id, skill, kind, reason } = waiting;
  return [`${id}  ${kind}, ${skill ?? "all agents"}`, ...indent(prose(reason, howToDecide(waiting)))];
};

function howToDecide({ id, skill, kind }: Waiting): string {
  switch (kind) {
    case "withdrawn rule":
    case "missing rule":
      return `"darwin approve ${id} --skill ${skill}" retries it there, and "darwin reject" likewise drops it.`;
    case "guard offer":
      return `"darwin approve ${id}" turns it on.`;
    case "overridden guard":
      return '"darwin guard on ID --ask" has a guard ask you instead, and "darwin guard off ID" turns it off.';
    case "kept rule":
      return `"darwin revert ${id}" takes it out, and "darwin approve ${id}" keeps it.`;
    case "edit":
    case "new skill":
    case "failed revert":
    case "draft":
    case "proposal":
    case "feedback proposal":
      return `"${commandToRead(id)}" shows it.`;
    default:
      return yesOrNo(id);
  }
}

export function yesOrNo(id: string): string {
  return `"darwin approve ${id}" or "darwin reject ${id}"`;
}
