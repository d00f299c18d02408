import type { Step, Trace } from "./trace.js";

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
