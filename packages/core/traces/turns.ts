// A trace's turns and replies. These are apart from the schemas, since a hook has no time to load those.
import type { Step, Trace } from "./trace.js";

/** A plain output is a trace of one step. */
export function traceOfReply(text: string): Trace {
  return { client: null, session: null, steps: [{ type: "assistant", text, at: null }] };
}

/** Empty if the agent said nothing. */
export function lastReply({ steps }: Trace): string {
  return steps.findLast(({ type }) => type === "assistant")?.text ?? "";
}

/** The words of a step that a person typed, if it has any. */
export function typedIn(step: Step): string | undefined {
  return step.type === "user" ? step.text : step.type === "context" ? step.typed : undefined;
}

/** A person's prompt or slash command, unless it was typed while the agent was working. */
export function startsTurn(step: Step): boolean {
  return (step.type === "user" || (step.type === "context" && step.skill !== undefined)) && step.midTurn !== true;
}

/** Each step is in exactly one turn. The context that opens a chat is part of its first. */
export function turnsOf(trace: Trace): Trace[] {
  const turns: Step[][] = [];
  let hasBegun = false;
  for (const step of trace.steps) {
    if (turns.length === 0 || (hasBegun && startsTurn(step))) turns.push([]);
    turns.at(-1)?.push(step);
    hasBegun ||= step.type !== "context" || startsTurn(step);
  }
  return turns.map((steps) => ({ ...trace, steps }));
}
