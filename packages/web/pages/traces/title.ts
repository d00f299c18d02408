import type { ListedTrace } from "#core/jobs/report";
import { spelledOut } from "../../parts/raw-text.js";

export function titleOf({ kind, client, skill }: ListedTrace): string {
  if (kind === "chat") return spelledOut(`Chat with ${client ?? "an agent"}`);
  return spelledOut(`${kind === "output" ? "Output" : "Trace"} of ${skill ?? client ?? "an application"}`);
}
