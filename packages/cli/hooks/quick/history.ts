// Reads a chat's earlier steps from its transcript, for the guards that depend on them.
import { statSync } from "node:fs";
import type { Step, ToolCall } from "#core/traces";
import { waitWhile } from "./hook.js";
import { loadPart } from "./load-part.js";

/** A client writes its transcript in batches, so for this long after one, a quick model's newest steps may be missing. */
const LAG_MS = 400;

/** Undefined if the transcript can't be read. */
export async function historyBeforeCall(path: string, project: string, call: ToolCall): Promise<Step[] | undefined> {
  const placeIn = (steps: readonly Step[]): number =>
    steps.findLastIndex(
      (step) => step.type === "tool" && step.result === "" && step.outcome === "unknown" && isSameCall(step, call),
    );
  const steps = await stepsIn(path, project, (read) => placeIn(read) >= 0);
  return steps && placeIn(steps) >= 0 ? steps.slice(0, placeIn(steps)) : steps;
}

/** Undefined if the transcript can't be read. */
export function historyOfTurn(path: string, project: string, reply: string): Promise<Step[] | undefined> {
  return stepsIn(path, project, (steps) => {
    const last = steps.findLast(({ type }) => type !== "context");
    return last?.type === "assistant" && reply.trim().endsWith(last.text);
  });
}

/** A client may name one tool differently to its hooks and in its transcript. */
function isSameCall(a: ToolCall, b: ToolCall): boolean {
  const doing = ({ command, edits, name }: ToolCall): string => edits?.[0]?.path ?? command ?? name;
  return doing(a) === doing(b);
}

async function stepsIn(
  path: string,
  project: string,
  isWhole: (steps: Step[]) => boolean,
): Promise<Step[] | undefined> {
  if (path === "") return undefined;
  const sizeNow = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;
  const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  for (const until = Math.min(writtenAt, Date.now()) + LAG_MS; ; ) {
    const size = sizeNow();
    const read = await loadPart("chats")
      .readRawTranscript(path, project)
      .catch(() => undefined);
    if (read && isWhole(read.trace.steps)) return read.trace.steps;
    const hasGrown = Date.now() < until && (await waitWhile(() => sizeNow() === size, until - Date.now()));
    if (!hasGrown) return read?.trace.steps;
  }
}
