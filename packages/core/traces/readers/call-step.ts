import type { Edit, ToolCall } from "#core/traces";
import { fromRoot, resolved } from "./paths.js";
import { type Action, actionOf } from "./tools.js";

/** The folder that the agent is in, and its project's root, where those are known. */
export interface Place {
  folder: string | undefined;
  root: string | undefined;
}

/** A call as a step with no outcome yet. */
export function stepOfCall(name: string, action: Action, place: Place): ToolCall {
  const edits = action.edits && placedEdits(action.edits, action.folder, place);
  const summary = action.summary ?? edits?.map(({ path }) => path).join(", ");
  const text = summary ? `${name}: ${summary}` : name;
  const step: ToolCall = { type: "tool", text, at: null, name, outcome: "unknown", result: "" };
  if (action.command !== undefined) step.command = action.command;
  if (action.command !== undefined && place.folder !== undefined) {
    step.folder = resolved(action.folder ?? ".", place.folder);
    step.root = place.root;
  }
  if (edits?.length) step.edits = edits;
  if (action.skill !== undefined) step.skill = action.skill;
  return step;
}

/** For an application's tool, which runs in no project. */
export function stepOfUse(name: string, input: unknown): ToolCall {
  return stepOfCall(name, actionOf(name, input), { folder: undefined, root: undefined });
}

/** Gives the edits, whose paths start in `from`, with their paths from the project's root. */
export function placedEdits(edits: readonly Edit[], from: string | undefined, { folder, root }: Place): Edit[] {
  const start = resolved(from ?? ".", folder);
  return edits.map(({ path, added }) => ({ path: fromRoot(resolved(path, start), root), added }));
}
